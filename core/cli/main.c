#include "core/base/error.h"
#include "core/cli/commands.h"
#include "core/cli/program.h"

#include <string.h>

typedef struct {
  const char *name;
  MspCommandFunc run;
} Command;

/* The first also runs when no command is named. */
/* clang-format off */
static const Command commands[] = {
  { "analyze", msp_command_analyze },
  { "advisor", msp_command_advisor },
  { "auto-completion", msp_command_auto_completion },
  { "capture", msp_command_capture },
  { "cluster", msp_command_cluster },
  { "compare", msp_command_compare },
  { "export", msp_command_export },
  { "import", msp_command_import },
  { "inspect", msp_command_inspect },
  { "plugin", msp_command_plugin },
  { "monitor", msp_command_monitor },
  { "sql", msp_command_sql },
  { "watch", msp_command_watch },
};
/* clang-format on */

/* msprof-analyze takes `-m NAME` for its cluster command. */
static gboolean
names_a_mode (char **arguments)
{
  for (char **word = arguments + 1; *word != NULL && !g_str_equal (*word, "--"); word++)
    if (g_str_equal (*word, "-m") || g_str_equal (*word, "--mode")
        || g_str_has_prefix (*word, "--mode="))
      return TRUE;
  return FALSE;
}

/* Whether @word becomes @name by at most @edits letters added, dropped or changed. */
static gboolean
resembles (const char *word, const char *name, int edits)
{
  while (*word != '\0' && g_ascii_tolower (*word) == *name)
    {
      word++;
      name++;
    }
  if (*word == '\0' || *name == '\0')
    return strlen (word) + strlen (name) <= (gsize)edits;
  return edits > 0
         && (resembles (word + 1, name, edits - 1) || resembles (word, name + 1, edits - 1)
             || resembles (word + 1, name + 1, edits - 1));
}

static gboolean
check_not_mistyped (const char *word, GError **error)
{
  if (word == NULL || strpbrk (word, "-./") != NULL || g_file_test (word, G_FILE_TEST_EXISTS))
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (resembles (word, commands[i].name, strlen (commands[i].name) > 4 ? 2 : 1))
      {
        g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
                     "'%s' is neither a command nor a file; did you mean '%s'?", word,
                     commands[i].name);
        return FALSE;
      }
  return TRUE;
}

char *
msp_command_names (void)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", commands[i].name);
  return g_string_free (names, FALSE);
}

/* Under msprof-analyze's name the default command is that tool's too. */
static gboolean
is_called_as_peer (const char *program)
{
  g_autofree char *name = g_path_get_basename (program);

  return g_str_equal (name, "msprof-analyze");
}

static MspExitStatus
dispatch (char **arguments, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_strcmp0 (arguments[1], commands[i].name) == 0)
      return commands[i].run (arguments + 1, error);
  if (names_a_mode (arguments) || is_called_as_peer (arguments[0]))
    return msp_command_cluster (arguments, error);
  return check_not_mistyped (arguments[1], error) ? commands[0].run (arguments, error)
                                                  : MSP_EXIT_USAGE;
}

int
main (int argc, char **argv)
{
  return argc > 0 ? (int)msp_program_run (dispatch, argv) : MSP_EXIT_USAGE;
}
