#include <msprof/lib/stats.h>

#include <float.h>
#include <math.h>
#include <msprof/lib/memory.h>
#include <stdlib.h>

#define MAX_FRACTION_TERMS 200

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

  size_t in_order = 1;

  /* Callers often ask for several quantiles of one array. */
  while (in_order < count && values[in_order - 1] <= values[in_order])
    in_order++;
  if (in_order < count)
    qsort (values, count, sizeof *values, compare_doubles);

  double position = fraction * (double)(count - 1);
  size_t below = (size_t)position;
  size_t above = MSP_MIN (below + 1, count - 1);
  return values[below] + (position - (double)below) * (values[above] - values[below]);
}

/* The continued fraction of the incomplete beta function, by Lentz's method. */
static double
beta_fraction (double a, double b, double x)
{
  double numerators = 1;
  double denominators = 1 / (1 - (a + b) * x / (a + 1));
  double fraction = denominators;
  double growth = 0;

  for (int m = 1; m <= MAX_FRACTION_TERMS && fabs (growth - 1) > DBL_EPSILON; m++)
    {
      const double terms[] = { m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)),
                               -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) };

      for (size_t i = 0; i < MSP_N_ELEMENTS (terms); i++)
        {
          numerators = 1 + terms[i] / numerators;
          denominators = 1 / (1 + terms[i] * denominators);
          growth = numerators * denominators;
          fraction *= growth;
        }
    }
  return fraction;
}

/* The probability that Student's t exceeds @limit in size. */
static double
student_risk (double limit, double degrees)
{
  double a = degrees / 2;
  double b = 0.5;
  double x = degrees / (degrees + limit * limit);
  double front = exp (lgamma (a + b) - lgamma (a) - lgamma (b) + a * log (x) + b * log1p (-x));

  return x < (a + 1) / (a + b + 2) ? front * beta_fraction (a, b, x) / a
                                   : 1 - front * beta_fraction (b, a, 1 - x) / b;
}

double
msp_student_limit (double risk, double degrees)
{
  double low = 1e-6;
  double high = 1e12;

  if (!(risk > 0 && risk < 1 && degrees > 0))
    return NAN;
  for (int i = 0; i < 40; i++)
    {
      double middle = sqrt (low * high);

      if (student_risk (middle, degrees) > risk)
        low = middle;
      else
        high = middle;
    }
  return high;
}
