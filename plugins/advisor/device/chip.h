/* Facts about the hardware: what the profile records, else what config/chips.json says. */
#pragma once

#include "study.h"

/* `ai_core_num`, `aiv_num` or `aic_frequency`; NaN if unknown. */
double chip_fact (const Study *study, const char *name);

/* The usual bandwidth of `SDMA` or `RDMA` for large messages; NaN if unknown. */
double chip_link_gbps (MspRun *run, const char *transport);

/* Samples of the AI Core's clock, in time order. Each holds until the next. */
typedef struct {
  int64_t start_ns;
  double mhz;
} ClockSample;

typedef struct {
  MSP_VEC (ClockSample) samples;
  double lowest_mhz;  /* NaN without samples */
  double nominal_mhz; /* the chip's, else the highest of a clock that varies, else NaN */
} Clock;

Clock chip_clock (const Study *study);
