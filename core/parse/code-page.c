#include "core/parse/code-page.h"

typedef struct {
  gsize n_short; /* two-byte characters, which a pair of GBK bytes can be by chance */
  gsize n_long;
  gsize n_invalid;
} Utf8Census;

static Utf8Census
take_census (MspSlice text)
{
  Utf8Census census = { 0 };

  for (gsize i = 0; i < text.length; i++)
    if ((guchar)text.data[i] >= 0x80)
      {
        gunichar character = g_utf8_get_char_validated (text.data + i, (gssize)(text.length - i));

        if (!g_unichar_validate (character))
          {
            census.n_invalid++;
            continue;
          }
        *(character < 0x800 ? &census.n_short : &census.n_long) += 1;
        i += (gsize)g_unichar_to_utf8 (character, NULL) - 1;
      }
  return census;
}

/* Everyday Chinese has both bytes above 0xa0; an accented letter mostly stands beside ASCII. */
static gboolean
looks_chinese (MspSlice text)
{
  gsize n_common = 0;
  gsize n_rare = 0;

  for (gsize i = 0; i + 1 < text.length; i++)
    if ((guchar)text.data[i] >= 0x80)
      {
        *((guchar)text.data[i] > 0xa0 && (guchar)text.data[i + 1] > 0xa0 ? &n_common : &n_rare) +=
            1;
        i++;
      }
  return n_common > 0 && 2 * n_common >= n_rare;
}

static gboolean
convert (MspCodePage *self, MspSlice text, const char *code_page, GString *decoded)
{
  g_autoptr (GError) error = NULL;
  gsize length = 0;
  g_autofree char *utf8 =
      g_convert (text.data, (gssize)text.length, "UTF-8", code_page, NULL, &length, &error);

  if (g_error_matches (error, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION))
    self->lacking = code_page;
  if (utf8 != NULL)
    g_string_append_len (g_string_truncate (decoded, 0), utf8, (gssize)length);
  return utf8 != NULL;
}

const char *
msp_code_page_decode (MspCodePage *self, MspSlice text, GString *decoded)
{
  Utf8Census census;

  self->lacking = NULL;
  if (self->is_utf8)
    return NULL;
  census = take_census (text);
  if (census.n_invalid == 0 && (census.n_short == 0 || census.n_long > 0 || !self->is_chinese))
    {
      self->is_utf8 = census.n_long > 1 && !self->is_chinese;
      return NULL;
    }
  if (census.n_long > census.n_invalid)
    return NULL;
  if ((self->is_chinese || looks_chinese (text)) && convert (self, text, "GB18030", decoded))
    {
      self->is_chinese = TRUE;
      return "GB18030";
    }
  if (self->is_chinese || self->lacking != NULL)
    return NULL;
  return convert (self, text, "WINDOWS-1252", decoded) ? "Windows-1252" : NULL;
}
