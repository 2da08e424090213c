/* Shorthands for the generator's tests. */
#pragma once

#include "sdk/sample/sample.h"

#define MS INT64_C (1000000)

#define assert_near(value, expected, tolerance)                                                    \
  g_assert_cmpfloat_with_epsilon ((double)(value), (double)(expected), (double)(tolerance))

static inline MspSample *
simulate (const MspSampleOptions *options)
{
  g_autoptr (GError) error = NULL;
  MspSample *sample = msp_sample_new (options, &error);

  g_assert_no_error (error);
  return sample;
}

/* Eight ranks on three hosts, with every kind of group and link. */
static inline MspSampleOptions
hybrid_job (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = 8;
  options.steps = 2;
  options.layers = 1;
  options.tensor_parallel = options.pipeline_parallel = options.microbatches = 2;
  options.ranks_per_host = 3;
  return options;
}

static inline int64_t
wait_for (const MspSampleStep *step, int peer)
{
  for (int i = 0; i < step->n_waits; i++)
    if (step->waits[i].peer == peer)
      return step->waits[i].wait_ns;
  return 0;
}
