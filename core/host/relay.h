/* Splits a run between processes. What workers say in map is recorded where the profile is, and
 * replayed where reduce runs, which checks it as if it came from its own workers. */
#pragma once

#include "core/host/host.h"
#include "core/host/pool.h"

/* One of the two functions is set. */
struct MspRelay {
  /* The run only maps the profiles that are not absent, and its outcomes mean nothing. An analyzer
   * stops at the first profile on which it fails. */
  void (*record) (const char *analyzer, guint profile, const MspEvent *event, gpointer user_data);
  /* No worker maps. This gives a call's events in turn, each borrowed until the next. The calls of
   * an analyzer come in order. */
  MspEvent (*replay) (const char *analyzer, guint profile, gpointer user_data);
  gpointer user_data;
};

static inline gboolean
msp_run_is_recording (const MspRunOptions *options)
{
  return options->relay != NULL && options->relay->record != NULL;
}
