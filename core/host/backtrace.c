#include "core/host/backtrace.h"

#include <string.h>

enum {
  OFFSET,
  SYMBOL,
  MODULE,
  N_PARTS,
};

/* Two lines for each frame: its function, and `file:line`. Unknown ones start with `?`. */
static char **
look_up_lines (const GPtrArray *frames, const char *plugin_path)
{
  g_autoptr (GPtrArray) command = g_ptr_array_new ();
  const char *const start[] = { "addr2line", "-Cfse", plugin_path };
  g_autofree char *output = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (start); i++)
    g_ptr_array_add (command, (gpointer)start[i]);
  for (guint i = 0; i < frames->len; i++)
    {
      char **parts = frames->pdata[i];

      g_ptr_array_add (command, g_str_equal (parts[MODULE], plugin_path) ? parts[OFFSET] : "0");
    }
  g_ptr_array_add (command, NULL);
  g_spawn_sync (NULL, (char **)command->pdata, NULL,
                G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, NULL,
                NULL);
  return g_strsplit (output != NULL ? output : "", "\n", -1);
}

static void
append_frame (GString *text, char **parts, const char *function, const char *line)
{
  g_autofree char *module = g_path_get_basename (parts[MODULE]);
  const char *number = strrchr (line, ':');

  if (*function == '?')
    function = parts[SYMBOL];
  g_string_append_printf (text, "%s%s%s", text->len > 0 ? " < " : "", function,
                          *function != '\0' ? " (" : "");
  if (*line != '?' && number != NULL && g_ascii_isdigit (number[1]) && number[1] != '0')
    g_string_append_len (text, line, number + 1 + strspn (number + 1, G_CSET_DIGITS) - line);
  else
    g_string_append_printf (text, "%s+%s", module, parts[OFFSET]);
  g_string_append (text, *function != '\0' ? ")" : "");
}

/* What lies beyond the plugin's outermost frame is how the worker got there. */
static void
drop_callers_of_plugin (GPtrArray *frames, const char *plugin_path)
{
  for (guint count = frames->len; count > 0; count--)
    if (g_str_equal (((char **)frames->pdata[count - 1])[MODULE], plugin_path))
      {
        g_ptr_array_set_size (frames, (int)count);
        return;
      }
}

char *
msp_backtrace_describe (const GPtrArray *frames, const char *plugin_path)
{
  g_autoptr (GPtrArray) sound = g_ptr_array_new_with_free_func ((GDestroyNotify)g_strfreev);

  for (guint i = 0; i < frames->len; i++)
    {
      g_auto (GStrv) parts = g_strsplit (frames->pdata[i], "\t", N_PARTS);

      if (g_strv_length (parts) == N_PARTS && g_str_has_prefix (parts[OFFSET], "0x"))
        g_ptr_array_add (sound, g_steal_pointer (&parts));
    }
  drop_callers_of_plugin (sound, plugin_path);
  if (sound->len == 0)
    return NULL;

  g_auto (GStrv) lines = look_up_lines (sound, plugin_path);
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean has_lines = g_strv_length (lines) >= 2 * sound->len;

  for (gsize i = 0; i < sound->len; i++)
    {
      char **parts = sound->pdata[i];
      gboolean is_named = has_lines && g_str_equal (parts[MODULE], plugin_path);

      append_frame (text, parts, is_named ? lines[2 * i] : "?", is_named ? lines[2 * i + 1] : "?");
    }
  return g_utf8_make_valid (text->str, -1);
}
