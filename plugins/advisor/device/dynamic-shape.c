/* A job that compiles operators although none of its kernels profits from a fixed shape. */
#include "calls.h"
#include "device/rules.h"
#include "source.h"

void
check_dynamic_shape (Check *check)
{
  const Study *study = check->study;
  const MspKernelView *kernels = &study->kernels;
  MspTextId dynamic = msp_find_text (kernels->strings, "dynamic");
  MspTextId fixed = msp_find_text (kernels->strings, "static");
  int64_t dynamic_count = 0;

  for (int32_t i = 0; i < kernels->count; i++)
    {
      if (kernels->kind[i] != MSP_KERNEL_COMPUTE || kernels->op_state[i] == MSP_NULL_TEXT)
        continue;
      if (kernels->op_state[i] == fixed)
        return;
      dynamic_count += kernels->op_state[i] == dynamic;
    }

  Calls compiles = calls_find (study, MSP_HOST_RUNTIME, check_list (check, "compile_calls"));
  if (dynamic_count == 0 || compiles.tally.count == 0)
    return;
  for (int32_t i = 0; i < study->steps.count; i++)
    if (compiles.step_ns[i] > 0)
      check_mark_step (check, i);

  /* What the compiling costs is op-dispatch's to claim. */
  check_report (check,
                (Advice){ .gain_ns = MSP_NULL_I64,
                          .severity = MSP_SEVERITY_INFO,
                          .source = source_of_event (study, compiles.longest) },
                MSP_FIELDS ({ "dynamic_kernels", msp_int (dynamic_count) },
                            { "compile_calls", msp_int (compiles.tally.count) }));
}
