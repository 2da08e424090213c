#include "core/cli/pack-rule.h"

#include "core/base/error.h"
#include "core/host/config-paths.h"
#include "core/report/report.h"

#include <string.h>

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char *const ledger_parts[] = {
  "compute",        "communication",  "transfer",        "wait",
  "copy",           "idle",           "idle_queued",     "idle_gc",
  "idle_loading",   "idle_compiling", "idle_allocating", "idle_synchronizing",
  "idle_launching", "idle_python",    "idle_unknown",    NULL,
};

typedef struct {
  const MspPackTarget *target;
  JsonObject *rule;
  const char *id;
  JsonObject *result;
  GArray *parameters;  /* MspField without values: the names that a query may use */
  GStringChunk *names; /* of the columns among those */
  MspTableSet loaded;
} Compiler;

G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (MSP_ERROR, MSP_ERROR_USAGE, format, arguments));
  va_end (arguments);
  return FALSE;
}

static const char *
text_of (JsonNode *node)
{
  return msp_json_holds (node, G_TYPE_STRING) ? json_node_get_string (node) : NULL;
}

static gboolean
check_word (const char *what, const char *word, const char *const *words, GError **error)
{
  if (word != NULL && g_strv_contains (words, word))
    return TRUE;

  g_autofree char *choices = g_strjoinv (", ", (char **)words);
  return refuse (error, "%s: '%s' is not one of %s", what, word != NULL ? word : "", choices);
}

/* A misspelt key would otherwise change a rule in silence. */
static gboolean
check_keys (JsonNode *node, const char *what, const char *const *keys, GError **error)
{
  if (node == NULL || !JSON_NODE_HOLDS_OBJECT (node))
    return refuse (error, "%s: expected an object", what);

  g_autoptr (GList) names = json_object_get_members (json_node_get_object (node));
  for (const GList *name = names; name != NULL; name = name->next)
    if (!check_word (what, name->data, keys, error))
      return FALSE;
  return TRUE;
}

static gboolean
take_id (Compiler *self, GError **error)
{
  JsonObject *packs = json_object_get_object_member (self->target->section, "packs");

  self->id = text_of (json_object_get_member (self->rule, "id"));
  if (self->id == NULL || !g_regex_match_simple ("\\A[a-z][a-z0-9-]*\\z", self->id, 0, 0))
    return refuse (error, "id: expected lower-case letters, digits and '-'");
  if (json_object_has_member (self->target->built_in, self->id)
      || g_strv_contains (WORDS ("packs", "group"), self->id))
    return refuse (error, "id: a built-in rule or setting has that name");
  if (json_object_has_member (packs, self->id)
      && g_str_equal (
          self->target->file,
          json_object_get_string_member (json_object_get_object_member (packs, self->id), "file")))
    return refuse (error, "id: it is used twice");
  return TRUE;
}

static void
add_parameter (Compiler *self, const char *name)
{
  MspField field = { g_string_chunk_insert (self->names, name), msp_null () };

  g_array_append_val (self->parameters, field);
}

static gboolean
take_parameters (Compiler *self, GError **error)
{
  JsonNode *given = json_object_get_member (self->rule, "parameters");

  if (given != NULL && !JSON_NODE_HOLDS_OBJECT (given))
    return refuse (error, "parameters: expected an object");

  JsonObject *defaults = msp_config_ensure_object (self->rule, "parameters");
  JsonObject *settings = msp_config_ensure_object (self->target->section, self->id);
  JsonNode *replaced = json_object_get_member (
      json_object_get_object_member (self->target->section, "packs"), self->id);
  JsonArray *defaulted = json_array_new ();

  /* The configuration wins over a pack's defaults, but those of a replaced rule must not. */
  json_object_set_array_member (self->result, "defaulted", defaulted);
  JsonArray *stale =
      replaced != NULL ? json_object_get_array_member (json_node_get_object (replaced), "defaulted")
                       : defaulted;
  for (guint i = 0; i < json_array_get_length (stale); i++)
    json_object_remove_member (settings, json_array_get_string_element (stale, i));
  if (!json_object_has_member (defaults, "enabled"))
    json_object_set_boolean_member (defaults, "enabled", TRUE);

  g_autoptr (GList) names = json_object_get_members (defaults);
  for (const GList *name = names; name != NULL; name = name->next)
    {
      if (!JSON_NODE_HOLDS_VALUE (json_object_get_member (defaults, name->data)))
        return refuse (error, "parameters.%s: expected a number, text or bool", (char *)name->data);
      add_parameter (self, name->data);
      if (json_object_has_member (settings, name->data))
        continue;
      json_object_set_member (settings, name->data, json_object_dup_member (defaults, name->data));
      json_array_add_string_element (defaulted, name->data);
    }
  add_parameter (self, "step_count");
  add_parameter (self, "steps_ns");
  return TRUE;
}

static gboolean
take_platforms (Compiler *self, JsonNode *platforms, GError **error)
{
  if (!JSON_NODE_HOLDS_ARRAY (platforms))
    return refuse (error, "platforms: expected a list");
  for (guint i = 0; i < json_array_get_length (json_node_get_array (platforms)); i++)
    if (!check_word ("platforms",
                     text_of (json_array_get_element (json_node_get_array (platforms), i)),
                     WORDS ("ascend", "cuda", "rocm", "cpu"), error))
      return FALSE;
  json_object_set_member (self->result, "platforms", json_node_copy (platforms));
  return TRUE;
}

static gboolean
take_choices (Compiler *self, GError **error)
{
  JsonNode *group = json_object_get_member (self->rule, "group");
  JsonNode *platforms = json_object_get_member (self->rule, "platforms");
  JsonNode *given = json_object_get_member (self->rule, "severity");
  const char *severity = given != NULL ? text_of (given) : "low";

  if ((group != NULL
       && !check_word ("group", text_of (group), WORDS ("computation", "schedule", "always"),
                       error))
      || !check_word ("severity", severity, WORDS ("info", "low", "medium", "high"), error)
      || (platforms != NULL && !take_platforms (self, platforms, error)))
    return FALSE;
  if (group != NULL)
    json_object_set_member (self->result, "group", json_node_copy (group));
  for (MspSeverity level = MSP_SEVERITY_INFO; level <= MSP_SEVERITY_HIGH; level++)
    if (g_str_equal (severity, msp_severity_name (level)))
      json_object_set_int_member (self->result, "severity", level);
  return TRUE;
}

/* JSON has no long strings, so SQL may be a list of lines. A last `;` is dropped. */
static char *
read_sql (const Compiler *self, const char *path, GError **error)
{
  JsonNode *node = msp_config_path_get (self->rule, path);
  JsonArray *lines =
      node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
  g_autoptr (GString) sql = g_string_new (NULL);

  for (guint i = 0; i < (lines != NULL ? json_array_get_length (lines) : 1); i++)
    {
      const char *line = text_of (lines != NULL ? json_array_get_element (lines, i) : node);

      if (line == NULL)
        {
          refuse (error, "%s: expected SQL, as a text or a list of lines", path);
          return NULL;
        }
      g_string_append_printf (sql, "%s\n", line);
    }
  while (sql->len > 0 && strchr ("; \t\r\n", sql->str[sql->len - 1]) != NULL)
    g_string_truncate (sql, sql->len - 1);
  return g_strdup (sql->str);
}

/* Checks @sql, which came from @path, and stores it under @key. */
static MspQuery *
compile (Compiler *self, const char *path, const char *key, const char *sql, GError **error)
{
  g_autoptr (GError) cause = NULL;
  const char *rest = sql;
  g_autoptr (MspQuery) query = msp_sql_prepare (self->target->sql, &rest, &cause);
  g_autoptr (MspQuery) second =
      query != NULL ? msp_sql_prepare (self->target->sql, &rest, &cause) : NULL;

  if (cause == NULL && (query == NULL || second != NULL))
    refuse (&cause, "expected exactly one statement");
  if (cause != NULL
      || !msp_query_bind (query, (const MspField *)(gpointer)self->parameters->data,
                          self->parameters->len, &cause))
    {
      refuse (error, "%s: %s", path, cause->message);
      return NULL;
    }
  self->loaded |= msp_query_tables (query) | msp_query_linked_tables (query);
  json_object_set_string_member (self->result, key, sql);
  return g_steal_pointer (&query);
}

static MspQuery *
take_sql (Compiler *self, const char *path, const char *key, GError **error)
{
  g_autofree char *sql = read_sql (self, path, error);

  return sql != NULL ? compile (self, path, key, sql, error) : NULL;
}

static guint
count_columns (const MspQuery *query, const char *name)
{
  guint count = 0;

  for (guint i = 0; i < msp_query_column_count (query); i++)
    count += g_str_equal (msp_query_column_name (query, i), name);
  return count;
}

static void
store_tables (Compiler *self, const char *key, MspTableSet tables)
{
  JsonArray *names = json_array_new ();

  for (MspTableId table = 0; table < MSP_N_TABLES; table++)
    if (tables & MSP_TABLE_BIT (table))
      json_array_add_string_element (names, msp_table_schema (table)->name);
  json_object_set_array_member (self->result, key, names);
}

static gboolean
take_details (Compiler *self, GError **error)
{
  g_autoptr (MspQuery) query = take_sql (self, "details", "details", error);

  for (guint i = 0; query != NULL && i < msp_query_column_count (query); i++)
    {
      const char *name = msp_query_column_name (query, i);

      if (count_columns (query, name) > 1 || g_str_equal (name, "rank"))
        return refuse (error, "details: the table already has a column '%s'", name);
    }
  return query != NULL;
}

static gboolean
take_total (Compiler *self, GError **error)
{
  g_autofree char *total = read_sql (self, "recoverable.total_ns", error);

  if (total == NULL)
    return FALSE;

  g_autofree char *sql = g_strdup_printf ("SELECT *, (%s\n) AS recoverable_ns FROM (%s\n)", total,
                                          json_object_get_string_member (self->result, "query"));
  g_autoptr (MspQuery) query = compile (self, "recoverable.total_ns", "query", sql, error);

  json_object_set_boolean_member (self->result, "has_total", TRUE);
  return query != NULL;
}

static gboolean
take_spans (Compiler *self, GError **error)
{
  g_autoptr (MspQuery) query = take_sql (self, "recoverable.spans", "spans", error);

  if (query != NULL && count_columns (query, "start_ns") * count_columns (query, "dur_ns") != 1)
    return refuse (error, "recoverable.spans: expected the columns start_ns and dur_ns");
  return query != NULL;
}

static gboolean
take_query (Compiler *self, GError **error)
{
  g_autoptr (MspQuery) query = take_sql (self, "query", "query", error);
  JsonNode *recoverable = json_object_get_member (self->rule, "recoverable");
  const char *part = text_of (msp_config_path_get (self->rule, "recoverable.part"));
  gboolean has_total = msp_config_path_get (self->rule, "recoverable.total_ns") != NULL;
  gboolean has_spans = msp_config_path_get (self->rule, "recoverable.spans") != NULL;

  if (query == NULL)
    return FALSE;
  store_tables (self, "tables", msp_query_tables (query));
  if (recoverable != NULL
      && (!check_keys (recoverable, "recoverable", WORDS ("part", "total_ns", "spans"), error)
          || !check_word ("recoverable.part", part, ledger_parts, error)))
    return FALSE;
  if (recoverable != NULL && !has_total && !has_spans)
    return refuse (error, "recoverable: expected total_ns, spans or both");
  if (part != NULL)
    json_object_set_string_member (self->result, "part", part);
  if (has_total && !take_total (self, error))
    return FALSE;

  for (guint i = 0; i < msp_query_column_count (query); i++)
    {
      const char *name = msp_query_column_name (query, i);

      if (count_columns (query, name) > 1)
        return refuse (error, "query: two columns are named '%s'", name);
      add_parameter (self, name);
    }
  return !has_spans || take_spans (self, error);
}

/* English stands in for a language that the pack lacks. */
static gboolean
take_text (Compiler *self, const char *path, const char *key, GError **error)
{
  MspCatalogue *catalogue = self->target->catalogue;
  JsonNode *node = msp_config_path_get (self->rule, path);
  const char *text = text_of (node);
  g_autofree char *id = g_strdup_printf ("advisor.%s.%s", self->id, key);

  if (node != NULL && JSON_NODE_HOLDS_OBJECT (node))
    {
      JsonObject *texts = json_node_get_object (node);
      const char *own =
          text_of (json_object_get_member (texts, msp_catalogue_language (catalogue)));

      text = text_of (json_object_get_member (texts, "en"));
      text = text != NULL && own != NULL ? own : text;
    }
  if (text == NULL || *text == '\0')
    return refuse (error, "%s: expected a text, or {\"en\": ..., \"zh\": ...}", path);
  msp_catalogue_add (catalogue, id, text);
  return TRUE;
}

static gboolean
take_needs (Compiler *self, JsonNode *needs, GError **error)
{
  if (!check_keys (needs, "needs", WORDS ("query", "collect"), error))
    return FALSE;

  g_autoptr (MspQuery) query = take_sql (self, "needs.query", "needs", error);
  return query != NULL && take_text (self, "needs.collect", "collect", error);
}

static gboolean
take_all (Compiler *self, GError **error)
{
  JsonNode *needs = json_object_get_member (self->rule, "needs");

  return take_id (self, error) && take_parameters (self, error) && take_choices (self, error)
         && (needs == NULL || take_needs (self, needs, error))
         && (!json_object_has_member (self->rule, "details") || take_details (self, error))
         && take_query (self, error) && take_text (self, "title", "title", error)
         && take_text (self, "remedy", "advice", error);
}

gboolean
msp_pack_rule_add (const MspPackTarget *target, JsonNode *rule, GError **error)
{
  if (!check_keys (rule, "key",
                   WORDS ("id", "comment", "group", "platforms", "parameters", "needs", "query",
                          "recoverable", "severity", "details", "title", "remedy"),
                   error))
    return FALSE;

  g_autoptr (JsonObject) result = json_object_new ();
  g_autoptr (GArray) parameters = g_array_new (FALSE, FALSE, sizeof (MspField));
  g_autoptr (GStringChunk) names = g_string_chunk_new (256);
  Compiler self = { target, json_node_get_object (rule), NULL, result, parameters, names };

  if (!take_all (&self, error))
    return FALSE;
  store_tables (&self, "loaded_tables", self.loaded);
  json_object_set_string_member (result, "file", target->file);
  json_object_set_object_member (json_object_get_object_member (target->section, "packs"), self.id,
                                 g_steal_pointer (&result));
  return TRUE;
}
