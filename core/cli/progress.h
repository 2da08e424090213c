/* A progress bar on stderr. It shows only on a terminal, and only once work has taken a while. */
#pragma once

#include <glib.h>

typedef struct {
  const char *label;
  gboolean is_enabled;
  gint64 next_draw_us;
  guint n_draws;
} MspProgress;

MspProgress msp_progress_start (const char *label);

/* @progress is an MspProgress. @total is 0 while it is unknown. One thread at a time. */
void msp_progress_update (guint64 done, guint64 total, gpointer progress);

/* Erases the bar. */
void msp_progress_finish (MspProgress *self);
