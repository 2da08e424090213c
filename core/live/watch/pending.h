/* What arrivals.c, which follows pieces, shares with grouping.c, which joins them. */
#pragma once

#include "core/live/watch/arrivals.h"

/* A piece that is new, or has changed since it was analysed. */
typedef struct {
  MspPiece piece; /* first, so that a list of these is a list of pieces */
  guint writer;
  gint64 changed_us;
  guint seen_poll;
  guint unchanged_polls;
  gboolean has_facts;
} MspPending;

struct MspArrivals {
  const MspArrivalOptions *options;
  MspWatchState *state;
  GHashTable *pending; /* MspPending by path */
  GHashTable *ignored; /* paths */
  GPtrArray *groups;   /* lists of the pending pieces that have facts; the oldest first */
  gint64 now_us;
  gint64 last_number;
  guint poll;
  gboolean expects_marker;
};

static inline gboolean
msp_pending_has_timed_out (const MspArrivals *arrivals, const MspPending *self)
{
  return self->unchanged_polls > 0
         && arrivals->now_us - self->changed_us >= arrivals->options->timeout_us;
}

/* Whether its writer is done with it, as far as can be known. */
gboolean msp_pending_is_whole (const MspArrivals *arrivals, const MspPending *self);

void msp_arrivals_regroup (MspArrivals *self);
