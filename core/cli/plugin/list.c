/* `msprof-host plugin list`, and an analyzer's part of --help. */
#include "core/cli/plugin/installation.h"
#include "core/cli/plugin/plugin.h"
#include "core/host/config-paths.h"
#include "core/host/search-path.h"
#include "core/report/report.h"

#include <stdio.h>

static void
print_names (const MspInstallation *self, const char *id, char **names)
{
  g_autofree char *list = g_strjoinv (", ", names);

  if (names[0] != NULL)
    msp_print_message (self->catalogue, 2, id, MSP_FIELDS ({ "names", msp_text (list) }));
}

static void
print_tables (const MspInstallation *self, const char *id, MspTableSet tables)
{
  const char *names[MSP_N_PUBLIC_TABLES + 1] = { NULL };
  guint count = 0;

  for (MspTableId table = 0; table < MSP_N_PUBLIC_TABLES; table++)
    if (tables & MSP_TABLE_BIT (table))
      names[count++] = msp_table_schema (table)->name;
  print_names (self, id, (char **)names);
}

/* What a run would use: the configuration's value, else the declared default. May be NULL. */
static char *
value_in_force (const MspInstallation *self, const MspAnalyzerInfo *analyzer,
                const MspOption *option)
{
  JsonObject *section = msp_config_section (self->config, analyzer->name);
  JsonNode *node = section != NULL ? msp_config_path_get (section, option->name) : NULL;

  if (node == NULL || JSON_NODE_HOLDS_NULL (node))
    return g_strdup (option->default_value);
  if (msp_json_holds (node, G_TYPE_DOUBLE))
    return g_strdup_printf ("%.15g", json_node_get_double (node));
  return msp_json_holds (node, G_TYPE_STRING) ? json_node_dup_string (node)
                                              : json_to_string (node, FALSE);
}

static void
print_option (const MspInstallation *self, const MspAnalyzerInfo *analyzer, const MspOption *option)
{
  static const char *const placeholders[] = {
    [MSP_OPTION_BOOL] = "true|false", [MSP_OPTION_INTEGER] = "INTEGER",
    [MSP_OPTION_NUMBER] = "NUMBER",   [MSP_OPTION_SHARE] = "SHARE",
    [MSP_OPTION_TEXT] = "TEXT",
  };
  g_autofree char *value = value_in_force (self, analyzer, option);
  g_autofree char *spelling =
      g_strdup_printf ("--set %s.%s=%s", analyzer->name, option->name, placeholders[option->type]);

  if (value != NULL && *value != '\0')
    msp_print_message (
        self->catalogue, 2, "kit.list.option",
        MSP_FIELDS ({ "option", msp_text (spelling) }, { "value", msp_text (value) }));
  else
    msp_print_indented (2, spelling);
  if (*option->help != '\0')
    msp_print_indented (6, option->help);
}

static void
print_analyzer (const MspInstallation *self, const MspAnalyzerInfo *analyzer)
{
  msp_print_message (self->catalogue, 0,
                     analyzer->flags & MSP_ANALYZER_DEFAULT ? "kit.list.default" : "kit.list.named",
                     MSP_FIELDS ({ "name", msp_text (analyzer->name) },
                                 { "version", msp_text (analyzer->version) }));
  if (*analyzer->summary != '\0')
    msp_print_indented (2, analyzer->summary);
  msp_print_message (self->catalogue, 2, "kit.list.file",
                     MSP_FIELDS ({ "path", msp_text (analyzer->path) }));
  print_tables (self, "kit.list.needed-tables", analyzer->needed_tables);
  print_tables (self, "kit.list.optional-tables", analyzer->optional_tables);
  print_names (self, "kit.list.file-patterns", analyzer->file_patterns);
  print_names (self, "kit.list.needed-analyzers", analyzer->needed_analyzers);
  print_names (self, "kit.list.optional-analyzers", analyzer->optional_analyzers);
  for (guint i = 0; i < analyzer->n_options; i++)
    print_option (self, analyzer, &analyzer->options[i]);
}

static void
print_reason (const MspInstallation *self, const char *path, const MspReason *reason)
{
  g_autofree char *text = msp_reason_to_text (reason, self->catalogue);
  g_autofree char *prefix = g_strconcat (path, ": ", NULL);

  msp_print_indented (2, path);
  msp_print_indented (6, g_str_has_prefix (text, prefix) ? text + strlen (prefix) : text);
}

static void
print_passed_over (const MspInstallation *self, gboolean shows_unrelated)
{
  const GPtrArray *analyzers = msp_registry_analyzers (self->registry);
  const GPtrArray *entries = msp_registry_entries (self->registry);
  gboolean has_heading = FALSE;

  for (guint i = 0; i < entries->len; i++)
    {
      const MspSearchEntry *entry = entries->pdata[i];
      const MspReason *reason = &entry->reason;

      for (guint j = 0; j < analyzers->len && reason->id == NULL; j++)
        if (g_str_equal (((const MspAnalyzerInfo *)analyzers->pdata[j])->path, entry->path))
          reason = &((const MspAnalyzerInfo *)analyzers->pdata[j])->load_failure;
      if (reason->id == NULL || (entry->kind == MSP_ENTRY_UNRELATED && !shows_unrelated))
        continue;
      if (!has_heading)
        {
          putchar ('\n');
          msp_print_message (self->catalogue, 0, "kit.list.passed-over", NULL, 0);
        }
      has_heading = TRUE;
      print_reason (self, entry->path, reason);
    }
}

static void
print_all (const MspInstallation *self, gboolean is_verbose)
{
  const GPtrArray *analyzers = msp_registry_analyzers (self->registry);

  for (guint i = 0; i < analyzers->len; i++)
    if (((const MspAnalyzerInfo *)analyzers->pdata[i])->load_failure.id == NULL)
      {
        print_analyzer (self, analyzers->pdata[i]);
        putchar ('\n');
      }
  msp_print_message (self->catalogue, 0, "kit.list.folders", NULL, 0);
  for (char **folder = self->folders; *folder != NULL; folder++)
    if (g_file_test (*folder, G_FILE_TEST_EXISTS))
      msp_print_indented (2, *folder);
    else
      msp_print_message (self->catalogue, 2, "kit.list.absent",
                         MSP_FIELDS ({ "path", msp_text (*folder) }));
  print_passed_over (self, is_verbose);
}

static gboolean
print_named (const MspInstallation *self, char **names, GError **error)
{
  for (char **name = names; *name != NULL; name++)
    {
      const MspAnalyzerInfo *analyzer =
          msp_registry_find (self->registry, g_strstrip (*name), error);

      if (analyzer == NULL)
        return FALSE;
      if (name > names)
        putchar ('\n');
      if (analyzer->load_failure.id == NULL)
        print_analyzer (self, analyzer);
      else
        {
          msp_print_message (self->catalogue, 0, "kit.list.passed-over", NULL, 0);
          print_reason (self, analyzer->path, &analyzer->load_failure);
        }
    }
  return TRUE;
}

gboolean
msp_plugin_print_help (const MspOptions *options, GError **error)
{
  g_auto (MspInstallation) installation = { 0 };
  g_auto (GStrv) names = g_strsplit (options->plugins, ",", -1);

  putchar ('\n');
  return msp_installation_init (&installation, options, error)
         && print_named (&installation, names, error);
}

MspExitStatus
msp_plugin_list (char **arguments, GError **error)
{
  g_auto (MspOptions) options = { 0 };
  g_auto (MspInstallation) installation = { 0 };
  const GOptionEntry entries[] = { MSP_PLUGIN_PATH_ENTRY (options), { NULL } };
  const MspCommandSyntax syntax = { "plugin-list", 0, entries };

  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;
  if (!msp_installation_init (&installation, &options, error))
    return MSP_EXIT_FAILURE;
  if (options.inputs[0] == NULL)
    print_all (&installation, options.is_verbose);
  return print_named (&installation, options.inputs, error) ? MSP_EXIT_OK : MSP_EXIT_FAILURE;
}
