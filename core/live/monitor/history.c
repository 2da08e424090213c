#include "core/live/monitor/history.h"

#include <math.h>

#define MAX_ROWS 1024
#define MAX_NOTES 100
#define HIGH_SLOWDOWN_SHARE 0.2

static void
note_free (gpointer data)
{
  MspNote *note = &((MspResultNote *)data)->note;

  g_free ((char *)note->code);
  g_free ((char *)note->message);
  msp_fields_free ((MspField *)note->fields, note->n_fields);
  g_free (data);
}

static void
plugin_free (gpointer data)
{
  MspPluginHistory *self = data;

  for (guint i = 0; i < G_N_ELEMENTS (self->reasons); i++)
    msp_reason_clear (&self->reasons[i]);
  g_ptr_array_unref (self->notes);
  g_free (self->name);
  g_free (self->version);
  g_free (self);
}

MspRunHistory *
msp_run_history_new (void)
{
  MspRunHistory *self = g_new0 (MspRunHistory, 1);

  self->tracker = msp_tracker_new ();
  self->rows = g_array_new (FALSE, FALSE, sizeof (MspHistoryRow));
  self->windows_per_row = 1;
  self->plugins = g_ptr_array_new_with_free_func (plugin_free);
  return self;
}

void
msp_run_history_free (MspRunHistory *self)
{
  msp_tracker_free (self->tracker);
  g_array_unref (self->rows);
  g_ptr_array_unref (self->plugins);
  g_free (self);
}

static MspHistoryRow
join_rows (const MspHistoryRow *a, const MspHistoryRow *b)
{
  return (MspHistoryRow){ a->start_ns,
                          b->end_ns,
                          a->window_count + b->window_count,
                          a->record_count + b->record_count,
                          a->step_count + b->step_count,
                          a->steps_ns + b->steps_ns };
}

static void
add_row (MspRunHistory *self, const MspLiveWindow *window)
{
  MspHistoryRow *rows = (MspHistoryRow *)(gpointer)self->rows->data;
  guint count = self->rows->len;
  MspHistoryRow row = { window->start_ns,
                        window->end_ns,
                        1,
                        window->record_count,
                        window->step_count,
                        window->step_count > 0 ? window->step_ns * window->step_count : 0 };

  if (count > 0 && rows[count - 1].window_count < self->windows_per_row)
    {
      rows[count - 1] = join_rows (&rows[count - 1], &row);
      return;
    }
  if (count == MAX_ROWS)
    {
      for (gsize i = 0; i < MAX_ROWS / 2; i++)
        rows[i] = join_rows (&rows[2 * i], &rows[2 * i + 1]);
      g_array_set_size (self->rows, MAX_ROWS / 2);
      self->windows_per_row *= 2;
    }
  g_array_append_val (self->rows, row);
}

static void
keep_note (GPtrArray *notes, const MspResultNote *item)
{
  const MspNote *note = &item->note;

  for (guint i = 0; i < notes->len; i++)
    {
      MspResultNote *known = notes->pdata[i];

      if (known->note.level != note->level || !g_str_equal (known->note.code, note->code))
        continue;
      if (known->rank != item->rank)
        known->rank = MSP_NULL_I32;
      return;
    }
  if (notes->len >= MAX_NOTES && note->level != MSP_NOTE_FAILURE)
    return;

  MspResultNote *copy = g_memdup2 (item, sizeof *item);

  copy->note.code = g_strdup (note->code);
  copy->note.message = g_strdup (note->message);
  copy->note.fields = msp_fields_copy (note->fields, note->n_fields);
  g_ptr_array_add (notes, copy);
}

static MspPluginHistory *
find_plugin (MspRunHistory *self, const MspOutcome *outcome)
{
  for (guint i = 0; i < self->plugins->len; i++)
    if (g_str_equal (((const MspPluginHistory *)self->plugins->pdata[i])->name, outcome->name))
      return self->plugins->pdata[i];

  MspPluginHistory *plugin = g_new0 (MspPluginHistory, 1);

  plugin->name = g_strdup (outcome->name);
  plugin->version = g_strdup (outcome->version);
  plugin->is_requested = outcome->is_requested;
  plugin->notes = g_ptr_array_new_with_free_func (note_free);
  g_ptr_array_add (self->plugins, plugin);
  return plugin;
}

void
msp_run_history_add (MspRunHistory *self, const MspLiveWindow *window, const GPtrArray *outcomes)
{
  self->window_count++;
  self->analysed_count += outcomes != NULL;
  self->incomplete_count += window->is_incomplete;
  self->last_end_ns = window->end_ns;
  add_row (self, window);
  for (guint i = 0; outcomes != NULL && i < outcomes->len; i++)
    {
      const MspOutcome *outcome = outcomes->pdata[i];
      MspPluginHistory *plugin = find_plugin (self, outcome);

      /* What a skipped analyzer lacked says nothing once it has run. */
      if (outcome->status == MSP_OUTCOME_OK && plugin->counts[MSP_OUTCOME_OK] == 0)
        g_ptr_array_set_size (plugin->notes, 0);
      if (plugin->counts[outcome->status]++ == 0 && outcome->status != MSP_OUTCOME_OK)
        msp_reason_set (&plugin->reasons[outcome->status], outcome->reason.id,
                        outcome->reason.fields, outcome->reason.n_fields);
      if (outcome->status == MSP_OUTCOME_OK || plugin->counts[MSP_OUTCOME_OK] == 0)
        for (guint k = 0; k < outcome->notes->len; k++)
          keep_note (plugin->notes, outcome->notes->pdata[k]);
    }
}

/* One block, since an outcome frees its findings with g_free (). */
typedef struct {
  MspFinding finding;
  MspField evidence[3];
  gint32 rank;
} Slowdown;

static void
add_slowdown (MspOutcome *outcome, const MspSender *sender)
{
  const MspPace *pace = &sender->pace;
  double share = pace->step_ns / pace->usual_step_ns - 1;
  Slowdown *self = g_new (Slowdown, 1);

  *self = (Slowdown){
    { .struct_size = sizeof (MspFinding),
      .id = MSP_SLOWDOWN_ID,
      .severity = share >= HIGH_SLOWDOWN_SHARE ? MSP_SEVERITY_HIGH : MSP_SEVERITY_MEDIUM,
      .recoverable_us = msp_real (round (pace->step_ns - pace->usual_step_ns) / 1e3),
      .evidence = self->evidence,
      .n_evidence = G_N_ELEMENTS (self->evidence),
      .ranks = &self->rank,
      .n_ranks = sender->rank != MSP_NULL_I32 },
    { { "step_us", msp_real (round (pace->step_ns) / 1e3) },
      { "usual_step_us", msp_real (round (pace->usual_step_ns) / 1e3) },
      { "slower_share", msp_real (share) } },
    sender->rank,
  };
  g_ptr_array_add (outcome->findings, self);
}

MspOutcome *
msp_monitor_outcome_new (const MspFollowedJob *job, const MspLiveWindow *window)
{
  MspOutcome *outcome = msp_outcome_new ("monitor", MSP_VERSION);

  for (guint i = 0; i < job->senders->len && window->step_count > 0; i++)
    {
      const MspSender *sender = job->senders->pdata[i];

      if (sender->pace.is_slow && !sender->is_silent)
        add_slowdown (outcome, sender);
    }
  return outcome;
}
