/* The kernel_bench analyzer, from records to ranking. */
#include "tests/support/run.h"
#include "tests/support/support.h"

typedef struct {
  const char *name;
  int dur_us;
} Record;

/* Two candidates, each warmed up once and measured three times, with the cache cleared between. */
static const Record records[] = {
  { "ZerosLike", 1 }, { "Slow", 900 }, { "ZerosLike", 1 }, { "Slow", 40 },
  { "ZerosLike", 1 }, { "Slow", 41 },  { "ZerosLike", 1 }, { "Slow", 45 },
  { "ZerosLike", 1 }, { "Fast", 800 }, { "ZerosLike", 1 }, { "Fast", 20 },
  { "ZerosLike", 1 }, { "Fast", 22 },  { "ZerosLike", 1 }, { "Fast", 21 },
};

/* As msMonitor writes them, which is not in time order. */
static const char *
write_records (const Record *list, size_t count)
{
  const char *dir = msp_test_scratch_dir ();
  g_autoptr (GString) lines = g_string_new (NULL);

  for (size_t i = count; i-- > 0;)
    g_string_append_printf (
        lines,
        "{\"correlationId\":%zu,\"deviceId\":0,\"endNs\":%zu,\"kind\":\"Kernel\","
        "\"name\":\"%s\",\"startNs\":%zu,\"streamId\":2,\"type\":\"KERNEL_AIVEC\"}\n",
        i + 1, (i + 1) * 1000000 + (size_t)list[i].dur_us * 1000, list[i].name, (i + 1) * 1000000);
  g_free (msp_test_write_file (dir, "msmonitor_41_20260101100000000_0.jsonl", lines->str));
  return dir;
}

/* @settings are `key=value`, separated by spaces. */
static MspTestRun *
run_bench (const char *input, const char *settings)
{
  g_auto (GStrv) pairs = g_strsplit (settings, " ", -1);
  g_autoptr (GPtrArray) arguments = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (arguments, g_strdup ("--plugins=kernel_bench"));
  for (size_t i = 0; pairs[i] != NULL; i++)
    g_ptr_array_add (arguments, g_strconcat ("--set=kernel_bench.", pairs[i], NULL));
  g_ptr_array_add (arguments, g_strdup (input));
  g_ptr_array_add (arguments, NULL);
  return msp_test_runv ((const char *const *)arguments->pdata);
}

static MspTestRun *
run_on_records (const char *settings)
{
  return run_bench (write_records (records, G_N_ELEMENTS (records)), settings);
}

static double
figure (const MspTestRun *run, guint row, const char *column)
{
  msp_test_assert_exit (run, 0);
  return json_node_get_double (
      msp_test_cell (msp_test_table (run, "kernel_bench", "candidates"), row, column));
}

static void
assert_title_has (const MspTestRun *run, const char *words)
{
  JsonObject *finding = msp_test_finding (run, "kernel_bench.fastest");

  g_assert_nonnull (strstr (json_object_get_string_member (finding, "title"), words));
}

static void
assert_fails_saying (const MspTestRun *run, const char *words)
{
  const char *reason = NULL;

  msp_test_assert_exit (run, 4);
  reason = json_object_get_string_member (msp_test_plugin (run, "kernel_bench"), "reason");
  g_test_message ("%s", reason);
  g_assert_nonnull (strstr (reason, words));
}

static void
test_candidates_are_measured_and_ranked (void)
{
  g_autoptr (MspTestRun) run = run_on_records ("warmup=1 active=3 clear_l2=on labels=old,new");

  g_assert_cmpfloat (figure (run, 0, "mean_us"), ==, 42);
  g_assert_cmpfloat (figure (run, 0, "median_us"), ==, 41);
  g_assert_cmpfloat (figure (run, 0, "max_us"), ==, 45);
  g_assert_cmpfloat (figure (run, 0, "place"), ==, 2);
  g_assert_cmpfloat (figure (run, 0, "ratio_to_fastest"), ==, 2);
  g_assert_cmpfloat (figure (run, 1, "deviation_us"), ==, 1);
  g_assert_cmpfloat (figure (run, 1, "place"), ==, 1);
  assert_title_has (run, "new is fastest");
}

static void
test_filter_heeds_case (void)
{
  g_autoptr (MspTestRun) run = run_on_records ("warmup=1 active=3 filter=slow,Fas");
  g_autoptr (MspTestRun) none = run_on_records ("filter=slow");

  g_assert_cmpfloat (figure (run, 0, "mean_us"), ==, 21);
  assert_title_has (run, "takes a mean of 21");
  assert_fails_saying (none, "Slow × 4");
}

static void
test_wrong_count_shows_names_and_a_filter (void)
{
  static const Record stray[] = { { "Cast", 1 }, { "Add", 9 }, { "Add", 5 } };
  g_autoptr (MspTestRun) uneven =
      run_bench (write_records (stray, G_N_ELEMENTS (stray)), "warmup=1 active=1");
  g_autoptr (MspTestRun) too_many = run_on_records ("warmup=1 active=3 candidates=2");

  assert_fails_saying (uneven, "Add × 2, Cast × 1");
  assert_fails_saying (uneven, "kernel_bench.filter=Add");
  assert_fails_saying (too_many, "Expected 8");
  assert_fails_saying (too_many, "ZerosLike × 8");
  assert_fails_saying (too_many, "kernel_bench.clear_l2=true");
}

static void
test_count_that_fits_by_chance_is_doubted (void)
{
  g_autoptr (MspTestRun) run = run_on_records ("warmup=1 active=3");

  g_assert_nonnull (msp_test_diagnostic (run, "kernel_bench.mixed-names"));
  assert_title_has (run, "cannot be trusted");
}

static void
test_gap_within_the_spread_names_no_winner (void)
{
  static const Record noisy[] = { { "A", 10 }, { "A", 30 }, { "A", 20 },
                                  { "B", 12 }, { "B", 31 }, { "B", 23 } };
  g_autoptr (MspTestRun) run =
      run_bench (write_records (noisy, G_N_ELEMENTS (noisy)), "warmup=0 active=3");

  assert_title_has (run, "too close to call");
}

static void
test_senseless_options_are_refused (void)
{
  g_autoptr (MspTestRun) no_runs = run_on_records ("warmup=0 active=0");
  g_autoptr (MspTestRun) labels = run_on_records ("candidates=2 labels=one");

  assert_fails_saying (no_runs, "1 or more");
  assert_fails_saying (labels, "as many names");
}

static void
test_real_means_match_the_kernel_table (void)
{
  /* awk's means of `Task Duration(us)` in op_summary: rows 11 to 100 of each hundred. */
  static const double means_us[] = { 2.758300, 2.726933, 2.810700, 2.738500,
                                     2.746078, 2.761578, 2.747167 };
  g_autofree char *path = msp_test_shared_path ("profiles/prof-mul-db-and-text/torch_b1");

  if (path == NULL)
    return;

  g_autoptr (MspTestRun) run = run_bench (path, "warmup=10 active=90 candidates=7");
  for (guint i = 0; i < G_N_ELEMENTS (means_us); i++)
    g_assert_cmpfloat_with_epsilon (figure (run, i, "mean_us"), means_us[i], 1e-5);
}

static void
test_real_call_of_three_kernels_needs_a_stream (void)
{
  g_autofree char *path = msp_test_shared_path ("profiles/prof-mul-db-and-text/pypto_b1");

  if (path == NULL)
    return;

  g_autoptr (MspTestRun) all = run_bench (path, "warmup=10 active=90");
  g_autoptr (MspTestRun) one = run_bench (path, "warmup=10 active=90 stream=46");

  g_assert_nonnull (msp_test_diagnostic (all, "kernel_bench.mixed-streams"));
  g_assert_cmpfloat_with_epsilon (figure (one, 0, "mean_us"), 55.105111, 1e-5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/kernel-bench/candidates-are-measured-and-ranked",
                   test_candidates_are_measured_and_ranked);
  g_test_add_func ("/kernel-bench/filter-heeds-case", test_filter_heeds_case);
  g_test_add_func ("/kernel-bench/wrong-count-shows-names-and-a-filter",
                   test_wrong_count_shows_names_and_a_filter);
  g_test_add_func ("/kernel-bench/count-that-fits-by-chance-is-doubted",
                   test_count_that_fits_by_chance_is_doubted);
  g_test_add_func ("/kernel-bench/gap-within-the-spread-names-no-winner",
                   test_gap_within_the_spread_names_no_winner);
  g_test_add_func ("/kernel-bench/senseless-options-are-refused",
                   test_senseless_options_are_refused);
  g_test_add_func ("/kernel-bench/real-means-match-the-kernel-table",
                   test_real_means_match_the_kernel_table);
  g_test_add_func ("/kernel-bench/real-call-of-three-kernels-needs-a-stream",
                   test_real_call_of_three_kernels_needs_a_stream);
  return g_test_run ();
}
