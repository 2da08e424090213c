/* Seals a window's drafts as its targets, and copies those as the baseline of the next window. */
#pragma once

#include "core/live/monitor/windows.h"

/* All but the first four start zeroed. */
typedef struct {
  MspFollowedJob *job;
  MspLiveWindow *window;
  MspModel **next_model; /* the window takes it over, and leaves another in its place */
  guint64 memory_budget_bytes;
  MspStepSums sums;
} MspWindowProfiles;

/* Resolves and empties @draft, and adds its steps to those of the sender. */
gboolean msp_window_profiles_add (MspWindowProfiles *self, MspSender *sender, guint lane,
                                  MspDraft *draft, gboolean is_incomplete, GError **error);

gboolean msp_window_profiles_finish (MspWindowProfiles *self, GError **error);

/* The target that stands for the sender's @lane. It borrows from @sender. */
MspProfile msp_sender_profile (const MspSender *sender, guint lane);
