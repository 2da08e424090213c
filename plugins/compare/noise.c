/* Welch's intervals over the steps. A family shares one risk (Bonferroni), so that among a
 * thousand unchanged kernels not fifty look changed. */
#include "noise.h"

NoiseTest
new_noise_test (const Figures *figures, size_t family_size)
{
  const Sides *sides = figures->sides;
  const MspValue *settings = msp_settings (figures->run);
  /* The two extremes of many ranks are the widest of all their pairs. */
  double candidates = (double)sides->candidate_count;
  double tests = fmax ((double)family_size, 1) * fmax (candidates * (candidates - 1) / 2, 1);
  NoiseTest self = { { INFINITY, INFINITY },
                     (1 - msp_number_at (settings, "confidence")) / tests,
                     msp_number_at (settings, "noise-floor") };

  for (size_t i = 0; i < sides->pairs.count; i++)
    for (Side side = BASE; side < SIDE_COUNT; side++)
      self.step_counts[side] =
          fmin (self.step_counts[side], (double)sides->pairs.items[i].sides[side].step_count);
  self.limits =
      MSP_NEW (figures->run, double, (size_t)(self.step_counts[BASE] + self.step_counts[NEW]));
  return self;
}

static double
find_margin_ns (const NoiseTest *self, const Entry *entry)
{
  double variance = 0;
  double spread = 0;

  if (self->step_counts[BASE] < 2 || self->step_counts[NEW] < 2 || isnan (change_ns (entry)))
    return NAN;
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      double own_variance = entry->sides[side].error_ns * entry->sides[side].error_ns;

      variance += own_variance;
      spread += own_variance * own_variance / (self->step_counts[side] - 1);
    }

  /* Rounding down errs on the side of doubt. */
  size_t degrees = spread > 0 ? (size_t)fmax (variance * variance / spread, 1) : 1;
  if (self->limits[degrees] == 0)
    self->limits[degrees] = msp_student_limit (self->risk, (double)degrees);
  return fmax (self->limits[degrees] * sqrt (variance),
               self->floor_share * entry->sides[BASE].total_ns);
}

static ChangeKind
find_kind (const Entry *entry)
{
  double base_calls = entry->sides[BASE].calls;
  double new_calls = entry->sides[NEW].calls;

  if (isnan (base_calls) || isnan (new_calls))
    return KIND_UNKNOWN;
  if (base_calls == 0 || new_calls == 0)
    return base_calls == 0 ? KIND_NEW : KIND_VANISHED;
  /* Counts that vary from step to step never agree exactly. */
  return fabs (new_calls - base_calls) > 0.005 * base_calls ? KIND_CALLS : KIND_DURATION;
}

Change
test_change (const NoiseTest *self, const Entry *entry)
{
  double margin_ns = find_margin_ns (self, entry);

  return (Change){ *entry, margin_ns, fabs (change_ns (entry)) > margin_ns, find_kind (entry) };
}
