/* The survey for scripts: nothing is shortened or folded. */
#include "core/cli/inspect/survey.h"

#include <json-glib/json-glib.h>

#define SCHEMA_VERSION 1

static void
set_cell (JsonObject *object, const char *name, MspCell cell)
{
  g_autofree char *valid = cell.type == MSP_TYPE_TEXT ? g_utf8_make_valid (cell.as.text, -1) : NULL;

  if (valid != NULL)
    json_object_set_string_member (object, name, valid);
  else if (cell.type == MSP_TYPE_BOOL)
    json_object_set_boolean_member (object, name, cell.as.integer != 0);
  else if (cell.type == MSP_TYPE_I64)
    json_object_set_int_member (object, name, cell.as.integer);
  else
    json_object_set_null_member (object, name);
}

/* Appends an object to @list, which owns it. */
static JsonObject *
add_object (JsonArray *list, const MspField *fields, guint32 n_fields)
{
  JsonObject *object = json_object_new ();

  for (guint32 i = 0; i < n_fields; i++)
    set_cell (object, fields[i].name, fields[i].value);
  json_array_add_object_element (list, object);
  return object;
}

static JsonArray *
set_list (JsonObject *object, const char *name)
{
  JsonArray *list = json_array_new ();

  json_object_set_array_member (object, name, list);
  return list;
}

static void
set_ids (JsonObject *object, const char *name, const GArray *ids)
{
  if (ids == NULL)
    {
      json_object_set_null_member (object, name);
      return;
    }

  JsonArray *list = set_list (object, name);

  for (guint i = 0; i < ids->len; i++)
    json_array_add_int_element (list, g_array_index (ids, gint32, i));
}

static void
add_profile (JsonArray *list, const MspProfile *profile, const MspBlock *block)
{
  g_autoptr (GArray) steps = msp_survey_steps (block);
  JsonObject *counts = json_object_new ();
  JsonObject *object =
      add_object (list, MSP_FIELDS ({ "rank", msp_int32 (profile->rank) },
                                    { "device", msp_int32 (profile->device) },
                                    { "format", msp_text (profile->format) },
                                    { "platform", msp_text (profile->platform) },
                                    { "source", msp_text (profile->source) },
                                    { "damage_count", msp_int (profile->damage_count) }));

  for (const char *const *fact = msp_survey_facts; *fact != NULL; fact++)
    set_cell (object, *fact, msp_text (msp_block_metadata (block, *fact)));
  set_ids (object, "steps", steps);
  for (MspTableId table = 0; table < MSP_N_PUBLIC_TABLES; table++)
    json_object_set_int_member (counts, msp_table_schema (table)->name,
                                (gint64)msp_block_row_count (block, table));
  json_object_set_object_member (object, "rows", counts);
}

static void
add_capture (JsonArray *list, const MspSurvey *survey, const MspCaptureSurvey *capture)
{
  JsonObject *object =
      add_object (list, MSP_FIELDS ({ "capture", msp_int (capture->number) },
                                    { "is_target", msp_bool (capture == survey->target) },
                                    { "start_ns", msp_int (capture->start_ns) },
                                    { "end_ns", msp_int (capture->end_ns) }));

  set_ids (object, "ranks", capture->ranks);
  set_ids (object, "absent_ranks", capture->absent_ranks);
  set_ids (object, "steps", capture->steps);

  JsonArray *profiles = set_list (object, "profiles");

  for (guint i = 0; i < capture->profiles->len; i++)
    add_profile (profiles, capture->profiles->pdata[i],
                 msp_survey_block (survey, capture->profiles->pdata[i]));
}

static void
set_shortages (JsonObject *parent, const char *name, const MspSurvey *survey,
               const GPtrArray *shortages)
{
  JsonArray *list = set_list (parent, name);

  for (guint i = 0; i < shortages->len; i++)
    {
      const MspShortage *shortage = shortages->pdata[i];
      g_autoptr (GArray) ranks = msp_survey_ranks (shortage->lacking);
      const char *status = shortage->lacking->len == 0                              ? "present"
                           : shortage->lacking->len < survey->target->profiles->len ? "partial"
                                                                                    : "absent";

      set_ids (add_object (list, MSP_FIELDS ({ "name", msp_text (shortage->name) },
                                             { "status", msp_text (status) },
                                             { "advice", msp_text (shortage->advice) })),
               "lacking_ranks", ranks);
    }
}

static void
add_analyzer (JsonArray *list, const MspSurvey *survey, const MspAnalyzerSurvey *analyzer)
{
  static const char *const statuses[] = {
    [MSP_PROSPECT_POSSIBLE] = "possible",
    [MSP_PROSPECT_PARTLY] = "partial",
    [MSP_PROSPECT_NEEDS_BASELINE] = "no-baseline",
    [MSP_PROSPECT_IMPOSSIBLE] = "impossible",
  };
  const MspAnalyzerInfo *info = analyzer->info;
  JsonObject *object = add_object (
      list, MSP_FIELDS ({ "name", msp_text (info->name) },
                        { "is_default", msp_bool ((info->flags & MSP_ANALYZER_DEFAULT) != 0) },
                        { "status", msp_text (statuses[analyzer->prospect]) },
                        { "reason", msp_text (analyzer->obstacle) }));

  set_shortages (object, "missing_tables", survey, analyzer->shortages);
}

static void
add_remark (JsonArray *list, const MspRemark *remark)
{
  add_object (
      list,
      MSP_FIELDS ({ "level", msp_text (remark->kind == MSP_REMARK_INFO ? "info" : "warning") },
                  { "kind", msp_text (msp_remark_kind_name (remark->kind)) },
                  { "code", msp_text (remark->code) }, { "file", msp_text (remark->file) },
                  { "message", msp_text (remark->message) }));
}

void
msp_survey_write_json (const MspSurvey *self, FILE *stream)
{
  g_autoptr (JsonObject) root = json_object_new ();

  json_object_set_int_member (root, "schema", SCHEMA_VERSION);

  JsonArray *list = set_list (root, "captures");

  for (guint i = 0; i < self->captures->len; i++)
    add_capture (list, self, self->captures->pdata[i]);
  set_shortages (root, "data", self, self->needs);
  list = set_list (root, "analyzers");
  for (guint i = 0; i < self->analyzers->len; i++)
    add_analyzer (list, self, self->analyzers->pdata[i]);
  list = set_list (root, "diagnostics");
  for (guint i = 0; i < self->report->remarks->len; i++)
    add_remark (list, self->report->remarks->pdata[i]);

  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), root);
  g_autofree char *generated = json_to_string (node, TRUE);
  g_autoptr (GString) text = g_string_new (generated);

  /* json-glib 1.6 leaves this one control character as it is. */
  g_string_replace (text, "\x1f", "\\u001f", 0);
  fprintf (stream, "%s\n", text->str);
}
