/* The `sql` command: queries from -e, from standard input, or typed at a prompt. */
#include "core/base/error.h"
#include "core/cli/commands.h"
#include "core/cli/invocation.h"
#include "core/cli/query-output.h"
#include "core/report/text.h"
#include "core/sql/manual.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static volatile sig_atomic_t is_interrupted;

static void
on_interrupt (int signal_number)
{
  (void)signal_number;
  is_interrupted = TRUE;
}

static gboolean
was_interrupted (gpointer unused)
{
  (void)unused;
  return is_interrupted;
}

/* Runs each statement of @text; or with @tables only checks them, adding what they read to it. */
static gboolean
run_statements (MspSql *sql, const char *text, MspTableSet *tables, GError **error)
{
  GError *cause = NULL;

  while (cause == NULL)
    {
      g_autoptr (MspQuery) query = msp_sql_prepare (sql, &text, &cause);

      if (query == NULL || !msp_query_bind (query, NULL, 0, &cause))
        break;
      msp_query_set_stop (query, was_interrupted, NULL);
      if (tables != NULL)
        *tables |= msp_query_tables (query) | msp_query_linked_tables (query);
      else
        msp_print_query (query, &cause);
    }
  msp_error_add_code (&cause, "sql.failed");
  if (cause != NULL)
    g_propagate_prefixed_error (error, cause, "SQL: ");
  return cause == NULL;
}

/* Appends a line of standard input; FALSE at its end. */
static gboolean
read_line (GString *text)
{
  g_autofree char *line = NULL;
  size_t size = 0;

  if (getline (&line, &size, stdin) < 0)
    return FALSE;
  g_string_append (text, line);
  return TRUE;
}

static gboolean
is_farewell (const char *text)
{
  static const char *const words[] = { ".quit", ".exit", "quit", "exit", NULL };
  g_autofree char *word = g_strstrip (g_strdelimit (g_strdup (text), ";", ' '));

  return g_strv_contains (words, word);
}

static void
run_typed (MspSql *sql, const char *text)
{
  g_autoptr (GError) error = NULL;

  /* Ctrl-C ends the query, and keeps the profiles that took long to read. */
  is_interrupted = FALSE;
  signal (SIGINT, on_interrupt);
  run_statements (sql, text, NULL, &error);
  signal (SIGINT, SIG_DFL);
  fflush (stdout);
  if (error != NULL)
    {
      g_autofree char *message = msp_text_neutralize (error->message);

      fprintf (stderr, "%s\n", message);
    }
}

static void
run_prompt (MspSql *sql, const MspCatalogue *catalogue)
{
  g_autoptr (GString) text = g_string_new (NULL);

  fprintf (stderr, "%s\n", msp_catalogue_lookup (catalogue, "sql.welcome"));
  for (;;)
    {
      fputs (text->len == 0 ? "sql> " : "...> ", stderr);
      if (!read_line (text))
        break;
      if (is_farewell (text->str))
        return;
      if (msp_sql_is_complete (text->str) || strspn (text->str, " \t\n") == text->len)
        {
          run_typed (sql, text->str);
          g_string_truncate (text, 0);
        }
    }
  fputc ('\n', stderr);
  run_typed (sql, text->str);
}

/* Each item holds statements. NULL if they are to be typed at a prompt. */
static char **
gather_statements (char **given)
{
  if (given != NULL || isatty (STDIN_FILENO))
    return g_strdupv (given);

  char **texts = g_new0 (char *, 2);
  GString *text = g_string_new (NULL);

  while (read_line (text))
    ;
  texts[0] = g_string_free (text, FALSE);
  return texts;
}

static gboolean
run (MspInvocation *invocation, char **given, GError **error)
{
  g_auto (GStrv) texts = gather_statements (given);
  g_autoptr (MspSql) sql = msp_sql_new (error);
  MspTableSet tables = texts != NULL ? MSP_TABLE_BIT (MSP_TABLE_STEPS) : MSP_ALL_TABLES;

  if (sql == NULL)
    return FALSE;
  for (guint i = 0; texts != NULL && texts[i] != NULL; i++)
    if (!run_statements (sql, texts[i], &tables, error))
      return FALSE;

  invocation->load.reports_all_captures = TRUE;

  g_autoptr (MspModel) model = msp_invocation_load (invocation, tables, error);

  if (model == NULL)
    return FALSE;
  msp_invocation_print_remarks (invocation, NULL);
  msp_sql_show_profiles (sql, model, msp_model_total_count (model));
  if (texts == NULL)
    run_prompt (sql, invocation->catalogue);
  for (guint i = 0; texts != NULL && texts[i] != NULL; i++)
    if (!run_statements (sql, texts[i], NULL, error))
      return FALSE;
  msp_invocation_end_stage (invocation, "query");
  return TRUE;
}

MspExitStatus
msp_command_sql (char **arguments, GError **error)
{
  g_auto (GStrv) given = NULL;
  gboolean wants_schema = FALSE;
  const GOptionEntry entries[] = {
    { "execute", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &given, "cli.option.execute", "QUERY" },
    { "schema", 0, 0, G_OPTION_ARG_NONE, &wants_schema, "cli.option.schema", NULL },
    { NULL },
  };
  const MspCommandSyntax syntax = { "sql", MSP_OPTIONS_INPUT, entries };
  g_auto (MspOptions) options = { 0 };

  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;
  if (wants_schema)
    {
      g_autofree char *page = msp_sql_describe_schema ();

      fputs (page, stdout);
      return MSP_EXIT_OK;
    }
  if (given == NULL && g_strv_contains ((const char *const *)options.inputs, "-"))
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE,
                           "standard input holds the profile, so give the query with -e");
      return MSP_EXIT_FAILURE;
    }

  g_autoptr (MspInvocation) invocation = msp_invocation_new (&options, error);

  return invocation != NULL && run (invocation, given, error) ? MSP_EXIT_OK : MSP_EXIT_FAILURE;
}
