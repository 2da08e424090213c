/* The main command: profiles in, one report out. */
#include "core/cli/pipeline.h"
#include "core/cli/plugin/plugin.h"
#include "core/report/formats.h"

MspExitStatus
msp_command_analyze (char **arguments, GError **error)
{
  static const MspCommandSyntax syntax = { "analyze", MSP_OPTIONS_INPUT | MSP_OPTIONS_ANALYSIS
                                                          | MSP_OPTIONS_OUTPUT };
  static const MspPipelineDefaults defaults = { "msprof-report", MSP_DEFAULT_FORMATS };
  g_auto (MspOptions) options = { 0 };

  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.has_shown_help && options.plugins != NULL && !msp_plugin_print_help (&options, error))
    return MSP_EXIT_FAILURE;
  return options.is_answered ? MSP_EXIT_OK : msp_pipeline_run (&options, &defaults, error);
}
