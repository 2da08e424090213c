#include "core/cli/watch/analysis.h"

#include "core/base/error.h"
#include "core/cli/pipeline.h"
#include "core/live/stop.h"
#include "core/live/watch/child.h"
#include "core/live/watch/entry.h"
#include "core/live/watch/phrases.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

typedef struct {
  MspExitStatus status;
  MspError kind; /* of the failure */
  gboolean has_died;
  char message[4096];
} Outcome;

static void
run_pipeline (gpointer result, gconstpointer data)
{
  static const MspPipelineDefaults defaults = { .is_silent = TRUE };
  const MspOptions *options = data;
  Outcome *outcome = result;
  g_autoptr (GError) error = NULL;

  /* The warnings are in the report, and would be the same for every capture. */
  if (!options->is_verbose)
    {
      int sink = open ("/dev/null", O_WRONLY | O_CLOEXEC);

      if (sink >= 0)
        dup2 (sink, STDERR_FILENO);
    }
  outcome->status = msp_pipeline_run (options, &defaults, &error);
  if (error == NULL)
    return;
  outcome->kind = error->domain == MSP_ERROR ? (MspError)error->code : MSP_ERROR_INPUT;
  msp_error_ensure_code (&error);
  g_strlcpy (outcome->message, error->message, sizeof outcome->message);
}

static gboolean
attempt (const MspWatchJob *job, const MspOptions *options, Outcome *outcome, GError **error)
{
  MspChild *child = msp_child_start (run_pipeline, options, sizeof *outcome, error);
  const char *ending = child != NULL ? msp_child_finish (child, outcome) : NULL;

  if (child == NULL || (ending != NULL && msp_stop_is_requested ()))
    return FALSE;
  if (ending != NULL)
    {
      g_autofree char *text =
          msp_watch_say (job->catalogue, "died", MSP_FIELDS ({ "cause", msp_text (ending) }));

      *outcome = (Outcome){ MSP_EXIT_FAILURE, MSP_ERROR_INPUT, .has_died = TRUE };
      g_strlcpy (outcome->message, text, sizeof outcome->message);
    }
  if (outcome->status != MSP_EXIT_FAILURE || outcome->kind == MSP_ERROR_INPUT
      || outcome->kind == MSP_ERROR_LIMIT)
    return TRUE;

  /* A full disk or a spoilt configuration is not the capture's fault, so it stays to be done. */
  g_set_error_literal (error, MSP_ERROR, (int)outcome->kind, outcome->message);
  return FALSE;
}

static void
set_message (JsonObject *entry, const char *name, const char *message)
{
  g_autofree char *valid = g_utf8_make_valid (message, -1);

  json_object_set_string_member (entry, name, valid);
}

/* A job that writes to the same names each time leaves nothing to compare with. */
static gboolean
are_unchanged (const GPtrArray *pieces, const char *dir)
{
  for (guint i = 0; i < pieces->len; i++)
    {
      const MspPiece *piece = pieces->pdata[i];
      MspPieceLook look;

      if (!msp_piece_look (dir, piece->path, &look) || look.stamp != piece->look.stamp)
        return FALSE;
    }
  return TRUE;
}

/* The paths of the capture to compare with, which @entry then names; or NULL. */
static char **
choose_baseline (const MspWatchJob *job, const MspArrival *arrival, gint64 own_number,
                 JsonObject *entry)
{
  const MspPiece *first = arrival->pieces->pdata[0];
  gint64 number = job->pinned_capture != 0
                      ? job->pinned_capture
                      : msp_watch_state_previous (job->state, first->facts.start_ns, own_number);
  g_autoptr (GPtrArray) pieces = msp_watch_state_pieces (job->state, number);

  if (job->options->baseline != NULL || number == own_number || number == 0)
    return NULL;
  if (pieces->len == 0 || !are_unchanged (pieces, job->source->dir))
    {
      gboolean exists = number <= msp_watch_state_last_number (job->state);
      g_autofree char *text =
          msp_watch_say (job->catalogue, exists ? "baseline-gone" : "baseline-to-come",
                         MSP_FIELDS ({ "number", msp_int (number) }));

      set_message (entry, "baseline_error", text);
      return NULL;
    }
  json_object_set_int_member (entry, "baseline_capture", number);
  return msp_pieces_paths (pieces, job->source->dir);
}

/* A second try goes without the baseline, which may be what is broken, or what takes the memory. */
static gboolean
analyse (const MspWatchJob *job, MspOptions *options, JsonObject *entry, Outcome *outcome,
         GError **error)
{
  if (!attempt (job, options, outcome, error))
    return FALSE;
  if (outcome->status != MSP_EXIT_FAILURE || (options->baseline == NULL && !outcome->has_died))
    return TRUE;

  g_autofree char *cause = options->baseline != NULL ? g_strdup (outcome->message) : NULL;

  options->baseline = NULL;
  options->baseline_parts = NULL;
  json_object_set_null_member (entry, "baseline_capture");
  if (!attempt (job, options, outcome, error))
    return FALSE;
  if (cause != NULL && outcome->status != MSP_EXIT_FAILURE)
    set_message (entry, "baseline_error", cause);
  return TRUE;
}

static gint64
next_revision (JsonObject *earlier)
{
  double revision = earlier != NULL ? msp_entry_number (earlier, "revision") : 0;

  return fabs (revision) < G_MAXINT32 ? (gint64)revision + 1 : 1;
}

JsonObject *
msp_watch_analyse (const MspWatchJob *job, const MspArrival *arrival, MspExitStatus *status,
                   GError **error)
{
  gint64 number =
      arrival->number != 0 ? arrival->number : msp_watch_state_last_number (job->state) + 1;
  g_autoptr (JsonObject) earlier = msp_watch_state_entry (job->state, number);
  g_autoptr (JsonObject) entry =
      msp_entry_new (arrival, number, next_revision (earlier), job->source->load->ranks);
  g_autofree char *report_dir = g_strdup_printf ("captures/%06" G_GINT64_FORMAT, number);
  g_autofree char *output_dir = g_build_filename (job->output_dir, report_dir, NULL);
  g_auto (GStrv) inputs = msp_pieces_paths (arrival->pieces, job->source->dir);
  g_auto (GStrv) baseline = choose_baseline (job, arrival, number, entry);
  MspOptions options = *job->options;
  Outcome outcome = { 0 };

  options.inputs = inputs;
  options.output_dir = output_dir;
  options.formats = (char *)job->formats;
  options.baseline = baseline != NULL ? baseline[0] : options.baseline;
  options.baseline_parts = (const char *const *)baseline;
  if (!msp_watch_state_check (job->state, error)
      || !analyse (job, &options, entry, &outcome, error))
    return NULL;

  *status = outcome.status;
  if (outcome.status != MSP_EXIT_FAILURE)
    {
      if (!msp_entry_read_report (entry, job->output_dir, report_dir, error))
        return NULL;
    }
  else
    {
      if (earlier != NULL && msp_entry_text (earlier, "report") != NULL)
        {
          json_object_unref (entry);
          entry = g_steal_pointer (&earlier);
        }
      set_message (entry, "error", outcome.message);
    }
  msp_watch_state_put (job->state, number, arrival->pieces, entry);
  return msp_watch_state_check (job->state, error) ? g_steal_pointer (&entry) : NULL;
}
