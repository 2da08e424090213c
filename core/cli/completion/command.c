/* `msprof-host auto-completion`: prints a shell's script, or how to load it. Unlike
 * msprof-analyze's command of that name, it edits no file. */
#include "core/base/error-text.h"
#include "core/cli/commands.h"
#include "core/cli/completion/candidates.h"
#include "core/cli/options.h"

#include <gio/gio.h>
#include <stdio.h>

GResource *msp_completion_get_resource (void);

static gboolean
print_script (char **shells, GError **error)
{
  g_autofree char *path = g_strconcat ("/msprof-completion/", shells[0], NULL);
  g_autoptr (GBytes) script =
      g_resource_lookup_data (msp_completion_get_resource (), path, 0, NULL);

  if (script == NULL || shells[1] != NULL)
    {
      msp_error_say (error, MSP_ERROR_USAGE, "completion.no-shell", NULL, 0);
      return FALSE;
    }
  fputs (g_bytes_get_data (script, NULL), stdout);
  return TRUE;
}

static gboolean
explain (void)
{
  g_autofree char *text = msp_error_text ("cli.auto-completion.description", NULL, 0);

  puts (text);
  return TRUE;
}

MspExitStatus
msp_command_auto_completion (char **arguments, GError **error)
{
  static const MspCommandSyntax syntax = { "auto-completion" };
  g_auto (MspOptions) options = { 0 };
  gboolean is_done = FALSE;

  /* The scripts' question. What follows is a half-typed command line, and no options of ours. */
  if (g_strv_length (arguments) > 3 && g_str_equal (arguments[1], "--complete"))
    is_done = msp_completion_print (arguments + 2, error);
  else if (msp_options_parse (&options, &syntax, arguments, error))
    is_done = options.is_answered
              || (options.inputs[0] != NULL ? print_script (options.inputs, error) : explain ());
  return is_done ? MSP_EXIT_OK : MSP_EXIT_FAILURE;
}
