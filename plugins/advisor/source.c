#include "source.h"

const char *
source_of_event (const Study *study, int32_t event_row)
{
  return msp_find_source (&(MspSourceFinder){ study->run, &study->events }, event_row);
}

const char *
source_of_kernel (const Study *study, int32_t kernel_row)
{
  int32_t op = study->kernels.op[kernel_row];

  return source_of_event (study, op != MSP_NO_ROW ? op : study->kernels.launch[kernel_row]);
}
