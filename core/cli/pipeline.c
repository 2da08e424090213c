#include "core/cli/pipeline.h"

#include "core/base/error-text.h"
#include "core/cli/invocation.h"
#include "core/cli/privacy.h"
#include "core/cli/progress.h"
#include "core/cli/rule-packs.h"
#include "core/host/host.h"
#include "core/report/copies.h"
#include "core/report/documents.h"
#include "core/report/formats.h"
#include "core/report/terminal.h"
#include "core/report/text.h"
#include "core/report/wording.h"

#include <string.h>

#define NO_SEVERITY G_MAXUINT32

/* All that can be settled, and found wrong, before any input is read. */
typedef struct {
  MspInvocation *invocation;
  JsonObject *config;
  MspSeverity fail_on;
  MspFormatSet formats;
  const char *output_dir;
  const char *analyzer;
  GStrv own_names; /* the items of @analyzer */
  const char *page_path;
  const char *preset;
  MspOutput *output;
  MspRegistry *registry;
  MspSelection *selection;
} Plan;

static void
plan_clear (Plan *plan)
{
  g_clear_pointer (&plan->own_names, g_strfreev);
  g_clear_pointer (&plan->selection, msp_selection_free);
  g_clear_pointer (&plan->registry, msp_registry_free);
  g_clear_pointer (&plan->output, msp_output_free);
  g_clear_pointer (&plan->invocation, msp_invocation_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Plan, plan_clear)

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
plan_output (Plan *plan, const MspOptions *options, const MspPipelineDefaults *defaults,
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

/* msprof-analyze spells with `_` what an analyzer may spell with `-`. */
static const MspOption *
find_option (const MspAnalyzerInfo *analyzer, const char *key)
{
  g_autofree char *dashed = g_strdelimit (g_strdup (key), "_", '-');

  for (guint i = 0; i < analyzer->n_options; i++)
    if (g_str_equal (analyzer->options[i].name, key)
        || g_str_equal (analyzer->options[i].name, dashed))
      return &analyzer->options[i];
  return NULL;
}

static gboolean
offer_setting (Plan *plan, const char *offered, gboolean is_from_user, GError **error)
{
  g_autofree char *key = g_utf8_make_valid (offered, (gssize)strcspn (offered, "="));
  gboolean is_taken = FALSE;

  for (char **name = plan->own_names; *name != NULL; name++)
    {
      const MspAnalyzerInfo *analyzer = msp_registry_find (plan->registry, *name, error);

      if (analyzer == NULL)
        return FALSE;

      const MspOption *option = find_option (analyzer, key);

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
apply_settings (Plan *plan, const MspOptions *options, GError **error)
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
plan_analyzers (Plan *plan, const MspOptions *options, GError **error)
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
  if (plan->registry == NULL || !msp_rule_packs_load (plan->invocation, error)
      || !apply_settings (plan, options, error))
    return FALSE;
  msp_rule_packs_declare_tables (plan->invocation);
  plan->selection =
      msp_selection_new (plan->registry, (const char *const *)names, plan->config, error);
  return plan->selection != NULL;
}

static GPtrArray *
run_analyzers (const Plan *plan, const MspModel *model)
{
  MspInvocation *invocation = plan->invocation;
  MspProgress progress =
      msp_progress_start (msp_catalogue_lookup (invocation->catalogue, "cli.analysing"));
  MspRunOptions options = { .jobs = invocation->load.jobs,
                            .config = plan->config,
                            .catalogue = invocation->catalogue,
                            .is_verbose = invocation->options->is_verbose,
                            .progress = msp_progress_update,
                            .progress_data = &progress };
  GPtrArray *outcomes = msp_selection_run (plan->selection, model, &options);

  msp_progress_finish (&progress);
  msp_invocation_end_stage (invocation, "analyse");
  return outcomes;
}

static void
print_failures (const MspReport *report)
{
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];
      g_autofree char *text = msp_say_plugin (report, plugin);
      g_autofree char *safe = msp_text_neutralize (text);

      if (plugin->outcome->status == MSP_OUTCOME_FAILED)
        fprintf (stderr, "msprof-host: %s\n", safe);
    }
}

static gboolean
is_own (const Plan *plan, const MspReportPlugin *plugin)
{
  return g_strv_contains ((const char *const *)plan->own_names, plugin->outcome->name);
}

/* The first of the command's own analyzers that was not skipped. May be NULL. */
static const MspReportPlugin *
find_own_plugin (const Plan *plan, const MspReport *report)
{
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];

      if (is_own (plan, plugin) && plugin->outcome->status != MSP_OUTCOME_SKIPPED)
        return plugin;
    }
  return NULL;
}

/* An analyzer that lacks another's results cannot say why; that other one can. */
static const MspReportPlugin *
find_first_obstacle (const MspReport *report, const MspReportPlugin *skipped)
{
  if (g_strcmp0 (skipped->outcome->reason.id, "host.dependency-without-results") == 0)
    for (guint i = 0; i < report->plugins->len; i++)
      {
        const MspReportPlugin *plugin = report->plugins->pdata[i];

        if (plugin != skipped && plugin->outcome->status != MSP_OUTCOME_OK)
          return plugin;
      }
  return skipped;
}

/* Recipes, which are known by this option, are asked for to get their files, in any command.
 * A default analyzer runs unasked, so it owes nothing. */
static gboolean
owes_files (const Plan *plan, const MspReportPlugin *plugin)
{
  const MspAnalyzerInfo *analyzer = msp_registry_find (plan->registry, plugin->outcome->name, NULL);

  return is_own (plan, plugin)
         || (analyzer != NULL && !(analyzer->flags & MSP_ANALYZER_DEFAULT)
             && find_option (analyzer, "export_type") != NULL);
}

static gboolean
check_own_plugins_ran (const Plan *plan, const MspReport *report, GError **error)
{
  g_autoptr (GString) reasons = g_string_new (NULL);

  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];

      if (plugin->outcome->status != MSP_OUTCOME_SKIPPED || !owes_files (plan, plugin))
        continue;
      plugin = find_first_obstacle (report, plugin);
      g_string_append_printf (reasons, "%s%s: %s", reasons->len > 0 ? " " : "",
                              plugin->outcome->name, plugin->reason);
    }
  if (reasons->len > 0)
    g_set_error_literal (error, MSP_ERROR, MSP_ERROR_INPUT, reasons->str);
  return reasons->len == 0;
}

/* The first export of the command's own analyzers; of several analyzers, its top folder. */
static char *
name_own_files (const Plan *plan, const MspReport *report)
{
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];

      if (!is_own (plan, plugin) || plugin->outcome->exports->len == 0)
        continue;

      const char *path = ((const MspResultExport *)plugin->outcome->exports->pdata[0])->path;

      return g_strndup (path, strcspn (path, plan->own_names[1] != NULL ? "/" : ""));
    }
  return NULL;
}

static gboolean
check_nothing_is_copied (const MspReport *report, GError **error)
{
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspOutcome *outcome = ((const MspReportPlugin *)report->plugins->pdata[i])->outcome;

      for (guint k = 0; k < outcome->exports->len; k++)
        if (((const MspResultExport *)outcome->exports->pdata[k])->source != NULL)
          {
            msp_error_say (error, MSP_ERROR_USAGE, "fatal.copy-redacted",
                           MSP_FIELDS ({ "name", msp_text (outcome->name) }));
            return FALSE;
          }
    }
  return TRUE;
}

static gboolean
stage_copies (const Plan *plan, const MspReport *report, GError **error)
{
  const MspLoadOptions *load = &plan->invocation->load;
  MspBundleOptions options = { load->jobs, load->limits, NULL, load->passphrase,
                               load->passphrase_data };

  if (plan->invocation->options->is_redacting)
    return check_nothing_is_copied (report, error);
  return msp_stage_database_copies (report, (const char *const *)plan->invocation->options->inputs,
                                    &options, plan->output, error);
}

static void
print_own_files (const Plan *plan, const MspReport *report)
{
  g_autofree char *relative_path = name_own_files (plan, report);

  if (relative_path == NULL)
    return;

  g_autofree char *path = g_build_filename (plan->output_dir, relative_path, NULL);
  g_autofree char *shown = msp_privacy_path (path);
  g_autofree char *safe = msp_text_neutralize (shown);
  g_autofree char *text = msp_catalogue_format (
      report->catalogue,
      plan->invocation->options->output_dir != NULL ? "cli.files" : "cli.files-by-default",
      MSP_FIELDS ({ "path", msp_text (safe) }));

  printf ("\n%s\n", text);
}

static void
print_summary (const Plan *plan, const MspReport *report, const MspPipelineDefaults *defaults)
{
  MspTerminal terminal = msp_terminal_detect (stdout);
  const char *path =
      plan->page_path != NULL ? plan->page_path : msp_formats_main_path (plan->formats);
  g_autofree char *whole = path != NULL ? g_build_filename (plan->output_dir, path, NULL) : NULL;
  g_autofree char *written = msp_privacy_path (whole);

  msp_invocation_print_remarks (plan->invocation, report);
  print_failures (report);
  if (defaults->is_silent)
    return;
  if (defaults->is_brief)
    msp_terminal_write_brief (&terminal, report,
                              defaults->has_long_tables ? NULL : find_own_plugin (plan, report),
                              written);
  else
    msp_terminal_write_summary (&terminal, report, written);
  print_own_files (plan, report);
}

static gboolean
deliver_report (const Plan *plan, const MspReport *report, const MspPipelineDefaults *defaults,
                GError **error)
{
  if (plan->analyzer != NULL && find_own_plugin (plan, report) == NULL
      && !check_own_plugins_ran (plan, report, error))
    {
      msp_invocation_print_remarks (plan->invocation, report);
      return FALSE;
    }

  /* The files come first: a reader that closes our stdout early must not cost the report. */
  if ((plan->page_path != NULL
       && !msp_output_write (plan->output, plan->page_path, msp_write_html, report, error))
      || !stage_copies (plan, report, error)
      || !msp_report_write (report, plan->formats, plan->output, error))
    return FALSE;
  msp_invocation_end_stage (plan->invocation, "write");
  print_summary (plan, report, defaults);
  return TRUE;
}

MspExitStatus
msp_pipeline_run (const MspOptions *options, const MspPipelineDefaults *defaults, GError **error)
{
  g_auto (Plan) plan = { .invocation = msp_invocation_new (options, error),
                         .analyzer = defaults->analyzer,
                         .own_names = g_strsplit (
                             defaults->analyzer != NULL ? defaults->analyzer : "", ",", -1),
                         .page_path = defaults->page_path,
                         .preset = defaults->preset };
  MspInvocation *invocation = plan.invocation;

  if (invocation == NULL || !parse_fail_on (options->fail_on, &plan.fail_on, error)
      || !plan_output (&plan, options, defaults, error) || !plan_analyzers (&plan, options, error))
    return MSP_EXIT_FAILURE;
  msp_invocation_end_stage (invocation, "start");
  /* A report, the full summary and a choice of steps all take each kernel's exact step. */
  gboolean needs_exact_steps = plan.formats != 0 || !defaults->is_brief || options->steps != NULL;

  invocation->load.is_skimming =
      defaults->is_skimming || (!needs_exact_steps && msp_selection_skims (plan.selection));

  MspTableSet tables = (msp_selection_tables (plan.selection) & ~defaults->unread_tables)
                       | defaults->extra_tables | MSP_TABLE_BIT (MSP_TABLE_STEPS);
  g_autoptr (MspModel) model = msp_invocation_load (invocation, tables, error);

  if (model == NULL)
    return MSP_EXIT_FAILURE;

  g_autoptr (GPtrArray) outcomes = run_analyzers (&plan, model);
  g_autoptr (MspReport) report =
      msp_report_new (invocation->catalogue, model, invocation->diagnostics, outcomes);

  if (defaults->deliver != NULL)
    print_failures (report);
  if (defaults->deliver != NULL
          ? !defaults->deliver (invocation, report, plan.output, defaults->deliver_data, error)
          : !deliver_report (&plan, report, defaults, error))
    return MSP_EXIT_FAILURE;
  if (msp_report_has_failure (report))
    return MSP_EXIT_ANALYZER_FAILED;
  if (!check_own_plugins_ran (&plan, report, error))
    return MSP_EXIT_FAILURE;
  return msp_report_count_findings (report, plan.fail_on) > 0 ? MSP_EXIT_FAIL_ON : MSP_EXIT_OK;
}
