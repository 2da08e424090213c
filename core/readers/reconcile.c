#include "core/readers/reconcile.h"

#include "core/model/resolve.h"
#include "core/model/row-map.h"
#include "core/model/sort.h"
#include "core/readers/ascend/task-kinds.h"

#include <math.h>

/* Totals are rounded line by line. */
#define TOLERATED_SHARE 0.02
#define TOLERATED_NS 10000

#define COLLECTIVE_LOOKBACK_ROWS 64

static gboolean
has_other_steps (const MspDraft *self)
{
  for (gint32 i = 0; i < self->host_events.count; i++)
    if (self->host_events.rows[i].kind == MSP_HOST_STEP)
      return TRUE;
  for (gint32 i = 0; i < self->kernels.count; i++)
    if (self->kernels.rows[i].step != MSP_NULL_I32)
      return TRUE;
  return self->recorded_steps.count > 0;
}

static double
work_ns (const MspDraft *self, gint32 first_kernel, gint32 end_kernel)
{
  double sum_ns = 0;

  for (gint32 i = first_kernel; i < end_kernel; i++)
    if (self->kernels.rows[i].kind != 0)
      sum_ns += (double)MAX (self->kernels.rows[i].dur_ns, 0);
  return sum_ns;
}

static double
work_within_ns (const MspDraft *self, const MspStepRow *step)
{
  gint64 end_ns = 0;

  if (!msp_span_is_known (step->start_ns, step->dur_ns)
      || __builtin_add_overflow (step->start_ns, step->dur_ns, &end_ns))
    return 0;
  return work_ns (self, msp_draft_seek (self, MSP_TABLE_KERNELS, step->start_ns),
                  msp_draft_seek (self, MSP_TABLE_KERNELS, end_ns));
}

/* The step table lists every iteration, exported or not, and each model counts its own. */
static double
keep_busiest_iterations (MspDraft *self)
{
  g_autoptr (MspRowMap) by_id = msp_row_map_new ();
  g_autofree gint32 *targets = msp_draft_row_numbers (self, MSP_TABLE_STEPS);
  g_autofree double *held_ns = g_new0 (double, self->steps.count);
  double covered_ns = 0;

  for (gint32 i = 0; i < self->steps.count; i++)
    {
      gint32 rival = msp_row_map_get (by_id, self->steps.rows[i].step);
      double rival_ns = rival != MSP_NO_ROW ? held_ns[rival] : 0;

      held_ns[i] = work_within_ns (self, &self->steps.rows[i]);
      if (held_ns[i] <= rival_ns)
        {
          targets[i] = MSP_NO_ROW;
          continue;
        }
      if (rival != MSP_NO_ROW)
        targets[rival] = MSP_NO_ROW;
      msp_row_map_set (by_id, self->steps.rows[i].step, i);
      covered_ns += held_ns[i] - rival_ns;
    }
  msp_draft_merge_rows (self, MSP_TABLE_STEPS, targets);
  return covered_ns;
}

void
msp_reconcile_iterations (MspDraft *self, const char *source, MspDiagnostics *diagnostics)
{
  if (has_other_steps (self))
    msp_draft_clear_table (self, MSP_TABLE_STEPS);
  if (self->steps.count == 0 || self->kernels.count == 0)
    return;

  msp_draft_sort (self, MSP_TABLE_KERNELS);
  if (keep_busiest_iterations (self) >= work_ns (self, 0, self->kernels.count) / 2)
    return;
  msp_draft_clear_table (self, MSP_TABLE_STEPS);
  msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "profile.iterations-unused", source,
                       NULL, 0);
}

void
msp_reconcile_unnamed_tasks (MspDraft *self)
{
  for (gint32 i = 0; i < self->kernels.count; i++)
    {
      MspKernelRow *task = &self->kernels.rows[i];
      const char *type = msp_draft_text (self, task->task_type);

      if (task->name == task->task_type
          && (g_str_equal (type, "KERNEL_AICPU") || g_str_equal (type, "AI_CPU")))
        task->kind = MSP_KERNEL_COMPUTE;
    }
}

void
msp_reconcile_markers (MspDraft *self)
{
  g_autoptr (MspRowMap) on_host = msp_row_map_new ();
  g_autofree gint32 *targets = msp_draft_row_numbers (self, MSP_TABLE_MARKERS);
  const MspMarkerRow *rows = self->markers.rows;

  for (gint32 i = 0; i < self->markers.count; i++)
    if (rows[i].start_ns != MSP_NULL_I64 && rows[i].device_start_ns == MSP_NULL_I64)
      msp_row_map_set (on_host, rows[i].connection_id, i);
  for (gint32 i = 0; i < self->markers.count; i++)
    {
      gint32 host_side = msp_row_map_get (on_host, rows[i].connection_id);

      if (rows[i].start_ns != MSP_NULL_I64 || host_side == MSP_NO_ROW)
        continue;
      targets[i] = host_side;
      msp_row_map_set (on_host, rows[i].connection_id, MSP_NO_ROW);
    }
  msp_draft_merge_rows (self, MSP_TABLE_MARKERS, targets);
}

/* MSP_NO_ROW unless exactly one is running. The collectives are in start order. */
static gint32
find_running_collective (const MspDraft *self, gint64 time_ns)
{
  const MspCollectiveRow *rows = self->collectives.rows;
  gint32 end = msp_draft_seek (self, MSP_TABLE_COLLECTIVES, time_ns);
  gint32 found = MSP_NO_ROW;

  for (gint32 i = MAX (end - COLLECTIVE_LOOKBACK_ROWS, 0); i < end; i++)
    if (rows[i].dur_ns >= 0
        && (guint64)time_ns - (guint64)rows[i].start_ns <= (guint64)rows[i].dur_ns)
      {
        if (found != MSP_NO_ROW)
          return MSP_NO_ROW;
        found = i;
      }
  return found;
}

void
msp_reconcile_collective_tasks (MspDraft *self)
{
  if (self->collective_tasks.count > 0)
    msp_draft_sort (self, MSP_TABLE_COLLECTIVES);
  for (gint32 i = 0; i < self->collective_tasks.count; i++)
    {
      MspCollectiveTaskRow *task = &self->collective_tasks.rows[i];

      if (task->collective == MSP_NO_ROW && task->start_ns != MSP_NULL_I64)
        task->collective = find_running_collective (self, task->start_ns);
    }
}

void
msp_reconcile_series (MspDraft *self, MspDraft *summaries)
{
  g_autoptr (MspRowMap) sampled = msp_row_map_new ();
  gint32 sampled_count = self->counter_series.count;

  msp_draft_absorb (self, summaries);

  g_autofree gint32 *targets = msp_draft_row_numbers (self, MSP_TABLE_COUNTER_SERIES);
  for (gint32 i = 0; i < self->counter_series.count; i++)
    if (i < sampled_count)
      msp_row_map_set (sampled, self->counter_series.rows[i].resource, i);
    else if (msp_row_map_get (sampled, self->counter_series.rows[i].resource) != MSP_NO_ROW)
      targets[i] = MSP_NO_ROW;
  msp_draft_merge_rows (self, MSP_TABLE_COUNTER_SERIES, targets);
  msp_draft_drop_orphans (self, MSP_TABLE_SYSTEM_COUNTERS, "series");
}

static gint64
sum_or_null (gint64 a, gint64 b)
{
  gint64 sum = 0;

  return a < 0 || b < 0 || __builtin_add_overflow (a, b, &sum) ? MSP_NULL_I64 : sum;
}

static void
merge_totals_of_one_type (MspDraft *self)
{
  g_autoptr (MspRowMap) by_type = msp_row_map_new ();
  g_autofree gint32 *targets = msp_draft_row_numbers (self, MSP_TABLE_OP_TOTALS);

  for (gint32 i = 0; i < self->op_totals.count; i++)
    {
      const MspOpTotalRow *row = &self->op_totals.rows[i];
      gint64 key = msp_pair_key ((gint32)row->name, (gint32)row->core);

      if (msp_row_map_get (by_type, key) == MSP_NO_ROW)
        {
          msp_row_map_set (by_type, key, i);
          continue;
        }
      targets[i] = msp_row_map_get (by_type, key);

      MspOpTotalRow *first = &self->op_totals.rows[targets[i]];
      first->call_count = sum_or_null (first->call_count, row->call_count);
      first->total_ns = sum_or_null (first->total_ns, row->total_ns);
      first->min_ns = MIN (first->min_ns, row->min_ns);
      first->max_ns = MAX (first->max_ns, row->max_ns);
    }
  msp_draft_merge_rows (self, MSP_TABLE_OP_TOTALS, targets);
}

typedef struct {
  double count;
  double time_ns;
} Sum;

/* Versions differ in what the totals leave out, so only types that they list are compared. */
void
msp_reconcile_op_totals (MspDraft *self, const char *source, MspDiagnostics *diagnostics)
{
  g_autoptr (MspRowMap) listed = msp_row_map_new ();
  Sum totals = { 0 };
  Sum kernels = { 0 };

  merge_totals_of_one_type (self);
  for (gint32 i = 0; i < self->op_totals.count; i++)
    {
      const MspOpTotalRow *row = &self->op_totals.rows[i];

      if (msp_ascend_is_communication (msp_slice (msp_draft_text (self, row->name)),
                                       msp_slice (msp_draft_text (self, row->core))))
        continue;
      msp_row_map_set (listed, row->name, i);
      totals.count += (double)MAX (row->call_count, 0);
      totals.time_ns += (double)MAX (row->total_ns, 0);
    }
  for (gint32 i = 0; i < self->kernels.count; i++)
    {
      const MspKernelRow *kernel = &self->kernels.rows[i];

      if (kernel->kind != MSP_KERNEL_COMPUTE
          || (kernel->type != MSP_NULL_TEXT
              && msp_row_map_get (listed, kernel->type) == MSP_NO_ROW))
        continue;
      kernels.count++;
      kernels.time_ns += (double)MAX (kernel->dur_ns, 0);
    }

  if (totals.count > 0
      && fabs (totals.time_ns - kernels.time_ns) > totals.time_ns * TOLERATED_SHARE + TOLERATED_NS)
    msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_DAMAGE, "table.totals-disagree", source,
                         MSP_FIELDS ({ "kernel_count", msp_int ((gint64)kernels.count) },
                                     { "kernel_us", msp_real (kernels.time_ns / 1e3) },
                                     { "total_count", msp_int ((gint64)MIN (totals.count, 1e18)) },
                                     { "total_us", msp_real (totals.time_ns / 1e3) }));
}
