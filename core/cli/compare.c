/* msprof-analyze's `compare`: two profiles or jobs in, a verdict and a workbook out. */
#include "core/base/error.h"
#include "core/cli/peer-flags.h"
#include "core/cli/pipeline.h"

#include <json-glib/json-glib.h>

#define ANALYZER "compare-files"
#define LEAST_KERNEL_LIMIT 4

static const MspPeerFlag flags[] = {
  { "profiling_path", "d", "PATH", MSP_PEER_INPUT },
  { "benchmark_profiling_path", "bp", "PATH", MSP_PEER_OPTION, "--baseline=" },
  { "output_path", "o", "DIR", MSP_PEER_OPTION, "--output=" },
  { "enable_profiling_compare", .use = MSP_PEER_ANALYZER_OPTION },
  { "enable_operator_compare", .use = MSP_PEER_ANALYZER_OPTION },
  { "enable_memory_compare", .use = MSP_PEER_ANALYZER_OPTION },
  { "enable_communication_compare", .use = MSP_PEER_ANALYZER_OPTION },
  { "enable_api_compare", .use = MSP_PEER_ANALYZER_OPTION },
  { "enable_kernel_compare", .use = MSP_PEER_ANALYZER_OPTION },
  { "disable_details", .use = MSP_PEER_ANALYZER_OPTION },
  { "disable_module", .use = MSP_PEER_ANALYZER_OPTION },
  { "use_input_shape", .use = MSP_PEER_ANALYZER_OPTION },
  { "use_kernel_type", .use = MSP_PEER_OPTION, .becomes = "--set=compare.use-kernel-type=" },
  { "max_kernel_num", NULL, "N", MSP_PEER_ANALYZER_OPTION },
  { "op_name_map", NULL, "MAP", MSP_PEER_COMMAND },
  { "base_step", NULL, "N", MSP_PEER_OPTION, "--set=compare.base-step=", "" },
  { "comparison_step", NULL, "N", MSP_PEER_OPTION, "--set=compare.new-step=", "" },
  { "gpu_flow_cat", NULL, "NAME", MSP_PEER_NO_EFFECT },
  { "force", .use = MSP_PEER_NO_EFFECT },
  { NULL },
};

static gboolean
check_flags (const MspPeerArguments *arguments, GError **error)
{
  const char *limit = msp_peer_value (arguments, "max_kernel_num");
  const char *problem = NULL;

  if (limit != NULL
      && !g_ascii_string_to_unsigned (limit, 10, LEAST_KERNEL_LIMIT, G_MAXINT32, NULL, NULL))
    problem = "--max_kernel_num takes a whole number above 3";
  else if ((msp_peer_value (arguments, "base_step") == NULL)
           != (msp_peer_value (arguments, "comparison_step") == NULL))
    problem = "--base_step and --comparison_step go together";

  if (problem != NULL)
    g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE, problem);
  return problem == NULL;
}

/* A Python dictionary of texts is also GVariant's spelling of one, with either kind of quote. */
static gboolean
apply_name_map (MspOptions *options, const char *text, GError **error)
{
  g_autoptr (GVariant) map =
      g_utf8_validate (text, -1, NULL)
          ? g_variant_parse (G_VARIANT_TYPE ("a{ss}"), text, NULL, NULL, NULL)
          : NULL;

  if (map == NULL)
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE,
                           "--op_name_map takes a map of names, such as \"{'old':'new'}\"");
      return FALSE;
    }

  g_autoptr (JsonNode) list = json_node_new (JSON_NODE_ARRAY);

  json_node_take_array (list, json_array_new ());
  for (gsize i = 0; i < g_variant_n_children (map); i++)
    {
      const char *names[2];

      g_variant_get_child (map, i, "{&s&s}", &names[0], &names[1]);

      g_autofree char *item = g_strconcat (names[0], "=>", names[1], NULL);
      json_array_add_string_element (json_node_get_array (list), item);
    }

  g_autofree char *json = json_to_string (list, FALSE);
  msp_options_prepend_setting (options, g_strconcat ("compare.name-map=", json, NULL));
  return TRUE;
}

MspExitStatus
msp_command_compare (char **arguments, GError **error)
{
  static const MspPipelineDefaults defaults = { ".", .analyzer = ANALYZER, .is_brief = TRUE };
  g_auto (MspPeerArguments) parsed = { 0 };

  if (!msp_peer_arguments_parse (&parsed, "compare", flags, arguments, error))
    return MSP_EXIT_FAILURE;
  if (parsed.options.is_answered)
    return MSP_EXIT_OK;

  const char *name_map = msp_peer_value (&parsed, "op_name_map");
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();

  if (!check_flags (&parsed, error)
      || (name_map != NULL && !apply_name_map (&parsed.options, name_map, error)))
    return MSP_EXIT_FAILURE;
  msp_options_prepend_setting (
      &parsed.options,
      g_date_time_format (now, ANALYZER ".file=performance_comparison_result_%Y%m%d%H%M%S.xlsx"));
  return msp_pipeline_run (&parsed.options, &defaults, error);
}
