#include "json-writer.h"

#include <math.h>
#include <msprof/lib/memory.h>
#include <string.h>

enum {
  NUMBER_SIZE = 32,
  REAL_PLACES = 4,
};

static void
put_bytes (JsonWriter *self, const char *bytes, size_t length)
{
  MspBuffer *buffer = &self->buffer;

  buffer->text =
      msp_reserve (self->run, buffer->text, buffer->length + length + 1, &buffer->capacity, 1);
  memcpy (buffer->text + buffer->length, bytes, length);
  buffer->length += length;
  buffer->text[buffer->length] = '\0';
}

static void
put_quoted (JsonWriter *self, const char *text)
{
  put_bytes (self, "\"", 1);
  while (*text != '\0')
    {
      size_t plain = 0;

      while ((unsigned char)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\')
        plain++;
      put_bytes (self, text, plain);
      text += plain;
      if (*text != '\0')
        msp_append (self->run, &self->buffer, "\\u%04x", (unsigned)*text++);
    }
  put_bytes (self, "\"", 1);
}

static void
begin_value (JsonWriter *self, const char *key)
{
  if (self->needs_comma)
    put_bytes (self, ", ", 2);
  self->needs_comma = true;
  if (key == NULL)
    return;
  put_quoted (self, key);
  put_bytes (self, ": ", 2);
}

void
json_open (JsonWriter *self, const char *key, char bracket)
{
  begin_value (self, key);
  put_bytes (self, &bracket, 1);
  self->needs_comma = false;
}

void
json_close (JsonWriter *self, char bracket)
{
  put_bytes (self, &bracket, 1);
  self->needs_comma = true;
}

void
json_put_text (JsonWriter *self, const char *key, const char *text)
{
  begin_value (self, key);
  put_quoted (self, text);
}

void
json_put_literal (JsonWriter *self, const char *key, const char *json)
{
  begin_value (self, key);
  put_bytes (self, json, strlen (json));
}

void
json_put_scaled (JsonWriter *self, const char *key, int64_t amount, int places)
{
  char digits[NUMBER_SIZE];
  char *start = digits + sizeof digits - 1;

  if (amount == MSP_NULL_I64)
    {
      json_put_literal (self, key, "null");
      return;
    }

  int64_t rest = amount < 0 ? -amount : amount;

  for (; places > 1 && rest % 10 == 0; places--)
    rest /= 10;
  *start = '\0';
  for (int position = 0; rest > 0 || position <= places; position++, rest /= 10)
    {
      if (position == places && places > 0)
        *--start = '.';
      *--start = (char)('0' + rest % 10);
    }
  if (amount < 0)
    *--start = '-';
  json_put_literal (self, key, start);
}

void
json_put_real (JsonWriter *self, const char *key, double value)
{
  double scaled = rint (value * 1e4);

  json_put_scaled (self, key, fabs (scaled) < 1e18 ? (int64_t)scaled : MSP_NULL_I64, REAL_PLACES);
}
