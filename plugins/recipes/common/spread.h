/* How a set of durations is spread: the columns that msprof-analyze's statistics tables share. */
#pragma once

#include <msprof/lib/memory.h>

typedef MSP_VEC (double) Durations; /* in ns */

/* NaN where there are too few values. */
typedef struct {
  int64_t count;
  double mean_ns;
  double deviation_ns; /* of a sample, over count - 1 */
  double min_ns;
  double q1_ns;
  double median_ns;
  double q3_ns;
  double max_ns;
  double sum_ns;
} Spread;

/* Sorts @values_ns. */
Spread spread_of (double *values_ns, size_t count);

#define NS_COLUMN(name)                                                                            \
  {                                                                                                \
    (name), MSP_TYPE_F64, "ns"                                                                     \
  }

#define SPREAD_COLUMNS                                                                             \
  { "Count", MSP_TYPE_I64 }, NS_COLUMN ("MeanNs"), NS_COLUMN ("StdNs"), NS_COLUMN ("MinNs"),       \
      NS_COLUMN ("Q1Ns"), NS_COLUMN ("MedianNs"), NS_COLUMN ("Q3Ns"), NS_COLUMN ("MaxNs"),         \
      NS_COLUMN ("SumNs")

#define SPREAD_CELLS(spread)                                                                       \
  msp_int ((spread).count), msp_real ((spread).mean_ns), msp_real ((spread).deviation_ns),         \
      msp_real ((spread).min_ns), msp_real ((spread).q1_ns), msp_real ((spread).median_ns),        \
      msp_real ((spread).q3_ns), msp_real ((spread).max_ns), msp_real ((spread).sum_ns)
