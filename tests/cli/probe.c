/* A plugin whose results the tests of the command line know in advance. */
#include <msprof/plugin.h>

#include <string.h>

static double
option (MspRun *run, const char *name)
{
  const MspValue *section = run->host->config (run, NULL);

  for (uint32_t i = 0; i < section->n_items; i++)
    if (strcmp (section->items[i]->key, name) == 0)
      return section->items[i]->number;
  return 0;
}

static MspStatus
probe_map (MspRun *run, const MspProfile *profile)
{
  static const MspColumnSpec columns[] = { { "rank", MSP_TYPE_I64 }, { "kernels", MSP_TYPE_I64 } };
  static const MspTableSpec spec = { sizeof spec, MSP_TABLE_IN_REPORT,      "counts",
                                     columns,     MSP_N_ELEMENTS (columns), sizeof columns[0] };
  const MspHost *host = run->host;
  uint64_t n_kernels = host->row_count (host->model_table (run, profile, "kernels"));
  MspCell cells[] = { msp_int32 (profile->rank), msp_int ((int64_t)n_kernels) };
  MspField evidence = { "kernels", cells[1] };
  MspFinding finding = { .struct_size = sizeof finding,
                         .id = "probe.slow",
                         .severity = MSP_SEVERITY_MEDIUM,
                         .recoverable_us = msp_real (option (run, "cost_us") * (profile->rank + 1)),
                         .evidence = &evidence,
                         .n_evidence = 1,
                         .title = "{kernels} kernels" };

  host->add_row (host->add_table (run, &spec), cells, MSP_N_ELEMENTS (cells));
  host->add_finding (run, &finding);
  return MSP_OK;
}

static MspStatus
broken_reduce (MspRun *run)
{
  run->host->explain (run, "it is broken", NULL, 0);
  return MSP_FAILED;
}

static const MspOption cost = { sizeof cost, MSP_OPTION_NUMBER, "cost_us", "1000", "Of rank 0" };

static const MspAnalyzer probe = {
  .struct_size = sizeof probe,
  .name = "probe",
  .version = "1",
  .options = (const MspOption *const[]){ &cost, NULL },
  .needed_tables = (const char *const[]){ "kernels", NULL },
  .map = probe_map,
};

static const MspAnalyzer broken = {
  .struct_size = sizeof broken, .name = "broken", .version = "1", .reduce = broken_reduce
};

const MspPlugin msp_plugin = { sizeof (MspPlugin), 1,
                               (const MspAnalyzer *const[]){ &probe, &broken, NULL } };
