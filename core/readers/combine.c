#include "core/readers/combine.h"

#include "core/readers/kernel-join.h"
#include "core/readers/reconcile.h"
#include "core/readers/repeats.h"
#include "core/readers/runs.h"

#include <math.h>

/* Files of one format with the same kind of data: slices, iterations or repeated exports. */
typedef struct {
  MspDraft *draft;
  MspTopic topics;
  gboolean is_damaged;
} Series;

MspDraft *
msp_combining_take_draft (const MspCombining *self, MspFragment *fragment)
{
  if (self->has_siblings && fragment->device == MSP_NULL_I32)
    return msp_draft_copy (fragment->draft);
  return g_steal_pointer (&fragment->draft);
}

/* Takes the series that @pending starts with out of it. */
static Series
take_series (const MspCombining *self, GPtrArray *pending)
{
  MspFragment *first = g_ptr_array_steal_index (pending, 0);
  Series series = { msp_combining_take_draft (self, first), first->topics,
                    first->damage_count > 0 };
  g_autoptr (GPtrArray) others = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_draft_free);

  for (guint i = 0; i < pending->len;)
    {
      MspFragment *fragment = pending->pdata[i];

      if (fragment->format != first->format || (fragment->topics & series.topics) == 0
          || g_str_equal (fragment->path, first->path))
        {
          i++;
          continue;
        }
      series.topics |= fragment->topics;
      series.is_damaged |= fragment->damage_count > 0;
      g_ptr_array_add (others, msp_combining_take_draft (self, fragment));
      g_ptr_array_remove_index (pending, i);
    }

  /* A copy of a kernel table may have rounded times, which only the join allows for. */
  if (series.topics == MSP_TOPIC_KERNEL_TABLE)
    for (guint i = 0; i < others->len; i++)
      msp_join_kernel_table (series.draft, others->pdata[i]);
  else if (others->len > 0)
    {
      msp_absorb_without_repeats (series.draft, others);
      msp_reconcile_collective_tasks (series.draft);
    }
  return series;
}

typedef struct {
  double first_ns;
  double last_ns;
} Starts;

/* All time, if a start is unknown or there is none. */
static Starts
starts_of (const MspDraft *draft)
{
  Starts starts = { INFINITY, -INFINITY };

  for (gint32 i = 0; i < draft->kernels.count; i++)
    {
      if (draft->kernels.rows[i].start_ns == MSP_NULL_I64)
        return (Starts){ -INFINITY, INFINITY };
      starts.first_ns = MIN (starts.first_ns, (double)draft->kernels.rows[i].start_ns);
      starts.last_ns = MAX (starts.last_ns, (double)draft->kernels.rows[i].start_ns);
    }
  return draft->kernels.count > 0 ? starts : (Starts){ -INFINITY, INFINITY };
}

/* Joined, the kernels of two runs would all count. */
static gboolean
check_same_run (const MspCombining *self, const MspDraft *timeline, const MspDraft *table)
{
  Starts a = starts_of (timeline);
  Starts b = starts_of (table);
  double gap_ns = MAX (a.first_ns - b.last_ns, b.first_ns - a.last_ns);

  if (gap_ns <= (double)MSP_SAME_RUN_GAP_NS)
    return TRUE;
  msp_diagnostics_add (self->diagnostics, MSP_DIAGNOSTIC_DAMAGE, "table.other-run", self->source,
                       MSP_FIELDS ({ "gap_s", msp_int ((gint64)(gap_ns / 1e9)) }));
  return FALSE;
}

static void
join_kernel_table (const MspCombining *self, MspDraft *draft, const Series *table)
{
  MspUnlisted unlisted = msp_join_kernel_table (draft, table->draft);

  /* A damaged table has been reported as such. */
  if (unlisted.count > 0 && !table->is_damaged)
    msp_diagnostics_add (self->diagnostics, MSP_DIAGNOSTIC_WARNING, "table.kernels-unlisted",
                         self->source,
                         MSP_FIELDS ({ "count", msp_int (unlisted.count) },
                                     { "time_us", msp_real (unlisted.time_ns / 1e3) }));
}

static void
join_series (const MspCombining *self, MspDraft *draft, const Series *series)
{
  if (series->topics & (MSP_TOPIC_TASK_COUNTERS | MSP_TOPIC_AICPU_COUNTERS))
    msp_join_task_counters (draft, series->draft);
  else if (series->topics & MSP_TOPIC_KERNEL_TABLE)
    join_kernel_table (self, draft, series);
  else if (series->topics == MSP_TOPIC_SYSTEM_TABLES)
    msp_reconcile_series (draft, series->draft);
  else
    msp_draft_absorb (draft, series->draft);
}

MspDraft *
msp_combine_fragments (const MspCombining *self, const GPtrArray *chosen)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  g_ptr_array_extend (pending, (GPtrArray *)chosen, NULL, NULL);

  Series whole = take_series (self, pending);
  gboolean has_whole_table = whole.topics == MSP_TOPIC_KERNEL_TABLE && !whole.is_damaged;
  while (pending->len > 0)
    {
      Series series = take_series (self, pending);

      if (series.topics != MSP_TOPIC_KERNEL_TABLE
          || check_same_run (self, whole.draft, series.draft))
        {
          join_series (self, whole.draft, &series);
          has_whole_table |= series.topics == MSP_TOPIC_KERNEL_TABLE && !series.is_damaged;
          whole.topics |= series.topics;
        }
      msp_draft_free (series.draft);
    }

  if (((const MspFragment *)chosen->pdata[0])->standing == MSP_STANDING_DIGEST
      && (whole.topics & MSP_TOPIC_KERNEL_TABLE) == 0)
    msp_reconcile_unnamed_tasks (whole.draft);
  if (whole.topics & MSP_TOPIC_ITERATIONS)
    msp_reconcile_iterations (whole.draft, self->source, self->diagnostics);
  if (has_whole_table)
    msp_reconcile_op_totals (whole.draft, self->source, self->diagnostics);
  msp_reconcile_markers (whole.draft);
  return whole.draft;
}
