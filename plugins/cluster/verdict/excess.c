#include "excess.h"

#include <math.h>
#include <stdlib.h>

enum {
  NO_PEERS = -1,
  FEWEST_FOR_SPREAD = 6,
};

typedef enum {
  FIGURE_OWN,
  FIGURE_COMPUTE,
  FIGURE_IDLE,
  FIGURE_LOADER,
  FIGURE_GC,
  FIGURE_CLOCK,
  FIGURE_START,
  FIGURE_COUNT,
} Figure;

typedef struct {
  int32_t job_step;
  int32_t cohort;
  int32_t node;
  size_t slot;
  double figures[FIGURE_COUNT]; /* NaN where unknown */
} Sample;

/* The known values of each figure among some samples, ascending. */
typedef struct {
  double *values[FIGURE_COUNT];
  size_t counts[FIGURE_COUNT];
} Crowd;

/* Ranks that should do the same work. In a pipeline of unknown stages, nobody can tell. */
static int32_t
cohort_of (const Inquiry *inquiry, int32_t node)
{
  const Node *facts = &inquiry->layout->nodes[node];

  if (facts->stage != MSP_NULL_I32)
    return facts->stage;
  return facts->has_p2p ? NO_PEERS : 0;
}

static double
figure_of (int64_t value)
{
  return value != MSP_NULL_I64 ? (double)value : NAN;
}

static Sample
take_sample (const Inquiry *inquiry, int32_t node, size_t row, int64_t epoch_ns)
{
  const Track *track = &inquiry->tracks[node];
  const StepRecord *step = &track->steps[row];
  const Clock *clock = &inquiry->matching->clocks[node];
  Sample sample = { track->job_step[row], cohort_of (inquiry, node), node,
                    track->first_slot + row };

  sample.figures[FIGURE_OWN] = figure_of (step->own_ns);
  sample.figures[FIGURE_COMPUTE] = figure_of (step->compute_ns);
  sample.figures[FIGURE_IDLE] = figure_of (step->own_ns) - figure_of (step->compute_ns);
  sample.figures[FIGURE_LOADER] = figure_of (step->loader_ns);
  sample.figures[FIGURE_GC] = figure_of (step->gc_ns);
  sample.figures[FIGURE_CLOCK] = figure_of (step->clock_mhz);
  sample.figures[FIGURE_START] = row == 0 && clock->reference == 0 && step->id != MSP_NULL_I64
                                     ? (double)(step->start_ns - clock->offset_ns - epoch_ns)
                                     : NAN;
  return sample;
}

static bool
has_recorded_start (const Inquiry *inquiry, int32_t node)
{
  MspStepView steps = msp_view_steps (inquiry->run, inquiry->layout->nodes[node].profile);

  return steps.count > 0 && steps.start_ns[0] != MSP_NULL_I64;
}

/* A step without a recorded start is placed so that it ends with its last operation, which is too
 * early. Such starts compare with each other, but would make any rank with a true one look late. */
static void
forget_guessed_starts (const Inquiry *inquiry, Sample *samples, size_t count)
{
  bool has_true_start = false;

  for (size_t i = 0; i < count && !has_true_start; i++)
    has_true_start =
        !isnan (samples[i].figures[FIGURE_START]) && has_recorded_start (inquiry, samples[i].node);
  for (size_t i = 0; i < count && has_true_start; i++)
    if (!isnan (samples[i].figures[FIGURE_START]) && !has_recorded_start (inquiry, samples[i].node))
      samples[i].figures[FIGURE_START] = NAN;
}

static int
compare_samples (const void *left, const void *right)
{
  const Sample *a = left;
  const Sample *b = right;

  return a->job_step != b->job_step ? MSP_COMPARE (a->job_step, b->job_step)
                                    : MSP_COMPARE (a->cohort, b->cohort);
}

static int
compare_doubles (const void *a, const void *b)
{
  return MSP_COMPARE (*(const double *)a, *(const double *)b);
}

static void
crowd_fill (Crowd *self, const Sample *samples, size_t count)
{
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
    {
      self->counts[figure] = 0;
      for (size_t i = 0; i < count; i++)
        if (!isnan (samples[i].figures[figure]))
          self->values[figure][self->counts[figure]++] = samples[i].figures[figure];
      qsort (self->values[figure], self->counts[figure], sizeof (double), compare_doubles);
    }
}

/* The median of the others. */
static double
crowd_norm (const Crowd *self, const Sample *sample, Figure figure)
{
  const double *values = self->values[figure];
  double own = sample->figures[figure];

  if (isnan (own) || self->counts[figure] < 2)
    return NAN;

  size_t low = (self->counts[figure] - 2) / 2;
  size_t high = (self->counts[figure] - 1) / 2;
  return (values[low + (values[low] >= own)] + values[high + (values[high] >= own)]) / 2;
}

static double
crowd_excess (const Crowd *self, const Sample *sample, Figure figure)
{
  return sample->figures[figure] - crowd_norm (self, sample, figure);
}

/* A standard deviation from the faster half, which slow ranks do not widen. */
static double
crowd_spread (const Crowd *self, Figure figure)
{
  size_t count = self->counts[figure];

  if (count < FEWEST_FOR_SPREAD)
    return 0;
  return self->values[figure][(count - 1) * 4 / 10] - self->values[figure][(count - 1) / 10];
}

static void
explain (const Crowd *crowd, const Sample *sample, Excess *excess)
{
  excess->loader_ns = crowd_excess (crowd, sample, FIGURE_LOADER);
  excess->gc_ns = crowd_excess (crowd, sample, FIGURE_GC);
  excess->clock_ratio = sample->figures[FIGURE_CLOCK] / crowd_norm (crowd, sample, FIGURE_CLOCK);
}

static double
least_excess_ns (const Inquiry *inquiry, const Crowd *crowd, Figure figure, double usual_ns)
{
  return fmax (inquiry->settings.min_excess_share * usual_ns,
               inquiry->settings.min_excess_deviations * crowd_spread (crowd, figure));
}

static void
judge_among_peers (const Inquiry *inquiry, const Crowd *peers, const Sample *sample, Excess *excess)
{
  double own_ns = crowd_excess (peers, sample, FIGURE_OWN);
  double start_ns = fmax (crowd_excess (peers, sample, FIGURE_START), 0);
  double least_ns =
      least_excess_ns (inquiry, peers, FIGURE_OWN, crowd_norm (peers, sample, FIGURE_OWN));
  double lead_ns =
      isnan (sample->figures[FIGURE_START]) ? 0 : crowd_excess (peers, sample, FIGURE_START);

  /* A rank that began early and then idled is not late. */
  own_ns += fmin (lead_ns, 0);
  if (!(own_ns + start_ns > least_ns))
    return;
  excess->head_start_ns = start_ns + fmin (own_ns, 0);
  own_ns = fmax (own_ns, 0);
  excess->compute_ns = fmin (fmax (crowd_excess (peers, sample, FIGURE_COMPUTE), 0), own_ns);
  excess->idle_ns = own_ns - excess->compute_ns;
  explain (peers, sample, excess);
}

/* Other stages do other work, but their devices should idle alike and run a kernel as fast. */
static void
judge_alone (const Inquiry *inquiry, const Crowd *all, const Sample *sample, double ratio,
             Excess *excess)
{
  double idle_ns = crowd_excess (all, sample, FIGURE_IDLE);
  double compute_ns = sample->figures[FIGURE_COMPUTE] * (1 - 1 / ratio);
  double least_ns = least_excess_ns (inquiry, all, FIGURE_IDLE, sample->figures[FIGURE_OWN]);

  excess->idle_ns = idle_ns > least_ns ? idle_ns : 0;
  excess->compute_ns = compute_ns > least_ns ? compute_ns : 0;
  explain (all, sample, excess);
}

static size_t
add_bases (const Inquiry *inquiry, int32_t node, bool from_cohort, int32_t *bases)
{
  int32_t node_count = inquiry->layout->node_count;
  size_t count = 0;

  for (int32_t i = 1; i < node_count && count < KERNEL_DIFF_BASES; i++)
    {
      int32_t other = (node + i) % node_count;

      if (inquiry->tracks[other].takes_part
          && (!from_cohort || cohort_of (inquiry, other) == cohort_of (inquiry, node))
          && kernel_diff_has_kernels (inquiry, other))
        bases[count++] = other;
    }
  return count;
}

KernelDiff
excess_kernels (const Inquiry *inquiry, int32_t node)
{
  int32_t bases[KERNEL_DIFF_BASES];
  size_t count = add_bases (inquiry, node, true, bases);

  return kernel_diff (inquiry, node, bases,
                      count > 0 ? count : add_bases (inquiry, node, false, bases));
}

typedef struct {
  const Inquiry *inquiry;
  Excess *excesses;
  Crowd all;
  Crowd peers;
  double *ratios; /* for each node: 0 until its kernels have been compared */
} Judge;

static double
kernel_ratio (Judge *self, int32_t node)
{
  if (self->ratios[node] == 0 && kernel_diff_has_kernels (self->inquiry, node))
    {
      KernelDiff diff = excess_kernels (self->inquiry, node);

      self->ratios[node] = diff.ratio;
      msp_free (self->inquiry->run, diff.kinds.items);
    }
  return self->ratios[node] != 0 ? self->ratios[node] : NAN;
}

static void
judge_step (Judge *self, const Sample *samples, size_t count)
{
  crowd_fill (&self->all, samples, count);
  for (size_t first = 0, end = 0; first < count; first = end)
    {
      while (end < count && samples[end].cohort == samples[first].cohort)
        end++;
      crowd_fill (&self->peers, &samples[first], end - first);
      for (const Sample *sample = &samples[first]; sample < &samples[end]; sample++)
        if (end - first > 1 && sample->cohort != NO_PEERS)
          judge_among_peers (self->inquiry, &self->peers, sample, &self->excesses[sample->slot]);
        else if (count > 1)
          judge_alone (self->inquiry, &self->all, sample, kernel_ratio (self, sample->node),
                       &self->excesses[sample->slot]);
    }
}

Excess *
excess_find (const Inquiry *inquiry)
{
  MspRun *run = inquiry->run;
  Judge judge = { inquiry, MSP_NEW (run, Excess, inquiry->slot_count),
                  .ratios = MSP_NEW (run, double, (size_t)inquiry->layout->node_count) };
  Sample *samples = MSP_NEW (run, Sample, inquiry->slot_count);
  int64_t epoch_ns = MSP_NULL_I64;
  size_t count = 0;

  for (int32_t node = 0; node < inquiry->layout->node_count; node++)
    for (size_t row = 0; row < inquiry->tracks[node].step_count; row++)
      if (inquiry->tracks[node].takes_part && inquiry->tracks[node].steps[row].dur_ns > 0)
        {
          epoch_ns = count == 0 ? inquiry->tracks[node].steps[row].start_ns : epoch_ns;
          samples[count++] = take_sample (inquiry, node, row, epoch_ns);
        }
  forget_guessed_starts (inquiry, samples, count);
  msp_sort (run, samples, count, sizeof *samples, compare_samples);
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
    {
      judge.all.values[figure] = MSP_NEW (run, double, count);
      judge.peers.values[figure] = MSP_NEW (run, double, count);
    }
  for (size_t first = 0, end = 0; first < count; first = end)
    {
      while (end < count && samples[end].job_step == samples[first].job_step)
        end++;
      judge_step (&judge, &samples[first], end - first);
    }
  msp_free (run, samples);
  return judge.excesses;
}

void
excess_remove (const Inquiry *inquiry, const Excess *all, int32_t node, Change *change)
{
  const Track *track = &inquiry->tracks[node];

  for (size_t row = 0; row < track->step_count; row++)
    {
      const StepRecord *step = &track->steps[row];
      const Excess *excess = &all[track->first_slot + row];
      double compute_ns = fmax (figure_of (step->compute_ns), 0);

      if (excess->compute_ns > 0)
        change->compute_cut[track->first_slot + row] = fmin (excess->compute_ns / compute_ns, 1);
      if (excess->idle_ns > 0)
        change->idle_cut[track->first_slot + row] =
            fmin (excess->idle_ns / ((double)step->own_ns - compute_ns), 1);
      change->head_start_ns[node] += excess->head_start_ns;
    }
}
