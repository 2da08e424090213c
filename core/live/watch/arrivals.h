/* Follows a folder by listing it, and tells when a capture is ready to be analysed. */
#pragma once

#include "core/live/watch/state.h"
#include "core/readers/load.h"

typedef struct {
  const char *dir;
  const MspLoadOptions *load; /* its ranks are those to wait for */
  gint64 settle_us;           /* for which output without a marker must stay the same */
  gint64 timeout_us;          /* without any change, after which a capture is taken as it is */
} MspArrivalOptions;

typedef struct {
  gint64 number;     /* of the capture that this completes or corrects; 0 for a new one */
  GPtrArray *pieces; /* MspPiece: all of that capture, by seat */
  gboolean is_raw;   /* it was never parsed */
} MspArrival;

typedef struct MspArrivals MspArrivals;

/* Borrows both. What @state has is not reported again unless it changes. */
MspArrivals *msp_arrivals_new (const MspArrivalOptions *options, MspWatchState *state);
void msp_arrivals_free (MspArrivals *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspArrivals, msp_arrivals_free)

/* What is in the folder now will never be reported. */
void msp_arrivals_ignore_present (MspArrivals *self);

/* Lists the folder, and reads what has come to rest. Fails with MSP_ERROR_INPUT if it cannot be
 * listed, which may pass. @now_us is monotonic time. */
gboolean msp_arrivals_poll (MspArrivals *self, gint64 now_us, GError **error);

/* The oldest capture that was ready at the last poll, or NULL. Put it into the state before the
 * next call. */
MspArrival *msp_arrivals_next (MspArrivals *self);

/* The pieces that are not analysed yet (MspPiece, borrowed until the next call), by path. */
GPtrArray *msp_arrivals_waiting (const MspArrivals *self);

/* Whether any of those would be ready once it has stayed the same for the time-out. */
gboolean msp_arrivals_has_candidates (const MspArrivals *self);

/* The first of those that has come to rest, and so waits for others or for the time-out. May be
 * NULL. */
const MspPiece *msp_arrivals_find_held_up (const MspArrivals *self);

void msp_arrival_free (MspArrival *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspArrival, msp_arrival_free)
