#include "sdk/monitor/utf8.h"

#include <stdint.h>
#include <string.h>

/* The length of the multi-byte character at @bytes, or 0 if there is none that XML allows. */
static size_t
sequence_length (const unsigned char *bytes)
{
  static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };

  if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
    return 0;

  size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
  uint32_t code = bytes[0] & (0x7fU >> length);
  for (size_t i = 1; i < length; i++)
    {
      if ((bytes[i] & 0xc0) != 0x80)
        return 0;
      code = code << 6 | (bytes[i] & 0x3fU);
    }
  if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)
      || code == 0xfffe || code == 0xffff)
    return 0;
  return length;
}

size_t
mspmon_utf8_copy (char *copy, size_t size, const char *text)
{
  const unsigned char *bytes = (const unsigned char *)(text != NULL ? text : "");
  size_t used = 0;

  while (bytes[used] != '\0' && used + 1 < size)
    {
      if (bytes[used] < 0x80)
        {
          copy[used] = (char)bytes[used];
          used++;
          continue;
        }

      size_t length = sequence_length (bytes + used);
      if (used + length >= size)
        break;
      if (length == 0)
        copy[used++] = '?';
      memcpy (copy + used, bytes + used, length);
      used += length;
    }
  copy[used] = '\0';
  return used;
}
