/* The verdict on real captures. */
#include "verdicts.h"

#include "tests/support/support.h"

#include <string.h>

enum {
  DLRM_RANKS = 8,
  DLRM_OPERATIONS = 8,
};

static MspTestRun *
advise (const char *relative_path)
{
  g_autofree char *path = msp_test_shared_path (relative_path);

  return path != NULL ? msp_test_run ("--plugins", "advisor", "--format", "json", path, NULL)
                      : NULL;
}

static JsonObject *
expect_first (const MspTestRun *run, const char *id, const char *cause)
{
  JsonObject *finding = finding_at (run, 0);

  msp_test_assert_exit (run, 0);
  g_assert_cmpstr (json_object_get_string_member (finding, "id"), ==, id);
  g_assert_cmpstr (evidence_text (finding, "cause"), ==, cause);
  g_assert_nonnull (strstr (json_object_get_string_member (finding, "remedy"), "One step"));
  return finding;
}

static void
test_absent_rank_in_text (void)
{
  g_autoptr (MspTestRun) run = advise ("profiles/alexnet-text-l2");

  if (run == NULL)
    return;

  JsonObject *finding = expect_first (run, "cluster.late-rank", "absent");
  g_assert_cmpfloat (evidence_number (finding, "late_rank"), ==, 5);
  g_assert_cmpfloat_with_epsilon (sum_rows (run, "waits", "wait_us", 0, 5), 95404.526, 0.002);
  g_assert_cmpfloat_with_epsilon (sum_rows (run, "waits", "wait_us", 1, 5), 92888, 1);
  g_assert_cmpfloat_with_epsilon (recoverable_us (finding), 70000, 10000);
  g_assert_nonnull (strstr (json_object_get_string_member (finding, "title"),
                            "rank 0's communication waits 64.2% of a step"));
}

static void
test_absent_rank_in_database (void)
{
  g_autoptr (MspTestRun) run = advise ("profiles/alexnet-db-l2");

  if (run == NULL)
    return;
  g_assert_cmpfloat (
      evidence_number (expect_first (run, "cluster.late-rank", "absent"), "late_rank"), ==, 4);
  g_assert_cmpfloat_with_epsilon (sum_rows (run, "waits", "wait_us", 0, 4), 89648, 1);
}

/* Rank 1 starts 17 ms after rank 0, but both then wait far longer for a rank that nothing names. */
static void
test_level0_blames_no_bystander (void)
{
  g_autoptr (MspTestRun) run = advise ("profiles/alexnet-text-l0");

  if (run != NULL)
    g_assert_true (json_node_is_null (
        msp_test_evidence (expect_first (run, "cluster.late-rank", "absent"), "late_rank")));
}

static void
test_unequal_stages (void)
{
  g_autoptr (MspTestRun) run = advise ("profiles/pipeline-4rank");

  if (run == NULL)
    return;

  JsonObject *finding = expect_first (run, "cluster.stage-imbalance", "stage");
  const char *note =
      json_object_get_string_member (msp_test_diagnostic (run, "cluster.no-kernels"), "message");

  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "gap_us"), 169700, 50);
  g_assert_cmpstr (evidence_text (finding, "shape"), ==, "4096,1,151936");
  g_assert_cmpfloat (evidence_number (finding, "shape_calls"), ==, 16);
  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "shape_us"), 99800, 50);
  g_assert_nonnull (strstr (json_object_get_string_member (finding, "remedy"), "no card is slow"));
  g_assert_true (g_str_has_prefix (note, "Ranks 1, 3 lack kernel data"));
  g_assert_null (msp_test_finding (run, "cluster.late-rank"));
  g_assert_null (msp_test_finding (run, "cluster.slow-link"));
}

static void
assert_remedy (const char *relative_path, const char *ranks, const char *words)
{
  g_autofree char *path = msp_test_shared_path (relative_path);

  if (path == NULL)
    return;

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "cluster", "--ranks", ranks, path, NULL);
  g_assert_nonnull (strstr (json_object_get_string_member (finding_at (run, 0), "remedy"), words));
}

/* Rank 0 idles 22 ms longer than rank 1, most of which the bubble hides. Only its step has a
 * recorded start, which must not pass for a late one. */
static void
test_first_stage_alone_blames_nobody (void)
{
  g_autofree char *path = msp_test_shared_path ("profiles/pipeline-4rank");

  if (path == NULL)
    return;

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "cluster", "--ranks", "0,1", path, NULL);
  msp_test_assert_exit (run, 0);
  g_assert_null (finding_at (run, 0));
}

static void
test_stage_without_kernels_clears_no_card (void)
{
  assert_remedy ("profiles/pipeline-4rank", "1,3", "more work and slower cards look alike");
}

static void
test_all_late_absent_ranks_are_asked_for (void)
{
  assert_remedy ("profiles/prof-910a-timeline-2dev", "0,1",
                 "profiles of ranks 2-3 over the same steps: only those show what they were doing. "
                 "That happens only in the first of 3 steps");
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

/* With json-glib, and none of the product's code. */
static void
read_nccl_starts (const char *path, gint64 starts_us[DLRM_RANKS][DLRM_OPERATIONS])
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  gsize count = 0;

  g_assert_true (json_parser_load_from_file (parser, path, NULL));

  JsonObject *trace = json_node_get_object (json_parser_get_root (parser));
  JsonArray *events = json_object_get_array_member (trace, "traceEvents");
  gint64 rank =
      json_object_get_int_member (json_object_get_object_member (trace, "distributedInfo"), "rank");

  for (guint i = 0; i < json_array_get_length (events); i++)
    {
      JsonObject *event = json_array_get_object_element (events, i);

      if (!g_str_equal (json_object_get_string_member_with_default (event, "cat", ""), "kernel")
          || !g_str_has_prefix (json_object_get_string_member (event, "name"), "nccl"))
        continue;
      g_assert_cmpuint (count, <, DLRM_OPERATIONS);
      starts_us[rank][count++] = json_object_get_int_member (event, "ts");
    }
  g_assert_cmpuint (count, ==, DLRM_OPERATIONS);
  qsort (starts_us[rank], count, sizeof (gint64), compare_starts);
}

static void
read_dlrm (const char *archive, gint64 starts_us[DLRM_RANKS][DLRM_OPERATIONS])
{
  const char *dir = msp_test_scratch_dir ();
  const char *const command[] = { "tar", "-xzf", archive, "--strip-components=1", "-C", dir, NULL };
  g_autoptr (MspTestRun) unpacking = msp_test_run_command (command, NULL);
  g_autoptr (GDir) entries = g_dir_open (dir, 0, NULL);

  msp_test_assert_exit (unpacking, 0);
  for (const char *name; (name = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *path = g_build_filename (dir, name, NULL);

      read_nccl_starts (path, starts_us);
    }
}

/* The ranks share a host, so each waits from its own start until the latest. */
static void
test_nccl_waits (void)
{
  g_autofree char *archive = msp_test_shared_path ("profiles/kineto-dlrm-8rank/dlrm_kineto.tar.gz");
  gint64 starts_us[DLRM_RANKS][DLRM_OPERATIONS] = { 0 };
  gint64 waits_us[DLRM_RANKS][DLRM_RANKS] = { 0 };

  if (archive == NULL)
    return;
  read_dlrm (archive, starts_us);
  for (int turn = 0; turn < DLRM_OPERATIONS; turn++)
    {
      int last = 0;

      for (int rank = 0; rank < DLRM_RANKS; rank++)
        last = starts_us[rank][turn] > starts_us[last][turn] ? rank : last;
      for (int rank = 0; rank < DLRM_RANKS; rank++)
        waits_us[rank][last] += starts_us[last][turn] - starts_us[rank][turn];
    }

  g_autoptr (MspTestRun) run =
      msp_test_run ("--plugins", "cluster", "--format", "json", archive, NULL);
  g_assert_cmpint (waits_us[1][7], >, 0);
  for (int rank = 0; rank < DLRM_RANKS; rank++)
    {
      g_assert_cmpfloat (sum_rows (run, "operations", "matched", rank, -1), ==, DLRM_OPERATIONS);
      for (int peer = 0; peer < DLRM_RANKS; peer++)
        g_assert_cmpfloat (sum_rows (run, "waits", "wait_us", rank, peer), ==,
                           (double)waits_us[rank][peer]);
    }
}

/* These traces were sampled, so equal counts do not make equal operations. */
static void
test_strangers_stay_unmatched (void)
{
  g_autoptr (MspTestRun) run = advise ("profiles/kineto/nccl-2rank");

  if (run == NULL)
    return;
  g_assert_nonnull (msp_test_diagnostic (run, "cluster.operations-apart"));
  g_assert_nonnull (msp_test_diagnostic (run, "cluster.absent-unseen"));
  g_assert_null (msp_test_finding (run, "cluster.late-rank"));
}

/* A copy of rank 0 that calls itself rank 2. */
static void
test_repeated_rank_is_not_merged (void)
{
  static const char script[] = "cp -r \"$0\"/. \"$1\" && chmod -R u+w \"$1\" && cd \"$1\" "
                               "&& cp -r rank0_ascend_pt rank2_ascend_pt && cd rank2_ascend_pt "
                               "&& rm profiler_info_0.json && echo {} > profiler_info_2.json";
  g_autofree char *source = msp_test_shared_path ("profiles/alexnet-text-l2");

  if (source == NULL)
    return;

  const char *dir = msp_test_scratch_dir ();
  g_autoptr (MspTestRun) copying =
      msp_test_run_command ((const char *const[]){ "sh", "-c", script, source, dir, NULL }, NULL);
  msp_test_assert_exit (copying, 0);

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "cluster", "--format", "json", dir, NULL);
  g_assert_nonnull (msp_test_diagnostic (run, "cluster.repeated-ranks"));
  g_assert_cmpfloat (sum_rows (run, "operations", "matched", 0, -1), ==, 4);
  g_assert_cmpfloat (sum_rows (run, "operations", "operations", 2, -1), ==, 4);
  g_assert_cmpfloat (sum_rows (run, "operations", "matched", 2, -1), ==, 0);
  g_assert_cmpfloat (evidence_number (finding_at (run, 0), "late_rank"), ==, 5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/real/absent-rank-in-text", test_absent_rank_in_text);
  g_test_add_func ("/real/absent-rank-in-database", test_absent_rank_in_database);
  g_test_add_func ("/real/level0-blames-no-bystander", test_level0_blames_no_bystander);
  g_test_add_func ("/real/unequal-stages", test_unequal_stages);
  g_test_add_func ("/real/first-stage-alone-blames-nobody", test_first_stage_alone_blames_nobody);
  g_test_add_func ("/real/nccl-waits", test_nccl_waits);
  g_test_add_func ("/real/strangers-stay-unmatched", test_strangers_stay_unmatched);
  g_test_add_func ("/real/repeated-rank-is-not-merged", test_repeated_rank_is_not_merged);
  g_test_add_func ("/real/stage-without-kernels-clears-no-card",
                   test_stage_without_kernels_clears_no_card);
  g_test_add_func ("/real/all-late-absent-ranks-are-asked-for",
                   test_all_late_absent_ranks_are_asked_for);
  return g_test_run ();
}
