#include "core/base/catalogue.h"

#include <math.h>
#include <string.h>

struct MspCatalogue {
  char *language;
  GHashTable *patterns;
};

MspCatalogue *
msp_catalogue_new (const char *language)
{
  MspCatalogue *self = g_new0 (MspCatalogue, 1);

  self->language = g_strdup (language);
  self->patterns = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
msp_catalogue_add (MspCatalogue *self, const char *id, const char *pattern)
{
  g_hash_table_insert (self->patterns, g_strdup (id), g_strdup (pattern));
}

static void
pack_text (gpointer id, gpointer pattern, gpointer packed)
{
  g_autofree char *valid = g_utf8_make_valid (pattern, -1);

  g_string_append_len (packed, id, (gssize)strlen (id) + 1);
  g_string_append_len (packed, valid, (gssize)strlen (valid) + 1);
}

GVariant *
msp_catalogue_pack (const MspCatalogue *self)
{
  g_autoptr (GString) packed = g_string_new (NULL);

  g_hash_table_foreach (self->patterns, pack_text, packed);
  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, packed->str, packed->len, 1);
}

MspCatalogue *
msp_catalogue_new_packed (const char *language, GVariant *packed)
{
  MspCatalogue *self = g_new0 (MspCatalogue, 1);
  gsize size_bytes = 0;
  const char *bytes = g_variant_get_fixed_array (packed, &size_bytes, 1);

  self->language = g_strdup (language);
  self->patterns = g_hash_table_new (g_str_hash, g_str_equal);
  for (gsize offset = 0; offset < size_bytes;)
    {
      const char *id = bytes + offset;
      const char *pattern = id + strlen (id) + 1;

      g_hash_table_insert (self->patterns, (char *)id, (char *)pattern);
      offset = (gsize)(pattern - bytes) + strlen (pattern) + 1;
    }
  return self;
}

void
msp_catalogue_foreach (const MspCatalogue *self, GHFunc function, gpointer user_data)
{
  g_hash_table_foreach (self->patterns, function, user_data);
}

void
msp_catalogue_free (MspCatalogue *self)
{
  g_hash_table_unref (self->patterns);
  g_free (self->language);
  g_free (self);
}

const char *
msp_catalogue_language (const MspCatalogue *self)
{
  return self->language;
}

const char *
msp_catalogue_lookup (const MspCatalogue *self, const char *id)
{
  return g_hash_table_lookup (self->patterns, id);
}

static void
append_word (const MspCatalogue *self, GString *text, const char *id, const char *fallback)
{
  const char *word = msp_catalogue_lookup (self, id);

  g_string_append (text, word != NULL ? word : fallback);
}

static void
append_real (GString *text, const char *format, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (isinf (value))
    g_string_append (text, value < 0 ? "-INF" : "INF");
  else
    g_string_append (
        text, g_ascii_formatd (digits, sizeof digits, fabs (value) < 1e15 ? format : "%g", value));
}

/* Up to three decimals; a smaller number keeps three digits rather than reading as 0. */
static void
append_plain_real (GString *text, double value)
{
  if (fabs (value) < 1e-3 || fabs (value) >= 1e15)
    {
      append_real (text, "%.3g", value == 0 ? 0 : value);
      return;
    }
  append_real (text, "%.3f", value);
  while (text->str[text->len - 1] == '0')
    g_string_truncate (text, text->len - 1);
  if (text->str[text->len - 1] == '.')
    g_string_truncate (text, text->len - 1);
}

static void
append_size (GString *text, double size_bytes)
{
  static const char *const units[] = { " B", " KiB", " MiB", " GiB", " TiB" };
  guint unit = 0;

  for (; fabs (size_bytes) >= 1024 && unit + 1 < G_N_ELEMENTS (units); unit++)
    size_bytes /= 1024;
  append_real (text, unit == 0 ? "%.0f" : "%.1f", size_bytes);
  g_string_append (text, units[unit]);
}

static void
append_number (GString *text, MspCell value, const char *style)
{
  double number = value.type == MSP_TYPE_F64 ? value.as.real : (double)value.as.integer;

  if (g_str_equal (style, "ms"))
    {
      append_real (text, "%.3f", number / 1e3);
      g_string_append (text, " ms");
    }
  else if (g_str_equal (style, "%"))
    {
      append_real (text, "%.1f", number * 100);
      g_string_append_c (text, '%');
    }
  else if (g_str_equal (style, "bytes"))
    append_size (text, number);
  else if (value.type == MSP_TYPE_F64)
    append_plain_real (text, number);
  else
    g_string_append_printf (text, "%" G_GINT64_FORMAT, (gint64)value.as.integer);
}

void
msp_catalogue_append_value (const MspCatalogue *self, GString *text, MspCell value,
                            const char *style)
{
  if (value.type == MSP_TYPE_TEXT)
    g_string_append (text, value.as.text);
  else if (value.type == MSP_TYPE_BOOL)
    append_word (self, text, value.as.integer ? "value.yes" : "value.no",
                 value.as.integer ? "yes" : "no");
  else if (value.type == MSP_TYPE_I64 || (value.type == MSP_TYPE_F64 && !isnan (value.as.real)))
    append_number (text, value, style);
  else
    append_word (self, text, "value.unknown", "unknown");
}

/* @start is at an opening brace. Returns what follows the placeholder, or NULL if it is none. */
static const char *
append_placeholder (const MspCatalogue *self, GString *text, const char *start,
                    const MspField *fields, guint32 n_fields)
{
  gsize length = strcspn (start + 1, "{}");

  if (start[1 + length] != '}')
    return NULL;

  g_autofree char *name = g_strndup (start + 1, length);
  char *colon = strchr (name, ':');

  if (colon != NULL)
    *colon = '\0';
  for (guint32 i = 0; i < n_fields; i++)
    if (g_str_equal (fields[i].name, name))
      {
        msp_catalogue_append_value (self, text, fields[i].value, colon != NULL ? colon + 1 : "");
        return start + length + 2;
      }
  return NULL;
}

char *
msp_catalogue_fill (const MspCatalogue *self, const char *pattern, const MspField *fields,
                    guint32 n_fields)
{
  GString *text = g_string_new (NULL);

  while (*pattern != '\0')
    {
      const char *rest =
          *pattern == '{' ? append_placeholder (self, text, pattern, fields, n_fields) : NULL;

      if (rest != NULL)
        pattern = rest;
      else
        g_string_append_c (text, *pattern++);
    }
  return g_string_free (text, FALSE);
}

char *
msp_catalogue_format (const MspCatalogue *self, const char *id, const MspField *fields,
                      guint32 n_fields)
{
  const char *pattern = msp_catalogue_lookup (self, id);

  return pattern != NULL ? msp_catalogue_fill (self, pattern, fields, n_fields) : NULL;
}
