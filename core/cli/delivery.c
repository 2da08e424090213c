#include "core/cli/delivery.h"

#include "core/base/error-text.h"
#include "core/cli/privacy.h"
#include "core/report/copies.h"
#include "core/report/documents.h"
#include "core/report/terminal.h"
#include "core/report/text.h"
#include "core/report/wording.h"

#include <string.h>

void
msp_tell (char *text)
{
  g_autofree char *safe = msp_text_neutralize (text);

  fprintf (stderr, "msprof-host: %s\n", safe);
  g_free (text);
}

void
msp_print_failures (const MspReport *report)
{
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];

      if (plugin->outcome->status == MSP_OUTCOME_FAILED)
        msp_tell (msp_say_plugin (report, plugin));
    }
}

static gboolean
is_own (const MspPlan *plan, const MspReportPlugin *plugin)
{
  return g_strv_contains ((const char *const *)plan->own_names, plugin->outcome->name);
}

/* The first of the command's own analyzers that was not skipped. May be NULL. */
static const MspReportPlugin *
find_own_plugin (const MspPlan *plan, const MspReport *report)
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
owes_files (const MspPlan *plan, const MspReportPlugin *plugin)
{
  const MspAnalyzerInfo *analyzer = msp_registry_find (plan->registry, plugin->outcome->name, NULL);

  return is_own (plan, plugin)
         || (analyzer != NULL && !(analyzer->flags & MSP_ANALYZER_DEFAULT)
             && msp_plan_find_option (analyzer, "export_type") != NULL);
}

gboolean
msp_check_own_plugins_ran (const MspPlan *plan, const MspReport *report, GError **error)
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
name_own_files (const MspPlan *plan, const MspReport *report)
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
stage_copies (const MspPlan *plan, const MspReport *report, GError **error)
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
print_own_files (const MspPlan *plan, const MspReport *report)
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
print_summary (const MspPlan *plan, const MspReport *report, const MspPipelineDefaults *defaults)
{
  MspTerminal terminal = msp_terminal_detect (stdout);
  const char *path =
      plan->page_path != NULL ? plan->page_path : msp_formats_main_path (plan->formats);
  g_autofree char *whole = path != NULL ? g_build_filename (plan->output_dir, path, NULL) : NULL;
  g_autofree char *written = msp_privacy_path (whole);

  msp_invocation_print_remarks (plan->invocation, report);
  msp_print_failures (report);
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

gboolean
msp_deliver_report (const MspPlan *plan, const MspReport *report,
                    const MspPipelineDefaults *defaults, GError **error)
{
  if (plan->analyzer != NULL && find_own_plugin (plan, report) == NULL
      && !msp_check_own_plugins_ran (plan, report, error))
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
