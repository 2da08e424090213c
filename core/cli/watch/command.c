/* `watch`: analyses each capture that appears in a folder. */
#include "core/base/error.h"
#include "core/cli/delivery.h"
#include "core/cli/watch/analysis.h"
#include "core/cli/watch/patience.h"
#include "core/live/stop.h"
#include "core/live/watch/entry.h"
#include "core/live/watch/index.h"
#include "core/live/watch/phrases.h"
#include "core/report/terminal.h"

#define MAX_PRINTED_FINDINGS 3
/* Two listings must agree before anything is read. */
#define FIRST_INTERVAL_US 200000

typedef struct {
  MspPatienceFlags patience;
  char *count;
  char *baseline_capture;
  gboolean is_once;
} Flags;

static void
flags_clear (Flags *self)
{
  msp_patience_flags_clear (&self->patience);
  g_free (self->count);
  g_free (self->baseline_capture);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flags, flags_clear)

typedef struct {
  MspWatchJob job;
  MspArrivalOptions source;
  MspArrivals *arrivals;
  gboolean is_once;
  gboolean links_pages;
  gboolean is_folder_lost;
  gint64 interval_us;
  gint64 captures_left;
  gint64 n_analysed;
  guint shown_waiting;     /* a hash of what the index shows as waiting */
  gboolean has_told_delay; /* since that last changed */
  MspExitStatus status;
} Watcher;

static void
print_entry (const MspCatalogue *catalogue, JsonObject *entry)
{
  MspTerminal terminal = msp_terminal_detect (stdout);
  g_autoptr (GPtrArray) findings = msp_entry_objects (entry, "findings");
  g_autoptr (GPtrArray) lines = msp_watch_say_caveats (catalogue, entry);
  g_autofree char *scope = msp_watch_say_scope (catalogue, entry);
  g_autofree char *time = msp_watch_say_step_time (catalogue, entry);
  g_autofree char *heading = msp_watch_say (
      catalogue, scope[0] != '\0' ? "heading" : "heading.bare",
      MSP_FIELDS ({ "number", msp_int (json_object_get_int_member (entry, "number")) },
                  { "scope", msp_text (scope) }, { "time", msp_text (time) }));

  for (guint i = 0; i < MIN (findings->len, MAX_PRINTED_FINDINGS); i++)
    g_ptr_array_add (lines, msp_watch_say_finding (catalogue, findings->pdata[i]));
  if (findings->len == 0 && msp_entry_text (entry, "report") != NULL)
    g_ptr_array_add (lines, msp_watch_say (catalogue, "no-findings", NULL, 0));
  msp_terminal_write_paragraph (&terminal, "", TRUE, heading);
  for (guint i = 0; i < lines->len; i++)
    msp_terminal_write_paragraph (&terminal, "  - ", FALSE, lines->pdata[i]);
  fflush (stdout);
}

static gboolean
update_index (Watcher *self, gboolean has_new_entry, GError **error)
{
  g_autoptr (GPtrArray) waiting = msp_arrivals_waiting (self->arrivals);
  MspIndex index = { self->job.state, self->job.catalogue, self->source.dir, waiting,
                     self->links_pages };
  guint hash = 0;

  for (guint i = 0; i < waiting->len; i++)
    {
      const MspPiece *piece = waiting->pdata[i];

      hash = hash * 31 + g_str_hash (piece->path) + piece->look.stage;
    }
  if (hash == self->shown_waiting && !has_new_entry)
    return TRUE;
  self->shown_waiting = hash;
  self->has_told_delay = FALSE;
  return msp_index_write (&index, self->job.output_dir, error);
}

/* Minutes of silence after a capture has come would look like a fault. */
static void
tell_delay (Watcher *self)
{
  const MspPiece *piece = self->has_told_delay ? NULL : msp_arrivals_find_held_up (self->arrivals);

  if (piece == NULL)
    return;
  self->has_told_delay = TRUE;
  msp_tell (msp_watch_say (
      self->job.catalogue, "held-up",
      MSP_FIELDS ({ "source", msp_text (piece->path) },
                  { "seconds",
                    msp_int ((self->source.timeout_us + G_USEC_PER_SEC - 1) / G_USEC_PER_SEC) })));
}

static gboolean
is_done (const Watcher *self)
{
  return self->captures_left == 0 || msp_stop_is_requested ();
}

static gboolean
analyse_arrivals (Watcher *self, GError **error)
{
  while (!is_done (self))
    {
      g_autoptr (MspArrival) arrival = msp_arrivals_next (self->arrivals);
      MspExitStatus status = MSP_EXIT_OK;

      if (arrival == NULL)
        return update_index (self, FALSE, error);

      g_autoptr (JsonObject) entry = msp_watch_analyse (&self->job, arrival, &status, error);

      if (entry == NULL)
        return *error == NULL;
      if (!update_index (self, TRUE, error))
        return FALSE;
      print_entry (self->job.catalogue, entry);
      if (self->status != MSP_EXIT_FAILURE && (status == MSP_EXIT_FAILURE || status > self->status))
        self->status = status;
      self->captures_left -= arrival->number == 0;
      self->n_analysed++;
    }
  return TRUE;
}

/* The trace handler makes its folder late, and a mount may be away for a while. */
static gboolean
poll_folder (Watcher *self, gint64 now_us, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (!msp_arrivals_poll (self->arrivals, now_us, &cause)
      && (self->is_once || !g_error_matches (cause, MSP_ERROR, MSP_ERROR_INPUT)))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  if (cause != NULL && !self->is_folder_lost)
    msp_tell (msp_watch_say (self->job.catalogue, "folder-lost",
                             MSP_FIELDS ({ "cause", msp_text (cause->message) })));
  self->is_folder_lost = cause != NULL;
  return TRUE;
}

static gboolean
follow (Watcher *self, GError **error)
{
  gint64 start_us = g_get_monotonic_time ();
  gint64 now_us = start_us;

  if (!update_index (self, TRUE, error))
    return FALSE;
  for (guint poll = 0; !is_done (self); poll++)
    {
      if (!poll_folder (self, now_us, error) || !analyse_arrivals (self, error))
        return FALSE;
      /* With --once, what is still changing by now is left to the next run. */
      if (is_done (self)
          || (self->is_once
              && (!msp_arrivals_has_candidates (self->arrivals)
                  || (poll > 0 && now_us - start_us >= self->source.timeout_us))))
        break;
      tell_delay (self);
      msp_stop_sleep (poll == 0 ? MIN (self->interval_us, FIRST_INTERVAL_US) : self->interval_us);
      now_us = g_get_monotonic_time ();
    }
  return TRUE;
}

static void
say_farewell (const Watcher *self, const char *index_path)
{
  g_autoptr (GPtrArray) waiting = msp_arrivals_waiting (self->arrivals);

  msp_tell (msp_watch_say (self->job.catalogue, "ended",
                           MSP_FIELDS ({ "count", msp_int (self->n_analysed) },
                                       { "waiting", msp_int (waiting->len) },
                                       { "index", msp_text (index_path) })));
}

static MspExitStatus
watch (Watcher *self, GError **error)
{
  g_autofree char *index_path = g_build_filename (self->job.output_dir, "index.html", NULL);
  g_autoptr (MspWatchState) state =
      msp_watch_state_open (self->job.output_dir, self->source.dir, error);

  if (state == NULL)
    return MSP_EXIT_FAILURE;

  g_autoptr (MspArrivals) arrivals = msp_arrivals_new (&self->source, state);

  self->job.state = state;
  self->arrivals = arrivals;
  msp_stop_catch_signals (TRUE);
  if (!self->is_once)
    msp_tell (msp_watch_say (
        self->job.catalogue, "started",
        MSP_FIELDS ({ "dir", msp_text (self->source.dir) }, { "index", msp_text (index_path) })));
  if (!follow (self, error))
    return MSP_EXIT_FAILURE;
  say_farewell (self, index_path);
  clearerr (stdout);
  return self->status;
}

static gboolean
check_usage (const MspOptions *options, const Flags *flags, GError **error)
{
  const char *dir = options->inputs[0];
  const char *mistake = NULL;

  if (dir == NULL || dir[0] == '\0' || options->inputs[1] != NULL)
    mistake = "name one folder to watch; see --help";
  else if (g_file_test (dir, G_FILE_TEST_EXISTS) && !g_file_test (dir, G_FILE_TEST_IS_DIR))
    mistake = "DIR must be a folder; `msprof-host FILE` analyses a file";
  else if (options->baseline != NULL && flags->baseline_capture != NULL)
    mistake = "give --baseline or --baseline-capture, not both";
  else if (options->baseline != NULL && !g_file_test (options->baseline, G_FILE_TEST_EXISTS))
    mistake = "the path of --baseline does not exist";
  if (mistake != NULL)
    g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "watch: %s", mistake);
  return mistake == NULL;
}

static gboolean
parse_flags (Watcher *self, const Flags *flags, GError **error)
{
  self->is_once = flags->is_once;
  self->captures_left = G_MAXINT64;
  if (!msp_patience_parse (&flags->patience, &self->source, &self->interval_us, error))
    return FALSE;
  if (flags->is_once && flags->patience.timeout == NULL)
    self->source.timeout_us = self->source.settle_us;
  return msp_parse_positive ("--count", flags->count, &self->captures_left, error)
         && msp_parse_positive ("--baseline-capture", flags->baseline_capture,
                                &self->job.pinned_capture, error);
}

MspExitStatus
msp_command_watch (char **arguments, GError **error)
{
  static const MspPipelineDefaults defaults = { "msprof-watch", MSP_DEFAULT_FORMATS };
  g_auto (Flags) flags = { 0 };
  const GOptionEntry entries[] = {
    MSP_OWN_FLAG ("watch", "once", &flags.is_once),
    MSP_OWN_VALUE ("watch", "count", &flags.count, "N"),
    MSP_OWN_VALUE ("watch", "baseline-capture", &flags.baseline_capture, "N"),
    MSP_PATIENCE_ENTRIES (&flags.patience),
    { NULL },
  };
  static const MspRefusal refusals[] = { { "capture", "fatal.watch-choice" },
                                         { "steps", "fatal.watch-choice" },
                                         { "redact", "fatal.watch-redact" },
                                         { NULL } };
  const MspCommandSyntax syntax = { "watch",
                                    MSP_OPTIONS_INPUT | MSP_OPTIONS_ANALYSIS | MSP_OPTIONS_OUTPUT,
                                    entries, refusals };
  g_auto (MspOptions) options = { 0 };
  g_auto (MspPlan) plan = { 0 };
  Watcher self = { 0 };
  MspFormatSet html = 0;

  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;
  /* The plan finds a wrong option now, rather than with the first capture. */
  if (!check_usage (&options, &flags, error) || !parse_flags (&self, &flags, error)
      || !msp_plan_init (&plan, &options, &defaults, error)
      || !msp_formats_parse ("html", &html, error))
    return MSP_EXIT_FAILURE;

  /* The index is made from report.json. */
  g_autofree char *formats =
      g_strconcat ("json,", options.formats != NULL ? options.formats : defaults.formats, NULL);

  self.source.dir = options.inputs[0];
  self.source.load = &plan.invocation->load;
  self.links_pages = (plan.formats & html) != 0;
  self.job.options = &options;
  self.job.catalogue = plan.invocation->catalogue;
  self.job.source = &self.source;
  self.job.output_dir = plan.output_dir;
  self.job.formats = formats;
  msp_invocation_print_remarks (plan.invocation, NULL);
  return watch (&self, error);
}
