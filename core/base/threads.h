/* Threads, and the cores that they leave idle. Files are read one to a thread. A thread that runs
 * out of files lends its core, and the work on a large file borrows it. So no more than --jobs
 * threads work for long, and with one job nothing is ever shared. */
#pragma once

#include <glib.h>

/* Runs @func on up to @count threads, this one among them, and waits for all. A thread that
 * cannot be had is no failure, so each must take its work from a common store. */
void msp_run_on_threads (GThreadFunc func, gpointer data, guint count);

/* These come in pairs, around a wait. Reclaiming does not wait for the borrower to notice. */
void msp_cores_lend (guint count);
void msp_cores_reclaim (guint count);

/* Negative while a reclaimed core is still in use. */
int msp_cores_count_spare (void);

#define MSP_MAX_HELPERS 7

/* Threads on borrowed cores that all run @func. Only the thread that made this may use it. */
typedef struct {
  void (*func) (gpointer data);
  gpointer data;
  GThread *threads[MSP_MAX_HELPERS];
  guint count;
} MspHelpers;

/* Starts a helper for each spare core, until @max_count have been started in all. */
void msp_helpers_recruit (MspHelpers *self, gsize max_count);
void msp_helpers_join (MspHelpers *self);

typedef void (*MspRangeFunc) (gsize first, gsize end, gpointer data);

/* Calls @func for each run of @grain items out of @count, on this thread and on any spare cores.
 * The runs are the same however many take part, and are begun in order. */
void msp_share_range (gsize count, gsize grain, MspRangeFunc func, gpointer data);
