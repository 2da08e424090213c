/* A plugin that runs the script it is given on a copy of the first profile's database. */
#include "tests/host/fixtures/fixture.h"

static MspStatus
reduce (MspRun *run)
{
  static const MspColumnSpec columns[] = { { "value", MSP_TYPE_I64 } };
  const char *source = option_value (run, "source")->text;

  MSP_ADD_ROW (run, MSP_ADD_TABLE (run, "TASK@0", 0, columns), msp_int (7));
  if (*source == '\0')
    source = msp_metadata (run, run->host->profile (run, 0), "database");
  run->host->add_export (run, &(MspExport){ sizeof (MspExport), MSP_EXPORT_DATABASE_COPY, "copy.db",
                                            MSP_NAMES ("TASK@0"), .source = source,
                                            .script = option_value (run, "script")->text });
  return MSP_OK;
}

MSP_DEFINE_PLUGIN (ANALYZER ("copier", .reduce = reduce,
                             .options = OPTIONS (OPTION (TEXT, "script", ""),
                                                 OPTION (TEXT, "source", ""))));
