#include "families.h"

#include <msprof/lib/kernel-classes.h>

static Family
family_of (MspKernelClass kernel_class)
{
  switch (kernel_class)
    {
    case MSP_CLASS_ATTENTION_FORWARD_CUBE:
    case MSP_CLASS_ATTENTION_FORWARD_VECTOR:
    case MSP_CLASS_ATTENTION_BACKWARD_CUBE:
    case MSP_CLASS_ATTENTION_BACKWARD_VECTOR:
    case MSP_CLASS_PAGE_ATTENTION:
      return FAMILY_ATTENTION;
    case MSP_CLASS_CONV_FORWARD_CUBE:
    case MSP_CLASS_CONV_FORWARD_VECTOR:
    case MSP_CLASS_CONV_BACKWARD_CUBE:
    case MSP_CLASS_CONV_BACKWARD_VECTOR:
      return FAMILY_CONV;
    case MSP_CLASS_MC2:
    case MSP_CLASS_MATMUL_CUBE:
    case MSP_CLASS_MATMUL_VECTOR:
      return FAMILY_MATMUL;
    case MSP_CLASS_VECTOR_TRANS:
    case MSP_CLASS_VECTOR_NO_TRANS:
      return FAMILY_VECTOR;
    case MSP_CLASS_TENSOR_MOVE:
      return FAMILY_TENSOR_MOVE;
    case MSP_CLASS_OTHER_CUBE:
      return FAMILY_OTHER_CUBE;
    default:
      return FAMILY_UNCLASSIFIED;
    }
}

Families
families_measure (const Study *study)
{
  const MspKernelView *kernels = &study->kernels;
  MspKernelClasses classes = msp_classify_kernels (study->run, study->profile);
  Families families = { .recorded = classes.recorded };
  int64_t counted_until_ns = INT64_MIN;

  families.step_ns = msp_alloc (study->run, (size_t)study->steps.count, sizeof *families.step_ns);
  for (int32_t i = 0; i < kernels->count && classes.recorded; i++)
    {
      if (kernels->kind[i] != MSP_KERNEL_COMPUTE || kernels->start_ns[i] == MSP_NULL_I64)
        continue;

      Family family = family_of (classes.of_kernel[i]);
      int64_t start_ns = MSP_MAX (kernels->start_ns[i], counted_until_ns);
      int64_t end_ns = kernels->start_ns[i] + known_ns (kernels->dur_ns[i]);

      if (end_ns <= start_ns)
        continue;
      msp_intervals_add (study->run, &families.time[family], start_ns, end_ns - start_ns);
      if (kernels->step_row[i] != MSP_NO_ROW)
        families.step_ns[kernels->step_row[i]][family] += end_ns - start_ns;
      counted_until_ns = end_ns;
    }
  for (Family family = 0; family < FAMILY_COUNT; family++)
    msp_intervals_merge (&families.time[family]);
  return families;
}
