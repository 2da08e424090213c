#include "core/parse/local-number.h"

#include "core/parse/number.h"

#include <math.h>

#define MAX_LENGTH (sizeof ((MspLocalNumber){ 0 }).with_point - 1)

static char
to_ascii (gunichar character)
{
  if (character < 0x80)
    return (char)character;
  if (character >= 0xff01 && character <= 0xff5e) /* full-width forms */
    return (char)(character - 0xff01 + '!');
  if (character == 0x2212)
    return '-';
  if (character == 0x2019)
    return '\'';
  if (character == 0xb5 || character == 0x3bc)
    return 'u';
  return g_unichar_isspace (character) ? ' ' : '\0';
}

static gboolean
fold_to_ascii (MspSlice text, char *ascii)
{
  const char *end = text.data + text.length;
  gsize length = 0;

  for (const char *at = text.data; at < end; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char_validated (at, end - at);

      if (length == MAX_LENGTH || !g_unichar_validate (character) || to_ascii (character) == '\0')
        return FALSE;
      ascii[length++] = to_ascii (character);
    }
  ascii[length] = '\0';
  return TRUE;
}

/* Copies @text less its separators, which must part the digits in threes, and with a point. */
static gboolean
read_with_mark (const char *text, char mark, char *out)
{
  const char *at = text + (*text == '-' || *text == '+');
  gsize n_leading = strspn (at, "0123456789");
  gboolean may_group = n_leading >= 1 && n_leading <= 3 && *at != '0';
  gsize length = (gsize)(at - text) + n_leading;
  char separator = text[length];

  memcpy (out, text, length);
  at = text + length;
  if (may_group && separator != mark && separator != '\0' && strchr (".,' ", separator) != NULL)
    for (; *at == separator; at += 4, length += 3)
      {
        if (strspn (at + 1, "0123456789") != 3)
          return FALSE;
        memcpy (out + length, at + 1, 3);
      }
  if (*at != mark && (*at == '.' || *at == ','))
    return FALSE;
  g_strlcpy (out + length, at, MAX_LENGTH + 1 - length);
  if (*at == mark)
    out[length] = '.';
  return !isnan (msp_parse_real (msp_slice (out)));
}

MspMarks
msp_local_number_read (MspLocalNumber *self, MspSlice text, const char *unit)
{
  char ascii[MAX_LENGTH + 1];

  if (!fold_to_ascii (text, ascii))
    return MSP_MARK_NONE;
  if (unit != NULL && g_str_has_suffix (ascii, unit))
    ascii[strlen (ascii) - strlen (unit)] = '\0';
  g_strstrip (ascii);
  return (read_with_mark (ascii, '.', self->with_point) ? MSP_MARK_POINT : 0)
         | (read_with_mark (ascii, ',', self->with_comma) ? MSP_MARK_COMMA : 0);
}
