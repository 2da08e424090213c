/* The peak rate of a profile's device, from the section `chips` of the configuration. */
#pragma once

#include <msprof/plugin.h>

/* Dense matrix rates in TFLOP/s; NaN where unknown. */
typedef struct {
  double tflops_16_bit;
  double tflops_8_bit;
} Chip;

Chip chip_of (MspRun *run, const MspProfile *profile);

/* As is usual for MFU, types of 16 bits and more are measured against the 16-bit rate. */
double chip_peak_tflops (const Chip *self, const char *data_type);
