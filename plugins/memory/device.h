/* The memory outside the main allocator, and how much the device has. */
#pragma once

#include "curve.h"

/* Another allocator, a part of CANN such as HCCL, or the whole process. */
typedef struct {
  MspTextId name;
  int64_t at_peak_bytes; /* reserved when the curve peaks; null without a curve */
  int64_t most_bytes;
  const char *name_text; /* breaks ties; ids follow the order of the file */
} Component;

typedef struct {
  MSP_VEC (Component) components; /* largest first, without the process and those that stay at 0 */
  MspTextId process;              /* its name among the samples */
  int64_t process_bytes;          /* the most that it held; null like the rest if not known */
  int64_t outside_bytes;          /* what it holds beside the main allocator's reserve */
  int64_t capacity_bytes;
} Device;

Device device_read (MspRun *run, const MspProfile *profile, const Curve *curve);
