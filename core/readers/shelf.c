#include "core/readers/shelf.h"

#include "core/base/error.h"
#include "core/base/temp-file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A process may have only so many files open. */
#define MAX_OPEN_PARKED_FILES 64

/* In the file, the texts come first and then the rows of each table. */
typedef struct {
  off_t offset;
  gsize size_bytes;
  gsize text_bytes;
  gint32 row_counts[MSP_N_TABLES];
} Slot;

struct MspShelf {
  GMutex lock;
  int descriptor;
  off_t end;
  gint parked_count;
  GHashTable *slots; /* by fragment */
};

MspShelf *
msp_shelf_new (void)
{
  MspShelf *self = g_new0 (MspShelf, 1);

  g_mutex_init (&self->lock);
  self->descriptor = -1;
  self->slots = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return self;
}

void
msp_shelf_free (MspShelf *self)
{
  if (self->descriptor >= 0)
    close (self->descriptor);
  g_hash_table_unref (self->slots);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static gsize
table_bytes (const MspDraft *draft, int table)
{
  return (gsize)draft->tables[table].count * msp_table_schema (table)->row_size;
}

gsize
msp_fragment_size_bytes (const MspFragment *fragment)
{
  if (fragment->draft == NULL)
    return 0;

  gsize size_bytes = msp_string_pool_size_bytes (fragment->draft->strings);
  for (int table = 0; table < MSP_N_TABLES; table++)
    size_bytes += table_bytes (fragment->draft, table);
  return size_bytes;
}

/* Advances @offset. */
static gboolean
transfer (int descriptor, gboolean is_writing, char *bytes, gsize size_bytes, off_t *offset)
{
  for (gsize done = 0; done < size_bytes;)
    {
      gssize length = TEMP_FAILURE_RETRY (
          is_writing ? pwrite (descriptor, bytes + done, size_bytes - done, *offset)
                     : pread (descriptor, bytes + done, size_bytes - done, *offset));

      if (length <= 0)
        return FALSE;
      done += (gsize)length;
      *offset += length;
    }
  return TRUE;
}

static gboolean
transfer_draft (int descriptor, gboolean is_writing, const Slot *slot, char *texts, MspDraft *draft)
{
  off_t offset = slot->offset;
  gboolean is_done = transfer (descriptor, is_writing, texts, slot->text_bytes, &offset);

  for (int table = 0; table < MSP_N_TABLES && is_done; table++)
    is_done = transfer (descriptor, is_writing, draft->tables[table].data,
                        table_bytes (draft, table), &offset);
  return is_done;
}

/* Returns the shelf's file. */
static int
reserve (MspShelf *self, gsize size_bytes, off_t *offset)
{
  g_mutex_lock (&self->lock);
  if (self->descriptor < 0)
    self->descriptor = msp_temp_file_open ();

  int descriptor = self->descriptor;
  *offset = self->end;
  self->end += (off_t)size_bytes;
  g_mutex_unlock (&self->lock);
  return descriptor;
}

static gboolean
fail (GError **error)
{
  return msp_temp_fail (g_strerror (errno), error);
}

static gboolean
copy_bytes (int from, off_t from_offset, int to, off_t to_offset, gsize size_bytes)
{
  const gsize block_bytes = 256 << 10;
  g_autofree char *block = g_malloc (block_bytes);

  for (gsize done = 0; done < size_bytes; done += block_bytes)
    if (!transfer (from, FALSE, block, MIN (block_bytes, size_bytes - done), &from_offset)
        || !transfer (to, TRUE, block, MIN (block_bytes, size_bytes - done), &to_offset))
      return FALSE;
  return TRUE;
}

/* The sealed profile may need the room. */
static void
release (const MspShelf *self, off_t offset, gsize size_bytes)
{
  fallocate (self->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
             (off_t)size_bytes);
}

void
msp_shelf_put_parked (MspShelf *self, MspFragment *fragment)
{
  if (fragment->parked == NULL || g_atomic_int_add (&self->parked_count, 1) < MAX_OPEN_PARKED_FILES)
    return;

  off_t offset = 0;
  off_t size_bytes = lseek (fragment->parked->descriptor, 0, SEEK_END);
  int descriptor = size_bytes > 0 ? reserve (self, (gsize)size_bytes, &offset) : -1;

  if (descriptor < 0
      || !copy_bytes (fragment->parked->descriptor, 0, descriptor, offset, (gsize)size_bytes))
    return;
  g_clear_pointer (&fragment->parked, msp_spool_free);
  fragment->shelved_offset = offset;
  fragment->shelved_bytes = (gsize)size_bytes;
}

static gboolean
restore_parked (const MspShelf *self, MspFragment *fragment, GError **error)
{
  g_autoptr (GInputStream) nothing = g_memory_input_stream_new ();

  fragment->parked = msp_spool_new (nothing, error);
  if (fragment->parked == NULL)
    return FALSE;
  if (!copy_bytes (self->descriptor, fragment->shelved_offset, fragment->parked->descriptor, 0,
                   fragment->shelved_bytes))
    return fail (error);
  release (self, fragment->shelved_offset, fragment->shelved_bytes);
  return TRUE;
}

void
msp_shelf_put (MspShelf *self, MspFragment *fragment)
{
  MspDraft *draft = fragment->draft;
  Slot *slot = g_new0 (Slot, 1);

  slot->size_bytes = msp_fragment_size_bytes (fragment);
  slot->text_bytes = msp_string_pool_size_bytes (draft->strings);
  for (int table = 0; table < MSP_N_TABLES; table++)
    slot->row_counts[table] = draft->tables[table].count;

  int descriptor = reserve (self, slot->size_bytes, &slot->offset);
  g_mutex_lock (&self->lock);
  g_hash_table_insert (self->slots, fragment, slot);
  g_mutex_unlock (&self->lock);

  MspStrings strings = msp_string_pool_view (draft->strings);
  if (!msp_string_pool_has_overflowed (draft->strings)
      && transfer_draft (descriptor, TRUE, slot, (char *)strings.bytes, draft))
    g_clear_pointer (&fragment->draft, msp_draft_free);
}

gboolean
msp_shelf_restore (MspShelf *self, MspFragment *fragment, GError **error)
{
  if (fragment->shelved_bytes > 0 && !restore_parked (self, fragment, error))
    return FALSE;
  if (fragment->draft != NULL)
    return TRUE;

  g_mutex_lock (&self->lock);
  const Slot *slot = g_hash_table_lookup (self->slots, fragment);
  g_mutex_unlock (&self->lock);

  g_autofree char *texts = g_malloc (slot->text_bytes);
  MspDraft *draft = fragment->draft = msp_draft_new ();
  for (int table = 0; table < MSP_N_TABLES; table++)
    {
      draft->tables[table].count = draft->tables[table].capacity = slot->row_counts[table];
      draft->tables[table].data = g_malloc (table_bytes (draft, table));
    }
  if (!transfer_draft (self->descriptor, FALSE, slot, texts, draft))
    return fail (error);

  /* Added in their old order, the texts get their old ids. The first stands for null. */
  for (gsize at = 1; at < slot->text_bytes; at += strlen (texts + at) + 1)
    msp_draft_intern (draft, texts + at);
  release (self, slot->offset, slot->size_bytes);
  return TRUE;
}
