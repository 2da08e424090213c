/* Summaries of numbers. What cannot be known from too few values is NaN. */
#ifndef MSPROF_LIB_STATS_H
#define MSPROF_LIB_STATS_H

#include <msprof/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Count, sum and extremes of durations; start from `{ 0 }`. */
typedef struct {
  int64_t count;
  int64_t total_ns;
  int64_t min_ns;
  int64_t max_ns;
} MspTally;

/* Passes over a null duration. A total that would overflow stops at plus or minus INT64_MAX. */
static inline void
msp_tally_add (MspTally *tally, int64_t dur_ns)
{
  if (dur_ns == MSP_NULL_I64)
    return;
  if (tally->count == 0 || dur_ns < tally->min_ns)
    tally->min_ns = dur_ns;
  if (tally->count == 0 || dur_ns > tally->max_ns)
    tally->max_ns = dur_ns;
  tally->count++;
  if (__builtin_add_overflow (tally->total_ns, dur_ns, &tally->total_ns)
      || tally->total_ns == MSP_NULL_I64)
    tally->total_ns = dur_ns > 0 ? INT64_MAX : -INT64_MAX;
}

double msp_mean (const double *values, size_t count);

/* The sample deviation, over count - 1. */
double msp_deviation (const double *values, size_t count);

/* Interpolates linearly, for @fraction from 0 to 1. Sorts @values, which must hold no NaN. */
double msp_quantile (double *values, size_t count, double fraction);

/* The value that Student's t with @degrees of freedom exceeds in size with probability @risk. */
double msp_student_limit (double risk, double degrees);

#ifdef __cplusplus
}
#endif

#endif
