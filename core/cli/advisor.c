/* msprof-analyze's `advisor`: a group of rules, and that tool's files. */
#include "core/base/error.h"
#include "core/cli/agent.h"
#include "core/cli/peer-flags.h"
#include "core/cli/pipeline.h"

#include <string.h>

#define FILES_ANALYZER "advisor-files"

static const MspPeerFlag flags[] = {
  { "profiling_path", "d", "IN", MSP_PEER_INPUT },
  { "output_path", "o", "OUT", MSP_PEER_OPTION, "--output=" },
  { "benchmark_profiling_path", "bp", "BASE", MSP_PEER_OPTION, "--baseline=" },
  { "cann_version", "cv", "VERSION", MSP_PEER_OPTION, "--set=advisor.cann_version=" },
  { "language", "l", "en|cn|zh", MSP_PEER_LANGUAGE },
  { "torch_version", "tv", "VERSION", MSP_PEER_NO_EFFECT },
  { "profiling_type", "pt", "TYPE", MSP_PEER_NO_EFFECT },
  { "agent", .use = MSP_PEER_COMMAND },
  { "force", .use = MSP_PEER_NO_EFFECT },
  { "debug", .use = MSP_PEER_NO_EFFECT },
  { NULL },
};

static const char *const groups[] = { "all", "computation", "schedule", NULL };

/* The environment variables of msprof-analyze that have a counterpart. */
static void
follow_environment (MspOptions *options)
{
  const char *no_affinity = g_getenv ("DISABLE_AFFINITY_API");
  const char *gap_us = g_getenv ("FREE_DURATION_FOR_GC_ANALYSIS");

  if (no_affinity != NULL && g_ascii_strcasecmp (no_affinity, "true") == 0)
    msp_options_prepend_setting (options, g_strdup ("advisor.affinity-api.enabled=false"));
  if (gap_us != NULL && *gap_us != '\0')
    msp_options_prepend_setting (options,
                                 g_strconcat ("advisor.conjectured-gc.min_gap_us=", gap_us, NULL));
}

static void
settle_options (MspOptions *options, const char *group, const char *stamp)
{
  if (options->plugins == NULL)
    options->plugins = g_strdup ("advisor,cluster-files");
  msp_options_prepend_setting (options, g_strconcat ("advisor.group=", group, NULL));
  msp_options_prepend_setting (options, g_strconcat (FILES_ANALYZER ".stamp=", stamp, NULL));
  msp_options_prepend_setting (options, g_strdup ("cluster-files.min_ranks=2"));
  follow_environment (options);
}

MspExitStatus
msp_command_advisor (char **arguments, GError **error)
{
  g_auto (MspPeerArguments) parsed = { 0 };
  gboolean has_group = arguments[1] != NULL && g_strv_contains (groups, arguments[1]);

  if (!has_group && g_strcmp0 (arguments[1], "--help") != 0 && g_strcmp0 (arguments[1], "-h") != 0)
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE,
                           "advisor: name all, computation or schedule first; see --help");
      return MSP_EXIT_FAILURE;
    }
  if (!msp_peer_arguments_parse (&parsed, "advisor", flags, arguments + has_group, error))
    return MSP_EXIT_FAILURE;
  if (parsed.options.is_answered)
    return MSP_EXIT_OK;

  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *stamp = g_date_time_format (now, "%Y%m%d%H%M%S");
  g_autofree char *page = g_strconcat ("mstt_advisor_", stamp, ".html", NULL);
  MspPipelineDefaults defaults = { ".", .analyzer = FILES_ANALYZER, .page_path = page };

  settle_options (&parsed.options, arguments[1], stamp);
  if (msp_peer_value (&parsed, "agent") != NULL)
    return msp_agent_run_for_sheets (&parsed.options, defaults, error);
  return msp_pipeline_run (&parsed.options, &defaults, error);
}
