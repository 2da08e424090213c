#include "sdk/sample/write/text.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static void
put_unsigned (GString *out, uint64_t value, int decimals)
{
  char digits[32];
  char *end = digits + sizeof digits;
  char *first = end;

  for (int written = 0; value > 0 || written <= decimals; written++, value /= 10)
    {
      if (written == decimals && decimals > 0)
        *--first = '.';
      *--first = (char)('0' + value % 10);
    }
  g_string_append_len (out, first, end - first);
}

static void
put_signed (GString *out, int64_t value, int decimals)
{
  if (value < 0)
    g_string_append_c (out, '-');
  put_unsigned (out, value < 0 ? -(uint64_t)value : (uint64_t)value, decimals);
}

static void
put_double (GString *out, double value)
{
  put_signed (out, llround (value * 1e6), 6);
  while (out->str[out->len - 1] == '0' && out->str[out->len - 2] != '.')
    g_string_truncate (out, out->len - 1);
}

static void
put_json_string (GString *out, const char *text)
{
  g_string_append_c (out, '"');
  while (*text != '\0')
    {
      size_t plain = strcspn (text, "\"\n");

      g_string_append_len (out, text, (gssize)plain);
      text += plain;
      if (*text != '\0')
        g_string_append (out, *text++ == '"' ? "\\\"" : ";\\r\\n");
    }
  g_string_append_c (out, '"');
}

void
put (GString *out, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  for (const char *mark; (mark = strchr (format, '%')) != NULL; format = mark + 2)
    {
      g_string_append_len (out, format, mark - format);
      switch (mark[1])
        {
        case 's':
          g_string_append (out, va_arg (arguments, const char *));
          break;
        case 'j':
          put_json_string (out, va_arg (arguments, const char *));
          break;
        case 'd':
          put_signed (out, va_arg (arguments, int), 0);
          break;
        case 'l':
          put_signed (out, va_arg (arguments, int64_t), 0);
          break;
        case 'u':
          put_unsigned (out, va_arg (arguments, uint64_t), 0);
          break;
        case 't':
          put_signed (out, va_arg (arguments, int64_t), 3);
          break;
        case 'm':
          put_signed (out, va_arg (arguments, int64_t), 6);
          break;
        case 'f':
          put_double (out, va_arg (arguments, double));
          break;
        default:
          g_assert (mark[1] == '%');
          g_string_append_c (out, '%');
        }
    }
  g_string_append (out, format);
  va_end (arguments);
}

void
put_comma (GString *out)
{
  if (strchr ("[{", out->str[out->len - 1]) == NULL)
    g_string_append_len (out, ", ", 2);
}

void
put_repeated (GString *out, const char *item, const char *separator, int count)
{
  for (int i = 0; i < count; i++)
    put (out, "%s%s", i > 0 ? separator : "", item);
}
