/* `msprof-host plugin check`: the conformance kit. */
#include "core/base/error-text.h"
#include "core/cli/plugin/installation.h"
#include "core/cli/plugin/plugin.h"
#include "core/cli/plugin/subject.h"
#include "core/cli/rule-packs.h"
#include "core/host/analyzer-info.h"
#include "core/host/budget.h"
#include "core/host/config-paths.h"
#include "core/host/plugin-data.h"
#include "core/host/protocol.h"

#include <stdio.h>

typedef struct {
  MspInvocation *invocation;
  JsonObject *config;
  char *path;
  MspRegistry *registry;
  GPtrArray *analyzers; /* those of the file that are to be checked */
  MspVerdicts verdicts;
} Check;

static void
check_clear (Check *self)
{
  g_clear_pointer (&self->analyzers, g_ptr_array_unref);
  g_clear_pointer (&self->registry, msp_registry_free);
  g_clear_pointer (&self->invocation, msp_invocation_free);
  g_free (self->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Check, check_clear)

static gboolean
find_file (Check *self, const char *name, GError **error)
{
  g_autofree char *shown = name != NULL ? g_filename_display_name (name) : NULL;
  const char *objection = NULL;

  if (name == NULL)
    objection = "kit.check.no-file";
  else if (!g_file_test (name, G_FILE_TEST_IS_REGULAR))
    objection = "kit.check.not-a-file";
  else if (!g_str_has_suffix (name, ".so"))
    objection = "kit.check.file-name";
  else
    self->path = g_canonicalize_filename (name, NULL);
  if (objection != NULL)
    msp_error_say (error, MSP_ERROR_USAGE, objection, MSP_FIELDS ({ "path", msp_text (shown) }));
  return objection == NULL;
}

static gboolean
configure (Check *self, const MspOptions *options, GError **error)
{
  g_auto (GStrv) folders =
      msp_plugin_search_path ((const char *const *)options->plugin_paths, error);

  if (folders == NULL)
    return FALSE;
  self->config = json_node_get_object (msp_config_root (self->invocation->config));
  self->registry =
      msp_registry_discover_with (self->path, (const char *const *)folders, self->config, error);
  if (self->registry == NULL)
    return FALSE;
  msp_plugin_data_merge (self->registry, self->config, self->invocation->catalogue);
  if (!msp_rule_packs_load (self->invocation, self->registry, error))
    return FALSE;
  for (char **setting = options->settings; setting != NULL && *setting != NULL; setting++)
    if (!msp_apply_setting (self->registry, self->config, *setting, error))
      return FALSE;
  msp_rule_packs_declare_tables (self->invocation);
  json_object_set_boolean_member (msp_config_ensure_object (self->config, MSP_HOST_SECTION),
                                  MSP_IS_CHECKING_KEY, TRUE);
  return TRUE;
}

static gboolean
choose_analyzers (Check *self, const char *list, GError **error)
{
  const GPtrArray *all = msp_registry_analyzers (self->registry);
  g_auto (GStrv) names = g_strsplit (list != NULL ? list : "", ",", -1);

  self->analyzers = g_ptr_array_new ();
  for (guint i = 0; i < all->len; i++)
    {
      const MspAnalyzerInfo *analyzer = all->pdata[i];

      if (g_str_equal (analyzer->path, self->path)
          && (names[0] == NULL || analyzer->load_failure.id != NULL
              || g_strv_contains ((const char *const *)names, analyzer->name)))
        g_ptr_array_add (self->analyzers, all->pdata[i]);
      if (g_str_equal (analyzer->path, self->path) && analyzer->load_failure.id != NULL)
        return TRUE;
    }
  for (char **name = names; *name != NULL; name++)
    if (!g_ptr_array_find (self->analyzers, msp_registry_lookup (self->registry, *name), NULL))
      {
        msp_error_say (error, MSP_ERROR_USAGE, "kit.check.not-in-file",
                       MSP_FIELDS ({ "name", msp_text (*name) }));
        return FALSE;
      }
  return TRUE;
}

/* In a run these are only warnings, since its user cannot mend them. */
static void
report_faulty_rules (Check *self)
{
  const GPtrArray *items = msp_diagnostics_list (self->invocation->diagnostics);
  g_autofree char *folder = msp_plugin_data_folder (self->path);
  g_autofree char *rules = g_build_filename (folder, "rules", NULL);

  for (guint i = 0; i < items->len; i++)
    {
      const MspDiagnostic *item = items->pdata[i];

      if (g_strcmp0 (item->file, rules) == 0)
        msp_verdicts_fail (&self->verdicts, "rules", item->fields, item->n_fields);
    }
}

/* A run reads only its own language's, so the author would not meet this fault. */
static void
report_faulty_texts (Check *self)
{
  g_autofree char *folder = msp_plugin_data_folder (self->path);
  g_autoptr (GError) error = NULL;
  g_autoptr (MspCatalogue) texts =
      msp_catalogue_load ((const char *[]){ folder, NULL }, "zh", &error);

  if (texts == NULL)
    msp_verdicts_fail (&self->verdicts, "texts",
                       MSP_FIELDS ({ "cause", msp_text (error->message) }));
}

static gboolean
check_loading (Check *self)
{
  const MspAnalyzerInfo *first = self->analyzers->pdata[0];
  g_autofree char *failure = msp_reason_to_text (&first->load_failure, self->verdicts.catalogue);

  msp_verdicts_begin (&self->verdicts, "loading");
  if (failure != NULL)
    {
      const char *advice = strstr (failure, "undefined symbol")            ? "undefined"
                           : strstr (failure, "cannot open shared")        ? "no-library"
                           : strstr (failure, "export " MSP_PLUGIN_SYMBOL) ? "no-export"
                                                                           : "loading";

      msp_verdicts_fail (&self->verdicts, advice, MSP_FIELDS ({ "failure", msp_text (failure) }));
    }
  else
    report_faulty_texts (self);
  report_faulty_rules (self);
  msp_verdicts_end (&self->verdicts);
  return failure == NULL;
}

static gboolean
check_analyzer (Check *self, const MspAnalyzerInfo *analyzer, const MspScenes *scenes,
                GError **error)
{
  g_autoptr (MspSelection) selection = msp_selection_new (
      self->registry, (const char *[]){ analyzer->name, NULL }, self->config, error);
  g_autofree char *heading = g_strjoin (" ", analyzer->name, analyzer->version, NULL);
  MspSubject subject = { analyzer, selection, scenes,
                         .options = { .config = self->config,
                                      .catalogue = self->invocation->catalogue,
                                      .is_verbose = self->invocation->options->is_verbose },
                         .verdicts = &self->verdicts };

  if (selection == NULL)
    return FALSE;
  msp_print_indented (0, heading);
  msp_check_descriptor (&self->verdicts, analyzer, self->registry);
  msp_check_runs (&subject);
  for (MspScene scene = 0; scene < MSP_N_SCENES; scene++)
    g_clear_pointer (&subject.values[scene], msp_values_free);
  if (subject.error == NULL)
    return TRUE;
  g_propagate_error (error, subject.error);
  return FALSE;
}

static gboolean
check_analyzers (Check *self, const MspOptions *options, GError **error)
{
  g_auto (GStrv) patterns = msp_analyzers_file_patterns (msp_registry_analyzers (self->registry));
  MspLoadOptions load = self->invocation->load;

  load.file_patterns = (const char *const *)patterns;

  g_autoptr (MspScenes) scenes =
      msp_scenes_new ((const char *const *)options->inputs + 1, options->baseline, &load, error);

  if (scenes == NULL)
    return FALSE;
  for (guint i = 0; i < self->analyzers->len; i++)
    if (!check_analyzer (self, self->analyzers->pdata[i], scenes, error))
      return FALSE;
  return TRUE;
}

static MspExitStatus
conclude (const MspVerdicts *verdicts)
{
  const char *id = verdicts->n_problems > 0  ? "kit.check.failed"
                   : verdicts->n_untried > 0 ? "kit.check.incomplete"
                                             : "kit.check.passed";

  putchar ('\n');
  msp_print_message (verdicts->catalogue, 0, id,
                     MSP_FIELDS ({ "count", msp_int (verdicts->n_problems) }));
  if (verdicts->n_problems > 0)
    return MSP_EXIT_ANALYZER_FAILED;
  return verdicts->n_untried > 0 ? MSP_EXIT_FAILURE : MSP_EXIT_OK;
}

MspExitStatus
msp_plugin_check (char **arguments, GError **error)
{
  g_auto (MspOptions) options = { 0 };
  g_auto (Check) check = { 0 };
  const GOptionEntry entries[] = {
    { "plugins", 0, 0, G_OPTION_ARG_FILENAME, &options.plugins, "cli.option.plugins", "A,B" },
    { "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.settings, "cli.option.set",
      "PLUGIN.KEY=VALUE" },
    { "baseline", 0, 0, G_OPTION_ARG_FILENAME, &options.baseline, "cli.option.baseline", "PATH" },
    MSP_PLUGIN_PATH_ENTRY (options),
    { NULL },
  };
  const MspCommandSyntax syntax = { "plugin-check", 0, entries };

  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;
  if (!find_file (&check, options.inputs[0], error))
    return MSP_EXIT_FAILURE;
  if (options.baseline != NULL && options.inputs[1] == NULL)
    {
      msp_error_say (error, MSP_ERROR_USAGE, "kit.check.lone-baseline", NULL, 0);
      return MSP_EXIT_FAILURE;
    }
  check.invocation = msp_invocation_new (&options, error);
  if (check.invocation == NULL || !configure (&check, &options, error)
      || !choose_analyzers (&check, options.plugins, error))
    return MSP_EXIT_FAILURE;

  check.verdicts.catalogue = check.invocation->catalogue;
  msp_print_indented (0, check.path);
  if (check_loading (&check))
    {
      msp_check_symbols (&check.verdicts, check.path);
      if (!check_analyzers (&check, &options, error))
        return MSP_EXIT_FAILURE;
    }
  return conclude (&check.verdicts);
}
