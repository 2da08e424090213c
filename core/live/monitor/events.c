#include "core/live/monitor/events.h"

#include "core/report/page-json.h"

#define SCHEMA_VERSION 1

const char *
msp_change_name (MspChangeKind kind)
{
  static const char *const names[] = { "appeared", "changed", "cleared" };

  return names[kind];
}

/* @window may be NULL. */
static GString *
begin_event (const char *name, const MspLiveWindow *window)
{
  GString *json = g_string_new (NULL);

  msp_page_open (json, NULL, '{');
  msp_page_put_fields (
      json, MSP_FIELDS ({ "schema", msp_int (SCHEMA_VERSION) }, { "event", msp_text (name) }));
  if (window == NULL)
    return json;

  g_autofree char *start = msp_time_to_text (window->start_ns);
  g_autofree char *end = msp_time_to_text (window->end_ns);

  msp_page_put_fields (json, MSP_FIELDS ({ "start", msp_text (start) }, { "end", msp_text (end) }));
  return json;
}

static void
put_ids (GString *json, const char *key, const GArray *ids)
{
  msp_page_open (json, key, '[');
  for (guint i = 0; i < ids->len; i++)
    msp_page_put (json, NULL, msp_int (g_array_index (ids, gint32, i)), 0);
  msp_page_close (json, ']');
}

static void
put_losses (GString *json, const MspFollowedJob *job)
{
  msp_page_open (json, "losses", '{');
  for (MspLoss loss = 0; loss < MSP_N_LOSSES; loss++)
    msp_page_put (json, msp_loss_name (loss), msp_int (job->losses[loss]), 0);
  msp_page_close (json, '}');
}

void
msp_event_window (FILE *stream, const MspFollowedJob *job, const MspLiveWindow *window,
                  const MspReport *report)
{
  g_autoptr (GString) json = begin_event ("window", window);

  msp_page_put_fields (
      json,
      MSP_FIELDS (
          { "records", msp_int (window->record_count) }, { "steps", msp_int (window->step_count) },
          { "step_us", window->step_count > 0 ? msp_real (window->step_ns / 1e3) : msp_null () },
          { "is_incomplete", msp_bool (window->is_incomplete) }));
  put_ids (json, "ranks", window->ranks);
  put_ids (json, "silent_ranks", window->silent_ranks);
  msp_page_open (json, "plugins", '{');
  for (guint i = 0; report != NULL && i < report->plugins->len; i++)
    {
      const MspOutcome *outcome = ((const MspReportPlugin *)report->plugins->pdata[i])->outcome;

      msp_page_put_fields (
          json, MSP_FIELDS ({ outcome->name, msp_text (msp_status_name (outcome->status)) }));
    }
  msp_page_close (json, '}');
  put_losses (json, job);
  fprintf (stream, "%s}\n", json->str);
}

void
msp_event_change (FILE *stream, const MspLiveWindow *window, MspChangeKind kind,
                  const MspTracked *tracked)
{
  g_autoptr (GString) json = begin_event (msp_change_name (kind), window);
  const MspFinding *finding = &tracked->told->finding;

  msp_page_put_fields (
      json,
      MSP_FIELDS ({ "id", msp_text (finding->id) }, { "plugin", msp_text (tracked->plugin) },
                  { "subject", msp_text (finding->subject) },
                  { "severity", msp_text (msp_severity_name (finding->severity)) },
                  { "title", msp_text (finding->title) }, { "remedy", msp_text (finding->remedy) },
                  { "recoverable_us", finding->recoverable_us }));
  put_ids (json, "ranks", tracked->told->ranks);
  msp_page_open (json, "evidence", '{');
  msp_page_put_fields (json, finding->evidence, finding->n_evidence);
  fprintf (stream, "%s}}\n", json->str);
}

void
msp_event_end (FILE *stream, const MspFollowedJob *job, const MspRunHistory *history)
{
  g_autoptr (GString) json = begin_event ("end", NULL);

  msp_page_put_fields (json, MSP_FIELDS ({ "records", msp_int (job->record_count) },
                                         { "windows", msp_int (history->window_count) }));
  put_losses (json, job);
  fprintf (stream, "%s}\n", json->str);
}
