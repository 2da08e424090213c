/* Makes one sound series of steps out of the timeline's and the step trace's. */
#include "core/parse/number.h"
#include "core/readers/gpu/gpu.h"
#include "core/readers/mindspore/folder.h"

typedef struct {
  gint64 start_ns;
  gint64 end_ns;
} Span;

static gint64
end_of (gint64 start_ns, gint64 dur_ns)
{
  return msp_gpu_rebase_ns (start_ns, MAX (dur_ns, 0));
}

/* Empty without compute kernels. */
static Span
find_compute_span (const MspDraft *draft)
{
  Span span = { G_MAXINT64, G_MININT64 };

  for (gint32 i = 0; i < draft->kernels.count; i++)
    {
      const MspKernelRow *kernel = &draft->kernels.rows[i];

      if (kernel->kind != MSP_KERNEL_COMPUTE || kernel->start_ns == MSP_NULL_I64)
        continue;
      span.start_ns = MIN (span.start_ns, kernel->start_ns);
      span.end_ns = MAX (span.end_ns, end_of (kernel->start_ns, kernel->dur_ns));
    }
  return span;
}

static gboolean
is_mark_on (const MspHostEventRow *event, gint64 thread)
{
  return event->kind == MSP_HOST_STEP && event->thread == thread;
}

static gboolean
has_mark_within (const MspDraft *draft, gint64 thread, gint64 shift_ns, Span span)
{
  for (gint32 i = 0; i < draft->host_events.count; i++)
    {
      const MspHostEventRow *event = &draft->host_events.rows[i];
      gint64 start_ns = msp_gpu_rebase_ns (event->start_ns, shift_ns);

      if (is_mark_on (event, thread) && start_ns != MSP_NULL_I64 && start_ns <= span.end_ns
          && end_of (start_ns, event->dur_ns) >= span.start_ns)
        return TRUE;
    }
  return FALSE;
}

/* Drops the marks on @thread that start at @from_ns or later, and returns how many. */
static gint64
drop_marks (MspDraft *draft, gint64 thread, gint64 from_ns)
{
  g_autofree gint32 *targets = msp_draft_row_numbers (draft, MSP_TABLE_HOST_EVENTS);
  gint32 count = draft->host_events.count;

  for (gint32 i = 0; i < count; i++)
    if (is_mark_on (&draft->host_events.rows[i], thread)
        && draft->host_events.rows[i].start_ns >= from_ns)
      targets[i] = MSP_NO_ROW;
  msp_draft_merge_rows (draft, MSP_TABLE_HOST_EVENTS, targets);
  return count - draft->host_events.count;
}

/* The step trace stands in where the timeline has no steps. Some versions start the timeline at
 * its first kernel and others do not. Returns how many steps fit neither clock. */
static gint64
adopt_step_trace (MspDraft *draft, Span compute)
{
  const char *origin = msp_draft_get_metadata (draft, MSP_MINDSPORE_ORIGIN_KEY);
  gint64 shift_ns = origin != NULL ? -MAX (msp_parse_integer (msp_slice (origin)), 0) : 0;

  if (has_mark_within (draft, MSP_MINDSPORE_STEPS_THREAD, 0, compute))
    {
      drop_marks (draft, MSP_MINDSPORE_STEP_TRACE_THREAD, G_MININT64);
      return 0;
    }
  if (!has_mark_within (draft, MSP_MINDSPORE_STEP_TRACE_THREAD, shift_ns, compute))
    shift_ns = 0;
  if (!has_mark_within (draft, MSP_MINDSPORE_STEP_TRACE_THREAD, shift_ns, compute))
    return drop_marks (draft, MSP_MINDSPORE_STEP_TRACE_THREAD, G_MININT64);

  for (gint32 i = 0; i < draft->host_events.count; i++)
    {
      MspHostEventRow *event = &draft->host_events.rows[i];

      if (!is_mark_on (event, MSP_MINDSPORE_STEP_TRACE_THREAD))
        continue;
      event->start_ns = msp_gpu_rebase_ns (event->start_ns, shift_ns);
      event->thread = MSP_MINDSPORE_STEPS_THREAD;
    }
  return 0;
}

static int
compare_step_numbers (gconstpointer left, gconstpointer right)
{
  gint32 a = (*(MspHostEventRow *const *)left)->step;
  gint32 b = (*(MspHostEventRow *const *)right)->step;

  return (a > b) - (a < b);
}

/* In PyNative mode every step is drawn from the start of the first. */
static void
start_steps_in_turn (MspDraft *draft)
{
  g_autoptr (GPtrArray) marks = g_ptr_array_new ();
  gint64 previous_end_ns = G_MININT64;

  for (gint32 i = 0; i < draft->host_events.count; i++)
    if (is_mark_on (&draft->host_events.rows[i], MSP_MINDSPORE_STEPS_THREAD))
      g_ptr_array_add (marks, &draft->host_events.rows[i]);
  g_ptr_array_sort (marks, compare_step_numbers);

  for (guint i = 0; i < marks->len; i++)
    {
      MspHostEventRow *mark = marks->pdata[i];
      gint64 end_ns = end_of (mark->start_ns, mark->dur_ns);

      if (mark->start_ns < previous_end_ns && previous_end_ns < end_ns)
        {
          mark->start_ns = previous_end_ns;
          mark->dur_ns = end_ns - previous_end_ns;
        }
      previous_end_ns = end_ns;
    }
}

/* The timeline stops where its buffer or its size limit does, but the step trace and its
 * collectives go on. Kept, those steps and the one that was cut would seem to have no compute.
 * Returns how many steps were dropped. */
static gint64
drop_steps_past_kernels (MspDraft *draft, Span compute)
{
  g_autofree gint32 *targets = msp_draft_row_numbers (draft, MSP_TABLE_KERNELS);
  gint64 cut_step_start_ns = G_MININT64;
  gboolean has_later_step = FALSE;

  for (gint32 i = 0; i < draft->host_events.count; i++)
    {
      const MspHostEventRow *mark = &draft->host_events.rows[i];

      if (is_mark_on (mark, MSP_MINDSPORE_STEPS_THREAD) && mark->start_ns >= compute.end_ns)
        has_later_step = TRUE;
      else if (is_mark_on (mark, MSP_MINDSPORE_STEPS_THREAD))
        cut_step_start_ns = MAX (cut_step_start_ns, mark->start_ns);
    }

  for (gint32 i = 0; i < draft->kernels.count; i++)
    if (draft->kernels.rows[i].start_ns > compute.end_ns
        && (has_later_step || cut_step_start_ns == G_MININT64))
      targets[i] = MSP_NO_ROW;
  msp_draft_merge_rows (draft, MSP_TABLE_KERNELS, targets);
  return has_later_step ? drop_marks (draft, MSP_MINDSPORE_STEPS_THREAD, cut_step_start_ns) : 0;
}

static void
warn_of_steps (MspDiagnostics *diagnostics, const char *code, const char *source, gint64 count)
{
  if (count > 0)
    msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, code, source,
                         MSP_FIELDS ({ "count", msp_int (count) }));
}

void
msp_mindspore_settle_steps (MspDraft *draft, const MspProfile *profile, MspDiagnostics *diagnostics)
{
  Span compute = find_compute_span (draft);

  start_steps_in_turn (draft);
  if (compute.start_ns > compute.end_ns)
    return;
  warn_of_steps (diagnostics, "mindspore.steps-unplaced", profile->source,
                 adopt_step_trace (draft, compute));
  warn_of_steps (diagnostics, "mindspore.timeline-short", profile->source,
                 drop_steps_past_kernels (draft, compute));
}

static gboolean
read_clock (MspReading *reading, G_GNUC_UNUSED GError **error)
{
  g_autofree char *ticks = msp_slice_dup (reading->head);
  gint64 origin_ns = msp_parse_scaled (msp_slice (g_strchomp (ticks)), MSP_MINDSPORE_TICK_EXPONENT);
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, origin_ns);

  if (origin_ns >= 0)
    msp_draft_set_metadata (msp_mindspore_fragment (reading, NULL, 0)->draft,
                            MSP_MINDSPORE_ORIGIN_KEY, text);
  return TRUE;
}

const MspReader msp_mindspore_clock_reader = {
  .file_names = "min_cycle_counter_*.txt",
  .read = read_clock,
};
