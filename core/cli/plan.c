#include "core/cli/plan.h"

#include "core/base/error.h"
#include "core/cli/rule-packs.h"
#include "core/report/wording.h"

#include <string.h>

#define NO_SEVERITY G_MAXUINT32

void
msp_plan_clear (MspPlan *plan)
{
  g_clear_pointer (&plan->own_names, g_strfreev);
  g_clear_pointer (&plan->selection, msp_selection_free);
  g_clear_pointer (&plan->registry, msp_registry_free);
  g_clear_pointer (&plan->output, msp_output_free);
  g_clear_pointer (&plan->invocation, msp_invocation_free);
}

static gboolean
parse_fail_on (const char *name, MspSeverity *severity, GError **error)
{
  *severity = NO_SEVERITY;
  for (MspSeverity candidate = MSP_SEVERITY_INFO; candidate <= MSP_SEVERITY_HIGH; candidate++)
    if (g_strcmp0 (name, msp_severity_name (candidate)) == 0)
      *severity = candidate;
  if (name == NULL || *severity != NO_SEVERITY)
    return TRUE;

  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
               "--fail-on: '%s' is not high, medium, low or info", name);
  return FALSE;
}

static gboolean
plan_output (MspPlan *plan, const MspOptions *options, const MspPipelineDefaults *defaults,
             GError **error)
{
  const char *formats = options->formats != NULL ? options->formats : defaults->formats;
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();

  if (formats != NULL && !msp_formats_parse (formats, &plan->formats, error))
    return FALSE;

  plan->output_dir = options->output_dir != NULL ? options->output_dir : defaults->output_dir;
  if (plan->output_dir[0] == '\0')
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE, "-o: the folder's name is empty");
      return FALSE;
    }

  for (guint i = 0; options->inputs[i] != NULL; i++)
    g_ptr_array_add (inputs, options->inputs[i]);
  g_ptr_array_add (inputs, options->baseline);
  g_ptr_array_add (inputs, NULL);
  plan->output = msp_output_new (plan->output_dir, (const char *const *)inputs->pdata, error);
  return plan->output != NULL;
}

const MspOption *
msp_plan_find_option (const MspAnalyzerInfo *analyzer, const char *key)
{
  g_autofree char *dashed = g_strdelimit (g_strdup (key), "_", '-');

  for (guint i = 0; i < analyzer->n_options; i++)
    if (g_str_equal (analyzer->options[i].name, key)
        || g_str_equal (analyzer->options[i].name, dashed))
      return &analyzer->options[i];
  return NULL;
}

static gboolean
offer_setting (MspPlan *plan, const char *offered, gboolean is_from_user, GError **error)
{
  g_autofree char *key = g_utf8_make_valid (offered, (gssize)strcspn (offered, "="));
  gboolean is_taken = FALSE;

  for (char **name = plan->own_names; *name != NULL; name++)
    {
      const MspAnalyzerInfo *analyzer = msp_registry_find (plan->registry, *name, error);

      if (analyzer == NULL)
        return FALSE;

      const MspOption *option = msp_plan_find_option (analyzer, key);

      if (option == NULL)
        continue;

      g_autofree char *setting =
          g_strconcat (analyzer->name, ".", option->name, strchr (offered, '='), NULL);

      if (!msp_apply_setting (plan->registry, plan->config, setting, error))
        return FALSE;
      is_taken = TRUE;
    }
  if (!is_taken && is_from_user)
    msp_diagnostics_add (plan->invocation->diagnostics, MSP_DIAGNOSTIC_WARNING, "option.unknown",
                         NULL, MSP_FIELDS ({ "option", msp_text (key) }));
  return TRUE;
}

static gboolean
apply_settings (MspPlan *plan, const MspOptions *options, GError **error)
{
  if (plan->preset != NULL && !offer_setting (plan, plan->preset, FALSE, error))
    return FALSE;
  for (char **offered = options->offered_settings; offered != NULL && *offered != NULL; offered++)
    if (!offer_setting (plan, *offered, TRUE, error))
      return FALSE;
  for (char **setting = options->settings; setting != NULL && *setting != NULL; setting++)
    if (!msp_apply_setting (plan->registry, plan->config, *setting, error))
      return FALSE;
  return TRUE;
}

/* NULL for the default analyzers. */
static char **
list_analyzers (const char *plugins, const char *analyzer)
{
  g_autofree char *list = plugins != NULL && analyzer != NULL
                              ? g_strconcat (plugins, ",", analyzer, NULL)
                              : g_strdup (plugins != NULL ? plugins : analyzer);

  return list != NULL ? g_strsplit (list, ",", -1) : NULL;
}

static gboolean
plan_analyzers (MspPlan *plan, const MspOptions *options, GError **error)
{
  g_auto (GStrv) names = list_analyzers (options->plugins, plan->analyzer);

  if (names != NULL && names[0] == NULL)
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE, "--plugins: the list is empty");
      return FALSE;
    }
  for (guint i = 0; names != NULL && names[i] != NULL; i++)
    g_strstrip (names[i]);

  plan->config = json_node_get_object (msp_config_root (plan->invocation->config));
  plan->registry = msp_invocation_discover (plan->invocation, error);
  if (plan->registry == NULL || !msp_rule_packs_load (plan->invocation, plan->registry, error)
      || !apply_settings (plan, options, error))
    return FALSE;
  msp_rule_packs_declare_tables (plan->invocation);
  plan->selection =
      msp_selection_new (plan->registry, (const char *const *)names, plan->config, error);
  return plan->selection != NULL;
}

gboolean
msp_plan_init (MspPlan *plan, const MspOptions *options, const MspPipelineDefaults *defaults,
               GError **error)
{
  *plan = (MspPlan){
    .invocation = msp_invocation_new (options, error),
    .analyzer = defaults->analyzer,
    .own_names = g_strsplit (defaults->analyzer != NULL ? defaults->analyzer : "", ",", -1),
    .page_path = defaults->page_path,
    .preset = defaults->preset,
  };
  return plan->invocation != NULL && parse_fail_on (options->fail_on, &plan->fail_on, error)
         && plan_output (plan, options, defaults, error) && plan_analyzers (plan, options, error);
}
