/* Sampled resources of the host and the device, such as CPU, disk, network and HBM. */
#pragma once

#include "study.h"

/* The series that differ only in a number, such as the cores of the CPU, averaged. */
typedef struct {
  const char *resource;
  const char *name; /* with `*` for the number */
  const char *measure;
  int64_t sample_count;
  double mean;
  double peak;
  double idle_mean;  /* weighted by the device's idle time; NaN without any */
  const char *limit; /* its key under `saturated-resource.limits`, or NULL */
  MspIntervals saturated;
} Gauge;

struct Resources {
  MSP_VEC (Gauge) gauges;
};

const Resources *resources_measure (const Study *study);

/* The gauge that is saturated during most of @time, and for how long; NULL if none is. */
const Gauge *resources_most_saturated (const Study *study, const MspIntervals *time,
                                       const char *limit, int64_t *overlap_ns);
