#include "tests/benchmark/cases.h"

#include "tests/benchmark/inputs.h"
#include "tests/benchmark/measure.h"
#include "tests/benchmark/stream.h"

#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

/* The main job on @input, with @usual_arguments unless the request has its own. */
static MspRival *
add_host (MspRace *race, const char *name, const MspRequest *request, const char *input,
          const char *const *usual_arguments)
{
  MspRival *host = msp_race_add (race, name, MSP_ARGV (request->host));

  msp_rival_append (host,
                    request->host_arguments != NULL ? request->host_arguments : usual_arguments);
  msp_rival_append (host, MSP_ARGV ("-o", race->output_dir, input));
  return host;
}

static gboolean
add_report_rivals (MspRace *race, const MspRequest *request, G_GNUC_UNUSED GError **error)
{
  const char *input = request->inputs[0];
  MspPacking packing = msp_input_packing (input);

  add_host (race, "msprof-host", request, input, MSP_ARGV ("--plugins", "advisor,compare"));
  if (packing == MSP_PACKING_ZIP)
    msp_race_add (race, "unzip -q", MSP_ARGV ("unzip", "-q", input, "-d", race->output_dir));
  if (packing != MSP_PACKING_NONE)
    msp_race_add (race, "bsdtar -xOf", MSP_ARGV ("bsdtar", "-xOf", input));
  return TRUE;
}

static MspRival *
add_inspect (MspRace *race, const char *name, const MspRequest *request, const char *input)
{
  MspRival *host = msp_race_add (race, name, MSP_ARGV (request->host, "inspect", input));

  if (request->host_arguments != NULL)
    msp_rival_append (host, request->host_arguments);
  return host;
}

/* Has @shell select the @wanted tables of the file at @path, if that is a database. Adds their
 * names to @found. */
static void
append_selects (MspRival *shell, const char *path, const char *const *wanted, GHashTable *found)
{
  g_autofree char *escaped = g_uri_escape_string (path, "/", FALSE);
  /* Immutable, or SQLite may leave -wal and -shm files in the input. */
  g_autofree char *uri = g_strconcat ("file:", escaped, "?immutable=1", NULL);
  g_autofree char *open_command = g_strconcat (".open --readonly ", uri, NULL);
  g_autoptr (sqlite3) db = NULL;
  g_autoptr (sqlite3_stmt) tables = NULL;

  if (sqlite3_open_v2 (uri, &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL) != SQLITE_OK
      || sqlite3_prepare_v2 (db,
                             "SELECT name, printf ('SELECT * FROM \"%w\"', name)"
                             " FROM sqlite_master WHERE type = 'table'",
                             -1, &tables, NULL)
             != SQLITE_OK)
    return;

  msp_rival_append (shell, MSP_ARGV (open_command));
  while (sqlite3_step (tables) == SQLITE_ROW)
    {
      const char *name = (const char *)sqlite3_column_text (tables, 0);

      if (wanted != NULL && !g_strv_contains (wanted, name))
        continue;
      msp_rival_append (shell, MSP_ARGV ((const char *)sqlite3_column_text (tables, 1)));
      g_hash_table_add (found, g_strdup (name));
    }
}

static gboolean
add_load_rivals (MspRace *race, const MspRequest *request, GError **error)
{
  const char *input = request->inputs[0];
  g_autoptr (GPtrArray) files = msp_input_files (input);
  g_autoptr (GHashTable) found = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  add_inspect (race, "msprof-host inspect", request, input);

  MspRival *shell = msp_race_add (race, "sqlite3", MSP_ARGV ("sqlite3", "-bail", ":memory:"));

  for (guint i = 0; i < files->len; i++)
    append_selects (shell, files->pdata[i], request->tables, found);

  for (const char *const *table = request->tables; table != NULL && *table != NULL; table++)
    if (!g_hash_table_contains (found, *table))
      {
        g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: no database has a table %s",
                     input, *table);
        return FALSE;
      }
  if (g_hash_table_size (found) > 0)
    return TRUE;

  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: holds no unpacked database", input);
  return FALSE;
}

static gboolean
add_throughput_rivals (MspRace *race, const MspRequest *request, G_GNUC_UNUSED GError **error)
{
  for (const char *const *input = request->inputs; *input != NULL; input++)
    {
      g_autofree char *name = g_path_get_basename (*input);

      add_inspect (race, name, request, *input)->input_bytes = msp_input_bytes (*input);
    }
  return TRUE;
}

static gboolean
add_jobs_rivals (MspRace *race, const MspRequest *request, G_GNUC_UNUSED GError **error)
{
  MspRival *alone = add_host (race, "one job", request, request->inputs[0], MSP_ARGV (NULL));

  msp_rival_append (alone, MSP_ARGV ("--jobs", "1"));
  add_host (race, "all cores", request, request->inputs[0], MSP_ARGV (NULL));
  return TRUE;
}

static gboolean
add_growth_rivals (MspRace *race, const MspRequest *request, G_GNUC_UNUSED GError **error)
{
  for (const char *const *input = request->inputs; *input != NULL; input++)
    {
      g_autofree char *name = g_path_get_basename (*input);

      add_host (race, name, request, *input, MSP_ARGV (NULL));
    }
  return TRUE;
}

static gboolean
add_saved_rivals (MspRace *race, const MspRequest *request, GError **error)
{
  g_autofree char *model = g_build_filename (race->scratch_dir, "saved.msprof", NULL);
  const char *inputs[][2] = { { "bundle", request->inputs[0] }, { "saved model", model } };

  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++)
    {
      MspRival *host = msp_race_add (race, inputs[i][0], MSP_ARGV (request->host));

      msp_rival_append (host, request->host_arguments != NULL ? request->host_arguments
                                                              : MSP_ARGV ("inspect"));
      msp_rival_append (host, MSP_ARGV (inputs[i][1]));
    }
  return msp_run_unmeasured (MSP_ARGV (request->host, "import", request->inputs[0], "-o", model),
                             error);
}

static gboolean
add_plugin_rivals (MspRace *race, const MspRequest *request, G_GNUC_UNUSED GError **error)
{
  MspRival *with = add_host (race, "with idle.so", request, request->inputs[0], MSP_ARGV (NULL));

  msp_rival_append (with, MSP_ARGV ("--plugin-path", MSP_IDLE_PLUGIN_DIR));
  add_host (race, "without", request, request->inputs[0], MSP_ARGV (NULL));
  return TRUE;
}

const MspCase msp_cases[] = {
  { "report", "the main job against unpacking the archive", 1, add_report_rivals },
  { "load", "inspect against the sqlite3 shell selecting every row", 1, add_load_rivals },
  { "throughput", "inspect's bytes per second on one input against another", 2,
    add_throughput_rivals },
  { "jobs", "the main job with --jobs 1 against all cores", 1, add_jobs_rivals },
  { "growth", "the main job on one input against another", 2, add_growth_rivals },
  { "saved", "a command on a bundle against the same on its saved model", 1, add_saved_rivals },
  { "plugin", "the main job with a plugin that does nothing against without", 1,
    add_plugin_rivals },
  { "monitor", "monitor on one core: records per second, memory, time to a finding", 0,
    .run = msp_run_stream },
  { NULL },
};

/* The peer reads only folders and writes into them, so it gets an unpacked copy. */
static gboolean
add_peer (MspRace *race, const MspRequest *request, GError **error)
{
  const char *input = request->inputs[0];
  g_autofree char *copy = g_build_filename (race->scratch_dir, "input", NULL);
  g_autofree char *input_variable = g_strconcat ("INPUT=", copy, NULL);
  g_autofree char *output_variable = g_strconcat ("OUTPUT=", race->output_dir, NULL);
  const char *const *copy_command = MSP_ARGV ("cp", "-RL", input, copy);
  const char *const *unpack_command = MSP_ARGV ("bsdtar", "-xf", input, "-C", copy);
  gboolean is_packed = msp_input_packing (input) != MSP_PACKING_NONE;

  if (!g_file_test (input, G_FILE_TEST_IS_DIR)
      && !msp_run_unmeasured (MSP_ARGV ("mkdir", copy), error))
    return FALSE;
  if (!msp_run_unmeasured (is_packed ? unpack_command : copy_command, error)
      || !msp_run_unmeasured (MSP_ARGV ("chmod", "-R", "u+w", copy), error))
    return FALSE;

  MspRival *peer = msp_race_add (race, "peer", MSP_ARGV ("env", input_variable, output_variable));

  msp_rival_append (peer, MSP_ARGV ("sh", "-ec", request->peer_command));
  peer->runs_once = TRUE;
  return TRUE;
}

gboolean
msp_case_prepare (const MspCase *self, MspRace *race, const MspRequest *request, GError **error)
{
  return self->add_rivals (race, request, error)
         && (request->peer_command == NULL || add_peer (race, request, error));
}
