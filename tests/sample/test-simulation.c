#include "tests/sample/simulate.h"

static void
test_lateness_becomes_waiting (void)
{
  /* One host, hosts that pair up, hosts that do not, and a last host that is not full. */
  static const int rank_counts[] = { 2, 8, 32, 24, 13 };

  for (size_t i = 0; i < G_N_ELEMENTS (rank_counts); i++)
    {
      MspSampleOptions options = msp_sample_defaults ();
      g_autoptr (MspSample) sample = NULL;

      options.ranks = rank_counts[i];
      options.layers = 1;
      options.jitter = 0;
      options.fault.name = "slow-dataloader";
      options.fault.rank = 1;
      options.fault.size = 50;
      options.fault.last_step = 1;
      sample = simulate (&options);
      for (int rank = 0; rank < options.ranks; rank++)
        assert_near (wait_for (msp_sample_step (sample, rank, 1), 1), rank == 1 ? 0 : 50 * MS,
                     MS / 10);
      /* Hosts of unequal size get some of their exchanges done while they wait. */
      assert_near (msp_sample_fault_cost_ns (sample, 1), 50 * MS, MS);
    }
}

static void
test_fault_leaves_the_jitter_alone (void)
{
  const MspSampleFaultKind *kind;
  MspSampleOptions options = hybrid_job ();
  g_autoptr (MspSample) healthy = simulate (&options);

  options.fault.last_step = 1;
  for (size_t i = 0; (kind = msp_sample_fault_kind (i)) != NULL; i++)
    {
      g_autoptr (MspSample) sample = NULL;
      bool picks_its_ranks =
          kind->target == MSP_SAMPLE_TARGET_STAGE || kind->target == MSP_SAMPLE_TARGET_ROAMING;

      options.fault.name = kind->name;
      options.fault.rank = picks_its_ranks ? MSP_SAMPLE_UNSET : 5;
      sample = simulate (&options);
      for (int rank = 0; rank < options.ranks; rank++)
        for (int step = 1; step <= options.steps; step++)
          if (!msp_sample_fault_hits (sample, rank, step))
            g_assert_cmpint (msp_sample_step (sample, rank, step)->computing_ns, ==,
                             msp_sample_step (healthy, rank, step)->computing_ns);
    }
}

static void
test_jitter_follows_its_option (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  g_autoptr (MspSample) shaky = NULL;
  g_autoptr (MspSample) still = NULL;
  double squares = 0;

  options.steps = 100;
  options.jitter = 0.02;
  shaky = simulate (&options);
  options.jitter = 0;
  still = simulate (&options);
  for (int step = 1; step <= options.steps; step++)
    {
      double exact = (double)msp_sample_step (still, 0, 1)->computing_ns;
      double error = (double)msp_sample_step (shaky, 0, step)->computing_ns / exact - 1;

      g_assert_cmpfloat (msp_sample_step (still, 1, step)->computing_ns, ==, exact);
      squares += error * error;
    }
  /* Half of it is common to a step's kernels; most of the rest averages out. */
  assert_near (squares / options.steps, 0.0105 * 0.0105, 0.00004);
}

static void
test_pipeline_has_a_bubble (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  g_autoptr (MspSample) sample = NULL;
  const MspSampleStep *first;

  options.ranks = options.pipeline_parallel = 4;
  options.microbatches = 3;
  options.layers = 8;
  options.jitter = 0;
  sample = simulate (&options);
  first = msp_sample_step (sample, 0, 2);

  /* m microbatches take m + p - 1 turns through p stages: here six for three. */
  assert_near (first->step_ns, 2 * first->computing_ns, 0.04 * first->step_ns);
  assert_near (first->bubble_ns, first->computing_ns, 0.04 * first->step_ns);
}

static void
test_parts_fit_the_step (void)
{
  MspSampleOptions options = hybrid_job ();
  g_autoptr (MspSample) sample = simulate (&options);

  for (int rank = 0; rank < options.ranks; rank++)
    {
      const MspSampleStep *step = msp_sample_step (sample, rank, 2);
      int64_t parts_ns = step->preparing_ns + step->computing_ns + step->communication_ns
                         - step->overlapped_ns + step->free_ns;

      g_assert_cmpint (parts_ns, <, step->step_ns);
      g_assert_cmpint (parts_ns, >, step->step_ns - MS / 50);
    }
}

static void
test_hosts_have_their_own_clocks (void)
{
  MspSampleOptions options = hybrid_job ();
  g_autoptr (MspSample) sample = NULL;

  options.clock_offset_ns = 5 * MS;
  sample = simulate (&options);
  g_assert_cmpint (msp_sample_clock_offset_ns (sample, 2), ==, 0);
  g_assert_cmpint (msp_sample_clock_offset_ns (sample, 3), !=, 0);
  g_assert_cmpint (msp_sample_clock_offset_ns (sample, 3), ==,
                   msp_sample_clock_offset_ns (sample, 5));
  g_assert_cmpint (msp_sample_clock_offset_ns (sample, 5), !=,
                   msp_sample_clock_offset_ns (sample, 6));
  assert_near (msp_sample_clock_offset_ns (sample, 6), 0, 5 * MS);
}

static void
test_thousands_of_ranks (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  g_autoptr (MspSample) sample = NULL;

  options.ranks = 8192;
  options.steps = options.layers = 1;
  options.fault.name = "gc";
  sample = simulate (&options);
  assert_near (wait_for (msp_sample_step (sample, 0, 1), 8191), 30 * MS, MS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sample/lateness-becomes-waiting", test_lateness_becomes_waiting);
  g_test_add_func ("/sample/fault-leaves-the-jitter-alone", test_fault_leaves_the_jitter_alone);
  g_test_add_func ("/sample/jitter-follows-its-option", test_jitter_follows_its_option);
  g_test_add_func ("/sample/pipeline-has-a-bubble", test_pipeline_has_a_bubble);
  g_test_add_func ("/sample/parts-fit-the-step", test_parts_fit_the_step);
  g_test_add_func ("/sample/hosts-have-their-own-clocks", test_hosts_have_their_own_clocks);
  g_test_add_func ("/sample/thousands-of-ranks", test_thousands_of_ranks);
  return g_test_run ();
}
