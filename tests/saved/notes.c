/* An analyzer that reports the extra file that it asks for. */
#include <msprof/sdk.h>

static const char *const patterns[] = { "notes.txt", NULL };

static MspStatus
reduce (MspRun *run)
{
  const MspFile *file = run->host->file (run, run->host->profile (run, 0), 0);

  msp_log (run, "notes: %s", file != NULL && file->bytes != NULL ? file->bytes : "none");
  return MSP_OK;
}

static const MspAnalyzer analyzer = {
  .struct_size = sizeof analyzer,
  .name = "notes",
  .version = "1",
  .file_patterns = patterns,
  .reduce = reduce,
};

MSP_DEFINE_PLUGIN (&analyzer);
