/* What must hold for the report of any job. Each seed draws a job's shape and a fault;
 * `-m thorough` tries many more. */
#include "sdk/sample/sample.h"
#include "tests/properties/shuffle.h"
#include "tests/support/run.h"
#include "tests/support/support.h"

#include <string.h>

enum {
  QUICK_SEEDS = 3,
  THOROUGH_SEEDS = 60,
  /* Its job has operators that take equally long on the slowest and the fastest rank. */
  SEED_WITH_TIES = 51,
};

/* Each part is rounded to a nanosecond. */
#define TOLERANCE_US 0.01

static int
draw (GRand *random, int least, int most)
{
  return g_rand_int_range (random, least, most + 1);
}

/* Some faults do not fit some shapes; then it draws again. */
static MspSample *
draw_job (GRand *random)
{
  MspSampleOptions options = msp_sample_defaults ();
  int n_faults = 0;

  while (msp_sample_fault_kind ((size_t)n_faults) != NULL)
    n_faults++;

  const MspSampleFaultKind *fault = msp_sample_fault_kind ((size_t)draw (random, 0, n_faults));

  options.seed = g_rand_int (random);
  options.tensor_parallel = draw (random, 1, 2);
  options.pipeline_parallel = draw (random, 1, 2);
  options.ranks = options.tensor_parallel * options.pipeline_parallel;
  options.ranks *= draw (random, 1, 4 / options.ranks);
  options.ranks_per_host = draw (random, 1, 4);
  options.steps = draw (random, 1, 3);
  options.microbatches = draw (random, 1, 2);
  options.layers = 1;
  options.jitter = g_rand_double_range (random, 0, 0.2);
  options.clock_offset_ns = (gint64)draw (random, 0, 1) * 5000000;
  options.level = draw (random, 1, 2);
  options.fault.name = fault != NULL ? fault->name : NULL;

  MspSample *job = msp_sample_new (&options, NULL);
  return job != NULL ? job : draw_job (random);
}

static const char *
write_job (const MspSample *job, MspSampleFormat format)
{
  const char *dir = msp_test_scratch_dir ();

  g_assert_true (msp_sample_write (job, format, dir, NULL));
  return dir;
}

static double
number_at (JsonObject *table, guint row, const char *column)
{
  JsonNode *cell = msp_test_cell (table, row, column);

  return JSON_NODE_HOLDS_NULL (cell) ? 0 : json_node_get_double (cell);
}

static void
assert_sum (JsonObject *table, const char *total, const char *parts)
{
  g_auto (GStrv) names = g_strsplit (parts, " ", -1);

  g_assert_cmpuint (msp_test_row_count (table), >, 0);
  for (guint row = 0; row < msp_test_row_count (table); row++)
    {
      double sum_us = 0;

      for (char **name = names; *name != NULL; name++)
        {
          g_assert_cmpfloat (number_at (table, row, *name), >=, 0);
          sum_us += number_at (table, row, *name);
        }
      g_assert_cmpfloat_with_epsilon (sum_us, number_at (table, row, total), TOLERANCE_US);
    }
}

static void
assert_ledgers_add_up (const MspTestRun *run, const MspSample *job)
{
  static const char classes[] =
      "attention_us conv_us matmul_us vector_us tensor_move_us other_cube_us unclassified_us";
  const MspSampleOptions *options = msp_sample_options (job);
  JsonObject *ledger = msp_test_table (run, "advisor", "ledger");
  JsonObject *summary = msp_test_table (run, "advisor", "summary");

  g_assert_cmpint (msp_test_row_count (ledger), ==, (gint64)options->ranks * options->steps);
  for (guint row = 0; row < msp_test_row_count (ledger); row++)
    {
      const MspSampleStep *truth = msp_sample_step (job, (int)number_at (ledger, row, "rank"),
                                                    (int)number_at (ledger, row, "step"));

      g_assert_cmpfloat_with_epsilon (number_at (ledger, row, "step_us"),
                                      (double)truth->step_ns / 1000, TOLERANCE_US);
    }
  assert_sum (ledger, "step_us", "compute_us transfer_us wait_us copy_us idle_us");
  assert_sum (ledger, "compute_us", classes);
  assert_sum (ledger, "idle_us",
              "idle_queued_us idle_gc_us idle_loading_us idle_compiling_us idle_allocating_us "
              "idle_synchronizing_us idle_launching_us idle_python_us idle_unknown_us");
  assert_sum (summary, "e2e_us", "computing_us uncovered_communication_us free_us");
  assert_sum (summary, "computing_us", classes);
}

static MspTestRun *
analyse (const char *input, int jobs)
{
  g_autofree char *count = g_strdup_printf ("%d", jobs);
  MspTestRun *run = msp_test_run (input, "--jobs", count, "--format", "json", "--strict", NULL);

  msp_test_assert_exit (run, 0);
  return run;
}

/* Without the input's own path. */
static char *
read_report (const MspTestRun *run, const char *input)
{
  g_autofree char *path = g_build_filename (run->output_dir, "report.json", NULL);
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));

  g_auto (GStrv) pieces = g_strsplit (text, input, -1);
  return g_strjoinv ("INPUT", pieces);
}

static void
assert_same_text (const char *expected, const char *actual)
{
  gsize same = 0;

  while (expected[same] != '\0' && expected[same] == actual[same])
    same++;

  g_autofree char *expected_part = g_strndup (expected + same - MIN (same, 200), 400);
  g_autofree char *actual_part = g_strndup (actual + same - MIN (same, 200), 400);

  g_assert_cmpstr (actual_part, ==, expected_part);
}

static void
assert_report_is (const char *expected, const char *input, int jobs)
{
  g_autoptr (MspTestRun) run = analyse (input, jobs);
  g_autofree char *actual = read_report (run, input);

  assert_same_text (expected, actual);
}

static void
test_packing_order_and_jobs_change_nothing (gconstpointer seed)
{
  static const char *const names[] = { "job.zip", "job.tar", "job.tar.gz" };
  g_autoptr (GRand) random = g_rand_new_with_seed (GPOINTER_TO_UINT (seed));
  g_autoptr (MspSample) job = draw_job (random);
  MspSampleFormat format = GPOINTER_TO_UINT (seed) % (MSP_SAMPLE_KINETO + 1);
  const char *folder = write_job (job, format);
  g_autoptr (MspTestRun) plain = analyse (folder, 1);
  g_autofree char *expected = read_report (plain, folder);
  g_autofree char *archive =
      g_build_filename (msp_test_scratch_dir (), names[draw (random, 0, 2)], NULL);

  assert_ledgers_add_up (plain, job);
  pack_shuffled (folder, archive, random);
  assert_report_is (expected, archive, draw (random, 2, 5));
  if (format == MSP_SAMPLE_DB)
    return;
  g_assert_cmpuint (shuffle_events (folder, random), >, 0);
  assert_report_is (expected, folder, draw (random, 1, 5));
}

static char *
print_rows (const MspTestRun *run, const char *plugin, const char *name)
{
  JsonObject *table = msp_test_table (run, plugin, name);

  return table != NULL ? json_to_string (json_object_get_member (table, "rows"), FALSE)
                       : g_strdup ("none");
}

static char *
print_verdict (const MspTestRun *run)
{
  JsonArray *findings = json_object_get_array_member (run->report, "findings");
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < json_array_get_length (findings); i++)
    {
      JsonObject *finding = json_array_get_object_element (findings, i);
      g_autofree char *ranks = json_to_string (json_object_get_member (finding, "ranks"), FALSE);
      const char *severity = json_object_get_string_member (finding, "severity");

      if (!g_str_equal (severity, "info"))
        g_string_append_printf (text, "%s %s %s %.0f; ",
                                json_object_get_string_member (finding, "id"), severity, ranks,
                                json_object_get_double_member (finding, "recoverable_us"));
    }
  return g_string_free (text, FALSE);
}

static void
test_text_and_database_agree (gconstpointer seed)
{
  static const char *const tables[][2] = { { "advisor", "ledger" },
                                           { "advisor", "summary" },
                                           { "cluster", "waits" } };
  g_autoptr (GRand) random = g_rand_new_with_seed (GPOINTER_TO_UINT (seed) + 1000);
  g_autoptr (MspSample) job = draw_job (random);
  g_autoptr (MspTestRun) text = analyse (write_job (job, MSP_SAMPLE_TEXT), 2);
  g_autoptr (MspTestRun) database = analyse (write_job (job, MSP_SAMPLE_DB), 2);
  g_autofree char *text_verdict = print_verdict (text);
  g_autofree char *database_verdict = print_verdict (database);

  assert_ledgers_add_up (text, job);
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      g_autofree char *expected = print_rows (text, tables[i][0], tables[i][1]);
      g_autofree char *actual = print_rows (database, tables[i][0], tables[i][1]);

      assert_same_text (expected, actual);
    }
  g_assert_cmpstr (database_verdict, ==, text_verdict);
}

static void
test_no_difference_from_itself (gconstpointer seed)
{
  static const char *const tables[] = { "step_time", "pairs", "overall", "compute_changes" };
  g_autoptr (GRand) random = g_rand_new_with_seed (GPOINTER_TO_UINT (seed) + 2000);
  g_autoptr (MspSample) job = draw_job (random);
  MspSampleFormat format = GPOINTER_TO_UINT (seed) % (MSP_SAMPLE_KINETO + 1);
  g_autoptr (MspTestRun) run =
      msp_test_run (write_job (job, format), "--baseline", write_job (job, format), "--plugins",
                    "compare", "--fail-on", "low", "--format", "json", NULL);

  msp_test_assert_exit (run, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      JsonObject *table = msp_test_table (run, "compare", tables[i]);

      g_assert_cmpuint (msp_test_row_count (table), >, 0);
      /* A part that the format does not record has no difference, but the first row always has. */
      g_assert_false (JSON_NODE_HOLDS_NULL (msp_test_cell (table, 0, "diff_us")));
      for (guint row = 0; row < msp_test_row_count (table); row++)
        g_assert_cmpfloat (number_at (table, row, "diff_us"), ==, 0);
    }
}

static void
add_for_seeds (const char *name, GTestDataFunc test)
{
  for (guint seed = 0; seed < (g_test_thorough () ? THOROUGH_SEEDS : QUICK_SEEDS); seed++)
    {
      g_autofree char *path = g_strdup_printf ("/properties/%s/%u", name, seed);

      g_test_add_data_func (path, GUINT_TO_POINTER (seed), test);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_for_seeds ("packing-order-and-jobs-change-nothing",
                 test_packing_order_and_jobs_change_nothing);
  g_test_add_data_func ("/properties/order-of-events-breaks-no-tie",
                        GUINT_TO_POINTER (SEED_WITH_TIES),
                        test_packing_order_and_jobs_change_nothing);
  add_for_seeds ("text-and-database-agree", test_text_and_database_agree);
  add_for_seeds ("no-difference-from-itself", test_no_difference_from_itself);
  return g_test_run ();
}
