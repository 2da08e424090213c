/* Whether a rank's steps take longer than they used to. Comparing a window with the one before
 * shows a change once at best, and not at all if it falls midway through a window of few steps. */
#pragma once

#include <glib.h>

#define MSP_PACE_STEPS 256

/* Starts zeroed. */
typedef struct {
  double usual_ns[MSP_PACE_STEPS]; /* a ring of steps from before the last window */
  guint64 usual_count;
  double last_ns[MSP_PACE_STEPS]; /* the last window's, in which a slowdown may have begun */
  guint last_count;

  gboolean is_slow;
  double usual_step_ns; /* these two are trimmed means */
  double step_ns;
} MspPace;

/* Takes the step times of the next window, of which there is at least one. */
void msp_pace_add_window (MspPace *self, const double *steps_ns, guint count);
