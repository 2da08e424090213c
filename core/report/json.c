/* report.json. Streamed by hand, since json-glib would first build a node for every cell. */
#include "core/host/charts.h"
#include "core/report/documents.h"
#include "core/report/report.h"
#include "core/report/text.h"

#include <math.h>

#define SCHEMA_VERSION 1

static void
put_string (FILE *stream, const char *text)
{
  g_autofree char *repaired =
      g_utf8_validate (text, -1, NULL) ? NULL : g_utf8_make_valid (text, -1);

  putc_unlocked ('"', stream);
  for (const char *p = repaired != NULL ? repaired : text; *p != '\0'; p++)
    {
      if (*p == '"' || *p == '\\')
        putc_unlocked ('\\', stream);
      if ((guchar)*p < ' ' || *p == 0x7f)
        fprintf (stream, "\\u%04x", (guint)*p);
      else
        putc_unlocked (*p, stream);
    }
  putc_unlocked ('"', stream);
}

static void
put_cell (FILE *stream, MspCell cell)
{
  char buffer[MSP_NUMBER_SIZE];

  if (cell.type == MSP_TYPE_TEXT)
    put_string (stream, cell.as.text);
  else if (cell.type == MSP_TYPE_NULL || (cell.type == MSP_TYPE_F64 && !isfinite (cell.as.real)))
    fputs_unlocked ("null", stream);
  else
    fputs_unlocked (msp_number_to_text (cell, buffer), stream);
}

/* Leaves the object open for further members. */
static void
open_object (FILE *stream, const MspField *fields, guint32 n_fields)
{
  fputc ('{', stream);
  for (guint32 i = 0; i < n_fields; i++)
    {
      fputs (i > 0 ? ", " : "", stream);
      put_string (stream, fields[i].name);
      fputs (": ", stream);
      put_cell (stream, fields[i].value);
    }
}

static void
put_object (FILE *stream, const MspField *fields, guint32 n_fields)
{
  open_object (stream, fields, n_fields);
  fputc ('}', stream);
}

static void
put_ids (FILE *stream, const char *name, const GArray *ids)
{
  fprintf (stream, ", \"%s\": [", name);
  for (guint i = 0; i < ids->len; i++)
    fprintf (stream, "%s%d", i > 0 ? ", " : "", g_array_index (ids, gint32, i));
  fputc (']', stream);
}

static void
put_profile (FILE *stream, gconstpointer data)
{
  const MspReportProfile *item = data;
  const MspProfile *profile = item->profile;

  open_object (
      stream,
      MSP_FIELDS (
          { "role", msp_text (msp_role_name (profile->role)) },
          { "capture", msp_int32 (profile->capture) }, { "rank", msp_int32 (profile->rank) },
          { "device", msp_int32 (profile->device) }, { "format", msp_text (profile->format) },
          { "platform", msp_text (profile->platform) }, { "source", msp_text (profile->source) },
          { "damage_count", msp_int (profile->damage_count) },
          { "step_count", msp_int (item->n_marked_steps) }, { "step_us", item->step_us }));
  for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
    {
      fprintf (stream, ", \"%s_us\": ", msp_step_part_name (part));
      put_cell (stream, item->part_us[part]);
    }
  fputc ('}', stream);
}

static void
put_plugin (FILE *stream, gconstpointer data)
{
  const MspReportPlugin *plugin = data;
  const MspOutcome *outcome = plugin->outcome;

  put_object (stream, MSP_FIELDS ({ "name", msp_text (outcome->name) },
                                  { "version", msp_text (outcome->version) },
                                  { "status", msp_text (msp_status_name (outcome->status)) },
                                  { "reason", msp_text (plugin->reason) },
                                  { "requested", msp_bool (outcome->is_requested) }));
}

static void
put_finding (FILE *stream, gconstpointer data)
{
  const MspReportFinding *finding = data;
  const MspFinding *leader = finding->leader;

  open_object (
      stream,
      MSP_FIELDS (
          { "id", msp_text (leader->id) }, { "plugin", msp_text (finding->plugin) },
          { "subject", msp_text (leader->subject) }, { "variant", msp_text (leader->variant) },
          { "severity", msp_text (msp_severity_name (finding->severity)) },
          { "title", msp_text (finding->title) }, { "remedy", msp_text (finding->remedy) },
          { "recoverable_us", finding->recoverable_us }, { "table", msp_text (leader->table) }));
  put_ids (stream, "ranks", finding->ranks);
  put_ids (stream, "steps", finding->steps);
  fputs (", \"by_rank\": [", stream);
  for (guint i = 0; i < finding->rank_times->len; i++)
    {
      const MspRankTime *time = &g_array_index (finding->rank_times, MspRankTime, i);

      fputs (i > 0 ? ", " : "", stream);
      put_object (stream, MSP_FIELDS ({ "rank", msp_int (time->rank) },
                                      { "recoverable_us", msp_real (time->recoverable_us) }));
    }
  fputs ("], \"evidence\": ", stream);
  put_object (stream, leader->evidence, leader->n_evidence);
  fputc ('}', stream);
}

static void
put_remark (FILE *stream, gconstpointer data)
{
  const MspRemark *remark = data;

  open_object (
      stream,
      MSP_FIELDS ({ "level", msp_text (remark->kind == MSP_REMARK_INFO ? "info" : "warning") },
                  { "kind", msp_text (msp_remark_kind_name (remark->kind)) },
                  { "code", msp_text (remark->code) }, { "file", msp_text (remark->file) },
                  { "plugin", msp_text (remark->plugin) },
                  { "message", msp_text (remark->message) }));
  put_ids (stream, "ranks", remark->ranks);
  fputs (", \"fields\": ", stream);
  put_object (stream, remark->fields, remark->n_fields);
  fputc ('}', stream);
}

static const char *
type_name (MspType type)
{
  static const char *const names[] = { [MSP_TYPE_I64] = "int",
                                       [MSP_TYPE_F64] = "real",
                                       [MSP_TYPE_TEXT] = "text",
                                       [MSP_TYPE_BOOL] = "bool" };

  return names[type];
}

static void
put_table (FILE *stream, const char *plugin, const MspResultTable *table)
{
  open_object (stream,
               MSP_FIELDS ({ "plugin", msp_text (plugin) }, { "name", msp_text (table->name) }));
  fputs (", \"columns\": [", stream);
  for (guint i = 0; i < table->n_columns; i++)
    {
      const MspColumnSpec *column = &table->columns[i];
      gboolean has_unit = column->unit != NULL && column->unit[0] != '\0';

      fputs (i > 0 ? ", " : "", stream);
      put_object (stream, MSP_FIELDS ({ "name", msp_text (column->name) },
                                      { "type", msp_text (type_name (column->type)) },
                                      { "unit", msp_text (has_unit ? column->unit : NULL) }));
    }
  fputs ("], \"rows\": [", stream);
  for (guint64 row = 0; row < table->n_rows; row++)
    {
      fputs_unlocked (row > 0 ? ",\n   [" : "\n   [", stream);
      for (guint i = 0; i < table->n_columns; i++)
        {
          if (i > 0)
            putc_unlocked (',', stream);
          put_cell (stream, msp_result_table_cell (table, row, i));
        }
      putc_unlocked (']', stream);
    }
  fputs ("]}", stream);
}

static void
put_tables (FILE *stream, const MspReport *report)
{
  guint count = 0;

  fputs (",\n \"tables\": [", stream);
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspOutcome *outcome = ((const MspReportPlugin *)report->plugins->pdata[i])->outcome;

      for (guint k = 0; k < outcome->tables->len; k++)
        {
          fputs (count++ > 0 ? ",\n  " : "\n  ", stream);
          put_table (stream, outcome->name, outcome->tables->pdata[k]);
        }
    }
  fputc (']', stream);
}

static void
put_names (FILE *stream, const char *name, const char *const *names)
{
  fprintf (stream, ", \"%s\": [", name);
  for (guint i = 0; names[i] != NULL; i++)
    {
      fputs (i > 0 ? ", " : "", stream);
      put_string (stream, names[i]);
    }
  fputc (']', stream);
}

static void
put_chart (FILE *stream, gconstpointer data)
{
  const MspReportChart *item = data;
  const MspChart *chart = item->chart;

  open_object (
      stream,
      MSP_FIELDS ({ "id", msp_text (chart->id) }, { "plugin", msp_text (item->outcome->name) },
                  { "kind", msp_text (msp_chart_kind_name (chart->kind)) },
                  { "title", msp_text (item->title) }, { "caption", msp_text (item->caption) },
                  { "table", msp_text (chart->table) }, { "x", msp_text (chart->x) },
                  { "y", msp_text (chart->y) }, { "label", msp_text (chart->label) },
                  { "group", msp_text (chart->group) },
                  { "low_is_bad", msp_bool ((chart->flags & MSP_CHART_LOW_IS_BAD) != 0) }));
  put_names (stream, "values", chart->values);
  put_names (stream, "findings", chart->findings);
  fputc ('}', stream);
}

static void
put_list (FILE *stream, const char *name, const GPtrArray *items,
          void (*put_item) (FILE *, gconstpointer))
{
  fprintf (stream, ",\n \"%s\": [", name);
  for (guint i = 0; i < items->len; i++)
    {
      fputs (i > 0 ? ",\n  " : "\n  ", stream);
      put_item (stream, items->pdata[i]);
    }
  fputc (']', stream);
}

void
msp_write_json (FILE *stream, gconstpointer data)
{
  const MspReport *report = data;

  open_object (stream,
               MSP_FIELDS ({ "schema", msp_int (SCHEMA_VERSION) },
                           { "version", msp_text (MSP_VERSION) },
                           { "language", msp_text (msp_catalogue_language (report->catalogue)) }));
  put_list (stream, "profiles", report->profiles, put_profile);
  put_list (stream, "plugins", report->plugins, put_plugin);
  put_list (stream, "findings", report->findings, put_finding);
  put_list (stream, "diagnostics", report->remarks, put_remark);
  put_list (stream, "charts", report->charts, put_chart);
  put_tables (stream, report);
  fputs ("}\n", stream);
}
