#include "core/host/call-results.h"

#include "core/base/error.h"
#include "core/host/charts.h"
#include "core/host/protocol.h"
#include "core/host/result-table.h"

#include <math.h>
#include <msprof/plugin.h>
#include <string.h>

typedef gboolean (*ItemReader) (MspOutcome *call, GVariant *item, gint32 rank, GError **error);

/* Each is one allocation, so that g_free () releases it. */
typedef struct {
  MspFinding finding;
  gint32 profile_rank;
  MspField evidence[];
} Finding;

typedef struct {
  MspResultNote note;
  MspField fields[];
} Note;

static gboolean
refuse (GError **error, const char *what, const char *name, const char *fault)
{
  g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN, "%s '%s': %s", what, name, fault);
  return FALSE;
}

gboolean
msp_call_results_add_table (MspOutcome *call, GVariant *table, GError **error)
{
  g_autoptr (MspResultTable) result = msp_result_table_new (table, error);

  if (result == NULL)
    return FALSE;
  g_ptr_array_add (call->tables, g_steal_pointer (&result));
  return TRUE;
}

/* Ids are promised to scripts and name catalogue texts, so no two vendors may share one. */
static gboolean
check_id (const MspOutcome *call, const char *what, const char *id, GError **error)
{
  gsize length = strlen (call->name);

  if (*id == '\0')
    return refuse (error, what, id, "it has no id");
  if (g_str_has_prefix (id, call->name) && id[length] == '.' && id[length + 1] != '\0')
    return TRUE;

  g_autofree char *fault = g_strdup_printf ("its id must be '%s.' and a name", call->name);

  return refuse (error, what, id, fault);
}

static const gint32 *
read_ids (GVariant *list, guint32 *count)
{
  gsize n_ids;
  const gint32 *ids = g_variant_get_fixed_array (list, &n_ids, sizeof (gint32));

  *count = (guint32)n_ids;
  return ids;
}

static gboolean
read_finding (MspOutcome *call, GVariant *item, gint32 rank, GError **error)
{
  MspFinding finding = { sizeof finding };
  g_autoptr (GVariant) recoverable = NULL;
  g_autoptr (GVariant) evidence = NULL;
  g_autoptr (GVariant) ranks = NULL;
  g_autoptr (GVariant) steps = NULL;

  g_variant_get (item, "(uu&sm&sm&sm&sm&sm&s@*@*@*@*)", &finding.severity, &finding.flags,
                 &finding.id, &finding.subject, &finding.variant, &finding.table, &finding.title,
                 &finding.remedy, &recoverable, &evidence, &ranks, &steps);

  MspCell time_us = msp_wire_read_cell (recoverable);

  if (time_us.type == MSP_TYPE_I64)
    time_us = msp_real ((double)time_us.as.integer);
  if (!check_id (call, "finding", finding.id, error))
    return FALSE;
  if (finding.severity > MSP_SEVERITY_HIGH)
    return refuse (error, "finding", finding.id, "its severity is unknown");
  if (time_us.type != MSP_TYPE_NULL && time_us.type != MSP_TYPE_F64)
    return refuse (error, "finding", finding.id, "recoverable_us is not a number");

  finding.recoverable_us = time_us.type == MSP_TYPE_F64 && isfinite (time_us.as.real)
                               ? msp_real (fmax (time_us.as.real, 0))
                               : msp_null ();
  finding.n_evidence = (guint32)g_variant_n_children (evidence);
  finding.ranks = read_ids (ranks, &finding.n_ranks);
  finding.steps = read_ids (steps, &finding.n_steps);

  Finding *copy = g_malloc (sizeof (Finding) + finding.n_evidence * sizeof (MspField));

  msp_wire_read_fields (evidence, copy->evidence);
  finding.evidence = copy->evidence;
  copy->profile_rank = rank;
  if (finding.n_ranks == 0 && rank != MSP_NULL_I32)
    {
      finding.ranks = &copy->profile_rank;
      finding.n_ranks = 1;
    }
  copy->finding = finding;
  g_ptr_array_add (call->findings, copy);
  return TRUE;
}

static gboolean
read_note (MspOutcome *call, GVariant *item, gint32 rank, GError **error)
{
  MspNote note = { sizeof note };
  g_autoptr (GVariant) fields = NULL;

  g_variant_get (item, "(u&sm&s@*)", &note.level, &note.code, &note.message, &fields);
  if (*note.code == '\0')
    return refuse (error, "note", note.code, "it has no code");
  if (note.level > MSP_NOTE_FAILURE)
    return refuse (error, "note", note.code, "its level is unknown");
  note.n_fields = (guint32)g_variant_n_children (fields);

  Note *copy = g_malloc (sizeof (Note) + note.n_fields * sizeof (MspField));

  msp_wire_read_fields (fields, copy->fields);
  note.fields = copy->fields;
  copy->note = (MspResultNote){ note, rank };
  g_ptr_array_add (call->notes, copy);
  return TRUE;
}

void
msp_call_results_add_note (MspOutcome *call, MspNoteLevel level, const char *code,
                           const MspField *fields, guint32 n_fields, gint32 rank)
{
  GVariant *item = g_variant_ref_sink (
      g_variant_new ("(usms@*)", level, code, NULL, msp_wire_fields (fields, n_fields)));

  g_ptr_array_add (call->storage, item);
  read_note (call, item, rank, NULL);
}

gboolean
msp_is_plain_relative_path (const char *path)
{
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);

  for (char **part = parts; *part != NULL; part++)
    if (**part == '\0' || strcmp (*part, "..") == 0 || strcmp (*part, ".") == 0)
      return FALSE;
  return parts[0] != NULL;
}

/* Found only while writing, such a clash would cost the whole report. */
static gboolean
is_name_of_report (const char *path)
{
  return g_str_has_prefix (path, "report.") || g_str_equal (path, "csv")
         || g_str_has_prefix (path, "csv/");
}

static gboolean
link_export_tables (GHashTable *tables, MspResultExport *file, GVariant *names, GError **error)
{
  gsize count = g_variant_n_children (names);

  if (count == 0 || (file->kind == MSP_EXPORT_CSV && count > 1))
    return refuse (error, "export", file->path, "it has the wrong number of tables");
  for (gsize i = 0; i < count; i++)
    {
      const char *name;

      g_variant_get_child (names, i, "&s", &name);

      MspResultTable *table = g_hash_table_lookup (tables, name);

      if (table == NULL)
        return refuse (error, "exported table", name, "this call did not add it");
      g_ptr_array_add (file->tables, msp_result_table_ref (table));
    }
  return TRUE;
}

static gboolean
read_export (MspOutcome *call, GVariant *item, GHashTable *tables, GError **error)
{
  MspResultExport *file = g_new0 (MspResultExport, 1);
  g_autoptr (GVariant) names = NULL;
  g_autoptr (GVariant) bytes = NULL;

  g_ptr_array_add (call->exports, file);
  file->tables = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_result_table_unref);
  g_variant_get (item, "(u&s@*@*m&sm&s)", &file->kind, &file->path, &names, &bytes, &file->source,
                 &file->script);
  if (file->kind < MSP_EXPORT_BYTES || file->kind > MSP_EXPORT_DATABASE_COPY)
    return refuse (error, "export", file->path, "its kind is unknown");
  if (file->kind != MSP_EXPORT_DATABASE_COPY && (file->source != NULL || file->script != NULL))
    return refuse (error, "export", file->path, "only a database's copy has a source or a script");
  if (!msp_is_plain_relative_path (file->path))
    return refuse (error, "export", file->path, "the path must be relative, without '.' or '..'");
  if (is_name_of_report (file->path))
    return refuse (
        error, "export", file->path,
        "'report.*' and 'csv' are the report's own; use a folder named after the analyzer");
  if (file->kind == MSP_EXPORT_FRESH_FOLDER)
    return TRUE;
  if (file->kind != MSP_EXPORT_BYTES)
    return link_export_tables (tables, file, names, error);
  file->bytes = g_variant_get_data_as_bytes (bytes);
  return TRUE;
}

/* A reduce may export a table for each of thousands of ranks, so they are found by a hash. */
static gboolean
read_exports (MspOutcome *call, GVariant *list, GError **error)
{
  g_autoptr (GHashTable) tables = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < call->tables->len; i++)
    {
      MspResultTable *table = call->tables->pdata[i];

      if (!g_hash_table_insert (tables, (gpointer)table->name, table))
        return refuse (error, "table", table->name, "one call added it twice");
    }
  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) item = g_variant_get_child_value (list, i);

      if (!read_export (call, item, tables, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_chart (MspOutcome *call, GVariant *item, G_GNUC_UNUSED gint32 rank, GError **error)
{
  MspChart *chart = msp_chart_new (item);

  g_ptr_array_add (call->charts, chart);
  return check_id (call, "chart", chart->id, error);
}

static gboolean
read_each (MspOutcome *call, GVariant *list, ItemReader read_item, gint32 rank, GError **error)
{
  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) item = g_variant_get_child_value (list, i);

      if (!read_item (call, item, rank, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
msp_call_results_finish (MspOutcome *call, GVariant *done, gint32 rank, GError **error)
{
  MspStatus status;
  const char *reason_id;
  g_autoptr (GVariant) reason_fields = NULL;
  g_autoptr (GVariant) findings = NULL;
  g_autoptr (GVariant) notes = NULL;
  g_autoptr (GVariant) exports = NULL;
  g_autoptr (GVariant) charts = NULL;

  g_ptr_array_add (call->storage, g_variant_ref (done));
  g_variant_get (done, "(u&s@*@*@*@*@*)", &status, &reason_id, &reason_fields, &findings, &notes,
                 &exports, &charts);
  if (status > MSP_FAILED)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN, "it returned %u, which is no MspStatus",
                   status);
      return FALSE;
    }
  if (!read_each (call, notes, read_note, rank, error))
    return FALSE;
  if (status == MSP_OK)
    return read_each (call, findings, read_finding, rank, error)
           && read_exports (call, exports, error)
           && read_each (call, charts, read_chart, rank, error);

  guint32 n_fields = (guint32)g_variant_n_children (reason_fields);
  g_autofree MspField *fields = g_new (MspField, n_fields);

  msp_wire_read_fields (reason_fields, fields);
  msp_outcome_end (call, status == MSP_SKIPPED ? MSP_OUTCOME_SKIPPED : MSP_OUTCOME_FAILED,
                   *reason_id != '\0' ? reason_id : NULL, fields, n_fields);
  return TRUE;
}
