#include "core/report/fold.h"

#include "core/host/findings-table.h"

#include <math.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static GArray *
ids_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (gint32));
}

static int
compare_ids (gconstpointer left, gconstpointer right)
{
  return COMPARE (*(const gint32 *)left, *(const gint32 *)right);
}

void
msp_ids_normalize (GArray *ids)
{
  gint32 previous = MSP_NULL_I32;
  guint n_kept = 0;

  g_array_sort (ids, compare_ids);
  for (guint i = 0; i < ids->len; i++)
    if (g_array_index (ids, gint32, i) != previous)
      {
        previous = g_array_index (ids, gint32, i);
        g_array_index (ids, gint32, n_kept++) = previous;
      }
  g_array_set_size (ids, n_kept);
}

static void
finding_free (gpointer data)
{
  MspReportFinding *finding = data;

  g_free (finding->title);
  g_free (finding->remedy);
  g_array_unref (finding->ranks);
  g_array_unref (finding->steps);
  g_array_unref (finding->rank_times);
  g_free (finding);
}

/* An unknown time is less than any known one. */
static double
worth_us (const MspFinding *finding)
{
  MspCell time = finding->recoverable_us;

  if (time.type == MSP_TYPE_I64)
    return (double)time.as.integer;
  return time.type == MSP_TYPE_F64 && isfinite (time.as.real) ? time.as.real : -INFINITY;
}

/* Negative if @a is the more valuable. */
static int
compare_worth (const MspFinding *a, const MspFinding *b)
{
  int by_time = COMPARE (worth_us (b), worth_us (a));

  return by_time != 0 ? by_time : COMPARE (b->severity, a->severity);
}

static gboolean
bounds_ranks (const MspReportFinding *finding)
{
  return (finding->leader->flags & MSP_FINDING_BOUNDS_RANKS) != 0
         && finding->recoverable_us.type != MSP_TYPE_NULL;
}

static double
folded_worth_us (const MspReportFinding *finding)
{
  return finding->recoverable_us.type != MSP_TYPE_NULL ? finding->recoverable_us.as.real
                                                       : -INFINITY;
}

static int
compare_findings (gconstpointer left, gconstpointer right)
{
  const MspReportFinding *a = *(MspReportFinding *const *)left;
  const MspReportFinding *b = *(MspReportFinding *const *)right;
  int order = COMPARE (folded_worth_us (b), folded_worth_us (a));

  if (order == 0)
    order = COMPARE (bounds_ranks (b), bounds_ranks (a));
  if (order == 0)
    order = COMPARE (b->severity, a->severity);

  if (order == 0)
    order = strcmp (a->leader->id, b->leader->id);
  return order != 0 ? order : g_strcmp0 (a->leader->subject, b->leader->subject);
}

static MspReportFinding *
finding_new (const char *plugin, const MspFinding *leader)
{
  MspReportFinding *finding = g_new0 (MspReportFinding, 1);

  finding->plugin = plugin;
  finding->leader = leader;
  finding->ranks = ids_new ();
  finding->steps = ids_new ();
  finding->rank_times = g_array_new (FALSE, FALSE, sizeof (MspRankTime));
  return finding;
}

static void
join_finding (MspReportFinding *folded, const MspFinding *part)
{
  if (compare_worth (part, folded->leader) < 0)
    folded->leader = part;
  folded->severity = MAX (folded->severity, part->severity);
  g_array_append_vals (folded->ranks, part->ranks, part->n_ranks);
  g_array_append_vals (folded->steps, part->steps, part->n_steps);
  for (guint32 i = 0; i < part->n_ranks; i++)
    {
      MspRankTime time = { part->ranks[i], worth_us (part) };

      if (time.rank != MSP_NULL_I32 && isfinite (time.recoverable_us))
        g_array_append_val (folded->rank_times, time);
    }
}

static int
compare_rank_times (gconstpointer left, gconstpointer right)
{
  const MspRankTime *a = left;
  const MspRankTime *b = right;

  return a->rank != b->rank ? COMPARE (a->rank, b->rank)
                            : COMPARE (b->recoverable_us, a->recoverable_us);
}

static void
keep_longest_of_each_rank (GArray *times)
{
  MspRankTime *items = (MspRankTime *)(gpointer)times->data;
  guint n_kept = 0;

  g_array_sort (times, compare_rank_times);
  for (guint i = 0; i < times->len; i++)
    if (n_kept == 0 || items[i].rank != items[n_kept - 1].rank)
      items[n_kept++] = items[i];
  g_array_set_size (times, n_kept);
}

static void
finish_finding (MspReportFinding *folded, const MspCatalogue *catalogue)
{
  const MspFinding *leader = folded->leader;

  msp_ids_normalize (folded->ranks);
  msp_ids_normalize (folded->steps);
  keep_longest_of_each_rank (folded->rank_times);
  folded->recoverable_us =
      isfinite (worth_us (leader)) ? msp_real (worth_us (leader)) : msp_null ();
  folded->title = msp_finding_word (leader, "title", catalogue);
  folded->remedy = msp_finding_word (leader, "remedy", catalogue);
}

static void
fold_outcome_findings (GPtrArray *findings, const MspOutcome *outcome)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < outcome->findings->len; i++)
    {
      const MspFinding *part = outcome->findings->pdata[i];
      g_autofree char *key = g_strconcat (part->id, "\xff", part->subject, NULL);
      MspReportFinding *folded = g_hash_table_lookup (by_key, key);

      if (folded == NULL)
        {
          folded = finding_new (outcome->name, part);
          g_ptr_array_add (findings, folded);
          g_hash_table_insert (by_key, g_steal_pointer (&key), folded);
        }
      join_finding (folded, part);
    }
}

static gboolean
is_within (const GArray *ids, GArray *others)
{
  for (guint i = 0; i < ids->len; i++)
    if (!g_array_binary_search (others, &g_array_index (ids, gint32, i), compare_ids, NULL))
      return FALSE;
  return ids->len > 0;
}

/* What one rank could gain on its own, the job gains only until another rank is the slowest. */
static void
apply_bound (GPtrArray *findings, const MspReportFinding *bound)
{
  for (guint i = 0; i < findings->len; i++)
    {
      MspReportFinding *other = findings->pdata[i];

      if (!bounds_ranks (other) && folded_worth_us (other) > folded_worth_us (bound)
          && is_within (other->ranks, bound->ranks))
        other->recoverable_us = bound->recoverable_us;
    }
}

/* Trivia must not open the report. Where no time is worth more, the findings without one, which
 * say where the step goes or may be grave, come first. */
static void
move_trivia_back (GPtrArray *findings)
{
  guint n_timed = 0;

  for (; n_timed < findings->len; n_timed++)
    {
      const MspReportFinding *finding = findings->pdata[n_timed];

      if (!isfinite (worth_us (finding->leader)))
        break;
      if (finding->severity != MSP_SEVERITY_INFO)
        return;
    }
  for (guint i = 0; i < n_timed; i++)
    g_ptr_array_add (findings, g_ptr_array_steal_index (findings, 0));
}

GPtrArray *
msp_fold_findings (const GPtrArray *outcomes, const MspCatalogue *catalogue)
{
  GPtrArray *findings = g_ptr_array_new_with_free_func (finding_free);

  for (guint i = 0; i < outcomes->len; i++)
    fold_outcome_findings (findings, outcomes->pdata[i]);
  for (guint i = 0; i < findings->len; i++)
    finish_finding (findings->pdata[i], catalogue);
  for (guint i = 0; i < findings->len; i++)
    if (bounds_ranks (findings->pdata[i]))
      apply_bound (findings, findings->pdata[i]);
  g_ptr_array_sort (findings, compare_findings);
  move_trivia_back (findings);
  return findings;
}
