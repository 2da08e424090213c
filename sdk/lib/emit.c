#include <msprof/lib/emit.h>

MspTableWriter *
msp_add_table (MspRun *run, const char *name, uint32_t flags, const MspColumnSpec *columns,
               size_t n_columns)
{
  MspTableSpec spec = { sizeof spec, flags, name, columns, (uint32_t)n_columns, sizeof *columns };

  return run->host->add_table (run, &spec);
}

void
msp_add_finding (MspRun *run, MspFinding finding, const MspField *evidence, uint32_t n_evidence)
{
  finding.struct_size = sizeof finding;
  finding.evidence = evidence;
  finding.n_evidence = n_evidence;
  run->host->add_finding (run, &finding);
}

void
msp_add_note (MspRun *run, MspNoteLevel level, const char *code, const MspField *fields,
              uint32_t n_fields)
{
  MspNote note = { sizeof note, level, code, fields, n_fields, NULL };

  run->host->add_note (run, &note);
}

void
msp_add_chart (MspRun *run, MspChart chart)
{
  chart.struct_size = sizeof chart;
  run->host->add_chart (run, &chart);
}

MspStatus
msp_skip (MspRun *run, const char *reason_id, const MspField *fields, uint32_t n_fields)
{
  run->host->explain (run, reason_id, fields, n_fields);
  return MSP_SKIPPED;
}

MspStatus
msp_fail (MspRun *run, const char *reason_id, const MspField *fields, uint32_t n_fields)
{
  run->host->explain (run, reason_id, fields, n_fields);
  return MSP_FAILED;
}
