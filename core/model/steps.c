/* Finds the steps, and each event's step. */
#include "core/model/resolve.h"

#include "core/base/threads.h"
#include "core/model/row-map.h"

typedef struct {
  gint64 start_ns;
  gint64 end_ns;
  gint32 step_row;
} Window;

static gint32
find_or_add_step (MspDraft *self, MspRowMap *by_id, gint32 step)
{
  gint32 row = msp_row_map_get (by_id, step);

  if (row == MSP_NO_ROW)
    {
      row = self->steps.count;
      msp_draft_add_to_steps (self)->step = step;
      msp_row_map_set (by_id, step, row);
    }
  return row;
}

static void
widen_span (gint64 *start_ns, gint64 *dur_ns, gint64 other_start_ns, gint64 other_dur_ns)
{
  if (!msp_span_is_known (other_start_ns, other_dur_ns))
    return;

  gint64 end_ns = other_start_ns + other_dur_ns;
  if (msp_span_is_known (*start_ns, *dur_ns))
    {
      end_ns = MAX (end_ns, *start_ns + *dur_ns);
      other_start_ns = MIN (other_start_ns, *start_ns);
    }
  *start_ns = other_start_ns;
  *dur_ns = end_ns - other_start_ns;
}

static void
add_marked_steps (MspDraft *self, MspRowMap *by_id)
{
  for (gint32 i = 0; i < self->host_events.count; i++)
    {
      const MspHostEventRow *mark = &self->host_events.rows[i];

      if (mark->kind != MSP_HOST_STEP || mark->step == MSP_NULL_I32
          || !msp_span_is_known (mark->start_ns, mark->dur_ns))
        continue;

      gint32 row = find_or_add_step (self, by_id, mark->step);
      MspStepRow *step = &self->steps.rows[row];
      step->basis = MSP_STEP_BASIS_HOST;
      widen_span (&step->start_ns, &step->dur_ns, mark->start_ns, mark->dur_ns);
    }
}

static void
add_named_steps (MspDraft *self, MspRowMap *by_id, MspTableId table)
{
  MspStridedColumn steps = msp_draft_column (self, table, "step");

  for (gint32 i = 0; i < self->tables[table].count; i++)
    if (MSP_STRIDED (steps, gint32, i) != MSP_NULL_I32)
      find_or_add_step (self, by_id, MSP_STRIDED (steps, gint32, i));
}

static int
compare_step_ids (gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer data)
{
  gint32 a = ((const MspStepRow *)left)->step;
  gint32 b = ((const MspStepRow *)right)->step;

  return (a > b) - (a < b);
}

static void
index_steps (const MspDraft *self, MspRowMap *by_id)
{
  for (gint32 i = 0; i < self->steps.count; i++)
    msp_row_map_set (by_id, self->steps.rows[i].step, i);
}

static MspRowMap *
collect_steps (MspDraft *self)
{
  MspRowMap *by_id = msp_row_map_new ();

  index_steps (self, by_id);
  add_marked_steps (self, by_id);
  add_named_steps (self, by_id, MSP_TABLE_KERNELS);
  add_named_steps (self, by_id, MSP_TABLE_RECORDED_STEPS);
  /* Not every analysis reads the communication files, and the steps must not depend on that. */
  if (self->kernels.count == 0 && self->steps.count == 0)
    add_named_steps (self, by_id, MSP_TABLE_COLLECTIVES);

  g_qsort_with_data (self->steps.rows, self->steps.count, sizeof (MspStepRow), compare_step_ids,
                     NULL);
  index_steps (self, by_id);
  return by_id;
}

static int
compare_windows (gconstpointer left, gconstpointer right)
{
  gint64 a = ((const Window *)left)->start_ns;
  gint64 b = ((const Window *)right)->start_ns;

  return (a > b) - (a < b);
}

/* The steps' own spans where @on_device is false, and else their device spans so far. Each stands
 * in for the other where that is unknown. */
static GArray *
list_windows (const MspDraft *self, gboolean on_device)
{
  GArray *windows = g_array_new (FALSE, FALSE, sizeof (Window));

  for (gint32 i = 0; i < self->steps.count; i++)
    {
      const MspStepRow *step = &self->steps.rows[i];
      gboolean has_own = msp_span_is_known (step->start_ns, step->dur_ns);
      gboolean has_device = msp_span_is_known (step->device_start_ns, step->device_dur_ns);
      gboolean uses_device = has_device && (on_device || !has_own);
      Window window = { uses_device ? step->device_start_ns : step->start_ns, 0, i };

      if (!has_own && !has_device)
        continue;
      window.end_ns = window.start_ns + (uses_device ? step->device_dur_ns : step->dur_ns);
      g_array_append_val (windows, window);
    }
  g_array_sort (windows, compare_windows);
  return windows;
}

static guint
count_started (const GArray *windows, gint64 time_ns)
{
  guint low = 0;
  guint high = windows->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (windows, Window, middle).start_ns <= time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* @started_count carries the answer for one row over to the next, where it mostly holds too. */
static inline gint32
find_step_near (const GArray *windows, gint64 time_ns, guint *started_count)
{
  const Window *all = (const void *)windows->data;
  guint count = *started_count;

  if ((count > 0 && all[count - 1].start_ns > time_ns)
      || (count < windows->len && all[count].start_ns <= time_ns))
    count = *started_count = count_started (windows, time_ns);
  return count > 0 && time_ns <= all[count - 1].end_ns ? all[count - 1].step_row : MSP_NO_ROW;
}

static gint32
find_step_at (const GArray *windows, gint64 time_ns)
{
  return find_step_near (windows, time_ns, &(guint){ 0 });
}

static void
put_kernel_in_step (MspDraft *self, MspKernelRow *kernel, gint32 step_row)
{
  kernel->step_row = step_row;
  if (step_row == MSP_NO_ROW)
    return;

  MspStepRow *step = &self->steps.rows[step_row];
  kernel->step = step->step;
  if (kernel->kind != MSP_KERNEL_COPY)
    widen_span (&step->device_start_ns, &step->device_dur_ns, kernel->start_ns, kernel->dur_ns);
}

/* The operator's time comes first: a queue can hold its launch over into the next step. */
static gint64
issue_time_ns (const MspDraft *self, const MspKernelRow *kernel)
{
  return kernel->op != MSP_NO_ROW ? self->host_events.rows[kernel->op].start_ns : kernel->launch_ns;
}

static gboolean
has_host_steps (const MspDraft *self)
{
  for (gint32 i = 0; i < self->steps.count; i++)
    if (self->steps.rows[i].basis == MSP_STEP_BASIS_HOST)
      return TRUE;
  return FALSE;
}

/* The device runs behind the host, so a kernel belongs to the step that issued it. */
static void
place_issued_kernels (MspDraft *self, MspRowMap *by_id)
{
  g_autoptr (GArray) windows = list_windows (self, FALSE);
  gboolean goes_by_issue = has_host_steps (self);

  for (gint32 i = 0; i < self->kernels.count; i++)
    {
      MspKernelRow *kernel = &self->kernels.rows[i];

      if (kernel->step != MSP_NULL_I32)
        put_kernel_in_step (self, kernel, msp_row_map_get (by_id, kernel->step));
      else if (goes_by_issue && issue_time_ns (self, kernel) != MSP_NULL_I64)
        put_kernel_in_step (self, kernel, find_step_at (windows, issue_time_ns (self, kernel)));
    }
}

/* The first kernel with a known launch. Those before it were launched before recording began. */
static gint32
find_first_issued (const MspDraft *self)
{
  for (gint32 i = 0; i < self->kernels.count; i++)
    if (issue_time_ns (self, &self->kernels.rows[i]) != MSP_NULL_I64)
      return i;
  return 0;
}

static void
place_other_kernels (MspDraft *self)
{
  g_autoptr (GArray) device_windows = list_windows (self, TRUE);
  g_autoptr (GArray) own_windows = list_windows (self, FALSE);
  gboolean goes_by_issue = has_host_steps (self);

  for (gint32 i = goes_by_issue ? find_first_issued (self) : 0; i < self->kernels.count; i++)
    {
      MspKernelRow *kernel = &self->kernels.rows[i];

      if (kernel->step_row != MSP_NO_ROW
          || (goes_by_issue && issue_time_ns (self, kernel) != MSP_NULL_I64))
        continue;

      gint32 step_row = find_step_at (device_windows, kernel->start_ns);
      put_kernel_in_step (self, kernel,
                          step_row != MSP_NO_ROW ? step_row
                                                 : find_step_at (own_windows, kernel->start_ns));
    }
}

typedef struct {
  const MspDraft *draft;
  const MspRowMap *by_id;
  const GArray *windows;
  MspStridedColumn starts;
  MspStridedColumn steps;
  MspStridedColumn step_rows;
} Placing;

static void
place_some (gsize first, gsize end, gpointer placing)
{
  const Placing *self = placing;
  const MspStepRow *steps = self->draft->steps.rows;
  gboolean is_unmarked = steps[0].step == MSP_NULL_I32;
  guint started_count = 0;

  for (gsize i = first; i < end; i++)
    {
      gint32 *step = &MSP_STRIDED (self->steps, gint32, i);
      gint32 row = *step != MSP_NULL_I32
                       ? msp_row_map_get (self->by_id, *step)
                       : find_step_near (self->windows, MSP_STRIDED (self->starts, gint64, i),
                                         &started_count);

      row = is_unmarked ? 0 : row;
      MSP_STRIDED (self->step_rows, gint32, i) = row;
      if (row != MSP_NO_ROW)
        *step = steps[row].step;
    }
}

static void
place_by_start (MspDraft *self, MspTableId table, MspRowMap *by_id, const GArray *windows)
{
  Placing placing = {
    .draft = self,
    .by_id = by_id,
    .windows = windows,
    .starts = msp_draft_column (self, table, "start_ns"),
    .steps = msp_draft_column (self, table, "step"),
    .step_rows = msp_draft_column (self, table, "step_row"),
  };

  if (placing.step_rows.first != NULL)
    msp_share_range ((gsize)self->tables[table].count, MSP_SHARED_ROWS, place_some, &placing);
}

static void
inherit_steps (MspDraft *self)
{
  for (gint32 i = 0; i < self->collectives.count; i++)
    {
      MspCollectiveRow *collective = &self->collectives.rows[i];

      if (collective->kernel != MSP_NO_ROW)
        {
          collective->step = self->kernels.rows[collective->kernel].step;
          collective->step_row = self->kernels.rows[collective->kernel].step_row;
        }
    }
  for (gint32 i = 0; i < self->control_tasks.count; i++)
    {
      MspControlTaskRow *task = &self->control_tasks.rows[i];

      if (task->launch != MSP_NO_ROW && self->host_events.rows[task->launch].step_row != MSP_NO_ROW)
        {
          task->step = self->host_events.rows[task->launch].step;
          task->step_row = self->host_events.rows[task->launch].step_row;
        }
    }
}

static void
cover_everything (MspDraft *self)
{
  MspStepRow *step = msp_draft_add_to_steps (self);

  for (gint32 i = 0; i < self->kernels.count; i++)
    put_kernel_in_step (self, &self->kernels.rows[i], 0);
  if (self->kernels.count > 0)
    return;

  for (gint32 i = 0; i < self->host_events.count; i++)
    widen_span (&step->start_ns, &step->dur_ns, self->host_events.rows[i].start_ns,
                self->host_events.rows[i].dur_ns);
  if (step->dur_ns != MSP_NULL_I64)
    step->basis = MSP_STEP_BASIS_HOST;
}

void
msp_resolve_steps (MspDraft *self)
{
  g_autoptr (MspRowMap) by_id = collect_steps (self);

  if (self->steps.count == 0)
    cover_everything (self);
  else
    {
      place_issued_kernels (self, by_id);
      place_other_kernels (self);
    }

  g_autoptr (GArray) windows = list_windows (self, FALSE);
  for (int table = 0; table < MSP_N_TABLES; table++)
    if (table != MSP_TABLE_KERNELS)
      place_by_start (self, table, by_id, windows);
  inherit_steps (self);
}
