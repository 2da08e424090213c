#include "core/live/monitor/clock.h"

#include <stdlib.h>
#include <string.h>

/* This many of the last records may lie in the future without moving the front. */
#define TOLERATED_STRAYS 4

static int
compare_latest_first (const void *left, const void *right)
{
  return (*(const gint64 *)left < *(const gint64 *)right)
         - (*(const gint64 *)left > *(const gint64 *)right);
}

void
msp_feed_clock_settle (MspFeedClock *self, MspJobClock *job)
{
  gsize count = MIN (self->start_count, MSP_CLOCK_STARTS);
  gint64 sorted_ns[MSP_CLOCK_STARTS];

  if (count == 0)
    return;
  memcpy (sorted_ns, self->starts_ns, sizeof sorted_ns);
  qsort (sorted_ns, count, sizeof *sorted_ns, compare_latest_first);

  gint64 front_ns = MAX (sorted_ns[MIN (count / 2, TOLERATED_STRAYS)], 1);

  /* The first few may all have been strays, so until the ring is full the front can move back. */
  if (count < MSP_CLOCK_STARTS ? front_ns == self->front_ns : front_ns <= self->front_ns)
    return;

  /* Only a feed's advance counts as progress, so a clock that is set wrong silences no other. */
  if (count < MSP_CLOCK_STARTS || self->front_ns == 0
      || job->progress_ns - (self->front_ns + self->progress_offset_ns) > job->patience_ns)
    self->progress_offset_ns = job->progress_ns - front_ns;
  self->front_ns = front_ns;
  job->progress_ns = CLAMP (front_ns + self->progress_offset_ns, job->progress_ns, G_MAXINT64 / 4);
  self->advanced_waited_ns = job->waited_ns;
  self->advanced_progress_ns = job->progress_ns;
}

gint64
msp_feed_clock_now_ns (const MspFeedClock *self, const MspJobClock *job)
{
  return self->front_ns + job->waited_ns - self->advanced_waited_ns;
}

gboolean
msp_feed_clock_is_dormant (const MspFeedClock *self, const MspJobClock *job)
{
  return MAX (job->waited_ns - self->advanced_waited_ns,
              job->progress_ns - self->advanced_progress_ns)
         > job->patience_ns;
}
