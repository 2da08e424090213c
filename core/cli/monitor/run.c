#include "core/cli/monitor/run.h"

#include "core/base/error-text.h"
#include "core/cli/delivery.h"
#include "core/live/monitor/events.h"
#include "core/live/monitor/metrics.h"
#include "core/live/monitor/run-report.h"
#include "core/live/monitor/save.h"
#include "core/live/monitor/sources.h"
#include "core/live/monitor/view.h"
#include "core/live/stop.h"
#include "core/report/terminal.h"

#include <malloc.h>
#include <sys/resource.h>

#define WAIT_MS 50
#define STATUS_INTERVAL_US 250000
#define METRICS_INTERVAL_US G_USEC_PER_SEC
#define REPORT_INTERVAL_US (10 * (gint64)G_USEC_PER_SEC)

typedef struct {
  const MspPlan *plan;
  const MspMonitorRequest *request;
  MspFollowedJob *job;
  MspWindowQueue *windows;
  MspInlet inlet;
  MspSources *sources;
  MspRecordSaver *saver;
  MspRunHistory *history;
  MspLiveView view;

  /* The analyzers run beside the reading, since a job whose socket fills up drops records. */
  MspLiveWindow *window;
  GThread *analysis;
  gint is_analysed;

  gint64 next_status_us;
  gint64 next_metrics_us;
  gint64 next_report_us;
  gint64 reported_count; /* windows in the report on disk */
  gboolean has_warned;
} Run;

/* Each rank takes a few descriptors. */
static void
allow_many_files (void)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) != 0)
    return;
  limit.rlim_cur = MAX (limit.rlim_cur, MIN (limit.rlim_max, 65536));
  setrlimit (RLIMIT_NOFILE, &limit);
}

/* Each window needs the memory that the last one freed, and getting it anew page by page took
 * a quarter of the time. Workers start afresh for each window, so they ask for huge pages too. */
static void
keep_freed_memory (void)
{
#ifdef __GLIBC__
  mallopt (M_MMAP_THRESHOLD, 32 << 20);
  mallopt (M_TRIM_THRESHOLD, 64 << 20);
  g_setenv ("GLIBC_TUNABLES",
            "glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=67108864:"
            "glibc.malloc.hugetlb=1",
            FALSE);
#endif
}

static void
run_clear (Run *self)
{
  if (self->analysis != NULL)
    g_ptr_array_unref (g_thread_join (self->analysis));
  g_clear_pointer (&self->window, msp_live_window_free);
  msp_live_view_clear (&self->view);
  g_clear_pointer (&self->sources, msp_sources_free);
  g_clear_pointer (&self->saver, msp_record_saver_free);
  msp_inlet_clear (&self->inlet);
  msp_window_queue_free (self->windows);
  msp_run_history_free (self->history);
  msp_followed_job_free (self->job);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

static gpointer
analyse (gpointer run)
{
  Run *self = run;
  const MspInvocation *invocation = self->plan->invocation;
  MspRunOptions options = { .jobs = invocation->load.jobs,
                            .config = self->plan->config,
                            .catalogue = invocation->catalogue,
                            .is_verbose = invocation->options->is_verbose,
                            .is_in_process = invocation->options->is_in_process };
  GPtrArray *outcomes = msp_selection_run (self->plan->selection, self->window->model, &options);

  g_atomic_int_set (&self->is_analysed, TRUE);
  return outcomes;
}

static void
tell_change (MspChangeKind kind, const MspTracked *tracked, gpointer run)
{
  Run *self = run;

  if (self->request->prints_json)
    msp_event_change (stdout, self->window, kind, tracked);
  else
    msp_live_view_change (&self->view, self->window, kind, tracked);
}

/* Waits for the analysis of the last window, if there is one, and tells its results. */
static void
conclude_window (Run *self)
{
  if (self->window == NULL)
    return;

  g_autoptr (GPtrArray) outcomes = NULL;
  g_autoptr (MspReport) report = NULL;

  if (self->window->model != NULL)
    {
      outcomes = self->analysis != NULL ? g_thread_join (g_steal_pointer (&self->analysis))
                                        : analyse (self);
      g_ptr_array_add (outcomes, msp_monitor_outcome_new (self->job, self->window));
      report = msp_report_new (self->plan->invocation->catalogue, NULL, NULL, outcomes);
    }
  msp_run_history_add (self->history, self->window, outcomes);
  if (self->request->prints_json)
    msp_event_window (stdout, self->job, self->window, report);
  else
    msp_live_view_window (&self->view, self->window, report);
  if (report != NULL)
    msp_tracker_update (self->history->tracker, self->window, report, tell_change, self);
  g_clear_pointer (&self->window, msp_live_window_free);
  fflush (stdout);
}

static gboolean
close_window (Run *self, gint64 now_ns, GError **error)
{
  g_autoptr (GError) cause = NULL;

  conclude_window (self);
  self->window = msp_window_queue_close (self->windows, now_ns, &cause);
  g_atomic_int_set (&self->is_analysed, FALSE);
  if (self->window != NULL && self->window->model != NULL)
    self->analysis = g_thread_try_new ("analyse", analyse, self, NULL);
  if (cause == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static gboolean
write_metrics (const Run *self, GError **error)
{
  return self->request->metrics_path == NULL
         || msp_metrics_write (self->request->metrics_path, self->job, self->history,
                               self->sources != NULL ? msp_sources_client_count (self->sources) : 0,
                               error);
}

static MspRunReport *
write_report (Run *self, GError **error)
{
  const MspInvocation *invocation = self->plan->invocation;
  g_autoptr (MspOutput) output = msp_output_new (
      self->plan->output_dir, (const char *const *)invocation->options->inputs, error);
  g_autoptr (MspRunReport) whole =
      output != NULL ? msp_run_report_new (invocation->catalogue, self->job, self->history,
                                           invocation->diagnostics, error)
                     : NULL;

  return whole != NULL && msp_report_write (whole->report, self->plan->formats, output, error)
             ? g_steal_pointer (&whole)
             : NULL;
}

/* A full disk may pass, so it is no reason to stop following. */
static void
warn_once (Run *self, const GError *cause)
{
  if (cause == NULL || self->has_warned)
    return;

  msp_live_view_erase_status (&self->view);
  fflush (stdout);
  msp_tell (g_strdup (cause->message));
  self->has_warned = TRUE;
}

static void
keep_outputs_current (Run *self)
{
  gint64 now_us = g_get_monotonic_time ();
  g_autoptr (GError) cause = NULL;

  if (now_us >= self->next_report_us && self->history->window_count > self->reported_count)
    {
      MspRunReport *whole = write_report (self, &cause);

      g_clear_pointer (&whole, msp_run_report_free);
      self->reported_count = self->history->window_count;
      self->next_report_us = g_get_monotonic_time () + REPORT_INTERVAL_US;
    }
  if (now_us >= self->next_metrics_us)
    {
      write_metrics (self, cause == NULL ? &cause : NULL);
      self->next_metrics_us = now_us + METRICS_INTERVAL_US;
    }
  warn_once (self, cause);
  if (now_us >= self->next_status_us && !self->request->prints_json)
    {
      gint64 due_ns = msp_window_queue_due_ns (self->windows);
      gint64 due_in_ns = due_ns - msp_sources_now_ns (self->sources);
      const MspFollowOptions *options = &self->job->options;

      msp_live_view_draw_status (
          &self->view, msp_sources_client_count (self->sources),
          due_in_ns <= 2 * options->window_ns + options->lateness_ns ? due_in_ns : MSP_NULL_I64);
      fflush (stdout);
      self->next_status_us = now_us + STATUS_INTERVAL_US;
    }
}

/* A reader that closes our stdout ends the run as Ctrl-C does. */
static gboolean
follow (Run *self, GError **error)
{
  while (!msp_stop_is_requested () && !ferror (stdout) && !msp_sources_have_ended (self->sources))
    {
      gint64 now_ns = msp_sources_now_ns (self->sources);

      if (now_ns < msp_window_queue_due_ns (self->windows))
        msp_sources_read (self->sources, WAIT_MS);
      else if (!close_window (self, now_ns, error))
        return FALSE;
      if (self->analysis == NULL || g_atomic_int_get (&self->is_analysed))
        conclude_window (self);
      keep_outputs_current (self);
    }

  msp_sources_finish (self->sources);
  g_clear_pointer (&self->sources, msp_sources_free);
  while (msp_window_queue_due_ns (self->windows) != G_MAXINT64)
    if (!close_window (self, G_MAXINT64, error))
      return FALSE;
  conclude_window (self);
  return TRUE;
}

static void
print_summary (Run *self, const MspReport *report)
{
  MspTerminal terminal = msp_terminal_detect (stdout);
  g_autofree char *written =
      g_build_filename (self->plan->output_dir, msp_formats_main_path (self->plan->formats), NULL);

  msp_live_view_erase_status (&self->view);
  fflush (stdout);
  msp_invocation_print_remarks (self->plan->invocation, report);
  msp_print_failures (report);
  if (self->request->prints_json)
    {
      msp_event_end (stdout, self->job, self->history);
      return;
    }
  msp_live_view_end (&self->view);
  msp_terminal_write_summary (&terminal, report, written);
}

/* Each output is tried even if another has failed. */
static MspExitStatus
deliver (Run *self, GError **error)
{
  if (self->job->record_count == 0)
    {
      write_metrics (self, NULL);
      msp_error_say (error, MSP_ERROR_INPUT, "monitor.fatal.no-records",
                     MSP_FIELDS ({ "bad", msp_int (self->job->losses[MSP_LOSS_BAD]) }));
      return MSP_EXIT_FAILURE;
    }

  g_autoptr (MspRunReport) whole = write_report (self, error);

  write_metrics (self, *error == NULL ? error : NULL);
  if (self->saver != NULL)
    msp_record_saver_finish (self->saver, *error == NULL ? error : NULL);
  if (whole != NULL)
    print_summary (self, whole->report);
  if (whole == NULL || *error != NULL)
    return MSP_EXIT_FAILURE;
  if (msp_report_has_failure (whole->report))
    return MSP_EXIT_ANALYZER_FAILED;
  return msp_report_count_findings (whole->report, self->plan->fail_on) > 0 ? MSP_EXIT_FAIL_ON
                                                                            : MSP_EXIT_OK;
}

static gboolean
start (Run *self, GError **error)
{
  const MspMonitorRequest *request = self->request;

  self->job = msp_followed_job_new (&request->follow);
  self->windows = msp_window_queue_new (self->job);
  self->history = msp_run_history_new ();
  msp_inlet_init (&self->inlet, self->job, self->windows);
  msp_live_view_init (&self->view, self->plan->invocation->catalogue, self->job, self->history);
  self->view.shows_notices = self->plan->invocation->options->is_verbose;
  msp_stop_catch_signals (FALSE);
  allow_many_files ();
  keep_freed_memory ();
  /* Line by line, the status would flicker. */
  setvbuf (stdout, NULL, _IOFBF, BUFSIZ);
  if (request->workbook_path != NULL)
    {
      self->saver = msp_record_saver_new (request->workbook_path, error);
      if (self->saver == NULL)
        return FALSE;
      self->inlet.tap = msp_record_saver_add;
      self->inlet.tap_data = self->saver;
    }
  self->sources = msp_sources_open ((const char *const *)self->plan->invocation->options->inputs,
                                    request->follows_files, &self->inlet, error);
  return self->sources != NULL && write_metrics (self, error);
}

MspExitStatus
msp_monitor_run (const MspPlan *plan, const MspMonitorRequest *request, GError **error)
{
  g_auto (Run) self = { plan, request };
  g_autoptr (GError) cause = NULL;

  if (!start (&self, error))
    return MSP_EXIT_FAILURE;

  /* What was analysed before a failure is still reported. */
  gboolean is_whole = follow (&self, error);
  MspExitStatus status = deliver (&self, &cause);

  if (is_whole && cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  return is_whole ? status : MSP_EXIT_FAILURE;
}
