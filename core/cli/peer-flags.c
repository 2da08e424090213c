#include "core/cli/peer-flags.h"

#include "core/base/error.h"

#include <stdio.h>
#include <string.h>

#define ALL_GROUPS (MSP_OPTIONS_INPUT | MSP_OPTIONS_ANALYSIS | MSP_OPTIONS_OUTPUT)

/* A command line on its way from msprof-analyze's spelling to ours. */
typedef struct {
  char **rest;
  GStrvBuilder *ours;
  GStrvBuilder *inputs;
  GStrvBuilder *offered;
  GHashTable *values;
} Translation;

void
msp_peer_arguments_clear (MspPeerArguments *self)
{
  msp_options_clear (&self->options);
  g_clear_pointer (&self->values, g_hash_table_unref);
}

const char *
msp_peer_value (const MspPeerArguments *self, const char *name)
{
  return g_hash_table_lookup (self->values, name);
}

/* A negative number is a value. */
static gboolean
is_flag (const char *word)
{
  return word[0] == '-' && word[1] != '\0' && !g_ascii_isdigit (word[1]);
}

static const MspPeerFlag *
find_flag (const MspPeerFlag *flags, const char *spelling)
{
  for (; flags->name != NULL; flags++)
    if (g_strcmp0 (spelling + 1, flags->short_name) == 0
        || (spelling[1] == '-' && g_str_equal (spelling + 2, flags->name)))
      return flags;
  return NULL;
}

static const char *
take_value (Translation *self)
{
  return *self->rest != NULL && !is_flag (*self->rest) ? *self->rest++ : NULL;
}

static gboolean
check_value (const MspPeerFlag *flag, const char *value, GError **error)
{
  g_auto (GStrv) choices = g_strsplit (flag->placeholder != NULL ? flag->placeholder : "", "|", -1);

  if (value == NULL)
    g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--%s needs a value; see --help", flag->name);
  else if (g_strv_length (choices) > 1 && !g_strv_contains ((const char *const *)choices, value))
    g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--%s: '%s' is not one of %s", flag->name,
                 value, flag->placeholder);
  else
    return TRUE;
  return FALSE;
}

static void
add_joined (GStrvBuilder *list, const char *head, const char *separator, const char *tail)
{
  g_autofree char *joined = g_strconcat (head, separator, tail, NULL);

  g_strv_builder_add (list, joined);
}

static gboolean
translate_flag (Translation *self, const MspPeerFlag *flag, const char *value, GError **error)
{
  if (value == NULL)
    value = flag->placeholder != NULL ? take_value (self) : "true";
  if (!check_value (flag, value, error))
    return FALSE;
  if (g_strcmp0 (value, flag->unset_value) == 0)
    return TRUE;

  g_hash_table_insert (self->values, (gpointer)flag->name, g_strdup (value));
  if (flag->use == MSP_PEER_INPUT)
    g_strv_builder_add (self->inputs, value);
  else if (flag->use == MSP_PEER_OPTION)
    add_joined (self->ours, flag->becomes, "", value);
  else if (flag->use == MSP_PEER_ANALYZER_OPTION)
    add_joined (self->offered, flag->name, "=", value);
  else if (flag->use == MSP_PEER_LANGUAGE)
    add_joined (self->ours, "--language", "=", g_str_equal (value, "cn") ? "zh" : value);
  return TRUE;
}

/* The words after it are its own, lest they be taken for inputs. */
static void
offer_flag (Translation *self, const char *spelling, const char *attached_value)
{
  g_autoptr (GString) value = g_string_new (attached_value);

  for (const char *word; attached_value == NULL && (word = take_value (self)) != NULL;)
    g_string_append_printf (value, "%s%s", value->len > 0 ? "," : "", word);
  add_joined (self->offered, spelling + strspn (spelling, "-"), "=",
              value->len > 0 || attached_value != NULL ? value->str : "true");
}

static gboolean
translate_word (Translation *self, const MspPeerFlag *flags, const char *word, GError **error)
{
  g_autofree char *spelling = g_strndup (word, strcspn (word, "="));
  const char *value = word[strlen (spelling)] == '=' ? word + strlen (spelling) + 1 : NULL;
  const MspPeerFlag *flag = find_flag (flags, spelling);
  gboolean takes_value = FALSE;

  if (flag != NULL)
    return translate_flag (self, flag, value, error);
  if (!msp_options_has_flag (ALL_GROUPS, spelling, &takes_value))
    {
      offer_flag (self, spelling, value);
      return TRUE;
    }
  g_strv_builder_add (self->ours, word);
  if (takes_value && value == NULL && *self->rest != NULL)
    g_strv_builder_add (self->ours, *self->rest++);
  return TRUE;
}

static gboolean
translate (Translation *self, const MspPeerFlag *flags, GError **error)
{
  while (*self->rest != NULL)
    {
      const char *word = *self->rest++;

      if (g_str_equal (word, "--"))
        break;
      if (!is_flag (word))
        g_strv_builder_add (self->inputs, word);
      else if (!translate_word (self, flags, word, error))
        return FALSE;
    }
  while (*self->rest != NULL)
    g_strv_builder_add (self->inputs, *self->rest++);
  return TRUE;
}

/* These entries only show in --help: their flags reach GLib's parser as our own, if at all. */
static GArray *
make_help_entries (const char *command, const MspPeerFlag *flags, GStringChunk *ids)
{
  static gpointer never_set;
  GArray *entries = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));

  for (; flags->name != NULL; flags++)
    {
      g_autofree char *id = g_strdup_printf ("cli.%s.%s", command, flags->name);
      g_autofree char *letter = g_strconcat ("-", flags->short_name, NULL);
      gboolean takes_value = FALSE;
      GOptionEntry entry = {
        .long_name = flags->name,
        .arg = flags->placeholder != NULL ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
        .arg_data = (gpointer)&never_set,
        .description = g_string_chunk_insert (ids, id),
        .arg_description = flags->placeholder,
      };

      if (strlen (letter) == 2 && !msp_options_has_flag (ALL_GROUPS, letter, &takes_value))
        entry.short_name = letter[1];
      g_array_append_val (entries, entry);
    }
  return entries;
}

static gboolean
parse_translation (MspOptions *options, const char *command, const MspPeerFlag *flags,
                   const Translation *translation, GError **error)
{
  g_autoptr (GStringChunk) ids = g_string_chunk_new (BUFSIZ);
  g_autoptr (GArray) entries = make_help_entries (command, flags, ids);
  g_auto (GStrv) arguments = g_strv_builder_end (translation->ours);
  MspCommandSyntax syntax = { command, ALL_GROUPS, &g_array_index (entries, GOptionEntry, 0) };

  if (!msp_options_parse (options, &syntax, arguments, error))
    return FALSE;
  g_strfreev (options->inputs);
  options->inputs = g_strv_builder_end (translation->inputs);
  options->offered_settings = g_strv_builder_end (translation->offered);
  if (options->is_answered || options->inputs[0] != NULL)
    return TRUE;

  g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE,
                       "name a profile folder or archive with -d; see --help");
  return FALSE;
}

gboolean
msp_peer_arguments_parse (MspPeerArguments *self, const char *command, const MspPeerFlag *flags,
                          char **arguments, GError **error)
{
  g_autoptr (GStrvBuilder) ours = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) inputs = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) offered = g_strv_builder_new ();

  self->values = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  Translation translation = { arguments + 1, ours, inputs, offered, self->values };

  g_strv_builder_add (ours, arguments[0]);
  return translate (&translation, flags, error)
         && parse_translation (&self->options, command, flags, &translation, error);
}
