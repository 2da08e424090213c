/* The layout of a saved model: head, contents, directory, tail. Released; only a new version may
 * change it. */
#pragma once

#include "core/model/saved/saved.h"

/* Numbers are stored as they lie in memory. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define MSP_SAVED_MAGIC "\x89MSPMODEL\r\n\x1a"
#define MSP_SAVED_VERSION 1

/* What is true of the whole file; each column's table, name, type and detail; each profile's
 * facts, the size and checksum of its texts, and its pieces. */
#define MSP_SAVED_DIRECTORY_TYPE "(a{sv}a(ssss)a(a{sv}tta(tttt)))"

typedef struct {
  char magic[MSP_SAVED_MAGIC_BYTES];
  guint32 version;
} MspSavedHead;

typedef struct {
  guint64 directory_bytes;
  guint64 directory_checksum;
} MspSavedTail;

/* The values of one column of one profile. Pieces have no offsets: each follows the last, so none
 * can overlap another and no byte escapes a checksum. */
typedef struct {
  guint64 column; /* its position in the directory */
  guint64 row_count;
  guint64 size_bytes;
  guint64 checksum;
} MspSavedPiece;

/* Continues @so_far, which starts at 0. */
guint64 msp_saved_checksum (guint64 so_far, const void *data, gsize size_bytes);

static inline const char *
msp_saved_type_name (MspType type)
{
  static const char *const names[] = {
    [MSP_TYPE_I32] = "i32",   [MSP_TYPE_I64] = "i64",   [MSP_TYPE_F64] = "f64",
    [MSP_TYPE_TEXT] = "text", [MSP_TYPE_ENUM] = "enum", [MSP_TYPE_ROW] = "row",
  };

  return names[type];
}
