/* JSON's escapes. */
#include "core/parse/json-value.h"

#define UNICODE_ESCAPE_BYTES 6

const char msp_json_escapes[256] = {
  ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
  ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
};

static gunichar
escaped_unit (const char *backslash)
{
  gunichar unit = 0;

  for (int i = 2; i < UNICODE_ESCAPE_BYTES; i++)
    unit = unit << 4 | (gunichar)g_ascii_xdigit_value (backslash[i]);
  return unit;
}

/* Reads `\uXXXX`, or a surrogate pair of them. Half a pair becomes U+FFFD. */
static gunichar
take_unicode_escape (const char **at, const char *end)
{
  gunichar unit = escaped_unit (*at);
  const char *second = *at + UNICODE_ESCAPE_BYTES;

  *at = second;
  if ((unit & 0xfc00) == 0xd800 && second < end && second[0] == '\\' && second[1] == 'u'
      && (escaped_unit (second) & 0xfc00) == 0xdc00)
    {
      *at += UNICODE_ESCAPE_BYTES;
      return 0x10000 + ((unit & 0x3ff) << 10) + (escaped_unit (second) & 0x3ff);
    }
  return g_unichar_validate (unit) ? unit : 0xfffd;
}

gsize
msp_json_unescape (MspSlice text, char *out)
{
  const char *at = text.data;
  const char *end = at + text.length;
  char *next = out;

  while (at < end)
    if (*at == '\\' && at[1] == 'u')
      next += g_unichar_to_utf8 (take_unicode_escape (&at, end), next);
    else if (*at == '\\')
      {
        *next++ = msp_json_escapes[(guchar)at[1]];
        at += 2;
      }
    else if ((gsize)(end - at) < MSP_BLOCK_BYTES)
      *next++ = *at++;
    else
      {
        guint64 mask;

        /* Copies whole blocks, then keeps of the last only what comes before the backslash. */
        do
          {
            mask = msp_block_mask (msp_block_equal (msp_block_load (at), '\\'));
            memcpy (next, at, MSP_BLOCK_BYTES);
            if (mask != 0)
              break;
            at += MSP_BLOCK_BYTES;
            next += MSP_BLOCK_BYTES;
          }
        while ((gsize)(end - at) >= MSP_BLOCK_BYTES);
        if (mask != 0)
          {
            at += msp_mask_first (mask);
            next += msp_mask_first (mask);
          }
      }
  return (gsize)(next - out);
}
