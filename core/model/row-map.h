/* A map from 64-bit ids to rows. */
#pragma once

#include <glib.h>
#include <msprof/types.h>

/* Keys are stored in the pointers themselves. */
G_STATIC_ASSERT (sizeof (gpointer) == sizeof (gint64));

typedef GHashTable MspRowMap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspRowMap, g_hash_table_unref)

/* Most ids follow one another. Left unmixed, they never collide, and GLib divides by a prime. */
static inline guint
msp_row_map_hash (gconstpointer key)
{
  return (guint)(GPOINTER_TO_SIZE (key) + (GPOINTER_TO_SIZE (key) >> 32) * 0x9e3779b1u);
}

static inline MspRowMap *
msp_row_map_new (void)
{
  return g_hash_table_new (msp_row_map_hash, NULL);
}

static inline void
msp_row_map_set (MspRowMap *self, gint64 key, gint32 row)
{
  g_hash_table_insert (self, GSIZE_TO_POINTER (key), GINT_TO_POINTER (row + 1));
}

/* MSP_NO_ROW if the key is absent or null. */
static inline gint32
msp_row_map_get (MspRowMap *self, gint64 key)
{
  if (key == MSP_NULL_I64)
    return MSP_NO_ROW;
  return GPOINTER_TO_INT (g_hash_table_lookup (self, GSIZE_TO_POINTER (key))) - 1;
}

/* A key made of two 32-bit ids. */
static inline gint64
msp_pair_key (gint32 high, gint32 low)
{
  return (gint64)((guint64)(guint32)high << 32 | (guint32)low);
}
