/* msprof-analyze's `cluster` command. A mode that is not one of the basic three names an analyzer.
 */
#include "core/cli/agent.h"
#include "core/cli/peer-flags.h"
#include "core/cli/pipeline.h"

#define VERDICT_ANALYZER "cluster"
#define FILES_ANALYZER "cluster-files"

static const MspPeerFlag flags[] = {
  { "profiling_path", "d", "IN", MSP_PEER_INPUT },
  { "output_path", "o", "OUT", MSP_PEER_OPTION, "--output=" },
  { "mode", "m", "MODE", MSP_PEER_COMMAND },
  { "export_type", NULL, "db|text|notebook", MSP_PEER_ANALYZER_OPTION },
  { "rank_list", NULL, "LIST", MSP_PEER_OPTION, "--ranks=", "all" },
  { "step_id", NULL, "N", MSP_PEER_OPTION, "--steps=", "-1" },
  { "baseline_profiling_path", NULL, "PATH", MSP_PEER_OPTION, "--baseline=" },
  { "bp", "bp", "PATH", MSP_PEER_OPTION, "--baseline=" },
  { "force", NULL, NULL, MSP_PEER_NO_EFFECT },
  { "parallel_mode", NULL, "NAME", MSP_PEER_NO_EFFECT },
  { "agent", NULL, NULL, MSP_PEER_COMMAND },
  { NULL },
};

static const char *const basic_modes[] = { "all", "communication_time", "communication_matrix",
                                           NULL };

/* Most of a profile's bytes. They tell what a late rank was doing, not who was late. */
static const MspTableSet bulky_tables =
    MSP_TABLE_BIT (MSP_TABLE_HOST_EVENTS) | MSP_TABLE_BIT (MSP_TABLE_KERNEL_COUNTERS)
    | MSP_TABLE_BIT (MSP_TABLE_SYSTEM_COUNTERS) | MSP_TABLE_BIT (MSP_TABLE_COUNTER_SERIES);

static void
add_setting (MspOptions *options, char *setting)
{
  guint count = options->settings != NULL ? g_strv_length (options->settings) : 0;

  options->settings = g_renew (char *, options->settings, count + 2);
  options->settings[count] = setting;
  options->settings[count + 1] = NULL;
}

static void
choose_basic_mode (MspOptions *options, const char *mode, MspPipelineDefaults *defaults)
{
  defaults->analyzer = FILES_ANALYZER;
  add_setting (options, g_strconcat (FILES_ANALYZER ".mode=", mode, NULL));
  if (options->plugins != NULL)
    return;

  options->plugins = g_strdup (VERDICT_ANALYZER);
  defaults->unread_tables = bulky_tables;
  defaults->is_skimming = TRUE;
}

/* Most recipes describe and do not judge, so "nothing to fix" would be no fair summary. */
static void
choose_recipes (const MspOptions *options, MspPipelineDefaults *defaults)
{
  defaults->preset = "export_type=db";
  defaults->is_brief = options->plugins == NULL;
  defaults->has_long_tables = TRUE;
}

MspExitStatus
msp_command_cluster (char **arguments, GError **error)
{
  g_auto (MspPeerArguments) parsed = { 0 };

  if (!msp_peer_arguments_parse (&parsed, "cluster", flags, arguments, error))
    return MSP_EXIT_FAILURE;
  if (parsed.options.is_answered)
    return MSP_EXIT_OK;

  const char *mode = msp_peer_value (&parsed, "mode");
  MspPipelineDefaults defaults = { .output_dir = ".", .analyzer = mode };

  if (mode == NULL || g_strv_contains (basic_modes, mode))
    choose_basic_mode (&parsed.options, mode != NULL ? mode : basic_modes[0], &defaults);
  else
    choose_recipes (&parsed.options, &defaults);
  if (msp_peer_value (&parsed, "agent") != NULL)
    return msp_agent_run (&parsed.options, defaults, error);
  return msp_pipeline_run (&parsed.options, &defaults, error);
}
