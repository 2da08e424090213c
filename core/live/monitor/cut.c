#include "core/live/monitor/cut.h"

#include "core/model/row-map.h"
#include "core/readers/msmonitor/step-marks.h"

/* How long records wait for the end of their step, unless steps are known to be longer. */
#define HOLD_NS (600 * MSP_NS_PER_S)

/* A first or last step with less than this share of its neighbour's device work was cut short. */
#define WHOLE_STEP_SHARE 0.9

struct MspCut {
  const MspCutContext *context;
  MspSender *sender;
  MspPile *pile;
  gboolean is_stepping;
  gboolean is_left_out; /* it marks no steps, while others do */
  gboolean is_fresh;    /* its steps follow on from none that was analysed */
  gint64 item_count;
  GArray *steps;     /* MspStepMark */
  GArray *issues_ns; /* for each piece of device work in the pile: its launch, else its start */
  guint first_step;  /* the window analyses the steps from this one up to the next */
  guint end_step;
  gint64 from_ns; /* and so what was issued from here up to the next */
  gint64 until_ns;
};

static gboolean
is_work (const MspPiled *item)
{
  return item->record.kind == MSP_RECORD_KERNEL || item->record.kind == MSP_RECORD_COMMUNICATION;
}

static MspStepMark *
step_at (const MspCut *self, guint index)
{
  return &g_array_index (self->steps, MspStepMark, index);
}

typedef struct {
  MspCut *cut;
  MspRowMap *launches_by_id;
  GArray *launches_ns;
  GArray *work_ids;
} Survey;

static void
survey_item (const MspPiled *item, gpointer data)
{
  Survey *self = data;
  const MspMonitorRecord *record = &item->record;

  self->cut->item_count++;
  if (item->is_step_mark)
    {
      MspStepMark mark = { record->start_ns, record->start_ns + record->dur_ns, record->thread,
                           item->step };

      g_array_append_val (self->cut->steps, mark);
    }
  else if (is_work (item))
    {
      gboolean knows_launch = item->launch_ns != MSP_NULL_I64;
      gint64 issue_ns = knows_launch ? item->launch_ns : record->start_ns;
      gint64 id = knows_launch ? MSP_NULL_I64 : record->id;

      g_array_append_val (self->cut->issues_ns, issue_ns);
      g_array_append_val (self->work_ids, id);
    }
  else if (record->kind != MSP_RECORD_MARKER && record->id > 0 && self->cut->is_stepping)
    {
      /* Of nested calls with one id, the model takes the last for the launch. */
      gint32 known = msp_row_map_get (self->launches_by_id, record->id);

      if (known != MSP_NO_ROW
          && g_array_index (self->launches_ns, gint64, known) > record->start_ns)
        return;
      msp_row_map_set (self->launches_by_id, record->id, (gint32)self->launches_ns->len);
      g_array_append_val (self->launches_ns, record->start_ns);
    }
}

static void
survey (MspCut *self)
{
  g_autoptr (MspRowMap) launches_by_id = msp_row_map_new ();
  g_autoptr (GArray) launches_ns = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) work_ids = g_array_new (FALSE, FALSE, sizeof (gint64));

  msp_pile_foreach (self->pile, survey_item,
                    &(Survey){ self, launches_by_id, launches_ns, work_ids });
  for (guint i = 0; i < work_ids->len; i++)
    {
      gint32 launch = msp_row_map_get (launches_by_id, g_array_index (work_ids, gint64, i));

      if (launch != MSP_NO_ROW)
        g_array_index (self->issues_ns, gint64, i) = g_array_index (launches_ns, gint64, launch);
    }
  msp_step_marks_settle (self->steps, self->sender->next_step);
}

/* Returns the latest time at which work that has started was issued. */
static gint64
count_work_by_step (MspCut *self)
{
  gint64 front_ns = MSP_NULL_I64;

  for (guint i = 0; i < self->issues_ns->len; i++)
    {
      gint64 issue_ns = g_array_index (self->issues_ns, gint64, i);
      guint low = 0;

      for (guint high = self->steps->len; low < high;)
        if (step_at (self, low + (high - low) / 2)->end_ns <= issue_ns)
          low += (high - low) / 2 + 1;
        else
          high = low + (high - low) / 2;
      if (low < self->steps->len && step_at (self, low)->start_ns <= issue_ns)
        step_at (self, low)->work_count++;
      front_ns = MAX (front_ns, issue_ns);
    }
  return front_ns;
}

static gboolean
has_work_of (const MspStepMark *step, gint64 work_count)
{
  return (double)step->work_count >= WHOLE_STEP_SHARE * (double)work_count;
}

/* The device runs behind the host, so a step is whole once work issued after it has started. If
 * none does, because the job paused or ended, it is whole if it has the usual amount of work. */
static gboolean
is_whole (const MspCut *self, guint index, gint64 work_front_ns)
{
  const MspStepMark *step = step_at (self, index);
  gint64 usual_count =
      index > 0 ? step_at (self, index - 1)->work_count : self->sender->last_work_count;

  if (work_front_ns == MSP_NULL_I64 || step->end_ns <= work_front_ns)
    return TRUE;
  return (self->context->is_last || step->end_ns < self->context->start_ns) && step->work_count > 0
         && has_work_of (step, usual_count);
}

static void
choose_steps (MspCut *self)
{
  gint64 work_front_ns = count_work_by_step (self);
  guint first = 0;

  while (first < self->steps->len && step_at (self, first)->start_ns < self->from_ns)
    first++;
  /* Recording may have begun, or the oldest file that is left may begin, within the first step. */
  if (self->is_fresh && first + 1 < self->steps->len
      && !has_work_of (step_at (self, first), step_at (self, first + 1)->work_count))
    first++;

  self->first_step = self->end_step = first;
  while (self->end_step < self->steps->len && is_whole (self, self->end_step, work_front_ns))
    self->end_step++;
}

static gint64
hold_ns (const MspCut *self)
{
  return MAX (HOLD_NS, 3 * MAX (self->sender->last_step_ns, self->context->job->options.window_ns));
}

MspCut *
msp_cut_new (const MspCutContext *context, MspSender *sender, MspPile *pile)
{
  MspCut *self = g_new0 (MspCut, 1);

  *self = (MspCut){ context, sender, pile };
  self->steps = g_array_new (FALSE, FALSE, sizeof (MspStepMark));
  self->issues_ns = g_array_new (FALSE, FALSE, sizeof (gint64));
  self->is_stepping = sender->last_mark_ns != MSP_NULL_I64
                      && context->start_ns - sender->last_mark_ns < hold_ns (self);
  survey (self);
  self->is_stepping |= self->steps->len > 0;
  self->is_fresh =
      sender->cut_ns == MSP_NULL_I64 || context->start_ns - sender->cut_ns > hold_ns (self);
  self->from_ns = self->is_stepping && !self->is_fresh ? sender->cut_ns : context->start_ns;
  self->is_fresh |= sender->last_step_ns == 0;
  self->until_ns = context->end_ns;
  if (self->is_stepping)
    choose_steps (self);
  return self;
}

void
msp_cut_free (MspCut *self)
{
  g_array_unref (self->steps);
  g_array_unref (self->issues_ns);
  g_free (self);
}

MspSender *
msp_cut_sender (const MspCut *self)
{
  return self->sender;
}

static gboolean
has_steps (const MspCut *self)
{
  return self->end_step > self->first_step;
}

/* Ranks are at most a step or so apart at an edge. One that is further back has stopped, or counts
 * in another way, and holds up nobody. Neither does a step wait twice. */
static void
end_with_step (MspCut *self, const GPtrArray *cuts)
{
  guint end_step = self->end_step;

  for (guint back = 1; back <= 2 && back < self->end_step - self->first_step; back++)
    for (guint i = 0; i < cuts->len; i++)
      {
        const MspCut *other = cuts->pdata[i];
        guint last = self->end_step - 1 - back;

        if (has_steps (other) && step_at (self, last + 1)->end_ns >= self->context->start_ns
            && step_at (other, other->end_step - 1)->step == step_at (self, last)->step)
          end_step = last + 1;
      }
  self->end_step = end_step;
}

static void
settle_span (MspCut *self)
{
  if (has_steps (self))
    {
      self->until_ns = step_at (self, self->end_step - 1)->end_ns;
      if (self->first_step > 0 || self->is_fresh)
        self->from_ns = step_at (self, self->first_step)->start_ns;
    }
  else if (self->is_stepping)
    self->until_ns = self->from_ns;
}

void
msp_cuts_agree (GPtrArray *cuts)
{
  gboolean is_any_stepping = FALSE;

  for (guint i = 0; i < cuts->len; i++)
    is_any_stepping |= ((const MspCut *)cuts->pdata[i])->is_stepping;
  for (guint i = 0; i < cuts->len; i++)
    {
      MspCut *self = cuts->pdata[i];

      self->is_left_out = is_any_stepping && !self->is_stepping;
      if (has_steps (self) && !self->context->is_last)
        end_with_step (self, cuts);
      settle_span (self);
    }
}

/* One pass over the pile, into a draft or into the rest. */
typedef struct {
  const MspCut *cut;
  guint work_index;
  gint32 device;
  MspDraft *draft;
  MspPile *rest;
  gint64 count;
} Pass;

static gint64
next_issue_ns (Pass *self, const MspPiled *item)
{
  /* The bound matters only after a failed read, which ends the run. */
  if (is_work (item) && self->work_index < self->cut->issues_ns->len)
    return g_array_index (self->cut->issues_ns, gint64, self->work_index++);
  return item->record.start_ns;
}

static gboolean
has_stray_end (const MspCut *self, const MspPiled *item)
{
  return item->record.start_ns + item->record.dur_ns > self->context->latest_end_ns;
}

/* Without steps, work is cut in two at the edge. A part of a collective would pass for a fast one
 * of its kind, though, so that goes whole to the window in which it ends, as it does on all ranks.
 */
static gboolean
is_put_off (const MspCut *self, const MspMonitorRecord *record)
{
  return record->kind == MSP_RECORD_COMMUNICATION && !self->is_stepping && !self->context->is_last
         && record->start_ns + record->dur_ns > self->until_ns;
}

/* Work of earlier steps that runs on into these is there too, in no step: the device was not idle
 * meanwhile. */
static void
add_to_draft (const MspPiled *item, gpointer data)
{
  Pass *self = data;
  const MspCut *cut = self->cut;
  gint64 issue_ns = next_issue_ns (self, item);
  MspMonitorRecord record = item->record;
  gboolean runs_on = is_work (item) && record.start_ns + record.dur_ns > cut->from_ns;

  if (issue_ns >= cut->until_ns || (issue_ns < cut->from_ns && !runs_on)
      || (record.device != MSP_NULL_I32 && record.device != self->device)
      || has_stray_end (cut, item) || is_put_off (cut, &record))
    return;
  if (is_work (item) && !cut->is_stepping && !cut->context->is_last)
    record.dur_ns = MIN (record.dur_ns, cut->until_ns - record.start_ns);
  msp_monitor_record_add (&record, self->draft);
  if (issue_ns < cut->from_ns && cut->is_stepping)
    self->draft->kernels.rows[self->draft->kernels.count - 1].launch_ns = issue_ns;
  self->count += record.device == self->device || cut->sender->lanes->len == 1;
}

MspDraft *
msp_cut_make_draft (MspCut *self, guint lane)
{
  if (self->is_left_out || (self->is_stepping && !has_steps (self)))
    return NULL;

  g_autoptr (MspDraft) draft = msp_draft_new ();
  Pass pass = { self, .device = g_array_index (self->sender->lanes, MspLane, lane).device,
                .draft = draft };

  msp_pile_foreach (self->pile, add_to_draft, &pass);
  if (has_steps (self))
    msp_step_marks_add (step_at (self, self->first_step), self->end_step - self->first_step, draft);
  return pass.count > 0 ? g_steal_pointer (&draft) : NULL;
}

static void
add_to_rest (const MspPiled *item, gpointer data)
{
  Pass *self = data;
  const MspCut *cut = self->cut;
  gint64 issue_ns = next_issue_ns (self, item);
  gint64 end_ns = item->record.start_ns + item->record.dur_ns;

  if (has_stray_end (cut, item))
    msp_followed_job_lose (cut->context->job, MSP_LOSS_STRAY, 1, cut->sender->name);
  else if (issue_ns >= cut->until_ns || is_put_off (cut, &item->record))
    {
      msp_pile_add (self->rest, item);
      self->count++;
    }
  else if (is_work (item) && end_ns > cut->until_ns)
    {
      MspPiled part = *item;

      if (cut->is_stepping)
        part.launch_ns = issue_ns;
      else
        {
          part.record.start_ns = cut->until_ns;
          part.record.dur_ns = end_ns - cut->until_ns;
          part.launch_ns = MSP_NULL_I64;
        }
      msp_pile_add (self->rest, &part);
      self->count++;
    }
}

gboolean
msp_cut_finish (MspCut *self, MspPile *rest)
{
  MspSender *sender = self->sender;
  Pass pass = { self, .rest = rest };

  sender->cut_ns = self->until_ns;
  if (has_steps (self))
    {
      const MspStepMark *last = step_at (self, self->end_step - 1);

      sender->last_step_ns = last->end_ns - last->start_ns;
      sender->last_work_count = last->work_count;
      sender->next_step = last->step + 1;
    }
  if (self->is_left_out && self->item_count > 0)
    msp_followed_job_note (self->context->job, MSP_DIAGNOSTIC_WARNING, "monitor.rank-without-steps",
                           sender->name, NULL, 0);

  if (self->context->is_last || self->context->end_ns - self->until_ns > hold_ns (self))
    {
      sender->cut_ns = self->context->end_ns;
      sender->last_step_ns = sender->last_work_count = 0;
    }
  else if (self->is_stepping && !has_steps (self))
    {
      msp_pile_take (rest, self->pile);
      pass.count = self->item_count;
    }
  else
    msp_pile_foreach (self->pile, add_to_rest, &pass);

  sender->is_holding = self->is_stepping && pass.count > 0;
  return pass.count > 0;
}
