/* Finds long gaps between a device's kernels. */
#include <msprof/sdk.h>

static const MspColumnSpec columns[] = { { .name = "rank", .type = MSP_TYPE_I64 },
                                         { .name = "gap_us", .type = MSP_TYPE_F64, .unit = "us" } };

static MspStatus
map (MspRun *run, const MspProfile *profile)
{
  MspKernelView kernels = msp_view_kernels (run, profile); /* columns, in start order */
  double least_ns = 1e3 * msp_number_at (msp_settings (run), "min_gap_us");
  int64_t end_ns = MSP_NULL_I64;
  int64_t total_ns = 0;

  for (int32_t i = 0; i < kernels.count; i++)
    {
      if (kernels.start_ns[i] == MSP_NULL_I64 || kernels.dur_ns[i] == MSP_NULL_I64)
        return msp_skip (run, "A kernel lacks its time, and would pass for a gap.", NULL, 0);
      if (i > 0 && (double)(kernels.start_ns[i] - end_ns) >= least_ns)
        total_ns += kernels.start_ns[i] - end_ns;
      end_ns = MSP_MAX (end_ns, kernels.start_ns[i] + kernels.dur_ns[i]);
    }

  MspCell gap_us = msp_us (total_ns / MSP_MAX (msp_view_steps (run, profile).count, 1));
  MspTableWriter *table = MSP_ADD_TABLE (run, "gaps", MSP_TABLE_IN_REPORT, columns);
  MspChart chart = { .kind = MSP_CHART_BARS, .id = "PLUGIN_NAME.by-rank", .table = "gaps",
                     .y = "rank", .values = MSP_NAMES ("gap_us"), .title = "Long gaps per step" };
  MspFinding finding = { .id = "PLUGIN_NAME.gaps", .severity = MSP_SEVERITY_MEDIUM,
                         .recoverable_us = gap_us, .table = "gaps",
                         .title = "Long gaps between kernels take {gap_us:ms} per step",
                         .remedy = "See what the host does during the gaps." };

  MSP_ADD_ROW (run, table, msp_int32 (profile->rank), gap_us);
  msp_add_chart (run, chart);
  if (total_ns > 0)
    msp_add_finding (run, finding, MSP_FIELDS ({ "gap_us", gap_us }));
  return MSP_OK;
}

static const MspOption min_gap = { sizeof min_gap, MSP_OPTION_NUMBER, "min_gap_us", "5000",
                                   "The shortest gap that counts" };

static const MspAnalyzer analyzer = {
  .struct_size = sizeof analyzer,
  .flags = MSP_ANALYZER_DEFAULT,
  .name = "PLUGIN_NAME",
  .version = "0.1",
  .summary = "Finds long gaps between kernels",
  .options = (const MspOption *const[]){ &min_gap, NULL },
  .needed_tables = MSP_NAMES ("kernels"),
  .map = map,
};

MSP_DEFINE_PLUGIN (&analyzer);
