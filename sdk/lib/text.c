#include <msprof/lib/text.h>

#include "letters.h"

#include <msprof/lib/memory.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__ ((format (printf, 3, 0))) static void
append_formatted (MspRun *run, MspBuffer *buffer, const char *format, va_list arguments)
{
  size_t room = buffer->capacity - buffer->length;
  va_list first_try;

  va_copy (first_try, arguments);
  int written =
      vsnprintf (room > 0 ? buffer->text + buffer->length : NULL, room, format, first_try);
  va_end (first_try);

  size_t length = (size_t)MSP_MAX (written, 0);
  if (length >= room)
    {
      buffer->text =
          msp_reserve (run, buffer->text, buffer->length + length + 1, &buffer->capacity, 1);
      vsnprintf (buffer->text + buffer->length, length + 1, format, arguments);
    }
  buffer->length += length;
}

char *
msp_format (MspRun *run, const char *format, ...)
{
  MspBuffer buffer = { 0 };
  va_list arguments;

  va_start (arguments, format);
  append_formatted (run, &buffer, format, arguments);
  va_end (arguments);
  return buffer.text;
}

void
msp_append (MspRun *run, MspBuffer *buffer, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  append_formatted (run, buffer, format, arguments);
  va_end (arguments);
}

void
msp_append_item (MspRun *run, MspBuffer *buffer, const char *separator, const char *item)
{
  msp_append (run, buffer, "%s%s", buffer->length > 0 ? separator : "", item);
}

bool
msp_equals (const char *a, const char *b)
{
  return a == NULL || b == NULL ? a == b : strcmp (a, b) == 0;
}

bool
msp_starts_with (const char *text, const char *prefix)
{
  for (; *prefix != '\0'; text++, prefix++)
    if (*text != *prefix)
      return false;
  return true;
}

bool
msp_starts_with_nocase (const char *text, const char *prefix)
{
  for (; *prefix != '\0'; text++, prefix++)
    if (to_lower (*text) != to_lower (*prefix))
      return false;
  return true;
}

bool
msp_equals_nocase (const char *a, const char *b)
{
  return msp_starts_with_nocase (a, b) && a[strlen (b)] == '\0';
}

bool
msp_contains_nocase (const char *text, const char *part)
{
  for (; *text != '\0'; text++)
    if (may_be_same_letter (*text, *part) && msp_starts_with_nocase (text, part))
      return true;
  return *part == '\0';
}

MspTextId
msp_find_text (const MspStrings *strings, const char *text)
{
  for (MspTextId id = 1; id < strings->count; id++)
    if (*msp_string (strings, id) == *text && strcmp (msp_string (strings, id), text) == 0)
      return id;
  return MSP_NULL_TEXT;
}
