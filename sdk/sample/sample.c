#include "sdk/sample/private.h"

#include "sdk/sample/simulate/faults.h"
#include "sdk/sample/simulate/run.h"

enum {
  MAX_RANK_STEPS = 1 << 24
};

GQuark
msp_sample_error_quark (void)
{
  return g_quark_from_static_string ("msp-sample-error");
}

MspSampleOptions
msp_sample_defaults (void)
{
  return (MspSampleOptions){
    .seed = 1,
    .ranks = 2,
    .steps = 3,
    .tensor_parallel = 1,
    .pipeline_parallel = 1,
    .microbatches = 1,
    .ranks_per_host = 8,
    .layers = 2,
    .hidden_size = 2048,
    .sequence_length = 4096,
    .vocabulary = 1024,
    .variants = 1,
    .jitter = 0.01,
    .start_time_s = 1767225600, /* 2026-01-01 */
    .level = 1,
    .describe_groups = true,
    .fault = { .rank = MSP_SAMPLE_UNSET, .peer = MSP_SAMPLE_UNSET, .stage = MSP_SAMPLE_UNSET },
  };
}

static gboolean
check_range (const char *what, double value, double min, double max, GError **error)
{
  if (value >= min && value <= max)
    return TRUE;
  g_set_error (error, MSP_SAMPLE_ERROR, MSP_SAMPLE_ERROR_OPTIONS,
               "%s must be from %.12g to %.12g, not %.12g", what, min, max, value);
  return FALSE;
}

static gboolean
check_options (const MspSampleOptions *options, GError **error)
{
  const struct {
    const char *what;
    double value, min, max;
  } ranges[] = {
    { "ranks", options->ranks, 1, 65536 },
    { "steps", options->steps, 1, 100000 },
    { "ranks times steps", (double)options->ranks * options->steps, 1, MAX_RANK_STEPS },
    { "the tensor parallel size", options->tensor_parallel, 1, 64 },
    { "the pipeline parallel size", options->pipeline_parallel, 1, 1024 },
    { "microbatches", options->microbatches, 1, 1024 },
    { "ranks per host", options->ranks_per_host, 1, 16 },
    { "layers", options->layers, 1, 1024 },
    { "the hidden size", options->hidden_size, 128, 65536 },
    { "the sequence length", options->sequence_length, 1, 1 << 20 },
    { "the vocabulary", options->vocabulary, 1, 1 << 20 },
    { "variants", options->variants, 1, 1 << 20 },
    { "jitter in percent", options->jitter * 100, 0, 30 },
    { "the clock offset in ms", (double)options->clock_offset_ns / 1e6, 0, 86400e3 },
    { "the start time", (double)options->start_time_s, 1e9, 4e9 },
    { "the level", options->level, 0, 2 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (ranges); i++)
    if (!check_range (ranges[i].what, ranges[i].value, ranges[i].min, ranges[i].max, error))
      return FALSE;
  for (int i = 0; i < options->n_withheld; i++)
    if (!check_range ("a withheld rank", options->withheld[i], 0, options->ranks - 1, error))
      return FALSE;
  if (options->ranks % (options->tensor_parallel * options->pipeline_parallel) == 0)
    return TRUE;
  g_set_error (error, MSP_SAMPLE_ERROR, MSP_SAMPLE_ERROR_OPTIONS,
               "%d ranks are not a multiple of tensor parallel size %d times %d pipeline stages",
               options->ranks, options->tensor_parallel, options->pipeline_parallel);
  return FALSE;
}

static GArray *
run_healthy_twin (MspSampleOptions options)
{
  g_autoptr (Job) twin = NULL;

  options.fault.name = NULL;
  twin = job_new (&options);
  return run_job (twin);
}

static void
measure_fault (MspSample *self)
{
  const MspSampleOptions *options = &self->job->options;
  g_autoptr (GArray) healthy = run_healthy_twin (*options);

  for (guint i = 0; i < healthy->len; i++)
    self->fault_cost_ns[i % options->steps] += g_array_index (self->steps, MspSampleStep, i).step_ns
                                               - g_array_index (healthy, MspSampleStep, i).step_ns;
  for (int i = 0; i < options->steps; i++)
    self->fault_cost_ns[i] /= options->ranks;
}

MspSample *
msp_sample_new (const MspSampleOptions *options, GError **error)
{
  g_autoptr (MspSample) self = NULL;
  MspSampleOptions own = *options;

  if (!check_options (options, error))
    return NULL;
  self = g_new0 (MspSample, 1);
  own.withheld = self->withheld = g_memdup2 (options->withheld, options->n_withheld * sizeof (int));
  own.fault.name = g_intern_string (options->fault.name);
  own.fault.kernel_type = g_intern_string (options->fault.kernel_type);
  self->job = job_new (&own);
  if (!fault_resolve (self->job, error))
    return NULL;

  self->steps = run_job (self->job);
  self->fault_cost_ns = g_new0 (int64_t, options->steps);
  if (options->fault.name != NULL)
    measure_fault (self);
  return g_steal_pointer (&self);
}

void
msp_sample_free (MspSample *self)
{
  g_clear_pointer (&self->steps, g_array_unref);
  job_free (self->job);
  g_free (self->fault_cost_ns);
  g_free (self->withheld);
  g_free (self);
}

const MspSampleOptions *
msp_sample_options (const MspSample *self)
{
  return &self->job->options;
}

const MspSampleStep *
msp_sample_step (const MspSample *self, int rank, int step)
{
  const MspSampleOptions *options = &self->job->options;

  g_assert (rank >= 0 && rank < options->ranks && step >= 1 && step <= options->steps);
  return &g_array_index (self->steps, MspSampleStep, rank * options->steps + step - 1);
}

int64_t
msp_sample_fault_cost_ns (const MspSample *self, int step)
{
  g_assert (step >= 1 && step <= self->job->options.steps);
  return self->fault_cost_ns[step - 1];
}

int64_t
msp_sample_mean_fault_cost_ns (const MspSample *self)
{
  int64_t total_ns = 0;

  for (int i = 0; i < self->job->options.steps; i++)
    total_ns += self->fault_cost_ns[i];
  return total_ns / MAX (self->job->options.steps, 1);
}

bool
msp_sample_fault_hits (const MspSample *self, int rank, int step)
{
  return fault_hits (self->job, rank, step);
}

int64_t
msp_sample_clock_offset_ns (const MspSample *self, int rank)
{
  return job_clock_offset_ns (self->job, rank);
}

bool
sample_withholds (const MspSample *self, int rank)
{
  for (int i = 0; i < self->job->options.n_withheld; i++)
    if (self->withheld[i] == rank)
      return true;
  return false;
}
