/* What happens in a run, as JSON lines for programs. Each call writes one line. */
#pragma once

#include "core/live/monitor/history.h"

#include <stdio.h>

/* @report is NULL for a window without a model. */
void msp_event_window (FILE *stream, const MspFollowedJob *job, const MspLiveWindow *window,
                       const MspReport *report);
void msp_event_change (FILE *stream, const MspLiveWindow *window, MspChangeKind kind,
                       const MspTracked *tracked);
void msp_event_end (FILE *stream, const MspFollowedJob *job, const MspRunHistory *history);

/* The word of those lines and of the catalogue. */
const char *msp_change_name (MspChangeKind kind);
