#include "core/base/string-pool.h"

#include <string.h>

typedef struct {
  guint32 hash;
  MspTextId id;
} Slot;

struct MspStringPool {
  GString *bytes;
  GArray *offsets; /* one more than there are ids, so that neighbours give a length */
  Slot *slots;
  gsize slot_mask;
  guint64 repair_count;
  gboolean has_overflowed;
};

enum {
  FIRST_SLOT_COUNT = 64
};

static inline guint64
load_word (const char *bytes)
{
  guint64 word;

  memcpy (&word, bytes, sizeof word);
  return word;
}

static inline guint64
mix (guint64 a, guint64 b)
{
  __extension__ unsigned __int128 product =
      (unsigned __int128)(a ^ 0x9e3779b97f4a7c15u) * (b ^ 0xd6e8feb86659fd93u);

  return (guint64)product ^ (guint64)(product >> 64);
}

/* Sixteen bytes a round: call stacks of several kilobytes are a fifth of a trace. */
static guint32
hash_text (const char *text, gsize length)
{
  const char *end = text + length;
  guint64 state = length;

  if (length < 8)
    {
      for (; text < end; text++)
        state = state << 8 | (guchar)*text;
      return (guint32)mix (state, length);
    }
  for (; end - text > 16; text += 16)
    state = mix (load_word (text), load_word (text + 8) ^ state);
  return (guint32)mix (load_word (end - MIN (length, 16)), load_word (end - 8) ^ state);
}

static inline guint32
offset_of (const MspStringPool *self, MspTextId id)
{
  return g_array_index (self->offsets, guint32, id);
}

/* The slot that holds the text, or the empty one where it belongs. */
static Slot *
find_slot (const MspStringPool *self, const char *text, gsize length, guint32 hash)
{
  for (gsize i = hash & self->slot_mask;; i = (i + 1) & self->slot_mask)
    {
      Slot *slot = &self->slots[i];

      if (slot->id == MSP_NULL_TEXT)
        return slot;
      if (slot->hash == hash
          && offset_of (self, slot->id + 1) - offset_of (self, slot->id) == length + 1
          && memcmp (self->bytes->str + offset_of (self, slot->id), text, length) == 0)
        return slot;
    }
}

static void
grow_slots (MspStringPool *self)
{
  g_autofree Slot *old_slots = self->slots;
  gsize old_count = self->slot_mask + 1;

  self->slots = g_new0 (Slot, old_count * 2);
  self->slot_mask = old_count * 2 - 1;
  for (gsize i = 0; i < old_count; i++)
    {
      gsize position = old_slots[i].hash & self->slot_mask;

      if (old_slots[i].id == MSP_NULL_TEXT)
        continue;
      while (self->slots[position].id != MSP_NULL_TEXT)
        position = (position + 1) & self->slot_mask;
      self->slots[position] = old_slots[i];
    }
}

static MspTextId
append_text (MspStringPool *self, const char *text, gsize length)
{
  g_string_append_len (self->bytes, text, (gssize)length);
  g_string_append_c (self->bytes, '\0');

  guint32 end = (guint32)self->bytes->len;
  g_array_append_val (self->offsets, end);
  return self->offsets->len - 2;
}

static MspTextId
insert_text (MspStringPool *self, Slot *slot, const char *text, gsize length, guint32 hash)
{
  if (length >= G_MAXUINT32 - self->bytes->len)
    {
      self->has_overflowed = TRUE;
      return MSP_NULL_TEXT;
    }

  MspTextId id = append_text (self, text, length);
  *slot = (Slot){ hash, id };
  if ((gsize)id * 2 > self->slot_mask)
    grow_slots (self);
  return id;
}

static MspTextId
add_repaired (MspStringPool *self, const char *text, gsize length)
{
  g_autofree char *valid = g_utf8_make_valid (text, (gssize)length);
  gsize valid_length = strlen (valid);
  guint32 hash = hash_text (valid, valid_length);
  Slot *slot = find_slot (self, valid, valid_length, hash);

  self->repair_count++;
  return slot->id != MSP_NULL_TEXT ? slot->id : insert_text (self, slot, valid, valid_length, hash);
}

MspStringPool *
msp_string_pool_new (void)
{
  MspStringPool *self = g_new0 (MspStringPool, 1);
  guint32 start = 0;

  self->bytes = g_string_new (NULL);
  self->offsets = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->slots = g_new0 (Slot, FIRST_SLOT_COUNT);
  self->slot_mask = FIRST_SLOT_COUNT - 1;
  g_array_append_val (self->offsets, start);
  append_text (self, "", 0);
  return self;
}

void
msp_string_pool_free (MspStringPool *self)
{
  g_string_free (self->bytes, TRUE);
  g_array_unref (self->offsets);
  g_free (self->slots);
  g_free (self);
}

MspTextId
msp_string_pool_add (MspStringPool *self, const char *text, gsize length)
{
  guint32 hash = hash_text (text, length);
  Slot *slot = find_slot (self, text, length, hash);

  if (G_LIKELY (slot->id != MSP_NULL_TEXT))
    return slot->id;
  if (!g_utf8_validate_len (text, length, NULL))
    return add_repaired (self, text, length);
  return insert_text (self, slot, text, length, hash);
}

MspTextId
msp_string_pool_add_string (MspStringPool *self, const char *text)
{
  return text != NULL ? msp_string_pool_add (self, text, strlen (text)) : MSP_NULL_TEXT;
}

MspTextId
msp_string_pool_find (const MspStringPool *self, const char *text)
{
  gsize length = strlen (text);

  return find_slot (self, text, length, hash_text (text, length))->id;
}

const char *
msp_string_pool_get (const MspStringPool *self, MspTextId id)
{
  return self->bytes->str + offset_of (self, id);
}

MspStrings
msp_string_pool_view (const MspStringPool *self)
{
  return (MspStrings){ sizeof (MspStrings), self->offsets->len - 1,
                       &g_array_index (self->offsets, guint32, 0), self->bytes->str };
}

gsize
msp_string_pool_size_bytes (const MspStringPool *self)
{
  return self->bytes->len;
}

guint64
msp_string_pool_repair_count (const MspStringPool *self)
{
  return self->repair_count;
}

gboolean
msp_string_pool_has_overflowed (const MspStringPool *self)
{
  return self->has_overflowed;
}

void
msp_string_pool_inherit_overflow (MspStringPool *self, const MspStringPool *other)
{
  self->has_overflowed |= other->has_overflowed;
}
