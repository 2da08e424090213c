/* What happens in a run, for people: lines that scroll, and on a terminal a status below them. */
#pragma once

#include "core/live/monitor/history.h"

typedef struct {
  const MspCatalogue *catalogue;
  const MspFollowedJob *job;
  const MspRunHistory *history;
  gboolean has_status; /* stdout is a terminal that can redraw */
  GString *status;     /* as it stands on the screen */
  gint64 sampled_us;
  gint64 sampled_count;
  double records_per_s;
  gboolean shows_notices; /* findings of the severity `info`; the caller may set it */
} MspLiveView;

void msp_live_view_init (MspLiveView *self, const MspCatalogue *catalogue,
                         const MspFollowedJob *job, const MspRunHistory *history);
void msp_live_view_clear (MspLiveView *self);

/* @report is NULL for a window without a model. */
void msp_live_view_window (MspLiveView *self, const MspLiveWindow *window, const MspReport *report);
void msp_live_view_change (MspLiveView *self, const MspLiveWindow *window, MspChangeKind kind,
                           const MspTracked *tracked);

/* @due_in_ns is the job's time until the next window closes, or null. */
void msp_live_view_draw_status (MspLiveView *self, guint client_count, gint64 due_in_ns);

/* Call it before anything else writes to the terminal. */
void msp_live_view_erase_status (MspLiveView *self);

/* The counts of the whole run. */
void msp_live_view_end (MspLiveView *self);

/* The phrases that the lines and the status share. They append to @text. @name is the catalogue's
 * `monitor.<name>`. */
void msp_live_view_say (const MspLiveView *self, GString *text, const char *name,
                        const MspField *fields, guint32 n_fields);
void msp_live_view_say_losses (const MspLiveView *self, GString *text, gboolean shows_zeros);
void msp_live_view_say_finding (const MspLiveView *self, GString *text, const MspKeptFinding *kept);
