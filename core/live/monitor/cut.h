/* Parts one sender's records into those that a window analyses and those that the next one gets.
 * Where steps are marked, the cut follows the last whole step rather than the window's edge. */
#pragma once

#include "core/live/monitor/job.h"
#include "core/live/monitor/pile.h"

typedef struct {
  MspFollowedJob *job;
  gint64 start_ns;
  gint64 end_ns;
  gint64 latest_end_ns; /* no record that has been sent can end after this */
  gboolean is_last;     /* no window follows on */
} MspCutContext;

typedef struct MspCut MspCut;

/* Borrows its arguments. */
MspCut *msp_cut_new (const MspCutContext *context, MspSender *sender, MspPile *pile);
void msp_cut_free (MspCut *self);

MspSender *msp_cut_sender (const MspCut *self);

/* Has the MspCut of one window end with the same step, so that ranks can be compared. */
void msp_cuts_agree (GPtrArray *cuts);

/* The profile of the sender's @lane; NULL if the window has none. */
MspDraft *msp_cut_make_draft (MspCut *self, guint lane);

/* Puts what the next window needs into @rest, and moves the sender on. FALSE if that is nothing. */
gboolean msp_cut_finish (MspCut *self, MspPile *rest);
