#include "core/live/monitor/pile.h"

#include "core/base/temp-file.h"
#include "core/report/output.h"

#include <errno.h>
#include <unistd.h>

#define CHUNK_BYTES (64 << 10)
#define FIRST_CHUNK_BYTES 256
#define MAX_TEXT_BYTES 4096
#define N_TEXTS 6

/* The texts follow it. */
typedef struct {
  gint64 start_ns, dur_ns, id, thread, element_count, launch_ns;
  gint32 device, stream, step;
  guint16 lengths[N_TEXTS];
  guint8 kind, is_step_mark;
} Header;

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

static char *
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
    }
  if (chunk->size + size > chunk->capacity)
    {
      /* Most piles are large, but each stray timestamp makes one of its own. */
      guint32 capacity = count > 0 ? CHUNK_BYTES : MAX (size, FIRST_CHUNK_BYTES);

      store->used_bytes += capacity - chunk->capacity;
      chunk->data = g_realloc (chunk->data, capacity);
      chunk->capacity = capacity;
    }
  chunk->size += size;
  return chunk->data + chunk->size - size;
}

void
msp_pile_add (MspPile *self, const MspPiled *item)
{
  const MspMonitorRecord *record = &item->record;
  const MspSlice texts[N_TEXTS] = { record->name,  record->task_type, record->domain,
                                    record->group, record->data_type, record->algorithm };
  Header header;
  guint32 size = sizeof header;

  memset (&header, 0, sizeof header);
  header.start_ns = record->start_ns;
  header.dur_ns = record->dur_ns;
  header.id = record->id;
  header.thread = record->thread;
  header.element_count = record->element_count;
  header.launch_ns = item->launch_ns;
  header.device = record->device;
  header.stream = record->stream;
  header.step = item->step;
  header.kind = (guint8)record->kind;
  header.is_step_mark = item->is_step_mark;
  for (guint i = 0; i < N_TEXTS; i++)
    size += header.lengths[i] = (guint16)MIN (texts[i].length, MAX_TEXT_BYTES);

  char *at = mempcpy (make_room (self, size), &header, sizeof header);

  for (guint i = 0; i < N_TEXTS; i++)
    if (header.lengths[i] > 0)
      at = mempcpy (at, texts[i].data, header.lengths[i]);
}

/* The last chunk of @self stays last, since only that one is sure to be in memory. */
void
msp_pile_take (MspPile *self, MspPile *other)
{
  g_array_prepend_vals (self->chunks, other->chunks->data, other->chunks->len);
  g_array_set_size (other->chunks, 0);
}

static const char *
unpack (const char *at, MspPiled *item)
{
  MspMonitorRecord *record = &item->record;
  MspSlice *texts[N_TEXTS] = { &record->name,  &record->task_type, &record->domain,
                               &record->group, &record->data_type, &record->algorithm };
  Header header;

  memcpy (&header, at, sizeof header);
  at += sizeof header;
  record->start_ns = header.start_ns;
  record->dur_ns = header.dur_ns;
  record->id = header.id;
  record->thread = header.thread;
  record->element_count = header.element_count;
  record->device = header.device;
  record->stream = header.stream;
  record->kind = header.kind;
  item->launch_ns = header.launch_ns;
  item->step = header.step;
  item->is_step_mark = header.is_step_mark;
  for (guint i = 0; i < N_TEXTS; i++)
    {
      *texts[i] = (MspSlice){ at, header.lengths[i] };
      at += header.lengths[i];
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
      const char *data = chunk->data != NULL ? chunk->data : buffer;

      if (chunk->data == NULL
          && pread (self->store->file, buffer, chunk->size, (off_t)chunk->slot * CHUNK_BYTES)
                 != chunk->size)
        {
          self->store->error_number = EIO;
          continue;
        }
      for (const char *at = data; at < data + chunk->size;)
        {
          at = unpack (at, &item);
          func (&item, user_data);
        }
    }
}
