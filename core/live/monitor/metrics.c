#include "core/live/monitor/metrics.h"

#include "core/live/replace.h"
#include "core/report/text.h"

#include <math.h>

#define PREFIX "msprof_monitor_"

typedef struct {
  FILE *stream;
  const char *family;
  gboolean is_counter;
} Writer;

static void
begin_family (Writer *self, const char *name, const char *type, const char *help)
{
  self->family = name;
  self->is_counter = g_str_equal (type, "counter");
  fprintf (self->stream, "# TYPE " PREFIX "%s %s\n# HELP " PREFIX "%s %s\n", name, type, name,
           help);
}

static void
put_label_value (FILE *stream, MspCell value)
{
  char buffer[MSP_NUMBER_SIZE];
  g_autofree char *text = msp_text_neutralize (
      value.type == MSP_TYPE_TEXT ? value.as.text : msp_number_to_text (value, buffer));

  fputc ('"', stream);
  for (const char *at = text; *at != '\0'; at++)
    {
      if (*at == '"' || *at == '\\')
        fputc ('\\', stream);
      fputc (*at, stream);
    }
  fputc ('"', stream);
}

/* An unknown value has no sample, and a null label is left out. */
static void
put_sample (const Writer *self, MspCell value, const MspField *labels, guint32 n_labels)
{
  char buffer[MSP_NUMBER_SIZE];
  guint count = 0;

  if (value.type == MSP_TYPE_NULL || (value.type == MSP_TYPE_F64 && !isfinite (value.as.real)))
    return;
  fprintf (self->stream, PREFIX "%s%s", self->family, self->is_counter ? "_total" : "");
  for (guint32 i = 0; i < n_labels; i++)
    if (labels[i].value.type != MSP_TYPE_NULL)
      {
        fprintf (self->stream, "%c%s=", count++ > 0 ? ',' : '{', labels[i].name);
        put_label_value (self->stream, labels[i].value);
      }
  fprintf (self->stream, "%s %s\n", count > 0 ? "}" : "", msp_number_to_text (value, buffer));
}

static MspField
label_of (const MspSender *sender)
{
  return sender->rank != MSP_NULL_I32 ? (MspField){ "rank", msp_int (sender->rank) }
                                      : (MspField){ "source", msp_text (sender->name) };
}

static void
put_by_kind (const Writer *self, const GPtrArray *senders, gboolean is_time)
{
  for (guint i = 0; i < senders->len; i++)
    for (MspRecordKind kind = 0; kind < MSP_N_ACTIVITY_KINDS; kind++)
      {
        const MspSender *sender = senders->pdata[i];

        if (sender->record_counts[kind] > 0)
          put_sample (
              self,
              is_time ? msp_real ((double)sender->record_time_ns[kind] / 1e9)
                      : msp_int (sender->record_counts[kind]),
              MSP_FIELDS (label_of (sender), { "kind", msp_text (msp_record_kind_name (kind)) }));
      }
}

static const MspLane *
lane_at (const GPtrArray *senders, guint index, guint lane)
{
  const GArray *lanes = ((const MspSender *)senders->pdata[index])->lanes;

  return lane < lanes->len ? &g_array_index (lanes, MspLane, lane) : NULL;
}

static MspCell
mean_s (double total_ns, gint64 count)
{
  return count > 0 ? msp_real (round (total_ns / (double)count) / 1e9) : msp_null ();
}

static void
put_senders (Writer *self, const GPtrArray *senders)
{
  const MspLane *lane = NULL;

  begin_family (self, "records", "counter", "Records received.");
  put_by_kind (self, senders, FALSE);
  begin_family (self, "record_seconds", "counter", "Their summed duration.");
  put_by_kind (self, senders, TRUE);
  begin_family (self, "last_record_timestamp_seconds", "gauge", "When the last record arrived.");
  for (guint i = 0; i < senders->len; i++)
    put_sample (self, msp_int (((const MspSender *)senders->pdata[i])->heard_us / G_USEC_PER_SEC),
                MSP_FIELDS (label_of (senders->pdata[i])));
  begin_family (self, "steps", "counter", "Steps analysed.");
  for (guint i = 0; i < senders->len; i++)
    put_sample (self, msp_int (lane_at (senders, i, 0)->whole.step_count),
                MSP_FIELDS (label_of (senders->pdata[i])));
  begin_family (self, "step_seconds", "gauge", "Mean step time in the last window with steps.");
  for (guint i = 0; i < senders->len; i++)
    put_sample (self,
                mean_s (lane_at (senders, i, 0)->latest.step_ns,
                        lane_at (senders, i, 0)->latest.step_count),
                MSP_FIELDS (label_of (senders->pdata[i])));
  begin_family (self, "step_part_seconds", "gauge", "Where that time went.");
  for (guint i = 0; i < senders->len; i++)
    for (guint k = 0; (lane = lane_at (senders, i, k)) != NULL; k++)
      for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
        if (part != MSP_PART_COPY)
          put_sample (self, mean_s (lane->latest.part_ns[part], lane->latest.step_count),
                      MSP_FIELDS (label_of (senders->pdata[i]),
                                  { "device", msp_int32 (lane->device) },
                                  { "part", msp_text (msp_step_part_name (part)) }));
}

static void
put_analysis (Writer *self, const MspRunHistory *history)
{
  g_autoptr (GPtrArray) active = msp_tracker_list_active (history->tracker);

  begin_family (self, "windows", "counter", "Windows closed.");
  put_sample (self, msp_int (history->window_count), NULL, 0);
  begin_family (self, "incomplete_windows", "counter", "Those that lost too much to be judged.");
  put_sample (self, msp_int (history->incomplete_count), NULL, 0);
  begin_family (self, "window_end_timestamp_seconds", "gauge", "The end of the last one.");
  put_sample (self,
              history->window_count > 0 ? mean_s ((double)history->last_end_ns, 1) : msp_null (),
              NULL, 0);
  begin_family (self, "plugin_failures", "counter", "Windows in which an analyzer failed.");
  for (guint i = 0; i < history->plugins->len; i++)
    {
      const MspPluginHistory *plugin = history->plugins->pdata[i];

      put_sample (self, msp_int (plugin->counts[MSP_OUTCOME_FAILED]),
                  MSP_FIELDS ({ "plugin", msp_text (plugin->name) }));
    }
  begin_family (self, "finding", "gauge", "1 for each active finding.");
  for (guint i = 0; i < active->len; i++)
    {
      const MspFinding *finding = &((const MspTracked *)active->pdata[i])->told->finding;

      put_sample (self, msp_int (1),
                  MSP_FIELDS ({ "id", msp_text (finding->id) },
                              { "subject", msp_text (finding->subject) },
                              { "severity", msp_text (msp_severity_name (finding->severity)) }));
    }
}

typedef struct {
  const MspFollowedJob *job;
  const MspRunHistory *history;
  guint client_count;
} State;

static gboolean
put_all (FILE *stream, gconstpointer data, G_GNUC_UNUSED GError **error)
{
  const State *state = data;
  g_autoptr (GPtrArray) senders = msp_followed_job_list (state->job);
  Writer self = { stream };

  put_senders (&self, senders);
  begin_family (&self, "losses", "counter", "What did not reach the analysis.");
  for (MspLoss loss = 0; loss < MSP_N_LOSSES; loss++)
    put_sample (&self, msp_int (state->job->losses[loss]),
                MSP_FIELDS ({ "what", msp_text (msp_loss_name (loss)) }));
  begin_family (&self, "clients", "gauge", "Clients connected to the socket.");
  put_sample (&self, msp_int (state->client_count), NULL, 0);
  put_analysis (&self, state->history);
  fputs ("# EOF\n", stream);
  return TRUE;
}

gboolean
msp_metrics_write (const char *path, const MspFollowedJob *job, const MspRunHistory *history,
                   guint client_count, GError **error)
{
  return msp_replace_file (path, FALSE, put_all, &(State){ job, history, client_count }, error);
}
