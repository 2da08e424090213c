#include "sdk/monitor/store.h"

#include "sdk/monitor/system.h"
#include "sdk/monitor/utf8.h"

#include <pthread.h>
#include <stddef.h>
#include <string.h>

/* An entry is a record's numbers, with its own size in place of struct_size, and then its texts.
 * One of kind 0 only fills the end of the ring, and has nothing after its kind. */
#define NUMBERS_BYTES offsetof (MspmonRecord, name)
#define HEADER_BYTES offsetof (MspmonRecord, start_ns)
#define MAX_ENTRY_BYTES (NUMBERS_BYTES + MSPMON_NAME_BYTES + (size_t)4 * MSPMON_LABEL_BYTES)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *memory;
static bool is_open;
static MspmonSnapshot store;

void
mspmon_store_open (char *ring, uint64_t capacity)
{
  char *old_memory = memory;
  uint64_t old_capacity = store.capacity;

  pthread_mutex_lock (&lock);
  memory = ring;
  store = (MspmonSnapshot){ .ring = ring, .capacity = capacity };
  is_open = true;
  pthread_mutex_unlock (&lock);
  if (old_memory != NULL)
    munmap (old_memory, old_capacity);
}

void
mspmon_store_close (void)
{
  pthread_mutex_lock (&lock);
  is_open = false;
  pthread_mutex_unlock (&lock);
}

static uint32_t
pack (const MspmonRecord *record, char *entry)
{
  const char *labels[] = { record->domain, record->type, record->group, record->algorithm };
  size_t used = NUMBERS_BYTES;

  used += mspmon_utf8_copy (entry + used, MSPMON_NAME_BYTES, record->name) + 1;
  for (size_t i = 0; i < sizeof labels / sizeof labels[0]; i++)
    used += mspmon_utf8_copy (entry + used, MSPMON_LABEL_BYTES, labels[i]) + 1;

  uint32_t size = ((uint32_t)used + 7) & ~7U;
  memcpy (entry, record, NUMBERS_BYTES);
  memcpy (entry, &size, sizeof size);
  return size;
}

static bool
append (const char *entry, uint32_t size)
{
  uint64_t offset = store.end % store.capacity;
  uint32_t filler_size = offset + size > store.capacity ? (uint32_t)(store.capacity - offset) : 0;

  if (store.end - store.position + filler_size + size > store.capacity)
    return false;
  if (filler_size > 0)
    {
      MspmonRecord filler = { .struct_size = filler_size };

      memcpy (memory + offset, &filler, HEADER_BYTES);
      offset = 0;
    }
  memcpy (memory + offset, entry, size);
  store.end += filler_size + size;
  return true;
}

void
mspmon_store_add (const MspmonRecord *record)
{
  char entry[MAX_ENTRY_BYTES];
  uint32_t size = pack (record, entry);

  pthread_mutex_lock (&lock);
  if (is_open)
    {
      if (append (entry, size))
        store.counts.held++;
      else
        store.counts.dropped++;
      if (record->device_id >= 0 && record->device_id < MSPMON_LISTED_DEVICES)
        store.device_bits |= UINT64_C (1) << record->device_id;
    }
  pthread_mutex_unlock (&lock);
}

void
mspmon_store_count_dropped (void)
{
  pthread_mutex_lock (&lock);
  store.counts.dropped += is_open;
  pthread_mutex_unlock (&lock);
}

void
mspmon_store_count_refused_buffer (void)
{
  pthread_mutex_lock (&lock);
  store.counts.dropped += is_open;
  store.counts.refused_buffers += is_open;
  pthread_mutex_unlock (&lock);
}

MspmonSnapshot
mspmon_store_snapshot (void)
{
  pthread_mutex_lock (&lock);
  MspmonSnapshot snapshot = store;
  pthread_mutex_unlock (&lock);
  return snapshot;
}

bool
mspmon_snapshot_next (MspmonSnapshot *self, MspmonRecord *record)
{
  const char **texts[] = { &record->name, &record->domain, &record->type, &record->group,
                           &record->algorithm };
  const char *entry = NULL;

  do
    {
      if (self->position == self->end)
        return false;
      entry = self->ring + self->position % self->capacity;
      memcpy (record, entry, HEADER_BYTES);
      self->position += record->struct_size;
    }
  while (record->kind == 0);

  memcpy (record, entry, NUMBERS_BYTES);
  record->struct_size = sizeof *record;
  entry += NUMBERS_BYTES;
  for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
    {
      *texts[i] = entry;
      entry += strlen (entry) + 1;
    }
  return true;
}

void
mspmon_store_release (uint64_t position, uint64_t count)
{
  pthread_mutex_lock (&lock);
  store.position = position;
  store.counts.held -= count;
  store.counts.sent += count;
  /* While the listener keeps up, the same few pages are used again. */
  if (store.position == store.end)
    store.position = store.end = 0;
  pthread_mutex_unlock (&lock);
}

void
mspmon_store_drop_held (void)
{
  pthread_mutex_lock (&lock);
  store.position = store.end;
  store.counts.dropped += store.counts.held;
  store.counts.held = 0;
  pthread_mutex_unlock (&lock);
}

void
mspmon_store_reset_in_child (void)
{
  pthread_mutex_init (&lock, NULL);
  memory = NULL;
  is_open = false;
  store = (MspmonSnapshot){ 0 };
}
