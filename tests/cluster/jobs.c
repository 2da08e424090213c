#include "jobs.h"

typedef struct {
  const char *name;
  const char *cause;
  double least_size;
  double most_size;
  gboolean needs_ascend; /* Kineto records neither clocks nor links */
} Fault;

static const Fault faults[] = {
  { "slow-dataloader", "data-loading", 15, 80 },
  { "roaming-late-rank", "data-loading", 15, 80 },
  { "gc", "gc", 15, 80 },
  { "slow-compute", "compute", 15, 60 },
  { "long-shapes", "compute", 15, 50 },
  { "low-frequency", "clock", 15, 45, TRUE },
  { "slow-link", "link", 200, 900, TRUE },
  { "stage-imbalance", "stage", 1, 1 },
};

static const double HEALTHY_SHARE = 0.25;
static const double WITHHELD_SHARE = 0.25;
static const double LEAST_COST_SHARE = 0.05;

/* A power of two from @least to @most. */
static int
draw_power (GRand *rand, int least, int most)
{
  return least << g_rand_int_range (rand, 0, (int)g_bit_storage (most / least));
}

static MspSampleOptions
draw_shape (GRand *rand, int most_ranks)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.seed = g_rand_int (rand);
  options.ranks = draw_power (rand, 2, most_ranks);
  options.tensor_parallel = draw_power (rand, 1, MIN (4, options.ranks));
  options.pipeline_parallel =
      draw_power (rand, 1, MIN (4, options.ranks / options.tensor_parallel));
  options.microbatches = options.pipeline_parallel > 1 ? draw_power (rand, 2, 4) : 1;
  options.layers = g_rand_int_range (rand, 1, 3);
  options.steps = g_rand_int_range (rand, 3, 5);
  options.jitter = g_rand_double_range (rand, 0.005, 0.02);
  options.clock_offset_ns = g_rand_boolean (rand) ? 50 * 1000 * 1000 : 0;
  return options;
}

static void
draw_withheld (GRand *rand, Job *job, MspSampleOptions *options, int *withheld)
{
  gboolean is_partial = g_rand_boolean (rand);

  options->withheld = withheld;
  for (int rank = 0; rank < options->ranks; rank++)
    {
      job->is_withheld[rank] = is_partial && g_rand_double (rand) < WITHHELD_SHARE
                               && options->ranks - options->n_withheld > 2;
      if (job->is_withheld[rank])
        withheld[options->n_withheld++] = rank;
    }
}

static void
draw_fault (GRand *rand, const Fault *fault, MspSampleOptions *options)
{
  options->fault.name = fault->name;
  options->fault.size = (int)g_rand_double_range (rand, fault->least_size, fault->most_size + 1);
  if (g_str_equal (fault->name, "stage-imbalance"))
    options->fault.stage = g_rand_int_range (rand, 0, options->pipeline_parallel);
  else if (!g_str_equal (fault->name, "roaming-late-rank"))
    options->fault.rank = g_rand_int_range (rand, 0, options->ranks);
}

static int
count_written (const Job *job, int first, int count)
{
  int written = 0;

  for (int rank = first; rank < first + count; rank++)
    written += !job->is_withheld[rank];
  return written;
}

/* Whether the written files hold any evidence of the fault. */
static gboolean
is_on_record (const Job *job, const Fault *fault)
{
  const MspSampleOptions *options = msp_sample_options (job->sample);
  int stage_size = options->ranks / options->pipeline_parallel;
  int rank = options->fault.rank;

  if (g_str_equal (fault->name, "stage-imbalance"))
    {
      int written = count_written (job, options->fault.stage * stage_size, stage_size);

      return written > 0 && written < options->ranks - options->n_withheld;
    }
  if (g_str_equal (fault->name, "slow-link"))
    return !job->is_withheld[rank] || !job->is_withheld[options->fault.peer];
  if (g_str_equal (fault->name, "long-shapes") && !job->is_withheld[rank]
      && count_written (job, rank - rank % stage_size, stage_size) < 2)
    return FALSE;

  /* NCCL names no peers. */
  for (int i = 0; i < options->ranks * options->steps && job->format == MSP_SAMPLE_KINETO; i++)
    if (job->is_withheld[i % options->ranks]
        && msp_sample_fault_hits (job->sample, i % options->ranks, 1 + i / options->ranks))
      return FALSE;
  return TRUE;
}

static gboolean
is_costly (const Job *job)
{
  return (double)msp_sample_mean_fault_cost_ns (job->sample)
         >= LEAST_COST_SHARE * (double)msp_sample_step (job->sample, 0, 2)->step_ns;
}

gboolean
job_lacks_culprit (const Job *self)
{
  const MspSampleFault *fault = &msp_sample_options (self->sample)->fault;

  return fault->rank >= 0 && fault->peer < 0 && self->is_withheld[fault->rank];
}

Job
job_draw (guint32 seed, int most_ranks)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  gboolean is_healthy = g_rand_double (rand) < HEALTHY_SHARE;
  const Fault *fault = &faults[g_rand_int_range (rand, 0, G_N_ELEMENTS (faults))];

  for (;;)
    {
      MspSampleOptions options = draw_shape (rand, most_ranks);
      Job job = { .format = g_rand_int_range (rand, 0, 3),
                  .cause = is_healthy ? NULL : fault->cause };
      int withheld[JOB_MOST_RANKS];

      draw_withheld (rand, &job, &options, withheld);
      if (!is_healthy && fault->needs_ascend && job.format == MSP_SAMPLE_KINETO)
        continue;
      if (!is_healthy)
        draw_fault (rand, fault, &options);
      job.sample = msp_sample_new (&options, NULL);
      if (job.sample != NULL && (is_healthy || (is_on_record (&job, fault) && is_costly (&job))))
        return job;
      g_clear_pointer (&job.sample, msp_sample_free);
    }
}

char *
job_describe (const Job *self)
{
  static const char *const formats[] = { "text", "db", "kineto" };
  const MspSampleOptions *options = msp_sample_options (self->sample);
  const MspSampleFault *fault = &options->fault;
  GString *text = g_string_new (NULL);

  g_string_printf (
      text,
      "--format %s --seed %" G_GUINT64_FORMAT " --ranks %d --tp %d --pp %d --microbatches %d "
      "--layers %d --steps %d --jitter %.2f --clock-offset %d",
      formats[self->format], options->seed, options->ranks, options->tensor_parallel,
      options->pipeline_parallel, options->microbatches, options->layers, options->steps,
      options->jitter * 100, (int)(options->clock_offset_ns / 1000000));
  for (int i = 0; i < options->n_withheld; i++)
    g_string_append_printf (text, "%s%d", i > 0 ? "," : " --withhold ", options->withheld[i]);
  if (fault->name != NULL)
    g_string_append_printf (text, " --fault %s --fault-size %g", fault->name, fault->size);
  if (fault->rank != MSP_SAMPLE_UNSET)
    g_string_append_printf (text, " --fault-rank %d", fault->rank);
  if (fault->stage != MSP_SAMPLE_UNSET)
    g_string_append_printf (text, " --fault-stage %d", fault->stage);
  return g_string_free (text, FALSE);
}
