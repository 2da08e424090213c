#include <msprof/lib/stats.h>

#include <math.h>
#include <msprof/lib/memory.h>
#include <stdlib.h>

double
msp_mean (const double *values, size_t count)
{
  double sum = 0;

  for (size_t i = 0; i < count; i++)
    sum += values[i];
  return count > 0 ? sum / (double)count : NAN;
}

double
msp_deviation (const double *values, size_t count)
{
  double mean = msp_mean (values, count);
  double squares = 0;

  for (size_t i = 0; i < count; i++)
    squares += (values[i] - mean) * (values[i] - mean);
  return count > 1 ? sqrt (squares / (double)(count - 1)) : NAN;
}

static int
compare_doubles (const void *a, const void *b)
{
  return MSP_COMPARE (*(const double *)a, *(const double *)b);
}

double
msp_quantile (double *values, size_t count, double fraction)
{
  if (count == 0)
    return NAN;

  qsort (values, count, sizeof *values, compare_doubles);

  double position = fraction * (double)(count - 1);
  size_t below = (size_t)position;
  size_t above = MSP_MIN (below + 1, count - 1);
  return values[below] + (position - (double)below) * (values[above] - values[below]);
}
