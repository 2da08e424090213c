/* `msprof-host plugin`: chooses among its parts. */
#include "core/base/error-text.h"
#include "core/cli/plugin/plugin.h"

MspExitStatus
msp_command_plugin (char **arguments, GError **error)
{
  static const struct {
    const char *name;
    MspCommandFunc run;
  } parts[] = { { "list", msp_plugin_list },
                { "new", msp_plugin_new },
                { "check", msp_plugin_check } };
  static const MspCommandSyntax syntax = { "plugin" };
  g_auto (MspOptions) options = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (g_strcmp0 (arguments[1], parts[i].name) == 0)
      return parts[i].run (arguments + 1, error);
  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;
  msp_error_say (error, MSP_ERROR_USAGE, "kit.no-part", NULL, 0);
  return MSP_EXIT_FAILURE;
}
