/* What kind of work each compute kernel does. The keywords are in the configuration section
 * `kernel-classes`. "Cube" is the matrix unit, which on a GPU is taken to run GEMM kernels. */
#ifndef MSPROF_LIB_KERNEL_CLASSES_H
#define MSPROF_LIB_KERNEL_CLASSES_H

#include <msprof/plugin.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each `_VECTOR` class follows its `_CUBE` class. */
typedef enum {
  MSP_CLASS_NONE, /* communication and copies */
  MSP_CLASS_MC2,  /* a matmul fused with a collective */
  MSP_CLASS_ATTENTION_FORWARD_CUBE,
  MSP_CLASS_ATTENTION_FORWARD_VECTOR,
  MSP_CLASS_ATTENTION_BACKWARD_CUBE,
  MSP_CLASS_ATTENTION_BACKWARD_VECTOR,
  MSP_CLASS_CONV_FORWARD_CUBE,
  MSP_CLASS_CONV_FORWARD_VECTOR,
  MSP_CLASS_CONV_BACKWARD_CUBE,
  MSP_CLASS_CONV_BACKWARD_VECTOR,
  MSP_CLASS_MATMUL_CUBE,
  MSP_CLASS_MATMUL_VECTOR,
  MSP_CLASS_PAGE_ATTENTION,
  MSP_CLASS_VECTOR_TRANS, /* casts and changes of layout */
  MSP_CLASS_VECTOR_NO_TRANS,
  MSP_CLASS_OTHER_CUBE,
  MSP_CLASS_TENSOR_MOVE,
  MSP_CLASS_UNKNOWN, /* the profile does not say which unit ran it */
  MSP_CLASS_COUNT,   /* may grow */
} MspKernelClass;

typedef struct {
  const uint8_t *of_kernel; /* an MspKernelClass for each row of `kernels` */
  /* False if no kernel has a class, as at Level0: each class's time is then unknown, not 0. */
  bool recorded;
} MspKernelClasses;

/* Declare the tables `kernels`, `kernel_counters` and `host_events`. Without counters the core
 * decides between cube and vector. Without host events only a kernel's own type tells its family,
 * so the layout changes around a convolution count as plain vector work. */
MspKernelClasses msp_classify_kernels (MspRun *run, const MspProfile *profile);

/* Such as "Conv (Forward) (Cube)"; NULL for MSP_CLASS_NONE. */
const char *msp_kernel_class_name (MspKernelClass kernel_class);

/* Such as "Conv (Forward)", shared by neighbouring classes; the name itself for a lone class. */
const char *msp_kernel_class_family (MspKernelClass kernel_class);

#ifdef __cplusplus
}
#endif

#endif
