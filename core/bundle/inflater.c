#include "core/bundle/inflater.h"

#ifdef MSP_HAVE_ISAL

#include <isa-l/igzip_lib.h>
#include <string.h>
#include <unistd.h>

enum {
  INPUT_BYTES = 64 << 10,
  OUTPUT_BYTES = 256 << 10,
  LEAST_FILE_BYTES = 64 << 10,
  MAX_HEADER_BYTES = 4 << 10,
};

/* A zip's local header. The name and the extra fields lie between it and the data. */
typedef struct __attribute__ ((packed)) {
  guint32 signature;
  guint16 version;
  guint16 flags;
  guint16 method;
  guint32 time;
  guint32 crc;
  guint32 sizes[2];
  guint16 name_bytes;
  guint16 extra_bytes;
} Header;

enum {
  HEADER_SIGNATURE = 0x04034b50,
  TRAILER_SIGNATURE = 0x08074b50,
  FLAG_ENCRYPTED = 1 << 0,
  FLAG_HAS_TRAILER = 1 << 3, /* the checksum follows the data */
  METHOD_DEFLATE = 8,
};

struct MspInflater {
  int descriptor;
  gint64 offset; /* of the bytes after the input */
  gint64 left_bytes;
  Header header;
  struct inflate_state state;
  guint8 input[INPUT_BYTES];
  guint8 output[OUTPUT_BYTES];
};

/* libarchive tells where the data starts, but neither where the header does nor the checksum. */
static gboolean
find_header (int descriptor, gint64 data_offset, Header *header)
{
  char before[MAX_HEADER_BYTES];
  gsize length = (gsize)CLAMP (data_offset, 0, MAX_HEADER_BYTES);

  if (pread (descriptor, before, length, data_offset - (gint64)length) != (gssize)length)
    return FALSE;
  for (gsize distance = sizeof *header; distance <= length; distance++)
    {
      memcpy (header, before + length - distance, sizeof *header);
      if (GUINT32_FROM_LE (header->signature) == HEADER_SIGNATURE
          && sizeof *header + GUINT16_FROM_LE (header->name_bytes)
                     + GUINT16_FROM_LE (header->extra_bytes)
                 == distance)
        return TRUE;
    }
  return FALSE;
}

MspInflater *
msp_inflater_new (int descriptor, gint64 offset, gint64 size_bytes)
{
  Header header;

  if (size_bytes < LEAST_FILE_BYTES || !find_header (descriptor, offset, &header)
      || GUINT16_FROM_LE (header.method) != METHOD_DEFLATE
      || (GUINT16_FROM_LE (header.flags) & FLAG_ENCRYPTED) != 0)
    return NULL;

  MspInflater *self = g_new (MspInflater, 1);
  self->descriptor = descriptor;
  self->offset = offset;
  self->left_bytes = size_bytes;
  self->header = header;
  isal_inflate_init (&self->state);
  self->state.crc_flag = ISAL_GZIP_NO_HDR; /* bare deflate, summed with the CRC that zip has too */
  return self;
}

static gint64
used_offset (const MspInflater *self)
{
  return self->offset - self->state.avail_in - self->state.read_in_length / 8;
}

static gboolean
has_right_checksum (const MspInflater *self)
{
  guint32 trailer[2];

  if ((GUINT16_FROM_LE (self->header.flags) & FLAG_HAS_TRAILER) == 0)
    return GUINT32_FROM_LE (self->header.crc) == self->state.crc;
  return pread (self->descriptor, trailer, sizeof trailer, used_offset (self)) == sizeof trailer
         && GUINT32_FROM_LE (trailer[GUINT32_FROM_LE (trailer[0]) == TRAILER_SIGNATURE])
                == self->state.crc;
}

static gboolean
fill_output (MspInflater *self)
{
  struct inflate_state *state = &self->state;

  state->next_out = self->output;
  state->avail_out = OUTPUT_BYTES;
  while (state->avail_out > 0 && state->block_state != ISAL_BLOCK_FINISH)
    {
      if (state->avail_in == 0)
        {
          gssize length = pread (self->descriptor, self->input, INPUT_BYTES, self->offset);

          if (length <= 0)
            return FALSE;
          state->next_in = self->input;
          state->avail_in = (guint32)length;
          self->offset += length;
        }
      if (isal_inflate (state) != ISAL_DECOMP_OK)
        return FALSE;
    }
  return TRUE;
}

gboolean
msp_inflater_next (MspInflater *self, MspInflatedPiece *piece)
{
  gint64 first_offset = used_offset (self);

  if (!fill_output (self))
    return FALSE;

  gsize length = OUTPUT_BYTES - self->state.avail_out;
  self->left_bytes -= (gint64)length;
  if (self->state.block_state == ISAL_BLOCK_FINISH
          ? self->left_bytes != 0 || !has_right_checksum (self)
          : self->left_bytes < 0)
    return FALSE;
  *piece = (MspInflatedPiece){ (const char *)self->output, length,
                               (gsize)MAX (used_offset (self) - first_offset, 0), self->state.crc };
  return TRUE;
}

#else

MspInflater *
msp_inflater_new (G_GNUC_UNUSED int descriptor, G_GNUC_UNUSED gint64 offset,
                  G_GNUC_UNUSED gint64 size_bytes)
{
  return NULL;
}

gboolean
msp_inflater_next (G_GNUC_UNUSED MspInflater *self, G_GNUC_UNUSED MspInflatedPiece *piece)
{
  return FALSE;
}

#endif

void
msp_inflater_free (MspInflater *self)
{
  g_free (self);
}
