#include "rules.h"

#include "device/rules.h"
#include "needs.h"

static bool
has_device (const Study *study)
{
  return !study_is_of_cpu (study);
}

static bool
on_ascend (const Study *study)
{
  return msp_equals (study->profile->platform, "ascend");
}

/* A profile that names no framework may still be of a PyTorch job. */
static bool
on_torch_npu (const Study *study)
{
  return on_ascend (study) && !study_is_of_mindspore (study);
}

static bool
steps_in_python (const Study *study)
{
  return !study_is_of_mindspore (study);
}

static bool
communicates_on_ascend (const Study *study)
{
  bool is_alone = study->has_timeline && !study->lacks_work && study->communication.count == 0
                  && study->collectives.count == 0;

  return on_ascend (study) && !is_alone;
}

const Rule rules[] = {
  { "overall-summary", NULL, NEEDS (IDLE_TIME) | NEEDS (STEP_TIMES), check_overall_summary },
  { "env-vars", on_torch_npu, NEEDS (ENVIRONMENT), check_env_vars },
  { "aicpu", on_ascend, NEEDS (KERNELS) | NEEDS (KERNEL_CORES), check_aicpu },
  { "byte-alignment", communicates_on_ascend, NEEDS (COLLECTIVE_TASKS), check_byte_alignment },
  { "op-dispatch", on_torch_npu, NEEDS (RUNTIME_CALLS), check_op_dispatch },
  { "slow-dataloader", NULL, NEEDS (FRAMEWORK_OPS) | NEEDS (LOADER_EVENTS), check_slow_dataloader },
  { "synchronize-stream", has_device, NEEDS (IDLE_TIME) | NEEDS (HOST_CALLS),
    check_synchronize_stream },
  { "conjectured-gc", steps_in_python, NEEDS (IDLE_TIME) | NEEDS (TIMELINE) | NEEDS (HOST_CALLS),
    check_conjectured_gc },
  { "memory-ops", has_device, NEEDS (RUNTIME_CALLS), check_memory_ops },
  { "launch-bound", NULL, NEEDS (IDLE_TIME) | NEEDS (TIMELINE), check_launch_bound },
  { "host-stall", NULL, NEEDS (IDLE_TIME) | NEEDS (TIMELINE), check_host_stall },
  { "warm-up", NULL, NEEDS (IDLE_TIME) | NEEDS (TIMELINE) | NEEDS (HOST_CALLS), check_warm_up },
  { "saturated-resource", on_ascend, NEEDS (IDLE_TIME) | NEEDS (TIMELINE) | NEEDS (HOST_SERIES),
    check_saturated_resource },
  { "affinity-api", on_torch_npu, NEEDS (FRAMEWORK_OPS), check_affinity_api },
  { "dynamic-shape", on_torch_npu, NEEDS (KERNELS) | NEEDS (RUNTIME_CALLS) | NEEDS (OP_STATES),
    check_dynamic_shape },
  { "aicore-cube", on_ascend, NEEDS (KERNELS) | NEEDS (PIPE_RATIOS) | NEEDS (SHAPES),
    check_aicore_cube },
  { "aicore-fa", on_ascend, NEEDS (KERNELS) | NEEDS (PIPE_RATIOS) | NEEDS (SHAPES),
    check_aicore_fa },
  { "aicore-vector", on_ascend, NEEDS (KERNELS) | NEEDS (PIPE_RATIOS), check_aicore_vector },
  { "block-dim", on_ascend, NEEDS (KERNELS) | NEEDS (BLOCK_DIMS) | NEEDS (CORE_COUNTS),
    check_block_dim },
  { "no-bound", on_ascend, NEEDS (KERNELS) | NEEDS (PIPE_RATIOS), check_no_bound },
  { "aicore-frequency", on_ascend, NEEDS (KERNELS) | NEEDS (CLOCK_SAMPLES) | NEEDS (NOMINAL_CLOCK),
    check_aicore_frequency },
  { "graph-fusion", runs_graph, NEEDS (GRAPH), check_graph_fusion },
  { "fusible-sequences", has_device, NEEDS (KERNELS), check_fusible_sequences },
  { "packet", communicates_on_ascend, NEEDS (TRANSFERS), check_packet },
  { "bandwidth-contention", communicates_on_ascend, NEEDS (KERNELS) | NEEDS (TRANSFERS),
    check_bandwidth_contention },
  { "retransmission", communicates_on_ascend, NEEDS (TRANSFERS), check_retransmission },
};

const size_t rule_count = MSP_N_ELEMENTS (rules);

static bool
is_in_group (const MspValue *settings, const char *id, const char *group)
{
  const MspValue *pack_rule = msp_value_at (msp_value_at (settings, "packs"), id);

  return msp_equals (msp_text_at (pack_rule, "group"), group)
         || msp_matches_any (msp_value_at (msp_value_at (settings, "groups"), group), id,
                             msp_equals);
}

bool
rule_is_wanted (const MspValue *settings, const char *id)
{
  const MspValue *enabled = msp_value_at (msp_value_at (settings, id), "enabled");
  const char *group = msp_text_at (settings, "group");

  if (enabled != NULL && enabled->kind == MSP_VALUE_BOOL && enabled->number == 0)
    return false;
  return msp_equals (group, "all") || is_in_group (settings, id, group)
         || is_in_group (settings, id, "always");
}
