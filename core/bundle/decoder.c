/* gzip and xz go straight to their libraries: libarchive's filters drop the last 64 KiB before a
 * cut, and do not check gzip's checksum. zstd and bzip2 decode whole blocks only in any case. */
#include "core/bundle/decoder.h"

#include <archive.h>
#include <lzma.h>
#include <zlib.h>

enum {
  INPUT_BYTES = 64 << 10,
  GZIP_WINDOW_BITS = 16 + MAX_WBITS,
  GZIP_FIRST_BYTE = 0x1f,
};

/* The largest dictionary that xz writes is 1.5 GiB. */
#define XZ_MEMORY_BYTES ((guint64)2 << 30)

struct MspDecoder {
  MspPacking packing;
  MspFlow *source;
  gboolean has_ended;
  GError *failure; /* held back until the bytes before it are handed out */

  z_stream gzip;
  gboolean is_between_members;
  lzma_stream xz;
  struct archive *archive;
  const char *block;
  gsize block_length;

  guint8 input[INPUT_BYTES];
};

static void
fail (MspDecoder *self, MspHarm harm, const char *cause)
{
  self->has_ended = TRUE;
  if (harm != MSP_HARM_CUT || !msp_flow_pass_error (self->source, &self->failure))
    g_set_error_literal (&self->failure, MSP_HARM, (int)harm,
                         harm == MSP_HARM_CUT || cause == NULL ? "the data ends early" : cause);
}

static gsize
decode_gzip (MspDecoder *self, void *buffer, gsize size_bytes)
{
  z_stream *stream = &self->gzip;
  uInt room = (uInt)MIN (size_bytes, G_MAXINT);

  if (stream->avail_in == 0)
    {
      stream->next_in = self->input;
      stream->avail_in = (uInt)msp_flow_read (self->source, self->input, INPUT_BYTES);
    }
  /* As for gzip itself, what follows the last member is padding. */
  if (self->is_between_members && (stream->avail_in == 0 || *stream->next_in != GZIP_FIRST_BYTE))
    {
      self->has_ended = TRUE;
      return 0;
    }
  stream->next_out = buffer;
  stream->avail_out = room;

  int status = inflate (stream, Z_NO_FLUSH);
  self->is_between_members = status == Z_STREAM_END;
  if (status == Z_STREAM_END)
    inflateReset (stream);
  else if (status != Z_OK)
    fail (self, status == Z_BUF_ERROR ? MSP_HARM_CUT : MSP_HARM_CORRUPT, stream->msg);
  return room - stream->avail_out;
}

static gsize
decode_xz (MspDecoder *self, void *buffer, gsize size_bytes)
{
  lzma_stream *stream = &self->xz;

  if (stream->avail_in == 0)
    {
      stream->next_in = self->input;
      stream->avail_in = msp_flow_read (self->source, self->input, INPUT_BYTES);
    }
  stream->next_out = buffer;
  stream->avail_out = size_bytes;

  lzma_ret status = lzma_code (stream, stream->avail_in == 0 ? LZMA_FINISH : LZMA_RUN);
  if (status == LZMA_STREAM_END)
    self->has_ended = TRUE;
  else if (status != LZMA_OK)
    fail (self, status == LZMA_BUF_ERROR ? MSP_HARM_CUT : MSP_HARM_CORRUPT, "bad xz data");
  return size_bytes - stream->avail_out;
}

static la_ssize_t
feed_archive (G_GNUC_UNUSED struct archive *archive, void *data, const void **block)
{
  MspDecoder *self = data;

  *block = self->input;
  return (la_ssize_t)msp_flow_read (self->source, self->input, INPUT_BYTES);
}

static void
fail_in_archive (MspDecoder *self)
{
  const char *cause = archive_error_string (self->archive);
  gboolean is_cut = cause == NULL || strcasestr (cause, "truncated") != NULL;

  fail (self, is_cut ? MSP_HARM_CUT : MSP_HARM_CORRUPT, cause);
}

static void
open_archive (MspDecoder *self)
{
  struct archive_entry *entry = NULL;

  self->archive = archive_read_new ();
  archive_read_support_format_raw (self->archive);
  archive_read_support_format_empty (self->archive);

  /* Anything but OK means that libarchive would start a program for it. */
  int status = self->packing == MSP_PACKING_ZSTD
                   ? archive_read_support_filter_zstd (self->archive)
                   : archive_read_support_filter_bzip2 (self->archive);
  if (status != ARCHIVE_OK)
    fail (self, MSP_HARM_UNSUPPORTED, "this system's libarchive lacks its compression");
  else if (archive_read_open (self->archive, self, NULL, feed_archive, NULL) != ARCHIVE_OK
           || (status = archive_read_next_header (self->archive, &entry)) < ARCHIVE_OK)
    fail_in_archive (self);
  else if (archive_filter_count (self->archive) < 2)
    fail (self, MSP_HARM_CUT, NULL);
  else
    self->has_ended = status == ARCHIVE_EOF;
}

static gsize
decode_with_archive (MspDecoder *self, void *buffer, gsize size_bytes)
{
  la_int64_t offset = 0;
  int status = self->block_length > 0
                   ? ARCHIVE_OK
                   : archive_read_data_block (self->archive, (const void **)&self->block,
                                              &self->block_length, &offset);

  if (status < ARCHIVE_OK)
    fail_in_archive (self);
  self->has_ended = status != ARCHIVE_OK;
  if (self->has_ended || self->block_length == 0)
    return 0;

  gsize length = MIN (size_bytes, self->block_length);
  memcpy (buffer, self->block, length);
  self->block += length;
  self->block_length -= length;
  return length;
}

MspDecoder *
msp_decoder_new (MspPacking packing, MspFlow *source)
{
  MspDecoder *self = g_new0 (MspDecoder, 1);

  self->packing = packing;
  self->source = source;
  if (packing != MSP_PACKING_GZIP && packing != MSP_PACKING_XZ)
    open_archive (self);
  else if (packing == MSP_PACKING_GZIP
               ? inflateInit2 (&self->gzip, GZIP_WINDOW_BITS) != Z_OK
               : lzma_stream_decoder (&self->xz, XZ_MEMORY_BYTES, LZMA_CONCATENATED) != LZMA_OK)
    fail (self, MSP_HARM_UNREADABLE, "out of memory");
  return self;
}

void
msp_decoder_free (MspDecoder *self)
{
  inflateEnd (&self->gzip);
  lzma_end (&self->xz);
  archive_read_free (self->archive);
  g_clear_error (&self->failure);
  g_free (self);
}

guint64
msp_decoder_offset (const MspDecoder *self)
{
  return self->source->position - self->gzip.avail_in - self->xz.avail_in;
}

gssize
msp_decoder_pull (gpointer decoder, void *buffer, gsize size_bytes, GError **error)
{
  MspDecoder *self = decoder;
  gsize length = 0;

  while (length == 0 && !self->has_ended)
    if (self->packing == MSP_PACKING_GZIP)
      length = decode_gzip (self, buffer, size_bytes);
    else if (self->packing == MSP_PACKING_XZ)
      length = decode_xz (self, buffer, size_bytes);
    else
      length = decode_with_archive (self, buffer, size_bytes);
  if (length > 0 || self->failure == NULL)
    return (gssize)length;

  g_propagate_error (error, g_steal_pointer (&self->failure));
  return -1;
}
