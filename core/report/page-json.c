#include "core/report/page-json.h"

#include "core/report/text.h"

#include <math.h>

#define LARGEST_EXACT_INTEGER (G_GINT64_CONSTANT (1) << 53)

/* Most texts are, and need no copy made. */
static gboolean
is_plain (const char *text, guint max_chars)
{
  gsize length = 0;

  while (g_ascii_isprint (text[length]))
    length++;
  return text[length] == '\0' && length <= max_chars;
}

/* Without a `<`, no text can end the script element or open a comment in it. */
static void
put_string (GString *json, const char *text, guint max_chars)
{
  g_autofree char *safe = is_plain (text, max_chars) ? NULL : msp_text_neutralize (text);
  g_autofree char *shown = safe != NULL ? msp_text_shorten (safe, max_chars) : NULL;

  g_string_append_c (json, '"');
  for (const char *p = shown != NULL ? shown : text; *p != '\0'; p++)
    if (*p == '<')
      g_string_append (json, "\\u003c");
    else
      {
        if (*p == '"' || *p == '\\')
          g_string_append_c (json, '\\');
        g_string_append_c (json, *p);
      }
  g_string_append_c (json, '"');
}

static void
begin_value (GString *json, const char *key)
{
  if (json->len > 0 && json->str[json->len - 1] != '{' && json->str[json->len - 1] != '[')
    g_string_append_c (json, ',');
  if (key == NULL)
    return;
  put_string (json, key, MSP_PAGE_CELL_CHARS);
  g_string_append_c (json, ':');
}

void
msp_page_open (GString *json, const char *key, char bracket)
{
  begin_value (json, key);
  g_string_append_c (json, bracket);
}

void
msp_page_close (GString *json, char bracket)
{
  g_string_append_c (json, bracket);
}

static double
round_for_display (double value)
{
  double scale = fabs (value) >= 1 ? 1e3 : 1e6;

  return fabs (value) < 1e-3 || fabs (value) > 1e12 ? value : round (value * scale) / scale;
}

void
msp_page_put (GString *json, const char *key, MspCell cell, guint max_chars)
{
  char buffer[MSP_NUMBER_SIZE];

  begin_value (json, key);
  if (cell.type == MSP_TYPE_F64)
    cell = msp_real (round_for_display (cell.as.real));
  if (cell.type == MSP_TYPE_NULL)
    g_string_append (json, "null");
  else if (cell.type == MSP_TYPE_TEXT)
    put_string (json, cell.as.text, max_chars);
  else if (cell.type == MSP_TYPE_F64 ? isinf (cell.as.real)
                                     : cell.as.integer > LARGEST_EXACT_INTEGER
                                           || cell.as.integer < -LARGEST_EXACT_INTEGER)
    put_string (json, msp_number_to_text (cell, buffer), MSP_NUMBER_SIZE);
  else
    g_string_append (json, msp_number_to_text (cell, buffer));
}

void
msp_page_put_fields (GString *json, const MspField *fields, guint32 n_fields)
{
  for (guint32 i = 0; i < n_fields; i++)
    msp_page_put (json, fields[i].name, fields[i].value, MSP_PAGE_TEXT_CHARS);
}

void
msp_page_put_column (GString *json, const char *key, const MspColumnSpec *column)
{
  if (column == NULL)
    {
      msp_page_put (json, key, msp_null (), 0);
      return;
    }
  msp_page_open (json, key, '{');
  msp_page_put_fields (
      json, MSP_FIELDS (
                { "name", msp_text (column->name) },
                { "unit", msp_text (column->style == MSP_STYLE_PERCENT ? "share" : column->unit) },
                { "is_text", msp_bool (column->type == MSP_TYPE_TEXT) }));
  msp_page_close (json, '}');
}
