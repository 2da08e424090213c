#include <msprof/lib/index.h>

#include <string.h>

/* A slot holds the key's number plus 1, under the top of its hash. With many keys each look at
 * another key is a cache miss, and the hash rules out nearly all of them. */
#define NUMBER_MASK ((UINT64_C (1) << 40) - 1)

enum {
  KEY_ALIGNMENT = 8,
  FIRST_CHUNK_BYTES = 256,
  MAX_CHUNK_DOUBLINGS = 10,
};

static uint64_t
mix (uint64_t hash, uint64_t word)
{
  hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
  return hash ^ hash >> 32;
}

static uint64_t
hash_bytes (const unsigned char *bytes, size_t size_bytes)
{
  uint64_t hash = size_bytes;
  uint64_t word = 0;
  size_t done = 0;

  for (; size_bytes - done >= sizeof word; done += sizeof word)
    {
      memcpy (&word, bytes + done, sizeof word);
      hash = mix (hash, word);
    }
  for (word = 0; done < size_bytes; done++)
    word = word << 8 | bytes[done];
  /* One round alone would leave the low bits blind to the top of its word. */
  return mix (mix (hash, word), 0);
}

/* The slot that holds @key, or the empty one where it belongs. */
static uint64_t *
find_slot (const MspIndex *index, const MspIndexKey *key)
{
  for (size_t i = key->hash;; i++)
    {
      uint64_t *slot = &index->slots[i & (index->slot_count - 1)];

      if (*slot == 0)
        return slot;
      if ((*slot ^ key->hash) > NUMBER_MASK)
        continue;

      const MspIndexKey *held = &index->keys.items[(*slot & NUMBER_MASK) - 1];
      if (held->size_bytes == key->size_bytes
          && memcmp (held->bytes, key->bytes, key->size_bytes) == 0)
        return slot;
    }
}

static uint64_t
slot_of (const MspIndex *index, size_t number)
{
  return (index->keys.items[number].hash & ~NUMBER_MASK) | (number + 1);
}

static void
grow_slots (MspRun *run, MspIndex *index)
{
  msp_free (run, index->slots);
  index->slot_count = MSP_MAX (index->slot_count * 2, 16);
  index->slots = MSP_NEW (run, uint64_t, index->slot_count);
  for (size_t i = 0; i < index->keys.count; i++)
    *find_slot (index, &index->keys.items[i]) = slot_of (index, i);
}

/* Keys share chunks, since the host keeps a record of each allocation. */
static const void *
copy_key (MspRun *run, MspIndex *index, const void *key, size_t size_bytes)
{
  size_t taken_bytes =
      (MSP_MAX (size_bytes, 1) + KEY_ALIGNMENT - 1) / KEY_ALIGNMENT * KEY_ALIGNMENT;

  if (taken_bytes > index->room_bytes)
    {
      size_t usual_bytes = (size_t)FIRST_CHUNK_BYTES
                           << MSP_MIN (index->chunks.count, (size_t)MAX_CHUNK_DOUBLINGS);

      index->room_bytes = MSP_MAX (taken_bytes, usual_bytes);
      MSP_PUSH (run, &index->chunks, MSP_NEW (run, char, index->room_bytes));
    }
  index->room_bytes -= taken_bytes;
  return memcpy (index->chunks.items[index->chunks.count - 1] + index->room_bytes, key, size_bytes);
}

size_t
msp_index_add (MspRun *run, MspIndex *index, const void *key, size_t size_bytes)
{
  MspIndexKey wanted = { key, size_bytes, hash_bytes (key, size_bytes) };

  if (index->keys.count * 2 >= index->slot_count)
    grow_slots (run, index);

  uint64_t *slot = find_slot (index, &wanted);
  if (*slot == 0)
    {
      wanted.bytes = copy_key (run, index, key, size_bytes);
      MSP_PUSH (run, &index->keys, wanted);
      *slot = slot_of (index, index->keys.count - 1);
    }
  return (*slot & NUMBER_MASK) - 1;
}

size_t
msp_index_find (const MspIndex *index, const void *key, size_t size_bytes)
{
  MspIndexKey wanted = { key, size_bytes, hash_bytes (key, size_bytes) };
  uint64_t held = index->slot_count > 0 ? *find_slot (index, &wanted) & NUMBER_MASK : 0;

  return held > 0 ? held - 1 : MSP_NOT_FOUND;
}

size_t
msp_index_add_text (MspRun *run, MspIndex *index, const char *key)
{
  return msp_index_add (run, index, key, strlen (key) + 1);
}

size_t
msp_index_find_text (const MspIndex *index, const char *key)
{
  return msp_index_find (index, key, strlen (key) + 1);
}

void
msp_index_clear (MspRun *run, MspIndex *index)
{
  for (size_t i = 0; i < index->chunks.count; i++)
    msp_free (run, index->chunks.items[i]);
  msp_free (run, index->chunks.items);
  msp_free (run, index->keys.items);
  msp_free (run, index->slots);
  *index = (MspIndex){ 0 };
}
