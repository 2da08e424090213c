#include "core/live/monitor/pace.h"

#include <math.h>
#include <msprof/lib/stats.h>
#include <stdlib.h>
#include <string.h>

#define SLOW_SHARE 0.05
#define RECOVERED_SHARE 0.025
#define MIN_USUAL_STEPS 4
/* The test is repeated for every rank and window, for days. */
#define RISK 1e-4

/* Yuen's test: a checkpoint's long step is trimmed away, and one that recurs widens the margin. */
typedef struct {
  double mean_ns;
  double variance;
  double count;
} Trimmed;

static int
compare_times (const void *left, const void *right)
{
  return (*(const double *)left > *(const double *)right)
         - (*(const double *)left < *(const double *)right);
}

static Trimmed
trim (const double *times_ns, guint count)
{
  g_autofree double *sorted = g_memdup2 (times_ns, count * sizeof *times_ns);
  guint margin = count < 5 ? 0 : MAX (count / 10, 1);
  Trimmed self = { .count = count - 2 * margin };
  double clamped_mean_ns = 0;

  qsort (sorted, count, sizeof *sorted, compare_times);
  for (guint i = 0; i < count; i++)
    {
      if (i >= margin && i < count - margin)
        self.mean_ns += sorted[i] / self.count;
      sorted[i] = CLAMP (sorted[i], sorted[margin], sorted[count - 1 - margin]);
      clamped_mean_ns += sorted[i] / count;
    }
  for (guint i = 0; i < count && self.count > 1; i++)
    self.variance += pow (sorted[i] - clamped_mean_ns, 2) / (self.count - 1);
  return self;
}

static gboolean
is_slower (const Trimmed *now, const Trimmed *usual)
{
  double error_ns =
      sqrt (usual->variance / usual->count + fmax (now->variance, usual->variance) / now->count);
  double gap_ns = now->mean_ns - usual->mean_ns;

  return gap_ns >= SLOW_SHARE * usual->mean_ns
         && gap_ns > msp_student_limit (RISK, usual->count - 1) * error_ns;
}

static void
take_last_as_usual (MspPace *self)
{
  for (guint i = 0; i < self->last_count; i++)
    self->usual_ns[self->usual_count++ % MSP_PACE_STEPS] = self->last_ns[i];
  self->last_count = 0;
}

void
msp_pace_add_window (MspPace *self, const double *steps_ns, guint count)
{
  Trimmed now = trim (steps_ns, count);

  self->step_ns = now.mean_ns;
  /* One step has no spread to show that it is an exception, so the one before must agree. */
  if (count == 1 && self->last_count > 0)
    now.mean_ns = fmin (now.mean_ns, self->last_ns[self->last_count - 1]);
  if (self->usual_count < MIN_USUAL_STEPS)
    take_last_as_usual (self);
  if (self->usual_count >= MIN_USUAL_STEPS)
    {
      Trimmed usual = trim (self->usual_ns, (guint)MIN (self->usual_count, MSP_PACE_STEPS));

      self->usual_step_ns = usual.mean_ns;
      self->is_slow = self->is_slow ? now.mean_ns >= (1 + RECOVERED_SHARE) * usual.mean_ns
                                    : is_slower (&now, &usual);
    }

  /* What is usual stays as it was for as long as the rank is slow. */
  if (self->is_slow)
    {
      self->last_count = 0;
      return;
    }
  take_last_as_usual (self);
  self->last_count = MIN (count, MSP_PACE_STEPS);
  memcpy (self->last_ns, steps_ns + count - self->last_count, self->last_count * sizeof *steps_ns);
}
