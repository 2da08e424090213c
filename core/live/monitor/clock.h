/* How far each feed has come in the job's time, and so which windows can close. */
#pragma once

#include <glib.h>

#define MSP_CLOCK_STARTS 16
#define MSP_CLOCK_BATCH 256

/* What all feeds share. */
typedef struct {
  gint64 patience_ns; /* how long a silent feed holds up the others */
  gint64 waited_ns;   /* real time spent with nothing to read */
  gint64 progress_ns; /* the job's time that has passed, by the feed that says most */
} MspJobClock;

/* Starts zeroed. */
typedef struct {
  gint64 starts_ns[MSP_CLOCK_STARTS]; /* a ring of the last records' */
  guint64 start_count;
  gint64 front_ns; /* the job has surely reached this; 0 until a record has come */
  gint64 progress_offset_ns;
  gint64 advanced_waited_ns; /* the job's two figures when the front last moved */
  gint64 advanced_progress_ns;
} MspFeedClock;

/* Moves the front, if the last records agree on that. Call it after each batch of them. */
void msp_feed_clock_settle (MspFeedClock *self, MspJobClock *job);

static inline void
msp_feed_clock_see (MspFeedClock *self, MspJobClock *job, gint64 start_ns)
{
  self->starts_ns[self->start_count++ % MSP_CLOCK_STARTS] = start_ns;
  if (self->start_count % MSP_CLOCK_BATCH == 0)
    msp_feed_clock_settle (self, job);
}

/* The front, and beyond it the time for which we have since waited in vain. */
gint64 msp_feed_clock_now_ns (const MspFeedClock *self, const MspJobClock *job);

/* Whether it has been silent for too long, while we waited or while other feeds moved on. */
gboolean msp_feed_clock_is_dormant (const MspFeedClock *self, const MspJobClock *job);
