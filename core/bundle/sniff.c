#include "core/bundle/sniff.h"

#include <string.h>

enum {
  ZIP_FIRST_NAME_OFFSET = 30,
  RAR4_FLAGS_OFFSET = 10,
  RAR5_HEADER_SIZE_OFFSET = 12,
};

typedef struct {
  MspPacking packing;
  gsize offset;
  const char *bytes;
} Signature;

static const Signature signatures[] = {
  { MSP_PACKING_GZIP, 0, "\x1f\x8b\x08" },
  { MSP_PACKING_XZ, 0, "\3757zXZ" },
  { MSP_PACKING_ZSTD, 0, "\x28\xb5\x2f\xfd" },
  { MSP_PACKING_ZSTD, 0, "\x50\x2a\x4d\x18" }, /* pzstd starts with a frame to skip */
  { MSP_PACKING_BZIP2, 4, "1AY&SY" },
  { MSP_PACKING_ZIP, 0, "PK\x03\x04" },
  { MSP_PACKING_ZIP, 0, "PK\x05\x06" },
  { MSP_PACKING_ZIP, 0, "PK00PK\x03\x04" },
  { MSP_PACKING_SPLIT, 0, "PK\x07\x08" },
  { MSP_PACKING_7Z, 0, "7z\xbc\xaf\x27\x1c" },
  { MSP_PACKING_RAR, 0, "Rar!\x1a\x07" },
  { MSP_PACKING_TAR, 257, "ustar" },
  { MSP_PACKING_FOREIGN, 0, "\x04\x22\x4d\x18" }, /* lz4 */
  { MSP_PACKING_FOREIGN, 0, "\x1f\x9d\x90" },     /* compress */
  { MSP_PACKING_FOREIGN, 0, "\x89LZO" },
  { MSP_PACKING_FOREIGN, 0, "LZIP\x01" },
  { MSP_PACKING_FOREIGN, 0, "MSCF" },
};

static gboolean
has_bytes (const MspFlow *flow, gsize offset, const char *bytes)
{
  return flow->head_length >= offset + strlen (bytes)
         && memcmp (flow->head + offset, bytes, strlen (bytes)) == 0;
}

static gboolean
is_workbook (const MspFlow *flow)
{
  static const char *const parts[] = { "[Content_Types].xml", "_rels/", "docProps/", "xl/",
                                       "customXml/" };

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (has_bytes (flow, ZIP_FIRST_NAME_OFFSET, parts[i]))
      return TRUE;
  return FALSE;
}

/* Later volumes have no signature. */
static gboolean
is_named_as_volume (const char *path)
{
  return g_ascii_isdigit (path[MAX (strlen (path), 1) - 1])
         && g_regex_match_simple ("\\.(z\\d\\d|(zip|7z|rar|tar|gz|tgz|xz|zst)\\.\\d{2,3})$", path,
                                  G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Skips one of RAR 5's numbers, whose bytes have their top bit set until the last. */
static gsize
skip_rar_number (const MspFlow *flow, gsize at)
{
  while (at < flow->head_length && (flow->head[at] & 0x80) != 0)
    at++;
  return at + 1;
}

static gboolean
has_low_bit (const MspFlow *flow, gsize at)
{
  return at < flow->head_length && (flow->head[at] & 1) != 0;
}

/* In both versions that is the lowest of the main header's flags. */
static gboolean
is_rar_volume (const MspFlow *flow)
{
  if (!has_bytes (flow, 0, "Rar!\x1a\x07\x01"))
    return has_low_bit (flow, RAR4_FLAGS_OFFSET);

  gsize type_at = skip_rar_number (flow, RAR5_HEADER_SIZE_OFFSET);
  gboolean has_extra_size = has_low_bit (flow, type_at + 1);
  gsize at = skip_rar_number (flow, type_at + 1);

  return has_bytes (flow, type_at, "\x01")
         && has_low_bit (flow, has_extra_size ? skip_rar_number (flow, at) : at);
}

MspPacking
msp_sniff_packing (MspFlow *flow, const char *path)
{
  MspPacking packing = MSP_PACKING_NONE;

  msp_flow_peek (flow);
  for (gsize i = 0; i < G_N_ELEMENTS (signatures) && packing == MSP_PACKING_NONE; i++)
    if (has_bytes (flow, signatures[i].offset, signatures[i].bytes))
      packing = signatures[i].packing;
  if (is_named_as_volume (path) || (packing == MSP_PACKING_RAR && is_rar_volume (flow)))
    return MSP_PACKING_SPLIT;
  return packing == MSP_PACKING_ZIP && is_workbook (flow) ? MSP_PACKING_NONE : packing;
}

static char *
without_suffix (const char *path, const char *const *suffixes)
{
  gsize length = strlen (path);

  for (; *suffixes != NULL; suffixes++)
    {
      gsize kept = length - MIN (length, strlen (*suffixes));

      if (kept > 0 && path[kept - 1] != '/' && g_ascii_strcasecmp (path + kept, *suffixes) == 0)
        return g_strndup (path, kept);
    }
  return NULL;
}

char *
msp_path_without_compression (const char *path)
{
  static const char *const suffixes[] = { ".gz", ".xz", ".zst", ".zstd", ".bz2", NULL };
  char *shorter = without_suffix (path, suffixes);

  return shorter != NULL ? shorter : g_strdup (path);
}

char *
msp_path_without_archive (const char *path)
{
  static const char *const suffixes[] = { ".zip",  ".tar", ".tgz", ".txz", ".tzst",
                                          ".tbz2", ".7z",  ".rar", NULL };
  g_autofree char *plain = msp_path_without_compression (path);

  return without_suffix (plain, suffixes);
}
