/* A map from 64-bit ids to rows. Readers look several ids up for each event, and GHashTable's
 * calls and division took a tenth of their time. */
#pragma once

#include <glib.h>
#include <msprof/types.h>

typedef struct {
  gint64 key;
  gint32 row;
  gboolean is_used;
} MspRowMapSlot;

/* Only @count is public. */
typedef struct {
  MspRowMapSlot *slots;
  guint slot_bits;
  gsize count;
} MspRowMap;

MspRowMap *msp_row_map_new (void);
void msp_row_map_free (MspRowMap *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspRowMap, msp_row_map_free)

void msp_row_map_set (MspRowMap *self, gint64 key, gint32 row);
void msp_row_map_remove_all (MspRowMap *self);

/* The slot that holds @key, or the unused one where it belongs. */
static inline MspRowMapSlot *
msp_row_map_find_slot (const MspRowMap *self, gint64 key)
{
  gsize mask = ((gsize)1 << self->slot_bits) - 1;
  gsize i = (guint64)key * 0x9e3779b97f4a7c15u >> (64 - self->slot_bits);

  while (self->slots[i].is_used && self->slots[i].key != key)
    i = (i + 1) & mask;
  return &self->slots[i];
}

/* MSP_NO_ROW if the key is absent or null. */
static inline gint32
msp_row_map_get (const MspRowMap *self, gint64 key)
{
  const MspRowMapSlot *slot = msp_row_map_find_slot (self, key);

  return slot->is_used && key != MSP_NULL_I64 ? slot->row : MSP_NO_ROW;
}

/* A key made of two 32-bit ids. */
static inline gint64
msp_pair_key (gint32 high, gint32 low)
{
  return (gint64)((guint64)(guint32)high << 32 | (guint32)low);
}
