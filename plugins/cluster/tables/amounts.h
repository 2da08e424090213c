/* Arithmetic on the model's integers, in which null is unknown, and the units of the files. */
#pragma once

#include <math.h>
#include <msprof/types.h>

/* Unknown only if both are, or if damaged figures overflow. */
static inline int64_t
add_known (int64_t a, int64_t b)
{
  int64_t sum = 0;

  if (a == MSP_NULL_I64 || b == MSP_NULL_I64)
    return a == MSP_NULL_I64 ? b : a;
  return __builtin_add_overflow (a, b, &sum) ? MSP_NULL_I64 : sum;
}

/* NaN if unknown, which makes a null cell. */
static inline double
to_real (int64_t amount)
{
  return amount == MSP_NULL_I64 ? NAN : (double)amount;
}

/* Nanoseconds as milliseconds, or bytes as megabytes. */
static inline MspCell
millions (int64_t amount)
{
  return msp_real (to_real (amount) / 1e6);
}

/* 0 for a divisor of 0, as the profiler's files have it. Bytes over nanoseconds is GB/s. */
static inline double
quotient (int64_t dividend, int64_t divisor)
{
  return divisor == 0 ? 0 : to_real (dividend) / to_real (divisor);
}

static inline double
to_four_places (double value)
{
  return rint (value * 1e4) / 1e4;
}
