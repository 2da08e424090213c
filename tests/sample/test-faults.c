/* Each fault costs what its size says. The expectations are worked out from the healthy job. */
#include "tests/sample/simulate.h"

/* The default model: two layers of 16 x 2048 x 2048 weights and 8192 tokens, two bytes each. */
static const double LAYER_BYTES = 16.0 * 2048 * 2048 * 2;
static const double ACTIVATION_BYTES = 8192.0 * 2048 * 2;
static const double LINK_BYTES_PER_NS = 19;
static const double MEMORY_BYTES_PER_NS = 1100;
static const double CUBE_FLOPS_PER_NS = 280e3;

static MspSampleOptions
steady_job (const char *fault, double size)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.jitter = 0;
  options.fault.name = fault;
  options.fault.size = size;
  return options;
}

static double
cost_ns (MspSampleOptions options)
{
  g_autoptr (MspSample) sample = simulate (&options);

  return (double)msp_sample_fault_cost_ns (sample, 2);
}

static double
computing_ns (MspSampleOptions options, int rank)
{
  g_autoptr (MspSample) sample = simulate (&options);

  return (double)msp_sample_step (sample, rank, 2)->computing_ns;
}

static MspSampleOptions
alone (MspSampleOptions options)
{
  options.ranks = 1;
  return options;
}

static void
assert_within_percent (double value, double expected, double percent)
{
  assert_near (value, expected, expected * percent / 100);
}

static void
test_delay_costs_its_length (gconstpointer name)
{
  assert_within_percent (cost_ns (steady_job (name, 17)), 17 * MS, 0.5);
}

static void
test_slow_compute (void)
{
  assert_within_percent (cost_ns (steady_job ("slow-compute", 20)),
                         0.2 * computing_ns (steady_job (NULL, 0), 0), 1);
}

static void
test_low_frequency (void)
{
  assert_within_percent (cost_ns (steady_job ("low-frequency", 20)),
                         0.25 * computing_ns (steady_job (NULL, 0), 0), 1);
}

static void
test_long_shapes (void)
{
  MspSampleOptions longer = steady_job (NULL, 0);

  longer.sequence_length += longer.sequence_length / 2;
  assert_within_percent (cost_ns (steady_job ("long-shapes", 50)),
                         computing_ns (longer, 0) - computing_ns (steady_job (NULL, 0), 0), 1);
}

static void
test_slow_kernel (void)
{
  MspSampleOptions options = steady_job ("slow-kernel", 10);
  /* MatMulV3 computes the gradient of each weight: two flops for a weight and token. */
  double weights = LAYER_BYTES + 2048.0 * options.vocabulary;

  options.fault.kernel_type = "MatMulV3";
  assert_within_percent (cost_ns (options), 0.1 * 2 * weights * 8192 / CUBE_FLOPS_PER_NS, 1);
}

static void
test_affinity_api (void)
{
  /* Each of four norms passes over its activations seven times instead of twice. */
  assert_within_percent (cost_ns (steady_job ("affinity-api", 0)),
                         4 * 5 * ACTIVATION_BYTES / MEMORY_BYTES_PER_NS, 20);
}

/* The device keeps up with a slow queue, so the step lasts about as long as the queue needs. */
static void
test_op_dispatch (void)
{
  enum {
    FORWARD_OPERATORS = 23
  };

  assert_within_percent (cost_ns (steady_job ("op-dispatch", 15))
                             - cost_ns (steady_job ("op-dispatch", 10)),
                         5 * MS * FORWARD_OPERATORS, 0.1);
}

static void
test_env_vars (void)
{
  enum {
    LAUNCHES = 60
  };

  assert_within_percent (cost_ns (alone (steady_job ("env-vars", 15)))
                             - cost_ns (alone (steady_job ("env-vars", 10))),
                         5 * MS * LAUNCHES, 0.1);
}

static void
test_synchronize_stream (void)
{
  enum {
    KERNELS = 59,
    ROUND_TRIP_NS = 53000
  };

  assert_within_percent (cost_ns (steady_job ("synchronize-stream", 0)), KERNELS * ROUND_TRIP_NS,
                         10);
}

/* Only the last layer's gradients are reduced with no computing to hide behind. */
static void
test_transfers_cost_their_uncovered_part (gconstpointer name)
{
  assert_within_percent (cost_ns (steady_job (name, 50)), 0.5 * LAYER_BYTES / LINK_BYTES_PER_NS, 1);
}

static void
test_stage_imbalance (void)
{
  MspSampleOptions healthy = steady_job (NULL, 0);
  MspSampleOptions deeper;
  MspSampleOptions options;

  healthy.pipeline_parallel = 2;
  healthy.microbatches = 4;
  deeper = options = healthy;
  deeper.layers++;
  options.fault.name = "stage-imbalance";
  assert_within_percent (cost_ns (options), computing_ns (deeper, 1) - computing_ns (healthy, 1),
                         1);
}

static void
test_late_rank_roams (void)
{
  MspSampleOptions options = steady_job ("roaming-late-rank", 20);
  g_autoptr (MspSample) sample = NULL;
  int previous = -1;

  options.ranks = 6;
  options.steps = 8;
  sample = simulate (&options);
  for (int step = 1; step <= options.steps; step++)
    {
      int late = 0;

      while (late < options.ranks && !msp_sample_fault_hits (sample, late, step))
        late++;
      g_assert_cmpint (late, !=, previous);
      assert_near (wait_for (msp_sample_step (sample, (late + 1) % 6, step), late), 20 * MS,
                   9 * MS);
      g_assert_cmpint (msp_sample_step (sample, late, step)->preparing_ns, >, 20 * MS);
      previous = late;
    }
}

static void
test_cost_is_the_difference_from_the_healthy_run (void)
{
  MspSampleOptions options = alone (msp_sample_defaults ());
  g_autoptr (MspSample) healthy = simulate (&options);
  g_autoptr (MspSample) sample = NULL;

  options.fault.name = "aicpu";
  options.fault.first_step = options.fault.last_step = 2;
  sample = simulate (&options);
  g_assert_cmpint (msp_sample_fault_cost_ns (sample, 1), ==, 0);
  g_assert_cmpint (msp_sample_fault_cost_ns (sample, 3), ==, 0);
  g_assert_cmpint (msp_sample_fault_cost_ns (sample, 2), ==,
                   msp_sample_step (sample, 0, 2)->step_ns
                       - msp_sample_step (healthy, 0, 2)->step_ns);
  assert_near (msp_sample_mean_fault_cost_ns (sample), 10.0 * MS / 3, MS / 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/fault/slow-dataloader", "slow-dataloader", test_delay_costs_its_length);
  g_test_add_data_func ("/fault/gc", "gc", test_delay_costs_its_length);
  g_test_add_data_func ("/fault/memory-ops", "memory-ops", test_delay_costs_its_length);
  g_test_add_data_func ("/fault/aicpu", "aicpu", test_delay_costs_its_length);
  g_test_add_data_func ("/fault/roaming-late-rank", "roaming-late-rank",
                        test_delay_costs_its_length);
  g_test_add_data_func ("/fault/byte-alignment", "byte-alignment",
                        test_transfers_cost_their_uncovered_part);
  g_test_add_data_func ("/fault/slow-link", "slow-link", test_transfers_cost_their_uncovered_part);
  g_test_add_func ("/fault/slow-compute", test_slow_compute);
  g_test_add_func ("/fault/low-frequency", test_low_frequency);
  g_test_add_func ("/fault/long-shapes", test_long_shapes);
  g_test_add_func ("/fault/slow-kernel", test_slow_kernel);
  g_test_add_func ("/fault/affinity-api", test_affinity_api);
  g_test_add_func ("/fault/op-dispatch", test_op_dispatch);
  g_test_add_func ("/fault/env-vars", test_env_vars);
  g_test_add_func ("/fault/synchronize-stream", test_synchronize_stream);
  g_test_add_func ("/fault/stage-imbalance", test_stage_imbalance);
  g_test_add_func ("/fault/late-rank-roams", test_late_rank_roams);
  g_test_add_func ("/fault/cost-is-the-difference-from-the-healthy-run",
                   test_cost_is_the_difference_from_the_healthy_run);
  return g_test_run ();
}
