/* Follows sources up to sealed windows, without analyzers, and sums up what those hold. */
#pragma once

#include "core/live/monitor/sources.h"
#include "tests/monitor/suites.h"

typedef struct {
  MspFollowedJob *job;
  MspWindowQueue *windows;
  MspInlet inlet;
  MspSources *sources;

  guint window_count;
  guint incomplete_count;
  guint silent_count;
  guint uneven_count; /* windows whose ranks differ in their steps */
  gint64 kernel_ns;   /* of the targets' kernels, leaving out those of other windows' steps */
  gint64 idle_ns;     /* in all steps but the job's first */
  guint64 last_target_rows;
} Rig;

void rig_clear (Rig *self);

/* With no memory to spare, so that whatever can go to disk does. */
void rig_open (Rig *self, const char *path, gboolean follows, gint64 window_ms, gint64 lateness_ms);

void close_until (Rig *self, gint64 now_ns);

void read_available (Rig *self);

void read_until_bytes (Rig *self, guint64 byte_count);

void finish (Rig *self);

const MspSender *sender_of (const Rig *self, gint32 rank);

const MspStepSums *sums_of (const Rig *self, gint32 rank);

void assert_nothing_lost (const Rig *self);

/* The fake job's devices work without a gap from start to end. */
void assert_analysed_once (const Rig *self, const MspFakeJob *job);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)
