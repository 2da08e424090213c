/* msprof-sample, as its users run it. */
#include "tests/support/run.h"
#include "tests/support/support.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static MspTestRun *
run_sample (const char *options, const char *path)
{
  g_auto (GStrv) words = g_strsplit (options, " ", -1);
  g_autoptr (GPtrArray) command = g_ptr_array_new ();

  g_ptr_array_add (command, (gpointer)g_getenv ("MSPROF_SAMPLE"));
  for (char **word = words; *word != NULL; word++)
    g_ptr_array_add (command, *word);
  g_ptr_array_add (command, (gpointer)path);
  g_ptr_array_add (command, NULL);
  return msp_test_run_command ((const char *const *)command->pdata, NULL);
}

static char *
generate (const char *options, const char *name)
{
  char *path = g_build_filename (msp_test_scratch_dir (), name, NULL);
  g_autoptr (MspTestRun) run = run_sample (options, path);

  msp_test_assert_exit (run, 0);
  return path;
}

static char *
zip_checksum (const char *format, int seed)
{
  g_autofree char *options = g_strdup_printf (
      "--format %s --seed %d --ranks 4 --pp 2 --steps 1 --fault slow-link", format, seed);
  g_autofree char *path = generate (options, "job.zip");
  g_autofree char *contents = NULL;
  gsize length = 0;

  g_assert_true (g_file_get_contents (path, &contents, &length, NULL));
  g_assert_true (g_str_has_prefix (contents, "PK"));
  return g_compute_checksum_for_data (G_CHECKSUM_SHA256, (const guchar *)contents, length);
}

static void
test_seed_decides_the_bytes (gconstpointer format)
{
  g_autofree char *first = zip_checksum (format, 7);
  g_autofree char *again = zip_checksum (format, 7);
  g_autofree char *other = zip_checksum (format, 8);

  g_assert_cmpstr (first, ==, again);
  g_assert_cmpstr (first, !=, other);
}

static bool
exists (const char *dir, const char *name)
{
  g_autofree char *path = g_build_filename (dir, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static void
test_captures_and_withheld_ranks (void)
{
  g_autofree char *dir = generate ("--ranks 4 --steps 1 --withhold 0,2-3 --with-baseline", "job");

  g_assert_true (exists (dir, "node0_40100_20260101000000000_ascend_pt/profiler_info_1.json"));
  g_assert_true (exists (dir, "node0_40100_20251231230000000_ascend_pt/profiler_info_1.json"));
  g_assert_false (exists (dir, "node0_40000_20260101000000000_ascend_pt"));
  g_assert_false (exists (dir, "node0_40300_20260101000000000_ascend_pt"));
}

static void
test_level_0_has_no_communication_files (void)
{
  g_autofree char *dir = generate ("--level 0 --steps 1", "job");
  g_autofree char *tables = g_build_filename (dir, "node0_40000_20260101000000000_ascend_pt",
                                              "ASCEND_PROFILER_OUTPUT", NULL);

  g_assert_true (exists (tables, "kernel_details.csv"));
  g_assert_false (exists (tables, "communication.json"));
}

static void
test_truth_replaces_a_longer_file (void)
{
  g_autofree char *path = generate ("--ranks 16 --truth", "truth.json");
  g_autoptr (MspTestRun) run = run_sample ("--fault slow-dataloader --fault-size 12 --truth", path);
  g_autoptr (JsonParser) parser = json_parser_new ();
  JsonObject *truth;

  msp_test_assert_exit (run, 0);
  g_assert_true (json_parser_load_from_file (parser, path, NULL));
  truth = json_node_get_object (json_parser_get_root (parser));
  g_assert_cmpuint (json_array_get_length (json_object_get_array_member (truth, "ranks")), ==, 2);
  g_assert_cmpfloat (json_object_get_double_member (json_object_get_object_member (truth, "fault"),
                                                    "mean_cost_us"),
                     ==, 12000);
}

static void
test_truth_goes_through_a_link (void)
{
  g_autofree char *target = msp_test_write_file (msp_test_scratch_dir (), "target", "");
  g_autofree char *path = g_strconcat (target, "-link", NULL);
  g_autofree char *truth = NULL;

  g_assert_no_errno (symlink (target, path));

  g_autoptr (MspTestRun) run = run_sample ("--steps 1 --truth", path);

  msp_test_assert_exit (run, 0);
  g_assert_true (g_file_test (path, G_FILE_TEST_IS_SYMLINK));
  g_assert_true (g_file_get_contents (target, &truth, NULL, NULL));
  g_assert_true (g_str_has_prefix (truth, "{\"seed\": 1,"));
}

static void
test_bad_options_are_named (void)
{
  static const char *const cases[][2] = {
    { "--ranks 0", "ranks must be from 1" },
    { "--ranks 6 --tp 4", "not a multiple" },
    { "--jitter nan", "jitter" },
    { "--format xml", "text, db or kineto" },
    { "--withhold 2", "--withhold" },
    { "--withhold 0-1", "every rank" },
    { "--fault typo", "slow-dataloader, gc" },
    { "--fault-rank 1", "no fault" },
    { "--fault gc --fault-rank 2", "no rank 2" },
    { "--fault gc --fault-stage 0", "takes no stage" },
    { "--fault roaming-late-rank --fault-rank 0", "takes no rank" },
    { "--fault stage-imbalance --pp 2 --fault-rank 0", "takes no rank" },
    { "--fault slow-compute --fault-kernel Add", "takes no kernel type" },
    { "--fault gc --fault-first-step 4", "within 1 to 3" },
    { "--fault low-frequency --fault-size 100", "0 to 95 %" },
    { "--fault slow-kernel --fault-kernel Conv2D", "no kernel of type Conv2D" },
    { "--fault stage-imbalance", "two pipeline stages" },
    { "--fault slow-link --ranks 16 --fault-rank 0 --fault-peer 9", "exchanges no data" },
  };
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), "job", NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspTestRun) run = run_sample (cases[i][0], path);

      g_test_message ("%s", cases[i][0]);
      msp_test_assert_exit (run, 2);
      g_assert_nonnull (strstr (run->err, cases[i][1]));
      g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
    }
}

static void
test_unwritable_path_is_named (void)
{
  g_autofree char *file = msp_test_write_file (msp_test_scratch_dir (), "file", "");
  g_autofree char *path = g_build_filename (file, "job.zip", NULL);
  g_autoptr (MspTestRun) run = run_sample ("--steps 1", path);

  msp_test_assert_exit (run, 1);
  g_assert_nonnull (strstr (run->err, path));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/program/seed-decides-the-bytes/text", "text",
                        test_seed_decides_the_bytes);
  g_test_add_data_func ("/program/seed-decides-the-bytes/db", "db", test_seed_decides_the_bytes);
  g_test_add_data_func ("/program/seed-decides-the-bytes/kineto", "kineto",
                        test_seed_decides_the_bytes);
  g_test_add_func ("/program/captures-and-withheld-ranks", test_captures_and_withheld_ranks);
  g_test_add_func ("/program/level-0-has-no-communication-files",
                   test_level_0_has_no_communication_files);
  g_test_add_func ("/program/truth-replaces-a-longer-file", test_truth_replaces_a_longer_file);
  g_test_add_func ("/program/truth-goes-through-a-link", test_truth_goes_through_a_link);
  g_test_add_func ("/program/bad-options-are-named", test_bad_options_are_named);
  g_test_add_func ("/program/unwritable-path-is-named", test_unwritable_path_is_named);
  return g_test_run ();
}
