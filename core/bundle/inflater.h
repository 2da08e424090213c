/* A short cut through one deflated file of a zip. ISA-L inflates and checks it about three times as
 * fast as the zlib inside libarchive, which cannot be made to use it. The short cut reports no
 * damage: at anything unexpected it gives up, and libarchive reads the file and judges it. */
#pragma once

#include <glib.h>

typedef struct MspInflater MspInflater;

typedef struct {
  const char *data; /* valid until the next piece */
  gsize length;     /* 0 at the end, once size and checksum have proved right */
  gsize packed_bytes;
  guint32 crc; /* of all pieces up to this one's end */
} MspInflatedPiece;

/* The file of @size_bytes whose data starts at @offset of the zip in @descriptor. NULL if it is
 * small, not simply deflated, or ISA-L was not there at build time. */
MspInflater *msp_inflater_new (int descriptor, gint64 offset, gint64 size_bytes);
void msp_inflater_free (MspInflater *self);

/* FALSE, and leaves @piece alone, if it gives up. */
gboolean msp_inflater_next (MspInflater *self, MspInflatedPiece *piece);
