/* A plugin that asks for the largest tables and does nothing, to show what the host adds to any. */
#include <msprof/plugin.h>

static MspStatus
map (MspRun *run, const MspProfile *profile)
{
  return run->host->model_table (run, profile, "kernels") != NULL
                 && run->host->model_table (run, profile, "host_events") != NULL
             ? MSP_OK
             : MSP_FAILED;
}

static MspStatus
reduce (__attribute__ ((unused)) MspRun *run)
{
  return MSP_OK;
}

static const MspAnalyzer analyzer = {
  .struct_size = sizeof analyzer,
  .flags = MSP_ANALYZER_DEFAULT,
  .name = "idle",
  .version = "1",
  .optional_tables = (const char *const[]){ "kernels", "host_events", NULL },
  .map = map,
  .reduce = reduce,
};

MSP_DEFINE_PLUGIN (&analyzer);
