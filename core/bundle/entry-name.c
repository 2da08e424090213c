#include "core/bundle/entry-name.h"

#include <string.h>

static gpointer
open_utf8_locale (G_GNUC_UNUSED gpointer data)
{
  static const char *const names[] = { "C.UTF-8", "en_US.UTF-8", "zh_CN.UTF-8" };
  locale_t locale = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (names) && locale == NULL; i++)
    locale = newlocale (LC_CTYPE_MASK, names[i], NULL);
  return locale;
}

locale_t
msp_enter_utf8_locale (void)
{
  static GOnce once = G_ONCE_INIT;

  return uselocale (g_once (&once, open_utf8_locale, NULL));
}

/* Chinese Windows writes names in GBK and does not say so. Their second bytes may look like
 * backslashes, so those are replaced only afterwards. */
char *
msp_entry_name_dup (struct archive_entry *entry, guint64 number)
{
  locale_t previous = msp_enter_utf8_locale ();
  const char *raw = archive_entry_pathname (entry);
  g_autofree char *name = NULL;

  uselocale (previous);
  if (raw == NULL || raw[0] == '\0')
    return g_strdup_printf ("/unnamed-%" G_GUINT64_FORMAT, number);
  if (!g_utf8_validate (raw, -1, NULL))
    name = g_convert (raw, -1, "UTF-8", "GB18030", NULL, NULL, NULL);
  if (name == NULL)
    name =
        g_utf8_validate (raw, -1, NULL) ? g_strdup (raw) : g_uri_escape_string (raw, "/\\ ", TRUE);
  g_strdelimit (name, "\\", '/');
  return g_canonicalize_filename (name + strspn (name, "/"), "/");
}
