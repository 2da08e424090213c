#include "core/cli/completion/help.h"

#define FLAG_PATTERN "^  (?:(-\\w), )?(--[\\w-]+)(?:=(\\S+))? +(.*)$"
/* On the usage line, which is the second. */
#define PARTS_PATTERN "\\A.*\\n.*? \\[?([a-z]+(?:\\|[a-z]+)+)"

static void
clear_flag (gpointer data)
{
  MspHelpFlag *flag = data;

  g_free (flag->letter);
  g_free (flag->name);
  g_free (flag->placeholder);
  g_free (flag->meaning);
}

static GArray *
parse_flags (const char *text)
{
  g_autoptr (GRegex) pattern = g_regex_new (FLAG_PATTERN, G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GArray *flags = g_array_new (FALSE, FALSE, sizeof (MspHelpFlag));

  g_array_set_clear_func (flags, clear_flag);
  for (g_regex_match (pattern, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      MspHelpFlag flag = { g_match_info_fetch (match, 1), g_match_info_fetch (match, 2),
                           g_match_info_fetch (match, 3), g_match_info_fetch (match, 4) };

      g_array_append_val (flags, flag);
    }
  return flags;
}

static GStrv
parse_parts (const char *text)
{
  g_autoptr (GRegex) pattern = g_regex_new (PARTS_PATTERN, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *parts =
      g_regex_match (pattern, text, 0, &match) ? g_match_info_fetch (match, 1) : g_strdup ("");

  return g_strsplit (parts, "|", -1);
}

gboolean
msp_help_read (MspHelp *self, const char *command, const char *part, GError **error)
{
  const char *arguments[] = { "/proc/self/exe", command, part != NULL ? part : "--help",
                              part != NULL ? "--help" : NULL, NULL };
  g_autofree char *text = NULL;

  if (!g_spawn_sync (NULL, (char **)arguments, NULL, G_SPAWN_DEFAULT, NULL, NULL, &text, NULL, NULL,
                     error))
    return FALSE;
  msp_help_clear (self);
  self->parts = parse_parts (text);
  self->flags = parse_flags (text);
  return TRUE;
}

void
msp_help_clear (MspHelp *self)
{
  g_clear_pointer (&self->parts, g_strfreev);
  g_clear_pointer (&self->flags, g_array_unref);
}

const MspHelpFlag *
msp_help_find_flag (const MspHelp *self, const char *spelling)
{
  for (guint i = 0; i < self->flags->len && *spelling == '-'; i++)
    {
      const MspHelpFlag *flag = &g_array_index (self->flags, MspHelpFlag, i);

      if (g_str_equal (spelling, flag->name) || g_str_equal (spelling, flag->letter))
        return flag;
    }
  return NULL;
}
