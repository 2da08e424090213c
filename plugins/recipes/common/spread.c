#include "spread.h"

#include <math.h>
#include <msprof/lib/stats.h>

Spread
spread_of (double *values_ns, size_t count)
{
  if (count == 0)
    return (Spread){ 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0 };

  Spread spread = { .count = (int64_t)count, .median_ns = msp_quantile (values_ns, count, 0.5) };

  spread.q1_ns = msp_quantile (values_ns, count, 0.25);
  spread.q3_ns = msp_quantile (values_ns, count, 0.75);
  spread.min_ns = values_ns[0];
  spread.max_ns = values_ns[count - 1];
  for (size_t i = 0; i < count; i++)
    spread.sum_ns += values_ns[i];
  spread.mean_ns = spread.sum_ns / (double)count;
  spread.deviation_ns = msp_deviation (values_ns, count);
  return spread;
}
