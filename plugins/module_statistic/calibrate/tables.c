/* msprof-analyze's tables of the comparison and of each side. */
#include "calibrate.h"

#include <msprof/lib/text.h>

#define FOLDER "CalibrateNpuGpu/"

enum {
  NPU_CELLS = 5,
  CELLS_OF_SIDE = 6,
  GPU_CELLS = NPU_CELLS + CELLS_OF_SIDE,
  RATIO_CELL = GPU_CELLS + CELLS_OF_SIDE,
  DIFF_CELL,
  CELL_COUNT,
};

static const MspColumnSpec comparison_columns[CELL_COUNT] = {
  { "(GPU) Parent Module", MSP_TYPE_TEXT },
  { "(GPU) Module", MSP_TYPE_TEXT },
  { "(NPU) Parent Module", MSP_TYPE_TEXT },
  { "(NPU) Module", MSP_TYPE_TEXT },
  { "Match Type", MSP_TYPE_TEXT },
  { "(NPU) Op Name", MSP_TYPE_TEXT },
  { "(NPU) Op Count", MSP_TYPE_I64 },
  { "(NPU) Kernel List", MSP_TYPE_TEXT },
  { "(NPU) Total Kernel Duration(us)", MSP_TYPE_F64 },
  { "(NPU) Total Kernel Duration(%)", MSP_TYPE_TEXT },
  { "(NPU) Avg Kernel Duration(us)", MSP_TYPE_F64 },
  { "(GPU) Op Name", MSP_TYPE_TEXT },
  { "(GPU) Op Count", MSP_TYPE_I64 },
  { "(GPU) Kernel List", MSP_TYPE_TEXT },
  { "(GPU) Total Kernel Duration(us)", MSP_TYPE_F64 },
  { "(GPU) Total Kernel Duration(%)", MSP_TYPE_TEXT },
  { "(GPU) Avg Kernel Duration(us)", MSP_TYPE_F64 },
  { "(NPU/GPU) Module Time Ratio", MSP_TYPE_F64, .style = MSP_STYLE_RATIO },
  { "(NPU-GPU,us) Module Time Diff", MSP_TYPE_F64 },
};

static const MspColumnSpec side_columns[] = {
  { "Parent Module", MSP_TYPE_TEXT },
  { "Module", MSP_TYPE_TEXT },
  { "Op Name", MSP_TYPE_TEXT },
  { "Op Count", MSP_TYPE_I64 },
  { "Kernel List", MSP_TYPE_TEXT },
  { "Total Kernel Duration(us)", MSP_TYPE_F64 },
  { "Avg Kernel Duration(us)", MSP_TYPE_F64 },
};

static const FileLayout comparison_layout = { "CompareProfileReport",
                                              FOLDER "compare_profile_report_", comparison_columns,
                                              CELL_COUNT };
static const FileLayout npu_layout = { "NPUProfile", FOLDER "npu_report_", side_columns,
                                       MSP_N_ELEMENTS (side_columns) };
static const FileLayout gpu_layout = { "GPUProfile", FOLDER "gpu_report_", side_columns,
                                       MSP_N_ELEMENTS (side_columns) };

static MspCell
mean_us (const OperatorSum *sum)
{
  return msp_real (rounded (sum->total_us / (double)sum->call_count, 4));
}

/* False if the module has no operator at that place. */
static bool
fill_operator (MspRun *run, MspCell *cells, const Side *side, const ModuleSum *module, size_t place)
{
  if (module == NULL || place >= module->operators.count)
    return false;

  const OperatorSum *sum = &module->operators.items[place];
  cells[0] = msp_text (sum->name);
  cells[1] = msp_int (sum->call_count);
  cells[2] = msp_text (sum->kernel_list);
  cells[3] = msp_real (rounded (sum->total_us, 3));
  if (side->total_us > 0)
    cells[4] = msp_text (msp_format (run, "%.2f%%", 100 * sum->total_us / side->total_us));
  cells[5] = mean_us (sum);
  return true;
}

static bool
add_pair_row (MspRun *run, MspTableWriter *table, const Comparison *comparison, const Pair *pair,
              size_t place)
{
  MspCell cells[CELL_COUNT] = { 0 };
  bool has_npu = fill_operator (run, cells + NPU_CELLS, comparison->npu, pair->npu, place);
  bool has_gpu = fill_operator (run, cells + GPU_CELLS, comparison->gpu, pair->gpu, place);

  if (!has_npu && !has_gpu)
    return false;
  if (pair->gpu != NULL)
    {
      cells[0] = msp_text (pair->gpu->parent);
      cells[1] = msp_text (pair->gpu->name);
    }
  if (pair->npu != NULL)
    {
      cells[2] = msp_text (pair->npu->parent);
      cells[3] = msp_text (pair->npu->name);
    }
  if (pair->npu != NULL && pair->gpu != NULL)
    {
      cells[4] = msp_text (pair->is_fuzzy ? "fuzzy" : "rule");
      cells[RATIO_CELL] = msp_real (rounded (pair->npu->total_us / pair->gpu->total_us, 2));
      cells[DIFF_CELL] = msp_real (rounded (pair->npu->total_us - pair->gpu->total_us, 3));
    }
  run->host->add_row (table, cells, CELL_COUNT);
  return true;
}

void
add_comparison_file (Files *files, const Comparison *comparison)
{
  MspTableWriter *table = files_add_rank_table (files, &comparison_layout, comparison->npu->rank);

  for (size_t i = 0; i < comparison->pairs.count; i++)
    for (size_t place = 0;
         add_pair_row (files->run, table, comparison, &comparison->pairs.items[i], place);)
      place++;
}

void
add_side_file (Files *files, const Side *side)
{
  MspTableWriter *table = files_add_rank_table (
      files, side->profile->role == MSP_ROLE_TARGET ? &npu_layout : &gpu_layout, side->rank);

  for (size_t i = 0; i < side->modules.count; i++)
    {
      const ModuleSum *module = &side->modules.items[i];

      for (size_t place = 0; place < module->operators.count; place++)
        {
          const OperatorSum *sum = &module->operators.items[place];

          MSP_ADD_ROW (files->run, table, msp_text (module->parent), msp_text (module->name),
                       msp_text (sum->name), msp_int (sum->call_count), msp_text (sum->kernel_list),
                       msp_real (rounded (sum->total_us, 3)), mean_us (sum));
        }
    }
}
