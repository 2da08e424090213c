#include "core/live/monitor/pile.h"

#include "core/base/temp-file.h"
#include "core/report/output.h"

#include <errno.h>
#include <unistd.h>

#define CHUNK_BYTES (64 << 10)
#define FIRST_CHUNK_BYTES 256
#define MAX_TEXT_BYTES 4096
#define N_TEXTS 6
#define N_NUMBERS 9
#define MAX_VARINT_BYTES 10

/* An item is a byte for its kind, two that tell which of its numbers differ from the last item's
 * and which of its texts are not empty, and then just those: a third of what the struct takes.
 * Each chunk begins anew from zeros. */
#define MAX_HEAD_BYTES (3 + (N_NUMBERS + N_TEXTS) * MAX_VARINT_BYTES)
#define STEP_MARK_BIT 0x80

typedef struct {
  char *data; /* NULL if it lies in the file */
  guint32 size;
  guint32 capacity;
  guint32 slot;
} Chunk;

struct MspPileStore {
  guint64 budget_bytes;
  guint64 used_bytes;
  int file;
  guint32 slot_count;
  GArray *free_slots;
  int error_number;
};

struct MspPile {
  MspPileStore *store;
  GArray *chunks;
  gint64 last_numbers[N_NUMBERS];
};

MspPileStore *
msp_pile_store_new (guint64 memory_budget_bytes)
{
  MspPileStore *self = g_new0 (MspPileStore, 1);

  self->budget_bytes = memory_budget_bytes;
  self->file = -1;
  self->free_slots = g_array_new (FALSE, FALSE, sizeof (guint32));
  return self;
}

void
msp_pile_store_free (MspPileStore *self)
{
  if (self->file >= 0)
    close (self->file);
  g_array_unref (self->free_slots);
  g_free (self);
}

gboolean
msp_pile_store_check (const MspPileStore *self, GError **error)
{
  return self->error_number == 0
         || msp_output_fail (msp_temp_dir (), g_strerror (self->error_number), error);
}

static void
release_memory (MspPileStore *store, Chunk *chunk)
{
  store->used_bytes -= chunk->capacity;
  chunk->capacity = 0;
  g_clear_pointer (&chunk->data, g_free);
}

/* A chunk that cannot be written stays in memory, so nothing is lost before the run is ended. */
static void
spill (MspPileStore *store, Chunk *chunk)
{
  GArray *slots = store->free_slots;
  guint32 slot =
      slots->len > 0 ? g_array_index (slots, guint32, slots->len - 1) : store->slot_count;

  errno = ENOSPC;
  if (store->file < 0)
    store->file = msp_temp_file_open ();
  if (store->file < 0
      || pwrite (store->file, chunk->data, chunk->size, (off_t)slot * CHUNK_BYTES) != chunk->size)
    {
      store->error_number = errno;
      return;
    }
  if (slots->len > 0)
    g_array_set_size (slots, slots->len - 1);
  else
    store->slot_count++;
  chunk->slot = slot;
  release_memory (store, chunk);
}

MspPile *
msp_pile_new (MspPileStore *store)
{
  MspPile *self = g_new (MspPile, 1);

  *self = (MspPile){ store, g_array_new (FALSE, TRUE, sizeof (Chunk)) };
  return self;
}

void
msp_pile_free (MspPile *self)
{
  for (guint i = 0; i < self->chunks->len; i++)
    {
      Chunk *chunk = &g_array_index (self->chunks, Chunk, i);

      if (chunk->data == NULL)
        g_array_append_val (self->store->free_slots, chunk->slot);
      release_memory (self->store, chunk);
    }
  g_array_unref (self->chunks);
  g_free (self);
}

static Chunk *
make_room (MspPile *self, guint32 size)
{
  MspPileStore *store = self->store;
  guint count = self->chunks->len;
  Chunk *chunk = count > 0 ? &g_array_index (self->chunks, Chunk, count - 1) : NULL;

  if (chunk == NULL || chunk->size + size > CHUNK_BYTES)
    {
      if (chunk != NULL && store->used_bytes > store->budget_bytes)
        spill (store, chunk);
      g_array_set_size (self->chunks, count + 1);
      chunk = &g_array_index (self->chunks, Chunk, count);
      memset (self->last_numbers, 0, sizeof self->last_numbers);
    }
  if (chunk->size + size > chunk->capacity)
    {
      /* Most piles are large, but each stray timestamp makes one of its own. */
      guint32 capacity = count > 0 ? CHUNK_BYTES : MAX (size, FIRST_CHUNK_BYTES);

      store->used_bytes += capacity - chunk->capacity;
      chunk->data = g_realloc (chunk->data, capacity);
      chunk->capacity = capacity;
    }
  return chunk;
}

static inline guint8 *
put_varint (guint8 *at, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    *at++ = (guint8)(value | 0x80);
  *at = (guint8)value;
  return at + 1;
}

static inline guint64
take_varint (const guint8 **at)
{
  guint64 value = 0;

  for (guint shift = 0;; shift += 7)
    {
      guint8 byte = *(*at)++;

      value |= (guint64)(byte & 0x7f) << shift;
      if (byte < 0x80)
        return value;
    }
}

/* A null differs from any number in the top bit, which is moved to the bottom to keep that short.
 */
static inline guint64
change_between (gint64 last, gint64 number)
{
  guint64 bits = (guint64)(last ^ number);

  return bits << 1 | bits >> 63;
}

static inline gint64
apply_change (gint64 last, guint64 change)
{
  return last ^ (gint64)(change >> 1 | change << 63);
}

void
msp_pile_add (MspPile *self, const MspPiled *item)
{
  const MspMonitorRecord *record = &item->record;
  const gint64 numbers[N_NUMBERS] = {
    record->start_ns,        record->dur_ns,          record->id,
    record->thread,          item->launch_ns,         record->element_count,
    (guint32)record->device, (guint32)record->stream, (guint32)item->step,
  };
  const MspSlice *texts[N_TEXTS] = { &record->name,  &record->task_type, &record->domain,
                                     &record->group, &record->data_type, &record->algorithm };
  gsize most_bytes = MAX_HEAD_BYTES;
  guint present = 0;

  for (guint i = 0; i < N_TEXTS; i++)
    most_bytes += MIN (texts[i]->length, MAX_TEXT_BYTES);

  Chunk *chunk = make_room (self, (guint32)most_bytes);
  guint8 *head = (guint8 *)chunk->data + chunk->size;
  guint8 *at = head + 3;

  for (guint i = 0; i < N_NUMBERS; i++)
    if (numbers[i] != self->last_numbers[i])
      {
        present |= 1u << i;
        at = put_varint (at, change_between (self->last_numbers[i], numbers[i]));
        self->last_numbers[i] = numbers[i];
      }
  for (guint i = 0; i < N_TEXTS; i++)
    if (texts[i]->length > 0)
      {
        gsize length = MIN (texts[i]->length, MAX_TEXT_BYTES);

        present |= 1u << (N_NUMBERS + i);
        at = mempcpy (put_varint (at, length), texts[i]->data, length);
      }
  head[0] = (guint8)(record->kind | (item->is_step_mark ? STEP_MARK_BIT : 0));
  head[1] = (guint8)present;
  head[2] = (guint8)(present >> 8);
  chunk->size += (guint32)(at - head);
}

/* The last chunk of @self stays last, since only that one is sure to be in memory. */
void
msp_pile_take (MspPile *self, MspPile *other)
{
  if (self->chunks->len == 0)
    memcpy (self->last_numbers, other->last_numbers, sizeof self->last_numbers);
  g_array_prepend_vals (self->chunks, other->chunks->data, other->chunks->len);
  g_array_set_size (other->chunks, 0);
}

/* @numbers are the last item's, and become this one's. */
static const guint8 *
unpack (const guint8 *at, gint64 *numbers, MspPiled *item)
{
  MspMonitorRecord *record = &item->record;
  MspSlice *texts[N_TEXTS] = { &record->name,  &record->task_type, &record->domain,
                               &record->group, &record->data_type, &record->algorithm };
  guint present = at[1] | (guint)at[2] << 8;

  record->kind = at[0] & ~STEP_MARK_BIT;
  item->is_step_mark = (at[0] & STEP_MARK_BIT) != 0;
  at += 3;
  for (guint rest = present & ((1u << N_NUMBERS) - 1); rest != 0; rest &= rest - 1)
    {
      gint64 *number = &numbers[__builtin_ctz (rest)];

      *number = apply_change (*number, take_varint (&at));
    }
  record->start_ns = numbers[0];
  record->dur_ns = numbers[1];
  record->id = numbers[2];
  record->thread = numbers[3];
  item->launch_ns = numbers[4];
  record->element_count = numbers[5];
  record->device = (gint32)numbers[6];
  record->stream = (gint32)numbers[7];
  item->step = (gint32)numbers[8];
  for (guint i = 0; i < N_TEXTS; i++)
    {
      gsize length = present >> (N_NUMBERS + i) & 1 ? take_varint (&at) : 0;

      *texts[i] = (MspSlice){ (const char *)at, length };
      at += length;
    }
  return at;
}

void
msp_pile_foreach (const MspPile *self, MspPileFunc func, gpointer user_data)
{
  g_autofree char *buffer = g_malloc (CHUNK_BYTES);
  MspPiled item = { .record.process = MSP_NULL_I64 };

  for (guint i = 0; i < self->chunks->len; i++)
    {
      const Chunk *chunk = &g_array_index (self->chunks, Chunk, i);
      const guint8 *data = (const guint8 *)(chunk->data != NULL ? chunk->data : buffer);
      gint64 numbers[N_NUMBERS] = { 0 };

      if (chunk->data == NULL
          && pread (self->store->file, buffer, chunk->size, (off_t)chunk->slot * CHUNK_BYTES)
                 != chunk->size)
        {
          self->store->error_number = EIO;
          continue;
        }
      for (const guint8 *at = data; at < data + chunk->size;)
        {
          at = unpack (at, numbers, &item);
          func (&item, user_data);
        }
    }
}
