#include "candidates.h"

#include <math.h>

/* Of calling two equally fast candidates different. */
#define RISK 0.05

typedef struct {
  int64_t number; /* from 1, in the order run */
  const char *label;
  const char *kernel;
  double mean_us;
  double median_us;
  double deviation_us; /* NaN for a single run */
  double min_us;
  double max_us;
  int64_t place;
} Candidate;

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "candidate", MSP_TYPE_I64 },
  { "label", MSP_TYPE_TEXT },
  { "kernel", MSP_TYPE_TEXT },
  { "place", MSP_TYPE_I64 },
  { "mean_us", MSP_TYPE_F64, "us" },
  { "median_us", MSP_TYPE_F64, "us" },
  { "deviation_us", MSP_TYPE_F64, "us" },
  { "min_us", MSP_TYPE_F64, "us" },
  { "max_us", MSP_TYPE_F64, "us" },
  { "ratio_to_fastest", MSP_TYPE_F64 },
  { "runs", MSP_TYPE_I64 },
};

static Candidate
measure (MspRun *run, const MspKernelView *kernels, const int32_t *rows, size_t count)
{
  double *times_us = MSP_NEW (run, double, count);
  Candidate self = { .kernel = count_names (run, kernels, rows, count).items[0].name };

  for (size_t i = 0; i < count; i++)
    times_us[i] = (double)kernels->dur_ns[rows[i]] / 1e3;
  self.mean_us = msp_mean (times_us, count);
  self.deviation_us = msp_deviation (times_us, count);
  self.median_us = msp_quantile (times_us, count, 0.5);
  self.min_us = times_us[0];
  self.max_us = times_us[count - 1];
  msp_free (run, times_us);
  return self;
}

/* A count can fit by chance, as when each call launches two kernels. */
static bool
warn_if_mixed (MspRun *run, const MspKernelView *kernels, const int32_t *rows, size_t count,
               int64_t number)
{
  NameCounts names = count_names (run, kernels, rows, count);
  const char *streams = describe_streams (run, kernels, rows, count);

  if (names.count > 1)
    msp_add_note (run, MSP_NOTE_WARNING, "kernel_bench.mixed-names",
                  MSP_FIELDS ({ "candidate", msp_int (number) },
                              { "counts", msp_text (describe_counts (run, &names)) }));
  else if (streams != NULL)
    msp_add_note (run, MSP_NOTE_WARNING, "kernel_bench.mixed-streams",
                  MSP_FIELDS ({ "candidate", msp_int (number) }, { "counts", msp_text (streams) }));
  return names.count > 1 || streams != NULL;
}

static int
faster_first (const void *left, const void *right)
{
  return MSP_COMPARE (((const Candidate *)left)->mean_us, ((const Candidate *)right)->mean_us);
}

static int
in_order_run (const void *left, const void *right)
{
  return MSP_COMPARE (((const Candidate *)left)->number, ((const Candidate *)right)->number);
}

/* Welch's test, for equal numbers of runs. A single run cannot tell. */
static bool
differ_clearly (const Candidate *a, const Candidate *b, size_t runs)
{
  double variance_a = a->deviation_us * a->deviation_us;
  double variance_b = b->deviation_us * b->deviation_us;
  double sum = variance_a + variance_b;

  if (runs < 2 || sum == 0)
    return runs >= 2 && a->mean_us != b->mean_us;

  double degrees =
      (double)(runs - 1) * sum * sum / (variance_a * variance_a + variance_b * variance_b);
  return fabs (a->mean_us - b->mean_us)
         > msp_student_limit (RISK, degrees) * sqrt (sum / (double)runs);
}

static MspCell
name_of (MspRun *run, const Candidate *candidate)
{
  if (candidate->label != NULL)
    return msp_text (candidate->label);
  return msp_text (msp_format (run, "#%lld (%s)", (long long)candidate->number, candidate->kernel));
}

/* @second is NULL if there is only one. */
static void
add_result (MspRun *run, const MspProfile *profile, const Candidate *first, const Candidate *second,
            const char *variant)
{
  msp_add_finding (
      run,
      (MspFinding){ .id = "kernel_bench.fastest",
                    .subject = msp_format (run, "%u", profile->index),
                    .variant = variant,
                    .table = "candidates" },
      MSP_FIELDS ({ "candidate", msp_int (first->number) }, { "name", name_of (run, first) },
                  { "mean_us", msp_real (first->mean_us) },
                  { "median_us", msp_real (first->median_us) },
                  { "deviation_us", msp_real (first->deviation_us) },
                  { "second_name", second != NULL ? name_of (run, second) : msp_null () },
                  { "second_mean_us", second != NULL ? msp_real (second->mean_us) : msp_null () }));
}

static const char *
choose_variant (const Candidate *ranked, size_t count, size_t runs, bool is_mixed)
{
  if (is_mixed)
    return "mixed";
  if (count == 1)
    return "alone";
  return differ_clearly (&ranked[0], &ranked[1], runs) ? NULL : "close";
}

void
candidates_report (MspRun *run, const MspProfile *profile, const Records *records,
                   Schedule schedule)
{
  size_t length = schedule.warmup + schedule.active;
  size_t count = records->rows.count / length;
  Candidate *all = MSP_NEW (run, Candidate, count);
  Items labels = option_items (run, "labels");
  bool is_mixed = false;

  for (size_t i = 0; i < count; i++)
    {
      const int32_t *rows = &records->rows.items[i * length];

      all[i] = measure (run, &records->kernels, rows + schedule.warmup, schedule.active);
      all[i].number = (int64_t)i + 1;
      all[i].label = i < labels.count ? labels.items[i] : NULL;
      is_mixed = is_mixed || warn_if_mixed (run, &records->kernels, rows, length, all[i].number);
    }

  msp_sort (run, all, count, sizeof (Candidate), faster_first);
  for (size_t i = 0; i < count; i++)
    all[i].place =
        i > 0 && all[i].mean_us == all[i - 1].mean_us ? all[i - 1].place : (int64_t)i + 1;
  add_result (run, profile, &all[0], count > 1 ? &all[1] : NULL,
              choose_variant (all, count, schedule.active, is_mixed));

  double fastest_us = all[0].mean_us;
  MspTableWriter *table = MSP_ADD_TABLE (run, "candidates", MSP_TABLE_IN_REPORT, columns);
  msp_sort (run, all, count, sizeof (Candidate), in_order_run);
  for (const Candidate *one = all; one < all + count; one++)
    MSP_ADD_ROW (run, table, msp_int32 (profile->rank), msp_int (one->number),
                 msp_text (one->label), msp_text (one->kernel), msp_int (one->place),
                 msp_real (one->mean_us), msp_real (one->median_us), msp_real (one->deviation_us),
                 msp_real (one->min_us), msp_real (one->max_us),
                 fastest_us > 0 ? msp_real (one->mean_us / fastest_us) : msp_null (),
                 msp_int ((int64_t)schedule.active));
}
