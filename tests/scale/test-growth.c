/* What the model and the outputs hold for each rank must not grow with the number of ranks. */
#include "sdk/sample/sample.h"
#include "tests/support/run.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
  FEW_RANKS = 16,
  GROWTH = 3,
  /* Anything quadratic grows 9 times. Hosts exchange in log2 rounds, which adds a little. */
  MOST_GROWTH = 5,
  /* The large job's ranks that are written: two tensor-parallel pairs. */
  KEPT_RANKS = 4,
};

static const char *
write_job (MspSampleOptions options, MspSampleFormat format)
{
  g_autoptr (GError) error = NULL;
  const char *folder = msp_test_scratch_dir ();

  options.steps = options.layers = 1;

  g_autoptr (MspSample) job = msp_sample_new (&options, &error);

  g_assert_no_error (error);
  msp_sample_write (job, format, folder, &error);
  g_assert_no_error (error);
  return folder;
}

static const char *
write_whole_job (int ranks)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = ranks;
  return write_job (options, MSP_SAMPLE_TEXT);
}

static const char *
write_first_ranks (int ranks, MspSampleFormat format)
{
  MspSampleOptions options = msp_sample_defaults ();
  g_autofree int *withheld = g_new (int, ranks);

  for (int rank = KEPT_RANKS; rank < ranks; rank++)
    withheld[options.n_withheld++] = rank;
  options.withheld = withheld;
  options.ranks = ranks;
  options.tensor_parallel = 2;
  return write_job (options, format);
}

static void
assert_linear (const char *what, gint64 small, gint64 large)
{
  if (large > MOST_GROWTH * MAX (small, 1))
    g_error ("%s grows from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, what, small, large);
}

static gint64
size_bytes (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  GStatBuf status;

  g_assert_no_errno (g_stat (path, &status));
  return status.st_size;
}

static void
assert_files_linear (const char *small_folder, const char *large_folder)
{
  g_autoptr (GDir) dir = g_dir_open (small_folder, 0, NULL);
  guint count = 0;

  for (const char *name; (name = g_dir_read_name (dir)) != NULL; count++)
    assert_linear (name, size_bytes (small_folder, name), size_bytes (large_folder, name));
  g_assert_cmpuint (count, >=, 2);
}

static void
assert_tables_linear (const MspTestRun *small, const MspTestRun *large)
{
  JsonArray *tables = json_object_get_array_member (small->report, "tables");

  g_assert_cmpuint (json_array_get_length (tables), >, 10);
  for (guint i = 0; i < json_array_get_length (tables); i++)
    {
      JsonObject *table = json_array_get_object_element (tables, i);
      const char *name = json_object_get_string_member (table, "name");
      JsonObject *grown =
          msp_test_table (large, json_object_get_string_member (table, "plugin"), name);

      if (grown != NULL)
        assert_linear (name, msp_test_row_count (table), msp_test_row_count (grown));
    }
}

static void
test_outputs_grow_with_the_ranks (void)
{
  const char *few = write_whole_job (FEW_RANKS);
  const char *many = write_whole_job (FEW_RANKS * GROWTH);
  g_autoptr (MspTestRun) small = msp_test_run (few, NULL);
  g_autoptr (MspTestRun) large = msp_test_run (many, NULL);
  g_autoptr (MspTestRun) small_files = msp_test_run ("cluster", "-m", "all", "-d", few, NULL);
  g_autoptr (MspTestRun) large_files = msp_test_run ("cluster", "-m", "all", "-d", many, NULL);
  g_autofree char *small_folder =
      g_build_filename (small_files->output_dir, "cluster_analysis_output", NULL);
  g_autofree char *large_folder =
      g_build_filename (large_files->output_dir, "cluster_analysis_output", NULL);

  msp_test_assert_exit (small, 0);
  msp_test_assert_exit (large, 0);
  assert_tables_linear (small, large);
  assert_files_linear (small->output_dir, large->output_dir);
  assert_files_linear (small_folder, large_folder);
}

static void
assert_answer (const char *job, const char *query, const char *answer)
{
  g_autoptr (MspTestRun) run = msp_test_run_command (
      (const char *const[]){ msp_test_program (), "sql", job, "-e", query, NULL }, NULL);

  msp_test_assert_exit (run, 0);
  g_assert_cmpstr (strchr (run->out, '\n') + 1, ==, answer);
}

static void
test_large_groups_are_abridged (gconstpointer format)
{
  const char *job = write_first_ranks (520, GPOINTER_TO_INT (format));

  assert_answer (job, "SELECT count(*) BETWEEN 4 AND 40 FROM group_members WHERE rank = 3", "1\n");
  assert_answer (job,
                 "SELECT first_rank, rank_stride, local_rank FROM comm_groups"
                 " WHERE rank = 3 AND member_count = 260",
                 "1,2,1\n");
  assert_answer (job, "SELECT max(global_rank) FROM group_members", "519\n");
  assert_answer (job, "SELECT count(*) FROM peer_waits WHERE peer_rank IS NULL", "0\n");
}

static void
test_abridged_groups_are_written_in_full (void)
{
  const char *job = write_first_ranks (520, MSP_SAMPLE_TEXT);
  g_autoptr (MspTestRun) run = msp_test_run ("cluster", "-m", "all", "-d", job, NULL);
  g_autofree char *path = g_build_filename (run->output_dir, "cluster_analysis_output",
                                            "communication_group.json", NULL);
  g_autoptr (JsonParser) parser = json_parser_new ();
  guint n_large = 0;

  g_assert_true (json_parser_load_from_file (parser, path, NULL));

  JsonArray *groups = json_object_get_array_member (
      json_node_get_object (json_parser_get_root (parser)), "comm_group_parallel_info");

  for (guint i = 0; i < json_array_get_length (groups); i++)
    {
      JsonArray *ranks =
          json_object_get_array_member (json_array_get_object_element (groups, i), "rank_set");

      if (json_array_get_length (ranks) == 260)
        {
          g_assert_cmpint (json_array_get_int_element (ranks, 200) / 2, ==, 200);
          n_large++;
        }
    }
  g_assert_cmpuint (n_large, ==, 2);
}

/* With this budget every block and every result goes to disk. */
static void
test_budget_changes_no_result (void)
{
  const char *job = write_whole_job (KEPT_RANKS);
  g_autoptr (MspTestRun) roomy = msp_test_run (job, NULL);
  g_autoptr (MspTestRun) tight = msp_test_run ("--memory-budget", "1K", job, NULL);

  msp_test_assert_exit (tight, 0);
  g_assert_true (json_object_equal (roomy->report, tight->report));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/growth/outputs-grow-with-the-ranks", test_outputs_grow_with_the_ranks);
  g_test_add_data_func ("/growth/large-groups-are-abridged/text", GINT_TO_POINTER (MSP_SAMPLE_TEXT),
                        test_large_groups_are_abridged);
  g_test_add_data_func ("/growth/large-groups-are-abridged/db", GINT_TO_POINTER (MSP_SAMPLE_DB),
                        test_large_groups_are_abridged);
  g_test_add_data_func ("/growth/large-groups-are-abridged/kineto",
                        GINT_TO_POINTER (MSP_SAMPLE_KINETO), test_large_groups_are_abridged);
  g_test_add_func ("/growth/abridged-groups-are-written-in-full",
                   test_abridged_groups_are_written_in_full);
  g_test_add_func ("/growth/budget-changes-no-result", test_budget_changes_no_result);
  return g_test_run ();
}
