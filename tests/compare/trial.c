/* How often compare is right on simulated pairs of runs: ten steps, 2% jitter, a seed each.
 *
 *   compare-trial [PAIRS [FIRST_SEED]]
 *
 * Fails unless a kernel type made 10% slower is named first in 95% of the pairs, and at most 5% of
 * the unchanged pairs trip a gate of 3%. */
#include "results.h"

static const char *const slowed_types[] = { "MatMulV2", "FlashAttentionScoreGrad",
                                            "FlashAttentionScore" };

static guint64 pair_count = 3;
static guint64 first_seed = 1;

typedef struct {
  guint named[G_N_ELEMENTS (slowed_types)];
  guint tripped[G_N_ELEMENTS (slowed_types)];
  guint false_trips;
  guint false_steps;   /* unchanged, yet the step time's change is called real */
  guint false_kernels; /* unchanged, yet some kernel's is */
} Counts;

static Counts counts;

static const char *
new_run (guint64 seed, const char *slowed_type)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.seed = seed;
  options.steps = 10;
  options.jitter = 0.02;
  options.fault.name = slowed_type != NULL ? "slow-kernel" : NULL;
  options.fault.kernel_type = slowed_type;
  return new_job (&options);
}

static MspTestRun *
run_gate (const char *base, const char *target)
{
  MspTestRun *run = msp_test_run ("--plugins=compare", "--format=json", "--baseline", base, target,
                                  "--set=compare.max-regression=3%", "--fail-on=high", NULL);

  g_assert_cmpint (run->exit_status, <=, 1);
  return run;
}

/* Real changes come first, so the first row tells whether there is any. */
static const char *
first_real_kernel (const MspTestRun *run)
{
  JsonObject *table = msp_test_table (run, "compare", "compute_changes");

  return json_node_get_boolean (msp_test_cell (table, 0, "is_real"))
             ? json_node_get_string (msp_test_cell (table, 0, "name"))
             : NULL;
}

static void
try_pairs (gconstpointer number)
{
  guint64 seed = first_seed + 8 * (guint64)GPOINTER_TO_UINT (number);
  const char *base = new_run (seed, NULL);
  g_autoptr (MspTestRun) unchanged = run_gate (base, new_run (seed + 1, NULL));

  counts.false_trips += unchanged->exit_status == 1;
  counts.false_steps +=
      json_node_get_boolean (msp_test_evidence (difference (unchanged, "baseline"), "is_real"));
  counts.false_kernels += first_real_kernel (unchanged) != NULL;

  for (guint i = 0; i < G_N_ELEMENTS (slowed_types); i++)
    {
      g_autoptr (MspTestRun) run = run_gate (base, new_run (seed + 2 + i, slowed_types[i]));
      const char *title = json_object_get_string_member (difference (run, "baseline"), "title");

      counts.named[i] += g_strcmp0 (first_real_kernel (run), slowed_types[i]) == 0
                         && g_str_has_suffix (title, slowed_types[i]);
      counts.tripped[i] += run->exit_status == 1;
    }
}

static void
test_rates (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (slowed_types); i++)
    g_test_message ("%s 10%% slower: named first in %u of %u pairs, gate tripped in %u",
                    slowed_types[i], counts.named[i], (guint)pair_count, counts.tripped[i]);
  g_test_message ("unchanged: gate tripped in %u, step called changed in %u, a kernel in %u",
                  counts.false_trips, counts.false_steps, counts.false_kernels);

  for (guint i = 0; i < G_N_ELEMENTS (slowed_types); i++)
    g_assert_cmpuint ((guint64)counts.named[i] * 100, >=, pair_count * 95);
  g_assert_cmpuint ((guint64)counts.false_trips * 100, <=, pair_count * 5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  if ((argc > 1 && !g_ascii_string_to_unsigned (argv[1], 10, 1, 1000000, &pair_count, NULL))
      || (argc > 2 && !g_ascii_string_to_unsigned (argv[2], 10, 0, G_MAXINT64, &first_seed, NULL)))
    {
      g_printerr ("usage: compare-trial [PAIRS [FIRST_SEED]]\n");
      return 2;
    }

  /* A test for each seed, so that its files are removed before the next. */
  for (guint i = 0; i < pair_count; i++)
    {
      g_autofree char *path = g_strdup_printf ("/compare/trial/%u", i);

      g_test_add_data_func (path, GUINT_TO_POINTER (i), try_pairs);
    }
  g_test_add_func ("/compare/trial/rates", test_rates);
  return g_test_run ();
}
