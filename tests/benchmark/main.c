/* msprof-benchmark: msprof-host beside its rivals, in one run on one machine. */
#include "tests/benchmark/cases.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

typedef struct {
  char *case_name;
  char *host;
  char *host_arguments;
  char *peer_command;
  char *tables;
  int repeats;
  gint64 record_count;
  char **inputs;
} Options;

static void
options_clear (Options *self)
{
  g_free (self->case_name);
  g_free (self->host);
  g_free (self->host_arguments);
  g_free (self->peer_command);
  g_free (self->tables);
  g_strfreev (self->inputs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static gboolean
parse_options (Options *self, int argc, char **argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "case", 0, 0, G_OPTION_ARG_STRING, &self->case_name, "What to compare (report)", "NAME" },
    { "repeats", 0, 0, G_OPTION_ARG_INT, &self->repeats, "Timed runs of each rival (5)", "N" },
    { "args", 0, 0, G_OPTION_ARG_FILENAME, &self->host_arguments,
      "Arguments for msprof-host (report: --plugins advisor,compare)", "ARGS" },
    { "peer", 0, 0, G_OPTION_ARG_FILENAME, &self->peer_command,
      "A shell command to run once; $INPUT is an unpacked copy, $OUTPUT an empty folder",
      "COMMAND" },
    { "tables", 0, 0, G_OPTION_ARG_STRING, &self->tables, "For load: what sqlite3 selects (all)",
      "A,B" },
    { "records", 0, 0, G_OPTION_ARG_INT64, &self->record_count,
      "For monitor: how many to send (50000000)", "N" },
    { "host", 0, 0, G_OPTION_ARG_FILENAME, &self->host, "The msprof-host to run (this build's)",
      "PATH" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->inputs, NULL, "INPUT..." },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GString) cases = g_string_new ("Cases:");

  for (const MspCase *each = msp_cases; each->name != NULL; each++)
    g_string_append_printf (cases, "\n  %-12s%s", each->name, each->summary);
  g_option_context_set_summary (context, cases->str);
  g_option_context_add_main_entries (context, entries, NULL);
  return g_option_context_parse (context, &argc, &argv, error);
}

static const MspCase *
choose_case (const Options *options, GError **error)
{
  const MspCase *chosen = msp_cases;
  guint input_count = options->inputs != NULL ? g_strv_length (options->inputs) : 0;

  while (options->case_name != NULL && chosen->name != NULL
         && strcmp (chosen->name, options->case_name) != 0)
    chosen++;

  if (chosen->name == NULL)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "no case is named %s",
                 options->case_name);
  else if (input_count != chosen->input_count)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "the %s case takes %u input(s), not %u", chosen->name, chosen->input_count,
                 input_count);
  else if (options->repeats < 1)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "--repeats must be at least 1");
  else if (options->record_count < 1500000 || options->record_count > 1000000000000)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "--records must be at least 1500000, which fill the first windows");
  else
    return chosen;
  return NULL;
}

static gboolean
resolve_inputs (char **inputs, GError **error)
{
  for (char **input = inputs; input != NULL && *input != NULL; input++)
    {
      g_autofree char *given = *input;

      *input = g_canonicalize_filename (given, NULL);
      if (!g_file_test (*input, G_FILE_TEST_EXISTS))
        {
          g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "%s: no such file", given);
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
run_case (const MspCase *chosen, const Options *options, GError **error)
{
  g_auto (GStrv) host_arguments = NULL;
  g_auto (GStrv) tables = options->tables != NULL ? g_strsplit (options->tables, ",", -1) : NULL;

  if (options->host_arguments != NULL && options->host_arguments[0] == '\0')
    host_arguments = g_new0 (char *, 1);
  else if (options->host_arguments != NULL
           && !g_shell_parse_argv (options->host_arguments, NULL, &host_arguments, error))
    return FALSE;

  MspRequest request = {
    .host = options->host != NULL ? options->host : MSP_HOST_PATH,
    .host_arguments = (const char *const *)host_arguments,
    .inputs = (const char *const *)options->inputs,
    .tables = (const char *const *)tables,
    .peer_command = options->peer_command,
    .record_count = options->record_count,
  };

  if (chosen->run != NULL)
    return chosen->run (&request, error);

  g_autoptr (MspRace) race = msp_race_new (error);

  if (race == NULL || !msp_case_prepare (chosen, race, &request, error)
      || !msp_race_run (race, (guint)options->repeats, error))
    return FALSE;

  g_print ("%s: %s, on %u cores\n\n", chosen->name, chosen->summary, g_get_num_processors ());
  msp_race_print (race);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_auto (Options) options = { .repeats = 5, .record_count = 50000000 };
  g_autoptr (GError) error = NULL;

  /* Only the character set: figures are printed alike everywhere. */
  setlocale (LC_CTYPE, "");

  const MspCase *chosen =
      parse_options (&options, argc, argv, &error) ? choose_case (&options, &error) : NULL;

  if (chosen == NULL)
    {
      g_printerr ("msprof-benchmark: %s; see --help\n", error->message);
      return EXIT_USAGE;
    }
  if (!resolve_inputs (options.inputs, &error) || !run_case (chosen, &options, &error))
    {
      g_printerr ("msprof-benchmark: %s\n", error->message);
      return EXIT_FAILURE;
    }
  return EXIT_SUCCESS;
}
