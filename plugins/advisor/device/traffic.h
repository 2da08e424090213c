/* What each collective moved over one transport, from the profiler's communication analysis. */
#pragma once

#include "check.h"

typedef struct {
  int32_t collective;
  const char *transport;
  int64_t size_bytes;
  int64_t transit_ns; /* summed over links, so it can exceed the operation's duration */
} Movement;

typedef MSP_VEC (Movement) Movements;

/* A sum of transfers. Each figure is null if it is too large. */
typedef struct {
  int64_t size_bytes;
  int64_t time_ns;
} Traffic;

void traffic_add (Traffic *sum, Traffic term);

/* Bytes per nanosecond are GB/s. NaN if either is unknown. */
double traffic_gbps (Traffic traffic);

/* Those of `SDMA` or `RDMA` that moved data. */
Movements movements_find (MspRun *run, const MspProfile *profile, const char *transport);

/* NaN if there are none. */
double movements_gbps (const Movements *movements);

/* For titles. */
MspCell rounded_gbps (double gbps);

/* The last @dur_ns of the operation, as far as it lasts: waiting comes first, then the transfer. */
MspInterval movement_tail (const Study *study, const Movement *movement, int64_t dur_ns);

/* The time that they take beyond their bytes at @gbps, as a recoverable time; null if unknown. */
int64_t movements_gain_ns (const Study *study, const Movements *movements, double gbps);

Traffic movements_sum (const Movements *movements);

/* Sorts them by time, marks their steps and lists them in the table @name. */
void movements_list (Check *check, Movements *movements, const char *name);

/* The costliest's name, and advice with its source line. There must be one. */
MspCell movements_worst (const Study *study, const Movements *movements);
Advice movements_advise (const Study *study, const Movements *movements, const char *table);
