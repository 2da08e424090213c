/* The `inspect` command: what the inputs hold, and what can be learnt from them. */
#include "core/base/error.h"
#include "core/cli/commands.h"
#include "core/cli/inspect/survey.h"
#include "core/cli/invocation.h"

static gboolean
check_format (const char *format, GError **error)
{
  if (format == NULL || g_str_equal (format, "text") || g_str_equal (format, "json"))
    return TRUE;
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--format: '%s' is not text or json", format);
  return FALSE;
}

static gboolean
inspect (MspInvocation *invocation, GError **error)
{
  const MspOptions *options = invocation->options;
  g_autoptr (MspRegistry) registry = msp_invocation_discover (invocation, error);

  invocation->load.reports_all_captures = TRUE;

  g_autoptr (MspModel) model =
      registry != NULL ? msp_invocation_load (invocation, MSP_ALL_TABLES, error) : NULL;

  if (model == NULL)
    return FALSE;

  g_autoptr (MspReport) report =
      msp_report_new (invocation->catalogue, NULL, invocation->diagnostics, NULL);
  g_autoptr (MspSurvey) survey = msp_survey_new (model, report, registry, options->ranks == NULL);
  MspTerminal terminal = msp_terminal_detect (stdout);

  msp_invocation_print_remarks (invocation, report);
  if (g_strcmp0 (options->formats, "json") == 0)
    msp_survey_write_json (survey, stdout);
  else
    msp_survey_write_text (survey, &terminal);
  return TRUE;
}

MspExitStatus
msp_command_inspect (char **arguments, GError **error)
{
  g_auto (MspOptions) options = { 0 };
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_FILENAME, &options.formats, "cli.option.inspect-format",
      "text|json" },
    { "plugin-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.plugin_paths,
      "cli.option.plugin-path", "DIR" },
    { NULL },
  };
  static const MspRefusal refusals[] = { { "baseline", "fatal.inspect-baseline" }, { NULL } };
  const MspCommandSyntax syntax = { "inspect", MSP_OPTIONS_INPUT, entries, refusals };

  if (!msp_options_parse (&options, &syntax, arguments, error)
      || !check_format (options.formats, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;

  g_autoptr (MspInvocation) invocation = msp_invocation_new (&options, error);

  return invocation != NULL && inspect (invocation, error) ? MSP_EXIT_OK : MSP_EXIT_FAILURE;
}
