#include "core/report/text.h"

#include <math.h>
#include <string.h>

#define REPLACEMENT_CHARACTER 0xfffd

/* Spells @value / 10^@decimals backwards from the end of @buffer. */
static const char *
spell_fixed (gint64 value, int decimals, char buffer[MSP_NUMBER_SIZE])
{
  guint64 rest = value < 0 ? -(guint64)value : (guint64)value;
  char *start = buffer + MSP_NUMBER_SIZE - 1;

  *start = '\0';
  for (int position = 0; rest > 0 || position <= decimals; position++, rest /= 10)
    {
      if (position == decimals && decimals > 0)
        *--start = '.';
      *--start = (char)('0' + rest % 10);
    }
  if (value < 0)
    *--start = '-';
  return start;
}

static const char *
spell_real (double value, char buffer[MSP_NUMBER_SIZE])
{
  static const double scales[] = { 10, 100, 1000, 10000 };
  static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };

  if (isinf (value))
    return value < 0 ? "-INF" : "INF";

  /* Most reals are times of whole nanoseconds or rounded ratios, which need no printf. */
  for (guint i = 0; i < G_N_ELEMENTS (scales) && fabs (value) < 1e11; i++)
    if (rint (value * scales[i]) / scales[i] == value)
      return spell_fixed ((gint64)rint (value * scales[i]), (int)i + 1, buffer);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (buffer, MSP_NUMBER_SIZE, formats[i], value), NULL)
        == value)
      break;
  return buffer;
}

const char *
msp_number_to_text (MspCell number, char buffer[MSP_NUMBER_SIZE])
{
  if (number.type == MSP_TYPE_BOOL)
    return number.as.integer ? "true" : "false";
  if (number.type == MSP_TYPE_F64)
    return spell_real (number.as.real, buffer);
  return spell_fixed (number.as.integer, 0, buffer);
}

static gboolean
changes_direction (gunichar c)
{
  return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

char *
msp_text_neutralize (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *safe = g_string_sized_new (strlen (valid));

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (c == '\t' || c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029)
        c = ' ';
      else if (g_unichar_iscntrl (c) || changes_direction (c))
        c = REPLACEMENT_CHARACTER;
      g_string_append_unichar (safe, c);
    }
  return g_string_free (safe, FALSE);
}

static guint
char_width (gunichar c)
{
  if (g_unichar_iszerowidth (c))
    return 0;
  return g_unichar_iswide (c) ? 2 : 1;
}

guint
msp_text_width (const char *text)
{
  guint width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    width += char_width (g_utf8_get_char (text));
  return width;
}

static gboolean
may_break_between (gunichar before, gunichar after)
{
  if (after == ' ')
    return TRUE;
  if (g_unichar_iswide (before) && g_unichar_type (before) == G_UNICODE_OPEN_PUNCTUATION)
    return FALSE;
  /* Chinese has no spaces, but its closing punctuation must not start a line. */
  if (g_unichar_iswide (after))
    return !g_unichar_ispunct (after) || g_unichar_type (after) == G_UNICODE_OPEN_PUNCTUATION;
  return before == ' ' || g_unichar_iswide (before);
}

static const char *
find_line_end (const char *text, guint width)
{
  const char *last_break = NULL;
  const char *p = text;
  gunichar before = 0;

  for (guint used = 0; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (p > text && may_break_between (before, c))
        last_break = p;
      used += char_width (c);
      if (used > width && p > text)
        return last_break != NULL ? last_break : p;
      before = c;
    }
  return p;
}

char **
msp_text_wrap (const char *text, guint width)
{
  GPtrArray *lines = g_ptr_array_new ();

  while (*text != '\0')
    {
      const char *end = find_line_end (text, width);

      g_ptr_array_add (lines, g_strchomp (g_strndup (text, end - text)));
      text = end + strspn (end, " ");
    }
  g_ptr_array_add (lines, NULL);
  return (char **)g_ptr_array_free (lines, FALSE);
}

static char *
cut_and_append (const char *text, guint max_chars, const char *suffix)
{
  glong n_kept = MIN (g_utf8_strlen (text, -1), (glong)max_chars - g_utf8_strlen (suffix, -1));
  g_autofree char *start = g_utf8_substring (text, 0, n_kept);

  return g_strconcat (start, suffix, NULL);
}

char *
msp_text_shorten (const char *text, guint max_chars)
{
  return cut_and_append (text, max_chars, g_utf8_strlen (text, -1) > max_chars ? "…" : "");
}

char *
msp_text_make_unique (GHashTable *taken, const char *name, guint max_chars)
{
  for (guint attempt = 1;; attempt++)
    {
      g_autofree char *suffix = attempt > 1 ? g_strdup_printf ("_%u", attempt) : g_strdup ("");
      g_autofree char *candidate = cut_and_append (name, max_chars, suffix);

      if (g_hash_table_add (taken, g_utf8_casefold (candidate, -1)))
        return g_steal_pointer (&candidate);
    }
}
