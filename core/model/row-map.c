#include "core/model/row-map.h"

#include "core/base/huge-pages.h"

#include <string.h>

enum {
  FIRST_SLOT_BITS = 4,
};

static void
start_empty (MspRowMap *self, guint slot_bits)
{
  gsize slot_count = (gsize)1 << slot_bits;

  *self = (MspRowMap){ msp_huge_new (MspRowMapSlot, slot_count), slot_bits };
  memset (self->slots, 0, slot_count * sizeof *self->slots);
}

MspRowMap *
msp_row_map_new (void)
{
  MspRowMap *self = g_new (MspRowMap, 1);

  start_empty (self, FIRST_SLOT_BITS);
  return self;
}

void
msp_row_map_free (MspRowMap *self)
{
  g_free (self->slots);
  g_free (self);
}

void
msp_row_map_remove_all (MspRowMap *self)
{
  g_free (self->slots);
  start_empty (self, FIRST_SLOT_BITS);
}

static void
grow (MspRowMap *self)
{
  MspRowMap old = *self;

  start_empty (self, old.slot_bits + 1);
  self->count = old.count;
  for (gsize i = 0; i < (gsize)1 << old.slot_bits; i++)
    if (old.slots[i].is_used)
      *msp_row_map_find_slot (self, old.slots[i].key) = old.slots[i];
  g_free (old.slots);
}

void
msp_row_map_set (MspRowMap *self, gint64 key, gint32 row)
{
  MspRowMapSlot *slot = msp_row_map_find_slot (self, key);

  self->count += !slot->is_used;
  *slot = (MspRowMapSlot){ key, row, TRUE };
  if (self->count * 4 > (gsize)3 << self->slot_bits)
    grow (self);
}
