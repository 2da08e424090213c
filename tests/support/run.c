#include "tests/support/run.h"

#include "core/base/config.h"
#include "tests/support/support.h"

#include <sys/wait.h>

const char *
msp_test_program (void)
{
  return MSP_BUILD_ROOT "/msprof-host";
}

char **
msp_test_environment (void)
{
  const char *home = msp_test_scratch_dir ();
  char **environment = g_get_environ ();

  environment = g_environ_setenv (environment, "XDG_CONFIG_HOME", home, TRUE);
  environment = g_environ_setenv (environment, "XDG_DATA_HOME", home, TRUE);
  environment = g_environ_setenv (environment, "LC_ALL", "C", TRUE);
  environment = g_environ_unsetenv (environment, "MSPROF_PLUGIN_PATH");
  return g_environ_unsetenv (environment, "COLUMNS");
}

static JsonObject *
read_report (const char *output_dir)
{
  g_autofree char *path = g_build_filename (output_dir, "report.json", NULL);
  g_autoptr (GError) error = NULL;
  JsonObject *report =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? msp_config_read_object (path, &error) : NULL;

  g_assert_no_error (error);
  return report;
}

MspTestRun *
msp_test_run_command (const char *const *command, const char *output_dir)
{
  MspTestRun *self = g_new0 (MspTestRun, 1);
  g_auto (GStrv) environment = msp_test_environment ();
  g_autoptr (GError) error = NULL;
  int status = 0;

  g_spawn_sync (NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &self->out,
                &self->err, &status, &error);
  g_assert_no_error (error);
  self->exit_status = WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
  self->output_dir = g_strdup (output_dir);
  self->report = output_dir != NULL ? read_report (output_dir) : NULL;
  return self;
}

MspTestRun *
msp_test_runv (const char *const *arguments)
{
  g_autoptr (GPtrArray) command = g_ptr_array_new ();
  g_autofree char *scratch = g_build_filename (msp_test_scratch_dir (), "report", NULL);
  const char *output_dir = NULL;

  g_ptr_array_add (command, (gpointer)msp_test_program ());
  for (guint i = 0; arguments[i] != NULL; i++)
    {
      g_ptr_array_add (command, (gpointer)arguments[i]);
      if (g_str_equal (arguments[i], "-o"))
        output_dir = arguments[i + 1];
    }
  if (output_dir == NULL)
    {
      output_dir = scratch;
      g_ptr_array_add (command, "-o");
      g_ptr_array_add (command, scratch);
    }
  g_ptr_array_add (command, NULL);
  return msp_test_run_command ((const char *const *)command->pdata, output_dir);
}

MspTestRun *
msp_test_run (const char *first_argument, ...)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new ();
  va_list rest;

  va_start (rest, first_argument);
  for (const char *next = first_argument; next != NULL; next = va_arg (rest, const char *))
    g_ptr_array_add (arguments, (gpointer)next);
  va_end (rest);
  g_ptr_array_add (arguments, NULL);
  return msp_test_runv ((const char *const *)arguments->pdata);
}

void
msp_test_run_free (MspTestRun *self)
{
  g_clear_pointer (&self->report, json_object_unref);
  g_free (self->output_dir);
  g_free (self->err);
  g_free (self->out);
  g_free (self);
}

void
msp_test_assert_exit (const MspTestRun *self, int exit_status)
{
  if (self->exit_status != exit_status)
    g_printerr ("%s", self->err);
  g_assert_cmpint (self->exit_status, ==, exit_status);
}

static gboolean
has_text (JsonObject *object, const char *key, const char *text)
{
  return g_strcmp0 (json_object_get_string_member (object, key), text) == 0;
}

/* A NULL @plugin matches any. */
static JsonObject *
find_item (const MspTestRun *self, const char *list, const char *key, const char *value,
           const char *plugin)
{
  g_assert_nonnull (self->report);

  JsonArray *items = json_object_get_array_member (self->report, list);

  for (guint i = 0; i < json_array_get_length (items); i++)
    {
      JsonObject *item = json_array_get_object_element (items, i);

      if (has_text (item, key, value) && (plugin == NULL || has_text (item, "plugin", plugin)))
        return item;
    }
  return NULL;
}

JsonObject *
msp_test_finding (const MspTestRun *self, const char *id)
{
  return find_item (self, "findings", "id", id, NULL);
}

JsonObject *
msp_test_diagnostic (const MspTestRun *self, const char *code)
{
  return find_item (self, "diagnostics", "code", code, NULL);
}

JsonObject *
msp_test_plugin (const MspTestRun *self, const char *name)
{
  return find_item (self, "plugins", "name", name, NULL);
}

JsonObject *
msp_test_table (const MspTestRun *self, const char *plugin, const char *name)
{
  return find_item (self, "tables", "name", name, plugin);
}

guint
msp_test_row_count (JsonObject *table)
{
  g_assert_nonnull (table);
  return json_array_get_length (json_object_get_array_member (table, "rows"));
}

JsonNode *
msp_test_cell (JsonObject *table, guint row, const char *column)
{
  g_assert_cmpuint (row, <, msp_test_row_count (table));

  JsonArray *columns = json_object_get_array_member (table, "columns");
  JsonArray *cells =
      json_array_get_array_element (json_object_get_array_member (table, "rows"), row);

  for (guint i = 0; i < json_array_get_length (columns); i++)
    if (has_text (json_array_get_object_element (columns, i), "name", column))
      return json_array_get_element (cells, i);
  g_error ("the table has no column '%s'", column);
}

JsonNode *
msp_test_evidence (JsonObject *finding, const char *name)
{
  g_assert_nonnull (finding);

  JsonNode *value =
      json_object_get_member (json_object_get_object_member (finding, "evidence"), name);

  if (value == NULL)
    g_error ("the finding has no evidence '%s'", name);
  return value;
}

int
msp_test_find_row (JsonObject *table, const char *column, const char *text)
{
  for (guint row = 0; row < msp_test_row_count (table); row++)
    if (g_strcmp0 (json_node_get_string (msp_test_cell (table, row, column)), text) == 0)
      return (int)row;
  return -1;
}
