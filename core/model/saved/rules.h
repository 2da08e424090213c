/* What resolving makes true of a profile's values, and the host and plugins rely on unchecked. */
#pragma once

#include "core/model/block-layout.h"

/* Consecutive rows of one table. */
typedef struct {
  MspTableId table;
  gsize first_row;
  gsize row_count;
  void *values[MSP_BLOCK_MAX_COLUMNS]; /* NULL for a column of nulls */
} MspBatch;

/* Zero it and set the first two. Batches must come in order, a table at a time. */
typedef struct {
  const MspBlock *header; /* for its row counts */
  guint32 text_count;
  gint64 last_key; /* of the order of the table at hand */
  guint8 *event_traits;
} MspRules;

void msp_rules_clear (MspRules *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspRules, msp_rules_clear)

/* Whether checking @table takes what was learnt from the batches of `host_events`. */
gboolean msp_rules_need_events (MspTableId table);

/* NULL if all holds; else the fault, as msp_saved_refuse () takes it, with @column set. */
const char *msp_rules_check (MspRules *self, const MspBatch *batch, guint *column);
