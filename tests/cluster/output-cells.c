#include "tests/cluster/output-cells.h"

#include "tests/support/support.h"

#include <math.h>
#include <sqlite3.h>

#define FOLDER "cluster_analysis_output"
#define MAX_SHOWN 20

static const char *const basic_keys[] = {
  "step",     "Step",         "type",       "Type",      "index",        "Index",
  "rank_id",  "hccl_op_name", "group_name", "band_type", "package_size", "src_rank",
  "dst_rank", "hostUid",      "rankId",     "key",       NULL,
};

/* As keys, these count by their value, however it is spelt. */
static const char *const numeric_keys[] = { "package_size", "task_id", "duration(us)", NULL };

static void
put (Cells *self, char *key, const char *value)
{
  if (g_hash_table_contains (self, key))
    g_error ("%s occurs twice", key);
  g_hash_table_insert (self, key, g_strdup (value != NULL ? value : ""));
}

static void
add_row (Cells *self, KeyColumns keys, const char *table, int count, char **names, char **values)
{
  g_autoptr (GString) row = g_string_new (NULL);

  for (int i = 0; i < count; i++)
    if (!g_strv_contains (keys, names[i]))
      continue;
    else if (g_str_has_suffix (names[i], "_rank") || g_strv_contains (numeric_keys, names[i]))
      g_string_append_printf (row, "|%.9g", g_ascii_strtod (values[i], NULL));
    else
      g_string_append_printf (row, "|%s", values[i]);
  for (int i = 0; i < count; i++)
    put (self, g_strdup_printf ("%s/%s/%s", table, row->str + 1, names[i]), values[i]);
}

static char **
split_csv_line (const char *line)
{
  g_autoptr (GString) cells = g_string_new (NULL);
  gboolean is_quoted = FALSE;

  for (; *line != '\0' && *line != '\r'; line++)
    if (line[0] == '"' && line[1] == '"' && is_quoted)
      g_string_append_c (cells, *line++);
    else if (*line == '"')
      is_quoted = !is_quoted;
    else
      g_string_append_c (cells, *line == ',' && !is_quoted ? '\n' : *line);
  return g_strsplit (cells->str, "\n", -1);
}

static void
read_csv (Cells *self, KeyColumns keys, const char *path, const char *name)
{
  g_autofree char *table = g_strndup (name, strlen (name) - strlen (".csv"));
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));

  g_auto (GStrv) lines = g_strsplit (g_strchomp (text), "\n", -1);
  g_auto (GStrv) names = split_csv_line (lines[0]);

  for (char **line = lines + 1; *line != NULL; line++)
    {
      g_auto (GStrv) values = split_csv_line (*line);

      g_assert_cmpuint (g_strv_length (values), ==, g_strv_length (names));
      add_row (self, keys, table, (int)g_strv_length (names), names, values);
    }
}

static void
read_table (Cells *self, KeyColumns keys, sqlite3 *database, const char *table)
{
  g_autofree char *sql = g_strconcat ("SELECT * FROM ", table, NULL);
  sqlite3_stmt *rows = NULL;

  g_assert_cmpint (sqlite3_prepare_v2 (database, sql, -1, &rows, NULL), ==, SQLITE_OK);
  while (sqlite3_step (rows) == SQLITE_ROW)
    {
      int count = sqlite3_column_count (rows);
      g_auto (GStrv) names = g_new0 (char *, count + 1);
      g_auto (GStrv) values = g_new0 (char *, count + 1);

      for (int i = 0; i < count; i++)
        {
          names[i] = g_strdup (sqlite3_column_name (rows, i));
          if (sqlite3_column_type (rows, i) == SQLITE_FLOAT)
            values[i] = g_strdup_printf ("%.17g", sqlite3_column_double (rows, i));
          else
            values[i] = g_strconcat ("", sqlite3_column_text (rows, i), NULL);
        }
      add_row (self, keys, table, count, names, values);
    }
  sqlite3_finalize (rows);
}

static void
read_database (Cells *self, KeyColumns keys, const char *path)
{
  sqlite3 *database = NULL;
  sqlite3_stmt *tables = NULL;

  g_assert_cmpint (sqlite3_open_v2 (path, &database, SQLITE_OPEN_READONLY, NULL), ==, SQLITE_OK);
  sqlite3_prepare_v2 (database, "SELECT name FROM sqlite_master", -1, &tables, NULL);
  while (sqlite3_step (tables) == SQLITE_ROW)
    read_table (self, keys, database, (const char *)sqlite3_column_text (tables, 0));
  sqlite3_finalize (tables);
  sqlite3_close (database);
}

static void add_json (Cells *self, const char *key, JsonNode *node);

/* A list of lists or objects has no order: each item is a key, with a `+` for each repeat. */
static void
add_json_list (Cells *self, const char *key, JsonArray *list)
{
  put (self, g_strdup (key), "list");
  for (guint i = 0; i < json_array_get_length (list); i++)
    {
      JsonNode *item = json_array_get_element (list, i);
      g_autofree char *name =
          JSON_NODE_HOLDS_VALUE (item) ? g_strdup_printf ("%u", i) : json_to_string (item, FALSE);
      g_autoptr (GString) item_key = g_string_new (NULL);

      g_string_printf (item_key, "%s/%s", key, name);
      while (g_hash_table_contains (self, item_key->str))
        g_string_append_c (item_key, '+');
      if (JSON_NODE_HOLDS_VALUE (item))
        add_json (self, item_key->str, item);
      else
        put (self, g_strdup (item_key->str), "item");
    }
}

static void
add_json (Cells *self, const char *key, JsonNode *node)
{
  if (JSON_NODE_HOLDS_ARRAY (node))
    add_json_list (self, key, json_node_get_array (node));
  else if (JSON_NODE_HOLDS_OBJECT (node))
    {
      g_autoptr (GList) names = json_object_get_members (json_node_get_object (node));

      put (self, g_strdup (key), "object");
      for (const GList *name = names; name != NULL; name = name->next)
        {
          g_autofree char *inner = g_strconcat (key, "/", name->data, NULL);

          add_json (self, inner, json_object_get_member (json_node_get_object (node), name->data));
        }
    }
  else
    {
      g_autofree char *text = json_to_string (node, FALSE);

      put (self, g_strdup (key), text);
    }
}

static void
read_json (Cells *self, const char *path, const char *name)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (GError) error = NULL;

  json_parser_load_from_file (parser, path, &error);
  g_assert_no_error (error);
  add_json (self, name, json_parser_get_root (parser));
}

Cells *
cells_read_by (const char *dir, KeyColumns keys)
{
  Cells *self = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GDir) entries = g_dir_open (dir, 0, NULL);

  g_assert_nonnull (entries);
  for (const char *name; (name = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *path = g_build_filename (dir, name, NULL);

      if (g_str_has_suffix (name, ".csv"))
        read_csv (self, keys, path, name);
      else if (g_str_has_suffix (name, ".json"))
        read_json (self, path, name);
      else if (g_str_has_suffix (name, ".db"))
        read_database (self, keys, path);
    }
  return self;
}

Cells *
cells_read (const char *dir)
{
  return cells_read_by (dir, basic_keys);
}

Cells *
cells_of_run (const MspTestRun *run)
{
  g_autofree char *dir = g_build_filename (run->output_dir, FOLDER, NULL);

  msp_test_assert_exit (run, 0);
  return cells_read (dir);
}

G_GNUC_PRINTF (2, 0)
static const char *
look_up (Cells *self, const char *key_format, va_list arguments)
{
  g_autofree char *key = g_strdup_vprintf (key_format, arguments);

  if (!g_hash_table_contains (self, key))
    g_error ("there is no cell %s", key);
  return g_hash_table_lookup (self, key);
}

const char *
cells_text (Cells *self, const char *key_format, ...)
{
  va_list arguments;

  va_start (arguments, key_format);
  const char *text = look_up (self, key_format, arguments);
  va_end (arguments);
  return text;
}

/* NaN for anything but a number. */
static double
to_number (const char *text)
{
  char *end = NULL;
  double number = g_ascii_strtod (text, &end);

  return end != text && *end == '\0' ? number : NAN;
}

double
cells_number (Cells *self, const char *key_format, ...)
{
  va_list arguments;

  va_start (arguments, key_format);
  const char *text = look_up (self, key_format, arguments);
  va_end (arguments);
  return to_number (text);
}

static gboolean
matches (gpointer key, G_GNUC_UNUSED gpointer value, gpointer pattern)
{
  return g_pattern_match_simple (pattern, key);
}

guint
cells_count (Cells *self, const char *pattern)
{
  g_autoptr (GList) keys = g_hash_table_get_keys (self);
  guint count = 0;

  for (const GList *key = keys; key != NULL; key = key->next)
    count += g_pattern_match_simple (pattern, key->data);
  return count;
}

void
cells_drop (Cells *self, const char *pattern)
{
  g_assert_cmpuint (g_hash_table_foreach_remove (self, matches, (gpointer)pattern), >, 0);
}

/* The profiler's times have fractions of a nanosecond, and the model's have none. */
static double
tolerance (const char *key, double expected)
{
  static const struct {
    const char *pattern;
    double absolute;
    double relative;
  } rules[] = {
    { "*/*andwidth", 1e-4, 1e-3 }, /* half a nanosecond in transfers of under a microsecond */
    { "*/Bandwidth(GB/s)", 1e-4, 1e-3 },
    { "*atio", 1.01e-4, 0 },          /* the last of four places */
    { "*/start_timestamp", 0.25, 0 }, /* a double's step at epoch microseconds */
    { "*/Start Timestamp(us)", 0.25, 0 },
    { "*/*_size", 1e-9, 0 }, /* megabytes, which are whole bytes */
    { "*/Transit Size(MB)", 1e-9, 0 },
    { "ClusterStepTraceTime/*", 1e-3, 0 }, /* a nanosecond, in microseconds */
    { "cluster_step_trace_time/*", 1e-3, 0 },
    { "*/task_start_time", 0.5, 0 }, /* rounded twice through such a double */
    { "*/*IdleTime(us)", 0.512, 0 }, /* two timestamps, each off by up to 256 ns there */
    { "*Total Op Info*", 1e-5, 0 },  /* ten nanoseconds in a sum, in milliseconds */
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    if (g_pattern_match_simple (rules[i].pattern, key))
      return rules[i].absolute + rules[i].relative * fabs (expected);
  return 1e-6;
}

static gboolean
are_alike (const char *key, const char *actual, const char *expected)
{
  if (actual == NULL || expected == NULL)
    return FALSE;
  return g_str_equal (actual, expected)
         || fabs (to_number (actual) - to_number (expected))
                <= tolerance (key, to_number (expected));
}

void
cells_assert_equal (Cells *actual, Cells *expected)
{
  g_autoptr (GList) keys =
      g_list_concat (g_hash_table_get_keys (expected), g_hash_table_get_keys (actual));
  guint n_different = 0;

  g_assert_cmpuint (g_hash_table_size (expected), >, 0);
  for (const GList *key = keys; key != NULL; key = key->next)
    {
      const char *ours = g_hash_table_lookup (actual, key->data);
      const char *theirs = g_hash_table_lookup (expected, key->data);

      if (!are_alike (key->data, ours, theirs) && n_different++ < MAX_SHOWN)
        g_printerr ("%s: '%s', expected '%s'\n", (const char *)key->data,
                    ours != NULL ? ours : "(absent)", theirs != NULL ? theirs : "(absent)");
    }
  g_assert_cmpuint (n_different, ==, 0);
}

static int
compare_names (gconstpointer left, gconstpointer right)
{
  return strcmp (*(char *const *)left, *(char *const *)right);
}

char *
list_output (const MspTestRun *run)
{
  g_autofree char *path = g_build_filename (run->output_dir, FOLDER, NULL);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return g_strjoinv (" ", (char **)names->pdata);
}

const char *
write_sample (const MspSample *sample, MspSampleFormat format, const char *name)
{
  char *path = g_build_filename (msp_test_scratch_dir (), name, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_nonnull (sample);
  msp_sample_write (sample, format, path, &error);
  g_assert_no_error (error);
  g_test_queue_free (path);
  return path;
}
