#include "core/bundle/sniff.h"

#include <string.h>

typedef struct {
  gsize offset;
  const char *bytes;
} Signature;

gboolean
msp_looks_like_archive (const char *head, gsize length)
{
  static const Signature signatures[] = {
    { 0, "PK\x03\x04" },
    { 0, "PK\x05\x06" },
    { 0, "\x1f\x8b" },
    { 257, "ustar" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (signatures); i++)
    {
      gsize size = strlen (signatures[i].bytes);

      if (length >= signatures[i].offset + size
          && memcmp (head + signatures[i].offset, signatures[i].bytes, size) == 0)
        return TRUE;
    }
  return FALSE;
}
