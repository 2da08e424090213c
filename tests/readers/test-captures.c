/* Which files make a profile, which profiles a capture, and what --ranks and --steps leave. */
#include "core/base/error.h"
#include "tests/readers/ascend-files.h"

#define DAY_S G_GINT64_CONSTANT (86400)
#define TRACE "[" PROCESS ("5", "Ascend Hardware", "NPU") "," TASK ("5", "A", "100", "5", "AI_CORE")
#define TABLE "Name,Start Time(us),Duration(us)\nA,100,5\n"
#define MEMORY "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB)\nPTA,100,1,2\n"

static void
put_in (const char *dir, const char *folder, const char *name, const char *contents)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  put_json (dir, path, contents);
}

/* Its one kernel takes a second. A negative @rank is not recorded. */
static void
put_rank (const char *dir, const char *folder, int rank, int step, gint64 start_s)
{
  g_autofree char *info = g_strdup_printf ("profiler_info_%d.json", rank);
  g_autofree char *table = g_strdup_printf ("Device_id,Step Id,Name,Start Time(us),Duration(us)\n"
                                            "%d,%d,A,%" G_GINT64_FORMAT "000000.001,1000000\n",
                                            ABS (rank), step, 1700000000 + start_s);

  if (rank >= 0)
    put_in (dir, folder, info, "{}");
  put_in (dir, folder, "ASCEND_PROFILER_OUTPUT/kernel_details.csv", table);
}

static MspLoaded *
load_chosen (const char *dir, const char *ranks, const char *steps, int capture)
{
  g_autoptr (MspIdSet) rank_set = ranks != NULL ? msp_id_set_parse (ranks, NULL) : NULL;
  g_autoptr (MspIdSet) step_set = steps != NULL ? msp_id_set_parse (steps, NULL) : NULL;
  MspLoadOptions options = msp_load_options_default ();

  options.ranks = rank_set;
  options.steps = step_set;
  options.capture = capture;
  return msp_test_try_load (dir, &options);
}

/* @expected has `folder:capture` for each profile, targets first. */
static void
assert_profiles (const MspLoaded *loaded, const char *expected)
{
  g_autoptr (GString) found = g_string_new (NULL);

  g_assert_no_error (loaded->error);
  for (guint i = 0; i < msp_model_total_count (loaded->model); i++)
    {
      const MspProfile *profile = msp_model_profile (loaded->model, i);

      g_string_append_printf (found, "%s%s:%d", i > 0 ? " " : "",
                              strrchr (profile->source, '/') + 1, profile->capture);
    }
  g_assert_cmpstr (found->str, ==, expected);
}

static void
test_a_partial_run_takes_no_rank_from_the_next (void)
{
  for (gint64 gap_s = 30; gap_s < 2 * DAY_S; gap_s *= 60)
    {
      const char *dir = msp_test_scratch_dir ();

      put_rank (dir, "a1", 1, 5, 0);
      put_rank (dir, "b0", 0, 5, gap_s);
      put_rank (dir, "b1", 1, 5, gap_s);

      g_autoptr (MspLoaded) loaded = msp_test_load (dir);
      assert_profiles (loaded, "b0:1 b1:1 a1:0");
    }
}

static void
test_only_a_wrong_clock_joins_distant_ranks (void)
{
  static const struct {
    int step;
    gint64 gap_s;
    const char *expected;
  } cases[] = {
    { 5, DAY_S / 3, "a:0 b:0" },
    { 5, 3 * DAY_S, "b:1 a:0" },
    { 9, 30, "b:1 a:0" },
    { 9, 0, "a:0 b:0" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *dir = msp_test_scratch_dir ();

      put_rank (dir, "a", 0, 5, 0);
      put_rank (dir, "b", 1, cases[i].step, cases[i].gap_s);

      g_autoptr (MspLoaded) loaded = msp_test_load (dir);
      assert_profiles (loaded, cases[i].expected);
      g_assert_cmpint (msp_loaded_says (loaded, "capture.distant-times"), ==, i == 0);
    }
}

static void
test_a_hosts_folder_may_have_a_wrong_clock (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_rank (dir, "node0/a", 0, 5, 0);
  put_rank (dir, "node0/b", 1, 5, 0);
  put_rank (dir, "node1/c", 2, 5, 600);
  put_rank (dir, "node1/d", 3, 5, 600);

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  assert_profiles (loaded, "a:0 b:0 c:0 d:0");
  g_assert_true (msp_loaded_says (loaded, "capture.distant-times"));
}

static void
test_choosing_does_not_renumber_captures (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_rank (dir, "a1", 1, 5, 0);
  put_rank (dir, "b0", 0, 7, DAY_S);
  put_rank (dir, "b1", 1, 7, DAY_S);
  put_rank (dir, "c1", 1, 9, 2 * DAY_S);

  g_autoptr (MspLoaded) by_rank = load_chosen (dir, "0", NULL, MSP_NEWEST_CAPTURE);
  g_autoptr (MspLoaded) by_step = load_chosen (dir, NULL, "7", 1);
  g_autoptr (MspLoaded) neither = load_chosen (dir, "0", NULL, 2);
  assert_profiles (by_rank, "b0:1");
  g_assert_true (msp_loaded_says (by_rank, "capture.older-chosen"));
  assert_profiles (by_step, "b0:1 b1:1");
  assert_quiet (by_step);
  g_assert_error (neither->error, MSP_ERROR, MSP_ERROR_INPUT);
  g_assert_nonnull (strstr (neither->error->message, "has only rank 1 and only step 9"));
}

static void
test_assumed_ranks_can_be_chosen (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_rank (dir, "a", -4, 5, 0);
  put_rank (dir, "b", -6, 5, 0);

  g_autoptr (MspLoaded) loaded = load_chosen (dir, "1", NULL, MSP_NEWEST_CAPTURE);
  assert_profiles (loaded, "b:0");
  g_assert_true (msp_loaded_says (loaded, "capture.ranks-assumed"));
}

static void
test_other_ranks_are_not_opened (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autoptr (MspIdSet) first = msp_id_set_parse ("0", NULL);
  MspLoadOptions options = msp_load_options_default ();

  put_rank (dir, "a", 0, 5, 0);
  put_rank (dir, "b", 1, 5, 0);
  put_in (dir, "b", "ASCEND_PROFILER_OUTPUT/trace_view.json", "[{'args':[[[[[[[[[[1]]]]]]]]]]}]");
  put_in (dir, "b", "profiler_metadata.json", "{}");
  options.limits.json_depth = 8;

  g_autofree char *zip = msp_test_pack (dir, "job.zip", FALSE);
  g_autoptr (MspLoaded) both = msp_test_try_load (zip, &options);
  g_assert_error (both->error, MSP_ERROR, MSP_ERROR_LIMIT);

  options.ranks = first;
  g_autoptr (MspLoaded) one = msp_test_try_load (zip, &options);
  assert_profiles (one, "a:0");
  assert_quiet (one);
}

static void
test_damage_counts_only_where_it_is_used (void)
{
  const char *dir = msp_test_scratch_dir ();

  for (int capture = 0; capture < 3; capture++)
    put_rank (dir, (const char[]){ (char)('a' + capture), '\0' }, 0, 5, capture * DAY_S);
  put_in (dir, "a", "ASCEND_PROFILER_OUTPUT/communication.json", "{'step5':{");

  g_autoptr (MspLoaded) newest = load_chosen (dir, NULL, NULL, MSP_NEWEST_CAPTURE);
  g_autoptr (MspLoaded) with_it_as_base = load_chosen (dir, NULL, NULL, 1);
  g_assert_cmpuint (msp_loaded_damage_count (newest), ==, 0);
  g_assert_cmpuint (msp_loaded_damage_count (with_it_as_base), ==, 1);
}

static void
test_files_renamed_alike_make_one_profile (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_json (dir, "rank0_trace_view.json", TRACE "]");
  put_json (dir, "trace_view_rank1.json", TRACE "]");
  put (dir, "rank0_kernel_details.csv", TABLE);
  put (dir, "rank1.csv", TABLE);

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  assert_profiles (loaded, "rank0_kernel_details.csv:0 rank1.csv:0");
  assert_compute (loaded, 1, 1, 5000);
  assert_quiet (loaded);
}

static void
test_a_table_of_another_run_is_not_added (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_rank (dir, "a", 0, 5, 0);
  put_in (dir, "a", "ASCEND_PROFILER_OUTPUT/trace_view.json", TRACE "]");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  assert_compute (loaded, 0, 1, 5000);
  g_assert_true (msp_loaded_says (loaded, "table.other-run"));
}

static void
test_a_profile_is_found_whatever_is_asked_of_it (void)
{
  g_autofree char *path =
      msp_test_write_file (msp_test_scratch_dir (), "memory_record.csv", MEMORY);
  MspLoadOptions options = msp_load_options_default ();

  options.tables = MSP_TABLE_BIT (MSP_TABLE_KERNELS);

  g_autoptr (MspLoaded) loaded = msp_test_try_load (path, &options);
  g_assert_no_error (loaded->error);
  g_assert_true (msp_loaded_says (loaded, "profile.no-kernels"));
}

static void
test_a_trace_saved_as_an_object_is_no_kineto_trace (void)
{
  static const char *const names[] = { "trace_view.json", "saved.json" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      const char *dir = msp_test_scratch_dir ();

      put_json (dir, names[i], "{'unit':'ms','traceEvents':" TRACE "],'other':[1]}");

      g_autoptr (MspLoaded) loaded = msp_test_load (dir);
      assert_compute (loaded, 0, 1, 5000);
      assert_quiet (loaded);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/captures/a-partial-run-takes-no-rank-from-the-next",
                   test_a_partial_run_takes_no_rank_from_the_next);
  g_test_add_func ("/captures/only-a-wrong-clock-joins-distant-ranks",
                   test_only_a_wrong_clock_joins_distant_ranks);
  g_test_add_func ("/captures/a-hosts-folder-may-have-a-wrong-clock",
                   test_a_hosts_folder_may_have_a_wrong_clock);
  g_test_add_func ("/captures/choosing-does-not-renumber-captures",
                   test_choosing_does_not_renumber_captures);
  g_test_add_func ("/captures/assumed-ranks-can-be-chosen", test_assumed_ranks_can_be_chosen);
  g_test_add_func ("/captures/other-ranks-are-not-opened", test_other_ranks_are_not_opened);
  g_test_add_func ("/captures/damage-counts-only-where-it-is-used",
                   test_damage_counts_only_where_it_is_used);
  g_test_add_func ("/captures/files-renamed-alike-make-one-profile",
                   test_files_renamed_alike_make_one_profile);
  g_test_add_func ("/captures/a-table-of-another-run-is-not-added",
                   test_a_table_of_another_run_is_not_added);
  g_test_add_func ("/captures/a-profile-is-found-whatever-is-asked-of-it",
                   test_a_profile_is_found_whatever_is_asked_of_it);
  g_test_add_func ("/captures/a-trace-saved-as-an-object-is-no-kineto-trace",
                   test_a_trace_saved_as_an_object_is_no_kineto_trace);
  return g_test_run ();
}
