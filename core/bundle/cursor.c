#include "core/bundle/cursor.h"

#include "core/bundle/entry-name.h"
#include "core/bundle/inflater.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
  BLOCK_BYTES = 64 << 10,
  HEADER_BLOCK_BYTES = 4 << 10,
  TAR_RECORD_BYTES = 512,
  RAR5_END_SIZE_AND_TYPE = 0x0305, /* two bytes of flags follow */
};

struct MspCursor {
  MspWalk *walk;
  const MspItem *item;
  MspPacking packing;
  MspFlow *flow;
  gint64 file_offset;
  gint64 file_bytes;
  guint32 last_bytes;
  gboolean is_starved; /* libarchive has asked for more than there is */
  gboolean has_offered_passphrase;
  gboolean lacks_passphrase;
  MspCursorState state;

  struct archive *archive;
  struct archive_entry *entry;
  gboolean is_in_data;
  const char *piece;
  gsize piece_length;
  gint64 piece_offset; /* past the entry's position if a sparse file has a hole here */
  gint64 entry_offset;
  GError *failure;       /* of the current file, held back until its last piece is handed out */
  MspInflater *inflater; /* while it reads the current file in libarchive's place */
  MspInflatedPiece inflated;

  char block[BLOCK_BYTES];
};

static la_ssize_t
feed (struct archive *archive, void *data, const void **block)
{
  MspCursor *self = data;
  gsize wanted = self->is_in_data ? BLOCK_BYTES : HEADER_BLOCK_BYTES;
  gssize length = self->flow != NULL
                      ? (gssize)msp_flow_read (self->flow, self->block, BLOCK_BYTES)
                      : TEMP_FAILURE_RETRY (
                          pread (self->item->descriptor, self->block, wanted, self->file_offset));

  *block = self->block;
  if (length < 0)
    {
      archive_set_error (archive, errno, "%s", g_strerror (errno));
      return -1;
    }
  for (gssize i = MAX (length - (gssize)sizeof self->last_bytes, 0); i < length; i++)
    self->last_bytes = self->last_bytes << 8 | (guint8)self->block[i];
  self->is_starved = length == 0;
  self->file_offset += length;
  if (self->flow == NULL && self->item->is_on_disk && self->is_in_data)
    msp_walk_advance (self->walk, self->item, (guint64)length);
  return length;
}

static la_int64_t
seek (G_GNUC_UNUSED struct archive *archive, void *data, la_int64_t offset, int whence)
{
  MspCursor *self = data;
  gint64 origin = whence == SEEK_END ? self->file_bytes : 0;

  if (whence == SEEK_CUR)
    origin = self->file_offset;
  if (offset < -origin || offset > G_MAXINT64 - origin)
    return ARCHIVE_FATAL;
  return self->file_offset = origin + offset;
}

/* Never past the end, so that libarchive notices a cut. */
static la_int64_t
skip (G_GNUC_UNUSED struct archive *archive, void *data, la_int64_t request)
{
  MspCursor *self = data;
  gint64 length = MAX (MIN (request, self->file_bytes - self->file_offset), 0);

  self->file_offset += length;
  return length;
}

/* libarchive keeps the answer, and asks again only if it is wrong. */
static const char *
offer_passphrase (G_GNUC_UNUSED struct archive *archive, void *data)
{
  MspCursor *self = data;

  if (self->has_offered_passphrase)
    return NULL;

  const char *passphrase = msp_walk_get_passphrase (self->walk, self->item->path);
  self->has_offered_passphrase = TRUE;
  self->lacks_passphrase = passphrase == NULL || passphrase[0] == '\0';
  return self->lacks_passphrase ? NULL : passphrase;
}

static gboolean
mentions (const char *text, const char *word)
{
  return strcasestr (text, word) != NULL;
}

static GError *
explain_encryption (const MspCursor *self)
{
  const char *cause = "the passphrase is wrong";

  if (self->packing != MSP_PACKING_ZIP || !self->has_offered_passphrase)
    cause = "its kind of encryption cannot be read; unpack it first, or ask for a zip";
  else if (self->lacks_passphrase)
    cause = "it is encrypted; give its passphrase with --passphrase-file FILE";
  return g_error_new_literal (MSP_HARM, MSP_HARM_LOCKED, cause);
}

/* libarchive's error numbers do not tell these apart. */
static GError *
explain (const MspCursor *self)
{
  const char *said = archive_error_string (self->archive);
  g_autofree char *cause = g_strchomp (g_strdup (said != NULL ? said : "bad data"));
  GError *error = NULL;

  if (mentions (cause, "encrypt") || mentions (cause, "passphrase"))
    return explain_encryption (self);
  if (self->flow != NULL && self->is_starved)
    return msp_flow_pass_error (self->flow, &error)
               ? error
               : g_error_new_literal (MSP_HARM, MSP_HARM_CUT, "the data ends early");
  if (mentions (cause, "support"))
    return g_error_new (MSP_HARM, MSP_HARM_UNSUPPORTED, "libarchive says '%s'", cause);

  /* The older zip cipher lets one wrong passphrase in 256 through, and older versions of
   * libarchive take the encrypted files of a RAR 5 for plain ones. */
  const char *doubt = self->packing == MSP_PACKING_RAR ? ", or it is encrypted" : "";
  return g_error_new (MSP_HARM, MSP_HARM_CORRUPT, "%s%s", cause,
                      self->has_offered_passphrase ? ", or the passphrase is wrong" : doubt);
}

static void
note_harm (MspCursor *self, GError *harm)
{
  if (self->state.harm != NULL)
    {
      g_error_free (harm);
      return;
    }
  self->state.harm = harm;
  self->state.harm_offset = msp_cursor_offset (self);
}

static void
choose_format (const MspCursor *self)
{
  if (self->packing == MSP_PACKING_TAR)
    archive_read_support_format_tar (self->archive);
  else if (self->packing == MSP_PACKING_7Z)
    archive_read_support_format_7zip (self->archive);
  else if (self->packing == MSP_PACKING_RAR)
    {
      archive_read_support_format_rar (self->archive);
      archive_read_support_format_rar5 (self->archive);
    }
  else if (self->flow != NULL)
    archive_read_support_format_zip_streamable (self->archive);
  else
    archive_read_support_format_zip_seekable (self->archive);
}

MspCursor *
msp_cursor_new (MspWalk *walk, const MspItem *item, MspPacking packing, MspFlow *flow)
{
  MspCursor *self = g_new0 (MspCursor, 1);
  struct stat status;

  self->walk = walk;
  self->item = item;
  self->packing = packing;
  self->flow = flow;
  self->archive = archive_read_new ();
  choose_format (self);
  archive_read_set_passphrase_callback (self->archive, self, offer_passphrase);
  if (flow == NULL && fstat (item->descriptor, &status) == 0)
    {
      self->file_bytes = status.st_size;
      archive_read_set_seek_callback (self->archive, seek);
    }
  if (archive_read_open2 (self->archive, self, NULL, feed, flow == NULL ? skip : NULL, NULL)
      < ARCHIVE_WARN)
    {
      note_harm (self, explain (self));
      self->state.is_dead = TRUE;
    }
  return self;
}

void
msp_cursor_free (MspCursor *self)
{
  archive_read_free (self->archive);
  msp_inflater_free (self->inflater);
  g_clear_error (&self->state.harm);
  g_clear_error (&self->failure);
  g_free (self);
}

/* libarchive takes a tar or rar that stops between two files for a whole one. It looks past the end
 * of a whole RAR 5, but not of a RAR 4. */
static gboolean
lacks_end_mark (const MspCursor *self)
{
  gint64 left_bytes = self->file_offset - archive_read_header_position (self->archive);

  if (self->packing == MSP_PACKING_RAR)
    return self->is_starved && self->last_bytes >> 16 != RAR5_END_SIZE_AND_TYPE;
  return self->packing == MSP_PACKING_TAR && left_bytes < TAR_RECORD_BYTES;
}

static gboolean
read_header (MspCursor *self)
{
  locale_t previous = msp_enter_utf8_locale ();
  gint64 offset = archive_filter_bytes (self->archive, 0);
  int status = archive_read_next_header (self->archive, &self->entry);
  gboolean is_read = status == ARCHIVE_OK || status == ARCHIVE_WARN;
  gboolean is_stuck = !is_read && archive_filter_bytes (self->archive, 0) == offset;

  uselocale (previous);
  self->state.header_count += is_read;
  self->state.is_dead = status == ARCHIVE_EOF || status == ARCHIVE_FATAL || is_stuck;
  if (status == ARCHIVE_EOF ? lacks_end_mark (self) : !is_read)
    note_harm (self, explain (self));
  return is_read;
}

gboolean
msp_cursor_next (MspCursor *self)
{
  g_clear_error (&self->failure);
  g_clear_pointer (&self->inflater, msp_inflater_free);
  self->is_in_data = FALSE;
  self->piece_length = 0;
  self->piece_offset = self->entry_offset = 0;
  while (!self->state.is_dead
         && msp_walk_check_entries (self->walk, self->item, self->state.header_count))
    {
      if (!read_header (self))
        continue;
      if (archive_entry_filetype (self->entry) == AE_IFLNK
          || (archive_entry_hardlink (self->entry) != NULL
              && archive_entry_size (self->entry) == 0))
        self->state.link_count++;
      else if (archive_entry_filetype (self->entry) == AE_IFREG)
        return TRUE;
    }
  return FALSE;
}

char *
msp_cursor_dup_name (const MspCursor *self)
{
  return msp_entry_name_dup (self->entry, self->state.header_count);
}

/* Leaves the piece empty at the end, good or bad. */
static void
read_archive_piece (MspCursor *self)
{
  la_int64_t offset = self->entry_offset;
  int status = ARCHIVE_OK;

  if (self->packing != MSP_PACKING_ZIP && archive_entry_is_data_encrypted (self->entry))
    {
      self->failure = explain_encryption (self);
      return;
    }
  /* The block that held the header also holds the start of the data. */
  if (!self->is_in_data && self->flow == NULL && self->item->is_on_disk)
    msp_walk_advance (self->walk, self->item,
                      (guint64)CLAMP (archive_entry_size (self->entry), 0, HEADER_BLOCK_BYTES));
  self->is_in_data = TRUE;
  self->piece = NULL;
  while (status == ARCHIVE_OK && self->piece_length == 0)
    status = archive_read_data_block (self->archive, (const void **)&self->piece,
                                      &self->piece_length, &offset);
  self->piece_offset = self->packing == MSP_PACKING_TAR ? offset : self->entry_offset;
  self->state.is_dead = status == ARCHIVE_FATAL;
  if (status >= ARCHIVE_OK)
    return;

  /* A zip's last piece is whole even if the cut took the sizes that follow it. */
  self->failure = explain (self);
  if (self->packing != MSP_PACKING_ZIP || !self->is_starved || self->piece == NULL)
    self->piece_length = 0;
}

/* Brings libarchive to where the inflater gave up, and checks that they agree so far. */
static void
catch_up (MspCursor *self)
{
  gsize left_bytes = (gsize)self->entry_offset;
  uLong crc = 0;

  do
    {
      read_archive_piece (self);
      if (self->piece_length == 0)
        break;

      gsize length = MIN (left_bytes, self->piece_length);
      crc = crc32_z (crc, (const Bytef *)self->piece, length);
      self->piece += length;
      self->piece_length -= length;
      left_bytes -= length;
    }
  while (self->piece_length == 0 && self->failure == NULL);

  if (self->failure == NULL && (left_bytes > 0 || crc != self->inflated.crc))
    {
      self->failure = g_error_new_literal (MSP_HARM, MSP_HARM_CORRUPT, "bad deflate data");
      self->piece_length = 0;
    }
}

static void
read_piece (MspCursor *self)
{
  if (!self->is_in_data && self->packing == MSP_PACKING_ZIP && self->flow == NULL)
    {
      self->inflater = msp_inflater_new (self->item->descriptor, (gint64)msp_cursor_offset (self),
                                         archive_entry_size (self->entry));
      self->inflated = (MspInflatedPiece){ 0 };
      self->is_in_data = self->inflater != NULL;
    }
  if (self->inflater == NULL)
    read_archive_piece (self);
  else if (msp_inflater_next (self->inflater, &self->inflated))
    {
      self->piece = self->inflated.data;
      self->piece_length = self->inflated.length;
      if (self->item->is_on_disk)
        msp_walk_advance (self->walk, self->item, self->inflated.packed_bytes);
    }
  else
    {
      g_clear_pointer (&self->inflater, msp_inflater_free);
      catch_up (self);
    }
}

/* Not archive_read_data (), which drops what it has gathered when it meets damage. */
gssize
msp_cursor_pull (gpointer cursor, void *buffer, gsize size_bytes, GError **error)
{
  MspCursor *self = cursor;

  if (self->piece_length == 0 && self->failure == NULL)
    read_piece (self);
  if (self->piece_length == 0 && self->failure == NULL)
    return 0;
  if (self->piece_length == 0)
    {
      g_propagate_error (error, g_steal_pointer (&self->failure));
      return -1;
    }

  gboolean is_hole = self->piece_offset > self->entry_offset;
  gsize length = MIN (size_bytes, is_hole ? (gsize)(self->piece_offset - self->entry_offset)
                                          : self->piece_length);

  if (is_hole)
    memset (buffer, 0, length);
  else
    {
      memcpy (buffer, self->piece, length);
      self->piece += length;
      self->piece_length -= length;
    }
  self->entry_offset += (gint64)length;

  /* A tar's bytes were counted by the layer that made them. */
  gsize new_bytes = is_hole || self->packing != MSP_PACKING_TAR ? length : 0;
  return msp_walk_count_unpacked (self->walk, self->item, new_bytes, error) ? (gssize)length : -1;
}

const MspCursorState *
msp_cursor_state (const MspCursor *self)
{
  return &self->state;
}

guint64
msp_cursor_offset (const MspCursor *self)
{
  if (self->flow != NULL && self->is_starved)
    return self->flow->position;
  return (guint64)MAX (archive_filter_bytes (self->archive, 0), 0);
}
