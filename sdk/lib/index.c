#include <msprof/lib/index.h>

#include <string.h>

static uint64_t
hash_bytes (const unsigned char *bytes, size_t size_bytes)
{
  uint64_t hash = size_bytes;

  for (size_t done = 0; done < size_bytes; done += sizeof hash)
    {
      uint64_t word = 0;

      memcpy (&word, bytes + done, MSP_MIN (sizeof word, size_bytes - done));
      hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
      hash ^= hash >> 32;
    }
  return hash;
}

/* The slot that holds @key, or the empty one where it belongs. */
static size_t *
find_slot (const MspIndex *index, const MspIndexKey *key)
{
  for (size_t i = key->hash;; i++)
    {
      size_t *slot = &index->slots[i & (index->slot_count - 1)];

      if (*slot == 0)
        return slot;

      const MspIndexKey *held = &index->keys.items[*slot - 1];
      if (held->hash == key->hash && held->size_bytes == key->size_bytes
          && memcmp (held->bytes, key->bytes, key->size_bytes) == 0)
        return slot;
    }
}

static void
grow_slots (MspRun *run, MspIndex *index)
{
  msp_free (run, index->slots);
  index->slot_count = MSP_MAX (index->slot_count * 2, 16);
  index->slots = MSP_NEW (run, size_t, index->slot_count);
  for (size_t i = 0; i < index->keys.count; i++)
    *find_slot (index, &index->keys.items[i]) = i + 1;
}

size_t
msp_index_add (MspRun *run, MspIndex *index, const void *key, size_t size_bytes)
{
  MspIndexKey wanted = { key, size_bytes, hash_bytes (key, size_bytes) };

  if (index->keys.count * 2 >= index->slot_count)
    grow_slots (run, index);

  size_t *slot = find_slot (index, &wanted);
  if (*slot == 0)
    {
      wanted.bytes = memcpy (msp_alloc (run, size_bytes, 1), key, size_bytes);
      MSP_PUSH (run, &index->keys, wanted);
      *slot = index->keys.count;
    }
  return *slot - 1;
}

size_t
msp_index_find (const MspIndex *index, const void *key, size_t size_bytes)
{
  MspIndexKey wanted = { key, size_bytes, hash_bytes (key, size_bytes) };
  size_t held = index->slot_count > 0 ? *find_slot (index, &wanted) : 0;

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
  for (size_t i = 0; i < index->keys.count; i++)
    msp_free (run, (void *)index->keys.items[i].bytes);
  msp_free (run, index->keys.items);
  msp_free (run, index->slots);
  *index = (MspIndex){ 0 };
}
