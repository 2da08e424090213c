#include <msprof/lib/emit.h>

#include <msprof/lib/memory.h>
#include <stdarg.h>
#include <stdio.h>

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

void
msp_add_export (MspRun *run, MspExport file)
{
  file.struct_size = sizeof file;
  run->host->add_export (run, &file);
}

void
msp_log (MspRun *run, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  int length = vsnprintf (NULL, 0, format, arguments);
  va_end (arguments);

  size_t size_bytes = (size_t)MSP_MAX (length, 0) + 1;
  char *line = MSP_NEW (run, char, size_bytes);

  va_start (arguments, format);
  (void)vsnprintf (line, size_bytes, format, arguments);
  va_end (arguments);
  run->host->log (run, line);
  msp_free (run, line);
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
