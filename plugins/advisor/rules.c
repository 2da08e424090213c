#include "rules.h"

#include "needs.h"

static bool
has_device (const Study *study)
{
  return !msp_equals (study->profile->platform, "cpu");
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
  const char *framework = msp_metadata (study->run, study->profile, "framework");

  return on_ascend (study) && (framework == NULL || !msp_contains_nocase (framework, "mindspore"));
}

static bool
communicates_on_ascend (const Study *study)
{
  bool is_alone =
      study->has_timeline && study->communication.count == 0 && study->collectives.count == 0;

  return on_ascend (study) && !is_alone;
}

const Rule rules[] = {
  { "overall-summary", has_device, NEEDS (STEP_TIMES), check_overall_summary },
  { "env-vars", on_torch_npu, NEEDS (ENVIRONMENT), check_env_vars },
  { "aicpu", on_ascend, NEEDS (KERNELS) | NEEDS (KERNEL_CORES), check_aicpu },
  { "byte-alignment", communicates_on_ascend, NEEDS (COLLECTIVE_TASKS), check_byte_alignment },
  { "op-dispatch", on_torch_npu, NEEDS (RUNTIME_CALLS), check_op_dispatch },
  { "slow-dataloader", NULL, NEEDS (FRAMEWORK_OPS) | NEEDS (LOADER_EVENTS), check_slow_dataloader },
  { "affinity-api", on_torch_npu, NEEDS (FRAMEWORK_OPS), check_affinity_api },
};

const size_t rule_count = MSP_N_ELEMENTS (rules);
