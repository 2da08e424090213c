#include "scene.h"

#include "sdk/sample/sample.h"

#include <math.h>
#include <sqlite3.h>

static const char *
keep (char *text)
{
  g_test_queue_free (text);
  return text;
}

static void
add_event (Scene *self, const char *category, const char *name, gint64 start_us, gint64 dur_us,
           const char *arguments)
{
  if (self->events == NULL)
    self->events = g_string_new (NULL);
  g_string_append_printf (
      self->events,
      "%s{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": 7,"
      " \"ts\": %" G_GINT64_FORMAT ", \"dur\": %" G_GINT64_FORMAT ", \"args\": {%s}}",
      self->events->len > 0 ? ",\n" : "", category, name,
      g_str_equal (category, "kernel") ? 0 : 100, 1000 + start_us, dur_us, arguments);
}

void
scene_enter (Scene *self, const char *name_format, ...)
{
  va_list arguments;

  g_assert_cmpint (self->depth, <, SCENE_DEPTH);
  va_start (arguments, name_format);
  self->open_names[self->depth] = g_strdup_vprintf (name_format, arguments);
  va_end (arguments);
  self->open_us[self->depth++] = self->now_us++;
}

void
scene_leave (Scene *self)
{
  g_autofree char *name = self->open_names[--self->depth];
  g_autofree char *frame = g_strconcat ("nn.Module: ", name, NULL);
  gboolean is_step = g_str_has_prefix (name, "ProfilerStep#");
  gint64 start_us = self->open_us[self->depth];

  add_event (self, is_step ? "user_annotation" : "python_function", is_step ? name : frame,
             start_us, ++self->now_us - start_us, "");
}

void
scene_operator (Scene *self, const char *name, const char *dims, int kernel_us)
{
  g_autofree char *inputs =
      dims != NULL ? g_strconcat ("\"Input Dims\": ", dims, NULL) : g_strdup ("");
  g_autofree char *link =
      g_strdup_printf ("\"device\": 0, \"stream\": 7, \"correlation\": %d", ++self->correlation);

  add_event (self, "cpu_op", name, self->now_us, 4, inputs);
  add_event (self, "cuda_runtime", "cudaLaunchKernel", self->now_us + 1, 2, link);
  add_event (self, "kernel", self->kernel_name != NULL ? self->kernel_name : "work",
             self->now_us + 4, kernel_us, link);
  self->now_us += 5 + kernel_us;
}

void
scene_linear (Scene *self, const char *name, const char *dims, int kernel_us)
{
  scene_enter (self, "%s", name);
  scene_operator (self, "aten::mm", dims, kernel_us);
  scene_leave (self);
}

const char *
scene_write (Scene *self, const char *chip)
{
  g_autoptr (GString) events = self->events;
  g_autofree char *text = g_strdup_printf (
      "{\"schemaVersion\": 1, \"deviceProperties\": [{\"id\": 0, \"name\": \"%s\"}],"
      " \"traceEvents\": [%s]}",
      chip, events->str);

  *self = (Scene){ 0 };
  return keep (msp_test_write_file (msp_test_scratch_dir (), "model.pt.trace.json", text));
}

static char *
find_file (const char *dir, const char *pattern)
{
  g_autoptr (GDir) entries = g_dir_open (dir, 0, NULL);

  for (const char *name; (name = g_dir_read_name (entries)) != NULL;)
    if (g_pattern_match_simple (pattern, name))
      return g_build_filename (dir, name, NULL);
  g_error ("no %s in %s", pattern, dir);
}

const char *
write_database_job (int layers, const char **database)
{
  MspSampleOptions options = msp_sample_defaults ();
  const char *dir = msp_test_scratch_dir ();

  options.ranks = 1;
  options.layers = layers;

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  g_assert_true (msp_sample_write (sample, MSP_SAMPLE_DB, dir, NULL));

  const char *output = keep (find_file (keep (find_file (dir, "*_ascend_pt")), "ASCEND_*"));
  *database = keep (find_file (output, "ascend_pytorch_profiler*.db"));
  return dir;
}

static int
add_row (void *text, int count, char **cells, G_GNUC_UNUSED char **names)
{
  GString *rows = text;

  for (int i = 0; i < count; i++)
    g_string_append_printf (rows, "%s%s", cells[i] != NULL ? cells[i] : "",
                            i + 1 < count ? "|" : "\n");
  return SQLITE_OK;
}

const char *
run_sql (const char *database, const char *sql)
{
  GString *rows = g_string_new (NULL);
  sqlite3 *handle = NULL;

  if (sqlite3_open (database, &handle) != SQLITE_OK
      || sqlite3_exec (handle, sql, add_row, rows, NULL) != SQLITE_OK)
    g_error ("%s: %s", database, sqlite3_errmsg (handle));
  sqlite3_close (handle);
  return keep (g_strchomp (g_string_free (rows, FALSE)));
}

void
add_ranges (const char *database, const char *domain, const char *query)
{
  g_autofree char *sql = g_strdup_printf (
      "CREATE TABLE IF NOT EXISTS MSTX_EVENTS (startNs, endNs, eventType, rangeId, category,"
      " message, globalTid, endGlobalTid, domainId, connectionId);"
      "CREATE TEMP TABLE ranges AS %s;"
      "INSERT INTO STRING_IDS (value) SELECT text FROM ranges UNION SELECT '%s'"
      " EXCEPT SELECT value FROM STRING_IDS;"
      "INSERT INTO MSTX_EVENTS (startNs, endNs, eventType, message, globalTid, domainId)"
      " SELECT startNs + 0, endNs + 0, 2, (SELECT id FROM STRING_IDS WHERE value = text), "
      "globalTid,"
      " (SELECT id FROM STRING_IDS WHERE value = '%s') FROM ranges;",
      query, domain, domain);

  run_sql (database, sql);
}

const char *
query_output (const MspTestRun *run, const char *sql)
{
  g_autofree char *path =
      g_build_filename (run->output_dir, "cluster_analysis_output", "cluster_analysis.db", NULL);

  msp_test_assert_exit (run, 0);
  return run_sql (path, sql);
}

double
figure (JsonObject *table, const char *name, const char *column)
{
  JsonObject *first =
      json_array_get_object_element (json_object_get_array_member (table, "columns"), 0);
  int row = msp_test_find_row (table, json_object_get_string_member (first, "name"), name);

  if (row < 0)
    g_error ("no row '%s'", name);

  JsonNode *cell = msp_test_cell (table, (guint)row, column);
  return JSON_NODE_HOLDS_NULL (cell) ? NAN : json_node_get_double (cell);
}

void
assert_contains (const char *text, const char *part)
{
  if (strstr (text, part) == NULL)
    g_error ("'%s' is not in: %s", part, text);
}
