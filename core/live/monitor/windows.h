/* Sorts records into windows by their start, and seals each window as a model. */
#pragma once

#include "core/live/monitor/job.h"
#include "core/model/model.h"

/* A window that has closed. */
typedef struct {
  gint64 start_ns;
  gint64 end_ns;
  gint64 record_count;
  MspModel *model; /* with the last window that had one as baseline; NULL if no step ended */
  GArray *ranks;   /* gint32, ascending: those in the model */
  GArray *silent_ranks;
  guint kinds; /* a bit for each MspRecordKind in the model */
  guint step_count;
  double step_ns;         /* the mean over ranks and steps; NaN without steps */
  gboolean is_incomplete; /* so many records were lost that gaps in it mean nothing */
} MspLiveWindow;

void msp_live_window_free (MspLiveWindow *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspLiveWindow, msp_live_window_free)

typedef struct MspWindowQueue MspWindowQueue;

/* Borrows @job. */
MspWindowQueue *msp_window_queue_new (MspFollowedJob *job);
void msp_window_queue_free (MspWindowQueue *self);

/* Keeps @record for its window, or counts it as late. Its times must be known. */
void msp_window_queue_add (MspWindowQueue *self, MspSender *sender, const MspMonitorRecord *record);

/* Notes that @sender dropped @count records at about @time_ns. */
void msp_window_queue_add_gap (MspWindowQueue *self, MspSender *sender, gint64 time_ns,
                               gint64 count);

/* When the job's time reaches this, the first window is due. G_MAXINT64 if there is none. */
gint64 msp_window_queue_due_ns (const MspWindowQueue *self);

/* Closes the first window. @now_ns is the job's time, or G_MAXINT64 if no record will follow.
 * Gives NULL without an error if there is nothing to tell of it. */
MspLiveWindow *msp_window_queue_close (MspWindowQueue *self, gint64 now_ns, GError **error);
