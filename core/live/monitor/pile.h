/* Records that wait for their window to close. Past a budget they wait on disk. */
#pragma once

#include "core/readers/msmonitor/record.h"

typedef struct {
  MspMonitorRecord record; /* each text is cut to 4 KiB */
  gint64 launch_ns;        /* of device work whose launch an earlier window had; else null */
  gint32 step;             /* of a step mark; may be null */
  guint8 is_step_mark;
} MspPiled;

/* The memory and the file that all piles share. */
typedef struct MspPileStore MspPileStore;

MspPileStore *msp_pile_store_new (guint64 memory_budget_bytes);
void msp_pile_store_free (MspPileStore *self);

/* Fails with MSP_ERROR_OUTPUT once the file could not be written or read. */
gboolean msp_pile_store_check (const MspPileStore *self, GError **error);

typedef struct MspPile MspPile;

MspPile *msp_pile_new (MspPileStore *store);
void msp_pile_free (MspPile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspPile, msp_pile_free)

void msp_pile_add (MspPile *self, const MspPiled *item);

/* Moves all of @other into @self without reading it. */
void msp_pile_take (MspPile *self, MspPile *other);

/* Visits the items in the same order each time. @func may add to other piles. */
typedef void (*MspPileFunc) (const MspPiled *item, gpointer user_data);
void msp_pile_foreach (const MspPile *self, MspPileFunc func, gpointer user_data);
