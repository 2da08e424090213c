/* operator_mfu: how much of the chip's peak rate the matrix work reaches. */
#include "analyzers.h"
#include "chip.h"
#include "files.h"
#include "operator-rows.h"
#include "summary.h"

#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>

#include <math.h>

static const MspColumnSpec kernel_columns[] = {
  { "rank_id", MSP_TYPE_I64, .header = "Rank ID" },
  { "op_name", MSP_TYPE_TEXT, .header = "Op Name" },
  { "kernel_name", MSP_TYPE_TEXT, .header = "Kernel Name" },
  { "kernel_start(ns)", MSP_TYPE_I64, .header = "Kernel Start(ns)" },
  { "kernel_end(ns)", MSP_TYPE_I64, .header = "Kernel End(ns)" },
  { "kernel_duration(ns)", MSP_TYPE_F64, .header = "Kernel Duration(ns)" },
  { "mfu", MSP_TYPE_F64, .header = "MFU" },
  { "actual_tflops", MSP_TYPE_F64 },
  { "chip_peak_tflops", MSP_TYPE_F64 },
  { "flops", MSP_TYPE_F64 },
  { "flops_op_name", MSP_TYPE_TEXT },
  { "input_shapes", MSP_TYPE_TEXT },
  { "output_shapes", MSP_TYPE_TEXT },
};

static const MspColumnSpec module_columns[] = {
  { "rank_id", MSP_TYPE_I64, .header = "Rank ID" },
  { "parent_module", MSP_TYPE_TEXT, .header = "Parent Module" },
  { "module", MSP_TYPE_TEXT, .header = "Module" },
  { "op_name", MSP_TYPE_TEXT, .header = "Op Name" },
  { "kernel_list", MSP_TYPE_TEXT, .header = "Kernel List" },
  { "total_kernel_duration(ns)", MSP_TYPE_F64, .header = "Total Kernel Duration(ns)" },
  { "avg_kernel_duration(ns)", MSP_TYPE_F64, .header = "Avg Kernel Duration(ns)" },
  { "op_count", MSP_TYPE_I64, .header = "Op Count" },
  { "avg_mfu", MSP_TYPE_TEXT, .header = "Avg MFU" },
};

static const FileLayout kernel_layout = { "OperatorMFU", "OperatorMfu/operator_mfu_kernel_",
                                          kernel_columns, MSP_N_ELEMENTS (kernel_columns),
                                          .rank_column = 0 };
static const FileLayout module_layout = { "ModuleMFU", "OperatorMfu/operator_mfu_module_",
                                          module_columns, MSP_N_ELEMENTS (module_columns),
                                          .rank_column = 0 };

/* NULL if the kernel's arithmetic is not known. */
static const Work *
counted_work (const Works *works, int32_t kernel)
{
  int32_t piece = works->piece_of_kernel[kernel];

  return piece != MSP_NO_ROW && !isnan (works->pieces.items[piece].count.flops)
             ? &works->pieces.items[piece]
             : NULL;
}

static void
write_kernel_rows (const Modules *modules, const Works *works)
{
  const MspKernelView *kernels = &modules->kernels;
  const MspStrings *strings = kernels->strings;
  MspTableWriter *table = files_new_partial (modules->run, &kernel_layout);

  for (int32_t i = 0; i < kernels->count; i++)
    {
      const Work *work = counted_work (works, i);
      int32_t op = kernels->op[i];
      int64_t start_ns = kernels->start_ns[i];

      if (work != NULL)
        MSP_ADD_ROW (
            modules->run, table, msp_null (),
            msp_pooled_text (strings, op != MSP_NO_ROW ? modules->events.name[op] : MSP_NULL_TEXT),
            msp_pooled_text (strings, kernels->name[i]), msp_int (start_ns),
            start_ns != MSP_NULL_I64 ? msp_int (start_ns + kernels->dur_ns[i]) : msp_null (),
            msp_int (kernels->dur_ns[i]), msp_real (rounded (work_mfu (work), 4)),
            msp_real (rounded (work_tflops (work), 2)), msp_real (rounded (work->peak_tflops, 2)),
            msp_real (work->count.flops),
            msp_text (work->shapes != NULL ? work->count.family : work->name),
            msp_pooled_text (strings, kernels->input_shapes[i]),
            msp_pooled_text (strings, kernels->output_shapes[i]));
    }
}

typedef struct {
  double sum;
  int64_t count;
} Mean;

/* For each row, the mean at each place of its kernel list. */
static Mean **
average_mfu (const Modules *modules, const Works *works, const OperatorRows *found)
{
  Mean **means = MSP_NEW (modules->run, Mean *, found->rows.count);

  for (size_t i = 0; i < found->rows.count; i++)
    means[i] = MSP_NEW (modules->run, Mean, (size_t)found->rows.items[i].kernel_count);
  for (int32_t i = 0; i < modules->kernels.count; i++)
    {
      const Work *work = counted_work (works, i);

      if (work != NULL && found->row_of_kernel[i] != MSP_NO_ROW && !isnan (work_mfu (work)))
        {
          Mean *mean = &means[found->row_of_kernel[i]][found->place_of_kernel[i]];

          mean->sum += work_mfu (work);
          mean->count++;
        }
    }
  return means;
}

/* A kernel without a figure keeps its place, so that the list lines up with the kernels. */
static const char *
list_means (MspRun *run, const Mean *means, int32_t count)
{
  MspBuffer list = { 0 };
  bool has_any = false;

  for (int32_t i = 0; i < count; i++)
    {
      msp_append (run, &list, "%s", i > 0 ? "," : "");
      if (means[i].count > 0)
        msp_append (run, &list, "%.2f%%", 100 * means[i].sum / (double)means[i].count);
      has_any |= means[i].count > 0;
    }
  return has_any ? list.text : "";
}

static void
write_module_rows (const Modules *modules, const Works *works)
{
  MspRun *run = modules->run;
  OperatorRows found = operator_rows_find (modules);
  Mean **means = average_mfu (modules, works, &found);
  MspTableWriter *table = files_new_partial (run, &module_layout);

  for (size_t i = 0; i < found.rows.count; i++)
    {
      const OperatorRow *row = &found.rows.items[i];
      const char *list = list_means (run, means[i], row->kernel_count);

      if (!row->is_backward || list[0] != '\0')
        MSP_ADD_ROW (run, table, msp_null (), msp_text (row->parent),
                     msp_text (msp_format (run, "%s%s", row->module, row->variant)),
                     msp_text (row->operator_name), msp_text (row->kernel_list),
                     msp_int (row->total_ns),
                     msp_real ((double)row->total_ns / (double)row->call_count),
                     msp_int (row->call_count), msp_text (list));
    }
}

static bool
has_counted_work (const Modules *modules, const Works *works)
{
  for (int32_t i = 0; i < modules->kernels.count; i++)
    if (counted_work (works, i) != NULL)
      return true;
  return false;
}

static void
note_unknown_peak (MspRun *run, const MspProfile *profile)
{
  const char *chip = msp_metadata (run, profile, "chip");

  if (!isnan (chip_of (run, profile).tflops_16_bit))
    return;
  if (msp_equals (profile->platform, "ascend"))
    msp_add_note (run, MSP_NOTE_MISSING_DATA, "operator_mfu.no-device-info", NULL, 0);
  else
    msp_add_note (run, MSP_NOTE_MISSING_DATA, "operator_mfu.unknown-chip",
                  MSP_FIELDS ({ "chip", msp_text (chip != NULL ? chip : "?") }));
}

static MspStatus
map (MspRun *run, const MspProfile *profile)
{
  Modules modules = modules_find (run, profile);
  Works works = { 0 };

  if (!msp_flag_at (msp_settings (run), "ignore_ranges"))
    works = works_of_ranges (&modules);
  if (works.pieces.count == 0)
    works = works_of_shapes (&modules);
  if (!has_counted_work (&modules, &works))
    return msp_skip (run, "operator_mfu.no-flops", NULL, 0);

  note_unknown_peak (run, profile);
  summary_write_partial (&modules, &works);
  if (files_are_wanted (run))
    {
      write_kernel_rows (&modules, &works);
      write_module_rows (&modules, &works);
    }
  return files_check_option (run);
}

static MspStatus
reduce (MspRun *run)
{
  Files files = { run };

  summary_report (run);
  files_add_partials (&files, &kernel_layout);
  files_add_partials (&files, &module_layout);
  files_finish (&files);
  return MSP_OK;
}

static const MspOption *const options[] = {
  &export_type_option,
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_NUMBER, "peak_tflops", NULL,
                      "The chip's dense 16-bit rate, in place of the known one" },
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_BOOL, "ignore_ranges", "false",
                      "Count from shapes even if there are mfu_flops ranges" },
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_INTEGER, "max_rows", "60",
                      "Rows of the report's table" },
  NULL,
};

const MspAnalyzer operator_mfu_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "operator_mfu",
  .version = PLUGIN_VERSION,
  .summary = "Says how much of the chip's peak rate matmul, convolution and attention reach",
  .options = options,
  .needed_tables = (const char *const[]){ "kernels", NULL },
  .optional_tables = (const char *const[]){ "host_events", "markers", NULL },
  .map = map,
  .reduce = reduce,
};
