#include "core/live/monitor/tracker.h"

#include <string.h>

/* It compares with the window before, so it sees a change only once, and the next window shows no
 * sign of it although the job is as slow. */
#define DIFFERENCE_ID "compare.difference"

#define WINDOWS_TO_APPEAR 2
#define WINDOWS_TO_CLEAR 3
/* Each time that a finding comes back, it takes twice as long to clear, this many times over. */
#define MAX_DOUBLINGS 4
#define MAX_INACTIVE 1000

static MspKeptFinding *
keep (const MspReportFinding *folded, const MspLiveWindow *window)
{
  MspKeptFinding *self = g_rc_box_new0 (MspKeptFinding);
  const MspFinding *leader = folded->leader;

  self->ranks = g_array_copy (folded->ranks);
  self->kinds = window->kinds;
  self->has_steps = window->step_count > 0;
  self->finding = (MspFinding){
    .struct_size = sizeof (MspFinding),
    .severity = folded->severity,
    .id = g_strdup (leader->id),
    .subject = g_strdup (leader->subject),
    .variant = g_strdup (leader->variant),
    .recoverable_us = folded->recoverable_us,
    .evidence = msp_fields_copy (leader->evidence, leader->n_evidence),
    .n_evidence = leader->n_evidence,
    .ranks = (const gint32 *)(gpointer)self->ranks->data,
    .n_ranks = self->ranks->len,
    .title = g_strdup (folded->title),
    .remedy = g_strdup (folded->remedy),
  };
  return self;
}

static void
kept_clear (gpointer data)
{
  MspKeptFinding *self = data;
  const MspFinding *finding = &self->finding;
  const char *texts[] = { finding->id, finding->subject, finding->variant, finding->title,
                          finding->remedy };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_free ((char *)texts[i]);
  msp_fields_free ((MspField *)finding->evidence, finding->n_evidence);
  g_array_unref (self->ranks);
}

/* Takes over a reference to @kept, which may be NULL. */
static void
replace (MspKeptFinding **place, MspKeptFinding *kept)
{
  if (*place != NULL)
    g_rc_box_release_full (*place, kept_clear);
  *place = kept;
}

static void
tracked_free (gpointer data)
{
  MspTracked *self = data;

  replace (&self->latest, NULL);
  replace (&self->worst, NULL);
  replace (&self->told, NULL);
  g_free (self->key);
  g_free (self->plugin);
  g_free (self);
}

MspTracker *
msp_tracker_new (void)
{
  MspTracker *self = g_new0 (MspTracker, 1);

  self->items = g_ptr_array_new_with_free_func (tracked_free);
  self->by_key = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
msp_tracker_free (MspTracker *self)
{
  g_hash_table_unref (self->by_key);
  g_ptr_array_unref (self->items);
  g_free (self);
}

static guint
count_shared (const GArray *ids, const GArray *others)
{
  guint count = 0;

  for (guint i = 0, k = 0; i < ids->len && k < others->len;)
    {
      gint32 id = g_array_index (ids, gint32, i);
      gint32 other = g_array_index (others, gint32, k);

      count += id == other;
      i += id <= other;
      k += other <= id;
    }
  return count;
}

static gboolean
is_slowdown (const MspFinding *finding)
{
  return g_str_equal (finding->id, MSP_SLOWDOWN_ID);
}

static gboolean
is_difference (const MspFinding *finding)
{
  return g_str_equal (finding->id, DIFFERENCE_ID);
}

/* Lost records leave gaps that look like idle time, but the step marks that did come are true. */
static gboolean
can_trust (const MspFinding *finding, const MspLiveWindow *window)
{
  return !window->is_incomplete || is_slowdown (finding);
}

static MspTracked *
find_or_add (MspTracker *self, const MspReportFinding *folded, const MspLiveWindow *window)
{
  g_autofree char *key = g_strconcat (folded->leader->id, "\xff", folded->leader->subject, NULL);
  MspTracked *tracked = g_hash_table_lookup (self->by_key, key);

  if (tracked != NULL)
    return tracked;
  tracked = g_new0 (MspTracked, 1);
  tracked->key = g_steal_pointer (&key);
  tracked->plugin = g_strdup (folded->plugin);
  tracked->first_ns = window->start_ns;
  g_ptr_array_add (self->items, tracked);
  g_hash_table_insert (self->by_key, tracked->key, tracked);
  return tracked;
}

static gboolean
is_news (const MspTracked *self)
{
  return self->told == NULL || self->latest->finding.severity > self->told->finding.severity
         || (self->latest->ranks->len > 0
             && count_shared (self->latest->ranks, self->told->ranks) == 0);
}

/* TRUE if it is to be told. */
static gboolean
see (MspTracked *self, const MspReportFinding *folded, const MspLiveWindow *window)
{
  const MspFinding *finding = folded->leader;
  gboolean is_urgent =
      finding->severity == MSP_SEVERITY_HIGH || is_slowdown (finding) || is_difference (finding);

  replace (&self->latest, keep (folded, window));
  if (self->worst == NULL || finding->severity >= self->worst->finding.severity)
    replace (&self->worst, g_rc_box_acquire (self->latest));
  self->window_count++;
  self->miss_count = 0;
  self->last_ns = window->end_ns;
  self->recent_count = is_news (self) ? self->recent_count + 1 : 0;
  return self->recent_count >= (is_urgent ? 1 : WINDOWS_TO_APPEAR);
}

static gboolean
has_run_whole (const MspReport *report, const char *plugin)
{
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspOutcome *outcome = ((const MspReportPlugin *)report->plugins->pdata[i])->outcome;

      if (!g_str_equal (outcome->name, plugin))
        continue;
      for (guint k = 0; k < outcome->notes->len; k++)
        if (((const MspResultNote *)outcome->notes->pdata[k])->note.level == MSP_NOTE_FAILURE)
          return FALSE;
      return outcome->status == MSP_OUTCOME_OK;
    }
  return FALSE;
}

/* Whether the window would have shown the finding, were it still true. */
static gboolean
could_have_seen (const MspTracker *self, const MspTracked *tracked, const MspLiveWindow *window,
                 const MspReport *report)
{
  const MspKeptFinding *latest = tracked->latest;
  const MspTracked *slowdown = g_hash_table_lookup (self->by_key, MSP_SLOWDOWN_ID "\xff");

  if (is_difference (&latest->finding) && slowdown != NULL
      && slowdown->last_update == self->update_count)
    return FALSE;
  return has_run_whole (report, tracked->plugin) && can_trust (&latest->finding, window)
         && (is_slowdown (&latest->finding) || (latest->kinds & ~window->kinds) == 0)
         && (!latest->has_steps || window->step_count > 0)
         && count_shared (latest->ranks, window->ranks) == latest->ranks->len;
}

/* A slowdown has thresholds of its own for coming and going. */
static guint
windows_to_clear (const MspTracked *self)
{
  guint first = is_slowdown (&self->latest->finding) ? 1 : WINDOWS_TO_CLEAR;

  return self->told != NULL ? first << MIN (self->appearance_count - 1, MAX_DOUBLINGS) : first;
}

static gboolean
counts (const MspTracker *self, const MspFinding *finding)
{
  if (is_difference (finding))
    return finding->severity >= MSP_SEVERITY_MEDIUM;

  /* What was a problem and is now a mere notice has cleared. */
  g_autofree char *key = g_strconcat (finding->id, "\xff", finding->subject, NULL);
  const MspTracked *tracked = g_hash_table_lookup (self->by_key, key);

  return finding->severity > MSP_SEVERITY_INFO || tracked == NULL
         || tracked->worst->finding.severity == MSP_SEVERITY_INFO || tracked->appearance_count == 0;
}

static void
forget_old_items (MspTracker *self)
{
  guint inactive_count = 0;

  for (guint i = self->items->len; i-- > 0;)
    {
      const MspTracked *tracked = self->items->pdata[i];

      if (tracked->told == NULL
          && ((tracked->appearance_count == 0 && tracked->recent_count == 0)
              || ++inactive_count > MAX_INACTIVE))
        {
          g_hash_table_remove (self->by_key, tracked->key);
          g_ptr_array_remove_index (self->items, i);
        }
    }
}

void
msp_tracker_update (MspTracker *self, const MspLiveWindow *window, const MspReport *report,
                    MspChangeFunc func, gpointer user_data)
{
  self->update_count++;
  for (guint i = 0; i < report->findings->len; i++)
    {
      const MspReportFinding *folded = report->findings->pdata[i];

      if (!can_trust (folded->leader, window) || !counts (self, folded->leader))
        continue;

      MspTracked *tracked = find_or_add (self, folded, window);
      MspChangeKind kind = tracked->told != NULL ? MSP_CHANGE_CHANGED : MSP_CHANGE_APPEARED;

      tracked->last_update = self->update_count;
      if (!see (tracked, folded, window))
        continue;
      tracked->appearance_count += kind == MSP_CHANGE_APPEARED;
      tracked->recent_count = 0;
      replace (&tracked->told, g_rc_box_acquire (tracked->latest));
      func (kind, tracked, user_data);
    }

  for (guint i = 0; i < self->items->len; i++)
    {
      MspTracked *tracked = self->items->pdata[i];

      if (tracked->last_update == self->update_count
          || !could_have_seen (self, tracked, window, report)
          || ++tracked->miss_count < windows_to_clear (tracked))
        continue;
      tracked->recent_count = 0;
      if (tracked->told != NULL)
        func (MSP_CHANGE_CLEARED, tracked, user_data);
      replace (&tracked->told, NULL);
    }
  forget_old_items (self);
}

static int
compare_gravest_first (gconstpointer left, gconstpointer right)
{
  return (int)(*(MspTracked *const *)right)->latest->finding.severity
         - (int)(*(MspTracked *const *)left)->latest->finding.severity;
}

GPtrArray *
msp_tracker_list_active (const MspTracker *self)
{
  GPtrArray *active = g_ptr_array_new ();

  for (guint i = 0; i < self->items->len; i++)
    if (((const MspTracked *)self->items->pdata[i])->told != NULL)
      g_ptr_array_add (active, self->items->pdata[i]);
  g_ptr_array_sort (active, compare_gravest_first);
  return active;
}
