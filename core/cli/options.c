#include "core/cli/options.h"

#include "core/base/error-text.h"
#include "core/base/locations.h"
#include "core/cli/commands.h"

#include <stdio.h>

/* Values are taken as file names, that is as bytes: GLib would convert strings from the locale's
 * encoding, which refuses Chinese under LANG=C. */
#define VALUE(name, letter, target, placeholder)                                                   \
  {                                                                                                \
    name, letter, 0, G_OPTION_ARG_FILENAME, target, "cli.option." name, placeholder                \
  }
#define VALUES(name, target, placeholder)                                                          \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, target, "cli.option." name, placeholder               \
  }
#define FLAG(name, letter, target)                                                                 \
  {                                                                                                \
    name, letter, 0, G_OPTION_ARG_NONE, target, "cli.option." name, NULL                           \
  }

static const MspRefusal *general_refusals;

void
msp_options_clear (MspOptions *self)
{
  char *values[] = { self->language,       self->config_file, self->jobs,    self->baseline,
                     self->ranks,          self->steps,       self->capture, self->memory_budget,
                     self->plugins,        self->fail_on,     self->formats, self->output_dir,
                     self->passphrase_file };
  char **lists[] = { self->inputs,     self->limits,   self->plugin_paths,
                     self->rule_paths, self->settings, self->offered_settings };

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    g_free (values[i]);
  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    g_strfreev (lists[i]);
  *self = (MspOptions){ 0 };
}

void
msp_options_prepend_setting (MspOptions *self, char *setting)
{
  GPtrArray *settings = g_ptr_array_new ();

  g_ptr_array_add (settings, setting);
  for (guint i = 0; self->settings != NULL && self->settings[i] != NULL; i++)
    g_ptr_array_add (settings, self->settings[i]);
  g_ptr_array_add (settings, NULL);
  g_free (self->settings);
  self->settings = (char **)g_ptr_array_free (settings, FALSE);
}

/* What is answered without running the command. */
typedef struct {
  gboolean wants_help;
  gboolean wants_version;
} Questions;

/* GOptionEntry, ending in a zeroed one. */
static GArray *
list_entries (MspOptions *self, MspOptionGroups wanted, Questions *questions)
{
  const GOptionEntry analysis[] = {
    VALUE ("plugins", 0, &self->plugins, "A,B"),
    VALUES ("set", &self->settings, "PLUGIN.KEY=VALUE"),
    VALUES ("plugin-path", &self->plugin_paths, "DIR"),
    VALUES ("rules", &self->rule_paths, "PATH"),
    VALUE ("fail-on", 0, &self->fail_on, "SEVERITY"),
    FLAG ("in-process", 0, &self->is_in_process),
  };
  const GOptionEntry input[] = {
    VALUE ("baseline", 0, &self->baseline, "PATH"),
    VALUE ("ranks", 0, &self->ranks, "LIST"),
    VALUE ("steps", 0, &self->steps, "LIST"),
    VALUE ("capture", 0, &self->capture, "N"),
    FLAG ("strict", 0, &self->is_strict),
    FLAG ("redact", 0, &self->is_redacting),
    VALUE ("memory-budget", 0, &self->memory_budget, "SIZE"),
    VALUE ("passphrase-file", 0, &self->passphrase_file, "FILE"),
    VALUES ("limit", &self->limits, "NAME=VALUE"),
  };
  const GOptionEntry output[] = {
    VALUE ("output", 'o', &self->output_dir, "DIR"),
    VALUE ("format", 0, &self->formats, "LIST"),
  };
  const GOptionEntry general[] = {
    VALUE ("config", 0, &self->config_file, "FILE"),
    VALUE ("jobs", 'j', &self->jobs, "N"),
    VALUE ("language", 0, &self->language, "en|zh"),
    FLAG ("verbose", 'v', &self->is_verbose),
    FLAG ("version", 'V', &questions->wants_version),
    FLAG ("help", 'h', &questions->wants_help),
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->inputs, NULL, NULL },
  };
  GArray *entries = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));

  if (wanted & MSP_OPTIONS_OUTPUT)
    g_array_append_vals (entries, output, G_N_ELEMENTS (output));
  if (wanted & MSP_OPTIONS_ANALYSIS)
    g_array_append_vals (entries, analysis, G_N_ELEMENTS (analysis));
  if (wanted & MSP_OPTIONS_INPUT)
    g_array_append_vals (entries, input, G_N_ELEMENTS (input));
  return g_array_append_vals (entries, general, G_N_ELEMENTS (general));
}

gboolean
msp_options_has_flag (MspOptionGroups groups, const char *spelling, gboolean *takes_value)
{
  MspOptions options = { 0 };
  Questions questions = { 0 };
  g_autoptr (GArray) entries = list_entries (&options, groups, &questions);

  for (guint i = 0; i < entries->len; i++)
    {
      const GOptionEntry *entry = &g_array_index (entries, GOptionEntry, i);
      const char letter[] = { '-', entry->short_name, '\0' };

      *takes_value = entry->arg != G_OPTION_ARG_NONE;
      if (g_str_equal (spelling, letter)
          || (g_str_has_prefix (spelling, "--") && g_str_equal (spelling + 2, entry->long_name)))
        return TRUE;
    }
  return FALSE;
}

void
msp_options_refuse_everywhere (const MspRefusal *refusals)
{
  general_refusals = refusals;
}

/* NULL if the command takes that option. */
static const char *
find_refusal (const MspCommandSyntax *syntax, const char *name)
{
  const MspRefusal *tables[] = { syntax->refusals, general_refusals };

  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const MspRefusal *row = tables[i]; row != NULL && row->name != NULL; row++)
      if (g_str_equal (row->name, name))
        return row->reason_id;
  return NULL;
}

static void
add_own_entry (GArray *entries, guint position, GOptionEntry own)
{
  for (guint i = position; i < entries->len; i++)
    if (g_str_equal (g_array_index (entries, GOptionEntry, i).long_name, own.long_name))
      {
        own.arg_data = g_array_index (entries, GOptionEntry, i).arg_data;
        g_array_remove_index (entries, i);
        break;
      }
  g_array_insert_val (entries, position, own);
}

/* As list_entries (), with the command's own first. */
static GArray *
list_command_entries (MspOptions *self, const MspCommandSyntax *syntax, Questions *questions)
{
  GArray *entries = list_entries (self, syntax->groups, questions);
  const GOptionEntry *own = syntax->own_entries;

  for (guint i = 0; own != NULL && own[i].long_name != NULL; i++)
    add_own_entry (entries, i, own[i]);
  for (guint i = 0; i < entries->len; i++)
    if (find_refusal (syntax, g_array_index (entries, GOptionEntry, i).long_name) != NULL)
      g_array_index (entries, GOptionEntry, i).flags |= G_OPTION_FLAG_HIDDEN;
  return entries;
}

static gboolean
was_given (const GOptionEntry *entry)
{
  return entry->arg == G_OPTION_ARG_NONE ? *(const gboolean *)entry->arg_data
                                         : *(const gpointer *)entry->arg_data != NULL;
}

static gboolean
check_refusals (const MspCommandSyntax *syntax, const GArray *entries, GError **error)
{
  for (guint i = 0; i < entries->len; i++)
    {
      const GOptionEntry *entry = &g_array_index (entries, GOptionEntry, i);
      const char *reason_id = find_refusal (syntax, entry->long_name);

      if (reason_id != NULL && was_given (entry))
        {
          msp_error_say (error, MSP_ERROR_USAGE, reason_id,
                         MSP_FIELDS ({ "option", msp_text (entry->long_name) }));
          return FALSE;
        }
    }
  return TRUE;
}

static const char *
language_of_locale (void)
{
  static const char *const variables[] = { "LC_ALL", "LC_MESSAGES", "LANG" };

  for (guint i = 0; i < G_N_ELEMENTS (variables); i++)
    {
      const char *locale = g_getenv (variables[i]);

      if (locale != NULL && locale[0] != '\0')
        return g_str_has_prefix (locale, "zh") ? "zh" : "en";
    }
  return "en";
}

MspCatalogue *
msp_options_load_catalogue (const MspOptions *self, GError **error)
{
  const char *language = self->language != NULL ? self->language : language_of_locale ();
  const char *const *dirs = msp_locations_config_dirs ();

  if (!g_str_equal (language, "en") && !g_str_equal (language, "zh"))
    g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--language: '%s' is not en or zh", language);
  else if (!g_file_test (dirs[0], G_FILE_TEST_IS_DIR))
    g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "the installation is incomplete: %s is missing",
                 dirs[0]);
  else
    return msp_catalogue_load (dirs, language, error);
  return NULL;
}

static const char *
translate (const char *id, gpointer catalogue)
{
  const char *text = id != NULL ? msp_catalogue_lookup (catalogue, id) : NULL;

  return text != NULL ? text : id;
}

/* A command whose defaults differ has texts of its own, `cli.<command>.option.<name>`. */
static void
reword_shared_options (MspCatalogue *catalogue, const char *command)
{
  static const char *const names[] = { "output", "format", "plugins" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *shared_id = g_strconcat ("cli.option.", names[i], NULL);
      g_autofree char *own_id = g_strconcat ("cli.", command, ".option.", names[i], NULL);

      if (msp_catalogue_lookup (catalogue, own_id) != NULL)
        msp_catalogue_add (catalogue, shared_id, msp_catalogue_lookup (catalogue, own_id));
    }
}

static gboolean
print_help (const MspOptions *self, const char *command, GOptionContext *context, GError **error)
{
  g_autoptr (MspCatalogue) catalogue = msp_options_load_catalogue (self, error);
  g_autofree char *summary = g_strdup_printf ("cli.%s.summary", command);
  g_autofree char *description = g_strdup_printf ("cli.%s.description", command);

  if (catalogue == NULL)
    return FALSE;

  reword_shared_options (catalogue, command);
  g_option_context_set_summary (context, summary);
  g_option_context_set_description (context, description);
  g_option_context_set_translate_func (context, translate, catalogue, NULL);
  g_option_group_set_translate_func (g_option_context_get_main_group (context), translate,
                                     catalogue, NULL);

  g_autofree char *generated = g_option_context_get_help (context, TRUE, NULL);
  g_autoptr (GString) help = g_string_new (generated);

  /* GLib would put the options before the command's name, where they are not taken. */
  g_string_replace (help, " [OPTION…]", "", 1);
  fputs (help->str, stdout);
  if (g_str_equal (command, "analyze"))
    {
      g_autofree char *names = msp_command_names ();
      g_autofree char *text = msp_catalogue_format (catalogue, "cli.commands",
                                                    MSP_FIELDS ({ "names", msp_text (names) }));

      printf ("\n%s\n", text != NULL ? text : names);
    }
  return TRUE;
}

/* GOption does not know make's `-j4`. */
static char **
copy_with_jobs_spelt_out (char **arguments)
{
  char **copy = g_strdupv (arguments);

  for (gsize i = 1; copy[i] != NULL && !g_str_equal (copy[i], "--"); i++)
    if (g_str_has_prefix (copy[i], "-j") && g_ascii_isdigit (copy[i][2]))
      {
        g_free (copy[i]);
        copy[i] = g_strconcat ("--jobs=", arguments[i] + 2, NULL);
      }
  return copy;
}

gboolean
msp_options_parse (MspOptions *self, const MspCommandSyntax *syntax, char **arguments,
                   GError **error)
{
  g_autofree char *usage = g_strdup_printf ("cli.%s.usage", syntax->name);
  g_autoptr (GOptionContext) context = g_option_context_new (usage);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, NULL, NULL);
  g_auto (GStrv) rest = copy_with_jobs_spelt_out (arguments);
  g_autoptr (GError) cause = NULL;
  Questions questions = { 0 };
  g_autoptr (GArray) entries = list_command_entries (self, syntax, &questions);

  g_option_group_add_entries (group, &g_array_index (entries, GOptionEntry, 0));
  g_option_context_set_main_group (context, group);
  g_option_context_set_help_enabled (context, FALSE);

  if (!g_option_context_parse_strv (context, &rest, &cause))
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "%s; see --help", cause->message);
      return FALSE;
    }
  if (self->inputs == NULL)
    self->inputs = g_new0 (char *, 1);

  msp_error_set_language (self->language != NULL ? self->language : language_of_locale ());
  self->is_answered = questions.wants_help || questions.wants_version;
  self->has_shown_help = questions.wants_help;
  if (questions.wants_help)
    return print_help (self, syntax->name, context, error);
  if (questions.wants_version)
    puts ("msprof-host " MSP_VERSION);
  return self->is_answered || check_refusals (syntax, entries, error);
}
