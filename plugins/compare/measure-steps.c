/* The step times, their parts, and the profile's place in the pipeline. */
#include "measure.h"

typedef struct {
  int64_t total_ns;
  int64_t compute_ns;
  int64_t communication_ns;
} Parts;

static bool
is_known (Parts parts)
{
  return parts.total_ns != MSP_NULL_I64 && parts.compute_ns != MSP_NULL_I64
         && parts.communication_ns != MSP_NULL_I64;
}

static Parts
span_parts (const MspStepView *steps, int32_t row)
{
  Parts parts = { steps->free_ns[row], steps->computing_ns[row], steps->uncovered_ns[row] };

  parts.total_ns =
      is_known (parts) ? parts.total_ns + parts.compute_ns + parts.communication_ns : MSP_NULL_I64;
  return parts;
}

/* A step time of preparing + stage leaves the bubble out, so it is no span to clip work to. */
static bool
omits_bubble (const MspStepView *steps, int32_t row)
{
  return steps->basis[row] == MSP_STEP_BASIS_STAGE && steps->bubble_ns[row] > 0;
}

static Parts
step_parts (const MspStepView *steps, int32_t row)
{
  Parts parts = { steps->dur_ns[row], steps->ledger_compute_ns[row],
                  steps->ledger_communication_ns[row] };

  if (is_known (parts) && !omits_bubble (steps, row))
    return parts;

  parts = (Parts){ steps->dur_ns[row], steps->computing_ns[row], steps->uncovered_ns[row] };
  if (is_known (parts) && omits_bubble (steps, row))
    parts.communication_ns = MSP_MAX (parts.communication_ns - steps->bubble_ns[row], 0);
  return parts;
}

static void
record_parts (Recorder *recorder, int32_t row, Section section, Parts parts)
{
  if (!is_known (parts))
    {
      recorder->traits.sections &= ~SECTION_BIT (section);
      return;
    }
  record (recorder, row, (Key){ section, FIGURE_TOTAL }, parts.total_ns);
  record (recorder, row, (Key){ section, FIGURE_COMPUTE }, parts.compute_ns);
  record (recorder, row, (Key){ section, FIGURE_COMMUNICATION }, parts.communication_ns);
  record (recorder, row, (Key){ section, FIGURE_OWN_WORK },
          parts.total_ns - parts.communication_ns);
  record (recorder, row, (Key){ section, FIGURE_IDLE },
          parts.total_ns - parts.compute_ns - parts.communication_ns);
}

static void
record_step (Recorder *recorder, int32_t row)
{
  const MspStepView *steps = &recorder->steps;
  Traits *traits = &recorder->traits;
  Parts step = step_parts (steps, row);
  Parts span = span_parts (steps, row);

  recorder->step_is_used[row] = true;
  record (recorder, row, (Key){ SECTION_STEP, FIGURE_TOTAL }, step.total_ns);
  record_parts (recorder, row, SECTION_STEP_PARTS, step);
  record_parts (recorder, row, SECTION_SPAN, span);

  record (recorder, row, (Key){ SECTION_PEER_WAIT, FIGURE_WAIT }, steps->ledger_wait_ns[row]);
  if (steps->ledger_wait_ns[row] == MSP_NULL_I64 || omits_bubble (steps, row))
    traits->sections &= ~SECTION_BIT (SECTION_PEER_WAIT);

  bool is_first = recorder->summaries.count == 0;
  traits->basis =
      is_first || traits->basis == steps->basis[row] ? steps->basis[row] : MSP_STEP_BASIS_DEVICE;
  MSP_PUSH (recorder->run, &recorder->summaries,
            (StepSummary){ row, steps->step[row], step.total_ns, span.total_ns,
                           step.communication_ns, span.communication_ns });
}

static void
find_pipeline_stage (Recorder *recorder)
{
  MspRun *run = recorder->run;
  const MspProfile *profile = recorder->profile;
  MspCommGroupView groups = msp_view_comm_groups (run, profile);
  double stages = msp_metadata_number (run, profile, "distributed.pipeline_model_parallel_size");
  double ranks = msp_metadata_number (run, profile, "distributed.world_size");

  recorder->traits.stage = stages == 1 ? 0 : MSP_NULL_I32;
  recorder->traits.ranks_per_stage = MSP_NULL_I32;
  if (stages >= 1 && ranks >= stages && ranks <= INT32_MAX)
    recorder->traits.ranks_per_stage = (int32_t)(ranks / stages);

  for (int32_t i = 0; i < groups.count; i++)
    if (msp_starts_with_nocase (msp_string (groups.strings, groups.role[i]), "pp")
        && groups.local_rank[i] != MSP_NULL_I32)
      {
        recorder->traits.stage = groups.local_rank[i];
        return;
      }
}

/* msMonitor may have been asked for kernels alone. The model then leaves the other parts unknown,
 * but for rank 0, whose own records do not show that it has peers to wait for. */
static bool
lacks_communication (const Recorder *recorder)
{
  MspRun *run = recorder->run;
  bool may_lack = msp_starts_with (recorder->profile->format, "msmonitor");

  for (int32_t row = 0; row < recorder->steps.count; row++)
    may_lack &= recorder->steps.communication_ns[row] <= 0;
  for (uint32_t i = 0; may_lack && i < run->host->profile_count (run); i++)
    if (run->host->profile (run, i)->rank > 0)
      return true;
  return false;
}

void
measure_steps (Recorder *recorder)
{
  const MspStepView *steps = &recorder->steps;
  bool uses_device = false;

  for (int32_t row = 0; row < steps->count; row++)
    uses_device |= span_parts (steps, row).total_ns > 0;

  recorder->traits.sections = SECTION_BIT (SECTION_STEP);
  if (uses_device && !lacks_communication (recorder))
    recorder->traits.sections |= SECTION_BIT (SECTION_STEP_PARTS) | SECTION_BIT (SECTION_SPAN)
                                 | SECTION_BIT (SECTION_PEER_WAIT);

  /* A mark with no device work under it, as when the profiler stops, is no step of the job. */
  for (int32_t row = 0; row < steps->count; row++)
    if (steps->dur_ns[row] > 0 && (!uses_device || span_parts (steps, row).total_ns > 0))
      record_step (recorder, row);

  find_pipeline_stage (recorder);
}

bool
has_all_kernels (const Recorder *recorder)
{
  for (size_t i = 0; i < recorder->summaries.count; i++)
    if (recorder->steps.origin[recorder->summaries.items[i].row] != MSP_ORIGIN_COMPUTED)
      return false;
  return msp_view_kernels (recorder->run, recorder->profile).count > 0;
}
