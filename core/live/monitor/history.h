/* What is kept of the windows that have been analysed, in bounded memory. */
#pragma once

#include "core/live/monitor/tracker.h"

/* One window, or in a long run several in a row. */
typedef struct {
  gint64 start_ns;
  gint64 end_ns;
  gint64 window_count;
  gint64 record_count;
  gint64 step_count;
  double steps_ns; /* summed */
} MspHistoryRow;

/* One analyzer over all windows. */
typedef struct {
  char *name;
  char *version;
  gboolean is_requested;
  guint counts[MSP_OUTCOME_FAILED + 1]; /* windows, by MspOutcomeStatus */
  MspReason reasons[MSP_OUTCOME_FAILED + 1];
  GPtrArray *notes; /* MspResultNote: the first of each code */
} MspPluginHistory;

typedef struct {
  MspTracker *tracker;
  GArray *rows; /* MspHistoryRow */
  gint64 windows_per_row;
  GPtrArray *plugins; /* MspPluginHistory */
  gint64 window_count;
  gint64 analysed_count;
  gint64 incomplete_count;
  gint64 last_end_ns;
} MspRunHistory;

MspRunHistory *msp_run_history_new (void);
void msp_run_history_free (MspRunHistory *self);

/* @outcomes is NULL for a window without a model. The tracker is the caller's to update. */
void msp_run_history_add (MspRunHistory *self, const MspLiveWindow *window,
                          const GPtrArray *outcomes);

/* The monitor's own part of a window's results, just after that has closed. */
MspOutcome *msp_monitor_outcome_new (const MspFollowedJob *job, const MspLiveWindow *window);
