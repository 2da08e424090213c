/* module_statistic: which part of the model takes the device's time. */
#include "analyzers.h"
#include "files.h"
#include "operator-rows.h"
#include "tree.h"

#include <msprof/lib/text.h>

static const MspColumnSpec columns[] = {
  { "parentModule", MSP_TYPE_TEXT, .header = "Parent Module" },
  { "module", MSP_TYPE_TEXT, .header = "Module" },
  { "opName", MSP_TYPE_TEXT, .header = "Op Name" },
  { "kernelList", MSP_TYPE_TEXT, .header = "Kernel List" },
  { "totalKernelDuration(ns)", MSP_TYPE_F64, .header = "Total Kernel Duration(ns)" },
  { "avgKernelDuration(ns)", MSP_TYPE_F64, .header = "Avg Kernel Duration(ns)" },
  { "opCount", MSP_TYPE_I64, .header = "Op Count" },
  { "rankID", MSP_TYPE_I64 },
};

static const FileLayout layout = { "ModuleStatistic",
                                   "ModuleStatistic/module_statistic_",
                                   columns,
                                   MSP_N_ELEMENTS (columns),
                                   .n_database_only = 1,
                                   .rank_column = MSP_N_ELEMENTS (columns) - 1 };

static void
write_operator_rows (const Modules *modules)
{
  MspRun *run = modules->run;
  OperatorRows found = operator_rows_find (modules);
  MspTableWriter *table = files_new_partial (run, &layout);

  for (size_t i = 0; i < found.rows.count; i++)
    {
      const OperatorRow *row = &found.rows.items[i];

      MSP_ADD_ROW (run, table, msp_text (row->parent),
                   msp_text (msp_format (run, "%s%s", row->module, row->variant)),
                   msp_text (row->operator_name), msp_text (row->kernel_list),
                   msp_int (row->total_ns),
                   msp_real ((double)row->total_ns / (double)row->call_count),
                   msp_int (row->call_count), msp_null ());
    }
}

static bool
has_work_in_modules (const Modules *modules)
{
  for (int32_t i = 0; i < modules->kernels.count; i++)
    if (modules->visit_of_kernel[i] != MSP_NO_ROW)
      return true;
  return false;
}

/* Such as those launched before recording began. */
static void
note_kernels_outside_steps (const Modules *modules)
{
  const MspKernelView *kernels = &modules->kernels;
  bool has_any = false;

  for (int32_t i = 0; i < kernels->count; i++)
    has_any |= !modules->counts_kernel[i] && kernels->kind[i] == MSP_KERNEL_COMPUTE
               && kernels->dur_ns[i] > 0;
  if (has_any)
    msp_add_note (modules->run, MSP_NOTE_INFO, "module_statistic.outside-steps", NULL, 0);
}

static MspStatus
map (MspRun *run, const MspProfile *profile)
{
  Modules modules = modules_find (run, profile);

  if (!has_work_in_modules (&modules))
    return modules_skip (&modules);

  Layers layers = layers_find (&modules);
  write_partials (&layers);
  report_outliers (&layers);
  note_kernels_outside_steps (&modules);
  if (files_are_wanted (run))
    write_operator_rows (&modules);
  return files_check_option (run);
}

static MspStatus
reduce (MspRun *run)
{
  Files files = { run };

  report_tree (run);
  files_add_partials (&files, &layout);
  files_finish (&files);
  return MSP_OK;
}

const MspAnalyzer module_statistic_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_DEFAULT,
  .name = "module_statistic",
  .version = PLUGIN_VERSION,
  .summary = "Says which modules of the model take the device's time",
  .options = (const MspOption *const[]){ &export_type_option, NULL },
  .needed_tables = (const char *const[]){ "kernels", NULL },
  .optional_tables = (const char *const[]){ "host_events", "markers", NULL },
  .map = map,
  .reduce = reduce,
};
