#include "needs.h"

#include "calls.h"
#include "device/rules.h"
#include "host/resources.h"

#include <string.h>

static bool
has_idle_time (const Study *study)
{
  return !study->lacks_work;
}

static bool
has_step_times (const Study *study)
{
  return msp_column_has_values (study->run, study->steps.table, "computing_ns")
         || (study_is_of_cpu (study) && study->has_timeline);
}

static bool
has_environment (const Study *study)
{
  MspMetadataView metadata = msp_view_metadata (study->run, study->profile);

  for (int32_t i = 0; i < metadata.count; i++)
    if (msp_starts_with (msp_string (metadata.strings, metadata.name[i]), "env."))
      return true;
  return false;
}

static bool
has_kernels (const Study *study)
{
  return study->compute.count > 0 && study->kernels.count > 0;
}

static bool
has_timeline (const Study *study)
{
  for (int32_t i = 0; i < study->steps.count && study->compute.count > 0; i++)
    if (study->steps.origin[i] != MSP_ORIGIN_RECORDED && study_part_ns (study, i, PART_COMPUTE) > 0)
      return true;
  return false;
}

static bool
has_kernel_cores (const Study *study)
{
  const MspKernelView *kernels = &study->kernels;

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == MSP_KERNEL_COMPUTE
        && (kernels->core[i] != MSP_NULL_TEXT || kernels->task_type[i] != MSP_NULL_TEXT))
      return true;
  return false;
}

static bool
has_collective_tasks (const Study *study)
{
  return msp_column_has_values (study->run, study->collective_tasks.table, "size_bytes");
}

static bool
has_events_of_kind (const Study *study, uint8_t kind)
{
  const MspHostEventView *events = &study->events;

  return events->count > 0 && memchr (events->kind, kind, (size_t)events->count) != NULL;
}

static bool
has_framework_ops (const Study *study)
{
  return has_events_of_kind (study, MSP_HOST_OP);
}

static bool
has_loader_events (const Study *study)
{
  const MspValue *names = msp_value_at (study->settings, "slow-dataloader.events");

  return calls_find (study, MSP_HOST_OP, names).tally.count > 0;
}

static bool
has_runtime_calls (const Study *study)
{
  return has_events_of_kind (study, MSP_HOST_RUNTIME);
}

static bool
has_host_calls (const Study *study)
{
  return has_framework_ops (study) || has_runtime_calls (study);
}

static bool
has_host_series (const Study *study)
{
  for (size_t i = 0; i < study->resources->gauges.count; i++)
    if (study->resources->gauges.items[i].limit != NULL
        && study->resources->gauges.items[i].sample_count > 1)
      return true;
  return false;
}

static const struct {
  const char *code;
  bool (*is_met) (const Study *study);
} need_table[NEED_COUNT] = {
  [NEED_IDLE_TIME] = { "advisor.no-idle-time", has_idle_time },
  [NEED_STEP_TIMES] = { "advisor.no-step-times", has_step_times },
  [NEED_ENVIRONMENT] = { "advisor.no-environment", has_environment },
  [NEED_TIMELINE] = { "advisor.no-timeline", has_timeline },
  [NEED_HOST_CALLS] = { "advisor.no-host-calls", has_host_calls },
  [NEED_HOST_SERIES] = { "advisor.no-host-series", has_host_series },
  [NEED_KERNELS] = { "advisor.no-kernels", has_kernels },
  [NEED_KERNEL_CORES] = { "advisor.no-kernel-cores", has_kernel_cores },
  [NEED_COLLECTIVE_TASKS] = { "advisor.no-collective-tasks", has_collective_tasks },
  [NEED_FRAMEWORK_OPS] = { "advisor.no-framework-ops", has_framework_ops },
  [NEED_LOADER_EVENTS] = { "advisor.no-loader-events", has_loader_events },
  [NEED_RUNTIME_CALLS] = { "advisor.no-runtime-calls", has_runtime_calls },
  [NEED_PIPE_RATIOS] = { "advisor.no-pipe-ratios", has_pipe_ratios },
  [NEED_SHAPES] = { "advisor.no-shapes", has_shapes },
  [NEED_OP_STATES] = { "advisor.no-op-states", has_op_states },
  [NEED_BLOCK_DIMS] = { "advisor.no-block-dims", has_block_dims },
  [NEED_CLOCK_SAMPLES] = { "advisor.no-clock-samples", has_clock_samples },
  [NEED_CORE_COUNTS] = { "advisor.no-chip-facts", has_core_counts },
  [NEED_NOMINAL_CLOCK] = { "advisor.no-chip-facts", has_nominal_clock },
  [NEED_GRAPH] = { "advisor.no-graph", has_graph },
  [NEED_TRANSFERS] = { "advisor.no-transfers", has_transfers },
};

Need
need_first_unmet (const Study *study, uint32_t needs)
{
  for (Need need = 0; need < NEED_COUNT; need++)
    if ((needs & (1U << need)) != 0 && !need_table[need].is_met (study))
      return need;
  return NEED_COUNT;
}

const char *
need_code (Need need)
{
  return need_table[need].code;
}
