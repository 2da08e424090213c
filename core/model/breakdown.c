/* Each step's compute, communication, overlap and free time, and its step time. */
#include "core/model/resolve.h"

#include "core/model/row-map.h"

/* The length of a union of intervals that arrive in start order. */
typedef struct {
  gint64 length_ns;
  gint64 end_ns;
} RunningUnion;

typedef struct {
  RunningUnion compute;
  RunningUnion communication;
  RunningUnion either;
  gint64 bubble_ns;
  gboolean has_untimed_work;
} StepWork;

/* The profiler's own sums differ from ours by rounding only; beyond this, kernels are missing. */
#define TOLERATED_SHARE 0.02
#define TOLERATED_NS 10000

static void
extend_union (RunningUnion *running, const MspKernelRow *kernel)
{
  gint64 end_ns = kernel->start_ns + kernel->dur_ns;

  if (running->length_ns == 0 || running->end_ns < kernel->start_ns)
    running->end_ns = kernel->start_ns;
  running->length_ns += MAX (end_ns - running->end_ns, 0);
  running->end_ns = MAX (running->end_ns, end_ns);
}

static void
add_work (const MspDraft *self, const MspKernelRow *kernel, StepWork *work)
{
  if (!msp_span_is_known (kernel->start_ns, kernel->dur_ns))
    {
      work->has_untimed_work |= kernel->start_ns == MSP_NULL_I64;
      return;
    }

  extend_union (kernel->kind == MSP_KERNEL_COMPUTE ? &work->compute : &work->communication, kernel);
  extend_union (&work->either, kernel);
  if (kernel->collective != MSP_NO_ROW
      && g_str_equal (msp_draft_text (self, self->collectives.rows[kernel->collective].type),
                      "receive"))
    work->bubble_ns += kernel->dur_ns;
}

static StepWork *
measure_work (const MspDraft *self)
{
  StepWork *work = g_new0 (StepWork, self->steps.count);

  for (gint32 i = 0; i < self->kernels.count; i++)
    {
      const MspKernelRow *kernel = &self->kernels.rows[i];

      if (kernel->step_row != MSP_NO_ROW && kernel->kind != MSP_KERNEL_COPY)
        add_work (self, kernel, &work[kernel->step_row]);
    }
  return work;
}

static void
use_computed (MspStepRow *step, const StepWork *work)
{
  step->origin = MSP_ORIGIN_COMPUTED;
  step->computing_ns = work->compute.length_ns;
  step->communication_ns = work->communication.length_ns;
  step->uncovered_ns = work->either.length_ns - work->compute.length_ns;
  step->overlapped_ns = step->communication_ns - step->uncovered_ns;
  step->free_ns = step->device_dur_ns - work->either.length_ns;
  step->bubble_ns = work->bubble_ns;
  step->stage_ns = step->device_dur_ns - work->bubble_ns;
  if (step->basis == MSP_STEP_BASIS_HOST)
    step->preparing_ns = step->device_start_ns - step->start_ns;
}

static void
use_recorded (MspStepRow *step, const MspRecordedStepRow *recorded)
{
  step->origin = MSP_ORIGIN_RECORDED;
  step->computing_ns = recorded->computing_ns;
  step->communication_ns = recorded->communication_ns;
  step->uncovered_ns = recorded->uncovered_ns;
  step->overlapped_ns = recorded->overlapped_ns;
  step->free_ns = recorded->free_ns;
  step->bubble_ns = recorded->bubble_ns;
  step->stage_ns = recorded->stage_ns;
  step->preparing_ns = recorded->preparing_ns;
  step->device_dur_ns = recorded->stage_ns != MSP_NULL_I64
                            ? recorded->stage_ns + MAX (recorded->bubble_ns, 0)
                            : MSP_NULL_I64;
}

static gboolean
falls_short (gint64 ours_ns, gint64 recorded_ns)
{
  return recorded_ns != MSP_NULL_I64
         && (double)(recorded_ns - ours_ns) > (double)recorded_ns * TOLERATED_SHARE + TOLERATED_NS;
}

/* The bubble is waiting within the step, so it is part of the step time though not of Stage. */
static void
settle_step_time (MspStepRow *step)
{
  if (step->basis != 0 || step->device_dur_ns == MSP_NULL_I64)
    return;

  gint64 preparing_ns = step->step != MSP_NULL_I32 ? MAX (step->preparing_ns, 0) : 0;
  step->basis = preparing_ns > 0 ? MSP_STEP_BASIS_STAGE : MSP_STEP_BASIS_DEVICE;
  step->dur_ns = preparing_ns + step->device_dur_ns;
  if (step->device_start_ns != MSP_NULL_I64)
    step->start_ns = step->device_start_ns - preparing_ns;
}

/* Returns whether the kernels at hand are fewer than the profiler's step table counted. */
static gboolean
break_down_step (MspStepRow *step, const StepWork *work, const MspRecordedStepRow *recorded)
{
  gboolean is_computed = step->device_dur_ns != MSP_NULL_I64 && !work->has_untimed_work;
  gboolean is_short = FALSE;

  if (is_computed)
    use_computed (step, work);
  else
    step->device_dur_ns = MSP_NULL_I64;

  if (recorded != NULL)
    {
      is_short = is_computed
                 && (falls_short (step->computing_ns, recorded->computing_ns)
                     || falls_short (step->communication_ns, recorded->communication_ns));
      if (is_short || !is_computed)
        use_recorded (step, recorded);
      else if (step->preparing_ns == MSP_NULL_I64)
        step->preparing_ns = recorded->preparing_ns;
    }
  settle_step_time (step);
  return is_short;
}

void
msp_resolve_breakdown (MspDraft *self, const MspResolveContext *context)
{
  g_autofree StepWork *work = measure_work (self);
  g_autoptr (MspRowMap) recorded_by_id = msp_row_map_new ();
  gint64 short_steps = 0;

  for (gint32 i = 0; i < self->recorded_steps.count; i++)
    msp_row_map_set (recorded_by_id, self->recorded_steps.rows[i].step, i);

  for (gint32 i = 0; i < self->steps.count; i++)
    {
      MspStepRow *step = &self->steps.rows[i];
      gint32 row = msp_row_map_get (recorded_by_id, step->step);

      if (break_down_step (step, &work[i],
                           row != MSP_NO_ROW ? &self->recorded_steps.rows[row] : NULL))
        short_steps++;
    }

  if (short_steps > 0)
    msp_diagnostics_add (context->diagnostics, MSP_DIAGNOSTIC_DAMAGE, "model.kernels-missing",
                         context->source, MSP_FIELDS ({ "steps", msp_int (short_steps) }));
}
