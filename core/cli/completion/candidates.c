#include "core/cli/completion/candidates.h"

#include "core/cli/commands.h"
#include "core/cli/completion/help.h"
#include "core/cli/plugin/installation.h"
#include "core/host/config-paths.h"
#include "core/report/text.h"

#include <stdio.h>
#include <string.h>

#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.="

typedef struct {
  char **words;
  const char *current;
  const char *typed; /* the end of @current that a candidate must start with */
  const char *kind;
  GString *lines;
  GHashTable *taken;
} Answer;

/* Values that --help tells only in prose. */
static const struct {
  const char *flag;
  const char *placeholder;
  const char *kind;
  const char *values;
} known_values[] = {
  { "--fail-on", "SEVERITY", "words", "high|medium|low|info" },
  { "--format", "LIST", "list", "json|html|xlsx|sqlite|csv|markdown" },
  { "--framework", "NAME", "words", "mindspore|mindspore-2.4|mindspore-2.7|torch" },
  { "--mode", "MODE", "list", "all|communication_time|communication_matrix" },
};

/* Names come from plugins too, and one that a shell would interpret is not offered. */
static void
offer (Answer *self, const char *name, const char *description)
{
  if (!g_str_has_prefix (name, self->typed) || name[strspn (name, PLAIN_CHARACTERS)] != '\0'
      || !g_hash_table_add (self->taken, g_strdup (name)))
    return;

  g_autofree char *line = g_strndup (description, strcspn (description, "\t\n"));
  g_autofree char *shown = msp_text_neutralize (line);

  g_string_append_len (self->lines, self->current, self->typed - self->current);
  g_string_append_printf (self->lines, "%s%s%s\n", name, *shown != '\0' ? "\t" : "", shown);
}

static void
offer_each (Answer *self, const char *names, const char *separator)
{
  g_auto (GStrv) list = g_strsplit (names, separator, -1);

  for (char **name = list; *name != NULL; name++)
    offer (self, *name, "");
}

/* Moves on to the last item, and keeps the earlier ones from being offered again. */
static void
enter_list (Answer *self)
{
  self->kind = "list";
  for (const char *comma; (comma = strchr (self->typed, ',')) != NULL; self->typed = comma + 1)
    g_hash_table_add (self->taken, g_strndup (self->typed, (gsize)(comma - self->typed)));
}

/* With the folders that the line names. The shell has not expanded them yet. */
static gboolean
discover (const Answer *self, MspInstallation *installation)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();
  g_auto (MspOptions) options = { 0 };

  for (char **word = self->words + 1; word[1] != NULL; word++)
    {
      const char *path = g_str_equal (word[-1], "--plugin-path")      ? *word
                         : g_str_has_prefix (*word, "--plugin-path=") ? strchr (*word, '=') + 1
                                                                      : "";
      g_autofree char *folder = g_str_has_prefix (path, "~/")
                                    ? g_build_filename (g_get_home_dir (), path + 1, NULL)
                                    : g_strdup (path);

      if (g_file_test (folder, G_FILE_TEST_IS_DIR))
        g_strv_builder_add (folders, folder);
    }
  options.plugin_paths = g_strv_builder_end (folders);
  return msp_installation_init (installation, &options, NULL);
}

static void
offer_analyzers (Answer *self, const char *suffix)
{
  g_auto (MspInstallation) installation = { 0 };

  if (!discover (self, &installation))
    return;

  const GPtrArray *analyzers = msp_registry_analyzers (installation.registry);

  for (guint i = 0; i < analyzers->len; i++)
    {
      const MspAnalyzerInfo *analyzer = analyzers->pdata[i];
      g_autofree char *name = g_strconcat (analyzer->name, suffix, NULL);

      if (analyzer->load_failure.id == NULL)
        offer (self, name, analyzer->summary);
    }
}

static void
offer_key (Answer *self, const char *section, const char *key, const char *description)
{
  g_autofree char *stem = g_strconcat (section, ".", key, "=", NULL);

  offer (self, stem, description);
}

static void
offer_settings (Answer *self)
{
  g_autofree char *name = g_strndup (self->typed, strcspn (self->typed, "."));
  g_auto (MspInstallation) installation = { 0 };

  self->kind = "stems";
  if (g_str_equal (name, self->typed))
    {
      offer_analyzers (self, ".");
      offer (self, "host.", "");
      return;
    }
  if (!discover (self, &installation))
    return;

  const MspAnalyzerInfo *analyzer = msp_registry_lookup (installation.registry, name);
  JsonObject *section = msp_config_section (installation.config, name);
  g_autoptr (GPtrArray) keys = section != NULL ? msp_config_leaf_paths (section) : NULL;

  for (guint i = 0; analyzer != NULL && i < analyzer->n_options; i++)
    offer_key (self, name, analyzer->options[i].name, analyzer->options[i].help);
  for (guint i = 0; keys != NULL && i < keys->len; i++)
    offer_key (self, name, keys->pdata[i], "");
}

static void
offer_values (Answer *self, const MspHelpFlag *flag)
{
  static const char *const folders[] = { "DIR", "OUT", NULL };
  static const char *const files[] = { "FILE", "PATH", "IN", "BASE", NULL };

  self->kind = g_strv_contains (folders, flag->placeholder) ? "folders"
               : g_strv_contains (files, flag->placeholder) ? "files"
                                                            : "words";
  for (guint i = 0; i < G_N_ELEMENTS (known_values); i++)
    if (g_str_equal (flag->name, known_values[i].flag)
        && g_str_equal (flag->placeholder, known_values[i].placeholder))
      {
        if (g_str_equal (known_values[i].kind, "list"))
          enter_list (self);
        offer_each (self, known_values[i].values, "|");
      }
  if (strchr (flag->placeholder, '|') != NULL)
    offer_each (self, flag->placeholder, "|");
  else if (g_str_equal (flag->name, "--set"))
    offer_settings (self);
  else if (g_str_equal (flag->name, "--plugins") || g_str_equal (flag->name, "--mode"))
    {
      enter_list (self);
      offer_analyzers (self, "");
    }
}

/* Whether the word under the cursor is a flag or a flag's value. */
static gboolean
offer_for_flag (Answer *self, const MspHelp *help, const char *previous)
{
  g_autofree char *spelling = g_strndup (self->current, strcspn (self->current, "="));
  const MspHelpFlag *flag = msp_help_find_flag (help, previous);

  if (flag != NULL && *flag->placeholder != '\0')
    {
      offer_values (self, flag);
      return TRUE;
    }
  if (*spelling != '-')
    return FALSE;

  flag = msp_help_find_flag (help, spelling);
  self->kind = "words";
  if (flag != NULL && !g_str_equal (spelling, self->current))
    {
      self->typed += strlen (spelling) + 1;
      offer_values (self, flag);
      return TRUE;
    }
  for (guint i = 0; i < help->flags->len; i++)
    {
      flag = &g_array_index (help->flags, MspHelpFlag, i);
      offer (self, flag->name, flag->meaning);
    }
  return TRUE;
}

static gboolean
has_word_before_cursor (char **words, const char *wanted)
{
  for (; words[1] != NULL; words++)
    if (g_str_equal (*words, wanted))
      return TRUE;
  return FALSE;
}

static gboolean
fill (Answer *self, guint cursor, GError **error)
{
  char **words = self->words;
  g_autofree char *names = msp_command_names ();
  g_auto (GStrv) commands = g_strsplit (names, ", ", -1);
  gboolean has_command = cursor > 1 && g_strv_contains ((const char *const *)commands, words[1]);
  gboolean is_peer = g_str_has_suffix (words[0], "msprof-analyze")
                     || has_word_before_cursor (words, "-m")
                     || has_word_before_cursor (words, "--mode");
  const char *command = has_command ? words[1] : is_peer ? "cluster" : commands[0];
  g_auto (MspHelp) help = { 0 };

  if (has_word_before_cursor (words, "--"))
    return TRUE;
  if (!msp_help_read (&help, command, NULL, error))
    return FALSE;

  gboolean has_part = cursor > 2 && g_strv_contains ((const char *const *)help.parts, words[2]);

  if (has_part && !msp_help_read (&help, command, words[2], error))
    return FALSE;
  if (offer_for_flag (self, &help, words[cursor - 1]))
    return TRUE;

  if (cursor == 1)
    offer_each (self, names, ", ");
  else if (cursor == 2 && help.parts[0] != NULL)
    {
      self->kind = "words";
      for (char **part = help.parts; *part != NULL; part++)
        offer (self, *part, "");
    }
  else if (has_part && g_str_equal (command, "plugin") && g_str_equal (words[2], "list"))
    {
      self->kind = "words";
      offer_analyzers (self, "");
    }
  return TRUE;
}

gboolean
msp_completion_print (char **words, GError **error)
{
  guint cursor = g_strv_length (words) - 1;
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Answer answer = { words, words[cursor], words[cursor], "files", lines, taken };

  if (!fill (&answer, cursor, error))
    return FALSE;
  printf ("%s\n%s", answer.kind, lines->str);
  return TRUE;
}
