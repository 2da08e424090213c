/* That the benchmark measures the right things. Nothing here depends on how long anything takes. */
#include "tests/benchmark/cases.h"
#include "tests/benchmark/inputs.h"
#include "tests/benchmark/measure.h"
#include "tests/benchmark/tree-memory.h"
#include "tests/support/run.h"
#include "tests/support/support.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((gsize)1 << 20)
#define HELD_BYTES (16 * MIB)

static void
run (const char *const *argv)
{
  g_autoptr (GError) error = NULL;

  msp_run_unmeasured (argv, &error);
  g_assert_no_error (error);
}

static char *
scratch_path (const char *name)
{
  return g_build_filename (msp_test_scratch_dir (), name, NULL);
}

/* Two processes that each touch memory of their own and one memfd, then wait to be released. */
G_GNUC_NORETURN static void
hold_memory (int ready, int release)
{
  int memfd = memfd_create ("held", 0);
  char byte = 0;

  g_assert_cmpint (ftruncate (memfd, HELD_BYTES), ==, 0);

  pid_t child = fork ();

  memset (mmap (NULL, HELD_BYTES, PROT_WRITE, MAP_SHARED, memfd, 0), 1, HELD_BYTES);
  memset (mmap (NULL, HELD_BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, HELD_BYTES);
  g_assert_cmpint (write (ready, &byte, 1), ==, 1);
  g_assert_cmpint (read (release, &byte, 1), ==, 0);
  if (child > 0)
    waitpid (child, NULL, 0);
  _exit (0);
}

static void
test_memory_counts_each_process_and_the_memfd_once (void)
{
  int ready[2];
  int release[2];
  char byte = 0;

  g_assert_cmpint (pipe (ready), ==, 0);
  g_assert_cmpint (pipe (release), ==, 0);

  /* The holders also inherit a share of this program's memory, which a sanitizer makes large. */
  guint64 inherited_bytes = msp_tree_memory_bytes (getpid ());
  pid_t holder = fork ();

  if (holder == 0)
    {
      close (release[1]);
      hold_memory (ready[1], release[0]);
    }
  close (ready[1]);
  g_assert_cmpint (read (ready[0], &byte, 1) + read (ready[0], &byte, 1), ==, 2);

  guint64 bytes = msp_tree_memory_bytes (holder);

  close (release[1]);
  waitpid (holder, NULL, 0);
  g_assert_cmpuint (bytes, >=, 3 * HELD_BYTES);
  g_assert_cmpuint (bytes, <, 3 * HELD_BYTES + HELD_BYTES / 2 + 2 * inherited_bytes);
}

static void
test_rivals_take_turns_and_the_peer_runs_once (void)
{
  g_autoptr (MspRace) race = msp_race_new (NULL);
  g_autofree char *log = scratch_path ("log");
  g_autofree char *order = NULL;
  /* The mkdir fails unless each run starts with an empty output folder. */
  const char *script = "mkdir \"$2/made\" && printf $0 >> \"$1\"";

  msp_race_add (race, "p", MSP_ARGV ("sh", "-c", script, "p", log, race->output_dir))->runs_once =
      TRUE;
  MspRival *rival =
      msp_race_add (race, "a", MSP_ARGV ("sh", "-c", script, "a", log, race->output_dir));
  msp_race_add (race, "b", MSP_ARGV ("sh", "-c", script, "b", log, race->output_dir));

  g_assert_true (msp_race_run (race, 2, NULL));
  g_assert_true (g_file_get_contents (log, &order, NULL, NULL));
  g_assert_cmpstr (order, ==, "abababp");
  g_assert_cmpuint (rival->wall_s->len, ==, 2);
}

static void
test_a_failed_rival_gives_no_figures (void)
{
  g_autoptr (MspRace) race = msp_race_new (NULL);
  g_autoptr (GError) error = NULL;

  msp_race_add (race, "broken", MSP_ARGV ("sh", "-c", "echo out of $((1 + 1)) >&2; exit 4"));
  g_assert_false (msp_race_run (race, 1, &error));
  g_assert_nonnull (strstr (error->message, "status 4\nout of 2"));
}

static void
test_inputs_are_sized_unpacked (void)
{
  const char *folder = msp_test_scratch_dir ();
  g_autofree char *file = msp_test_write_file (folder, "a/trace.json", "[1, 2, 3]");
  g_autofree char *zip = scratch_path ("input.zip");
  g_autofree char *tar = scratch_path ("input.tar.gz");

  g_free (msp_test_write_file (folder, "b.csv", "x,y"));
  run (MSP_ARGV ("bsdtar", "-caf", zip, "-C", folder, "."));
  run (MSP_ARGV ("bsdtar", "-caf", tar, "-C", folder, "."));

  g_assert_cmpuint (msp_input_bytes (file), ==, 9);
  g_assert_cmpuint (msp_input_bytes (folder), ==, 12);
  g_assert_cmpuint (msp_input_bytes (zip), ==, 12);
  g_assert_cmpuint (msp_input_bytes (tar), ==, 12);
  g_assert_cmpint (msp_input_packing (file), ==, MSP_PACKING_NONE);
  g_assert_cmpint (msp_input_packing (folder), ==, MSP_PACKING_NONE);
  g_assert_cmpint (msp_input_packing (zip), ==, MSP_PACKING_ZIP);
  g_assert_cmpint (msp_input_packing (tar), ==, MSP_PACKING_TAR);
}

static void
test_load_selects_every_row_of_the_named_tables (void)
{
  g_autoptr (MspRace) race = msp_race_new (NULL);
  g_autofree char *db = scratch_path ("rank 0?.db");
  g_autofree char *folder = g_path_get_dirname (db);
  MspRequest request = { "msprof-host", .inputs = MSP_ARGV (folder), .tables = MSP_ARGV ("a b") };
  const MspCase *load = &msp_cases[1];

  g_free (msp_test_write_file (folder, "notes.txt", "no database"));
  run (MSP_ARGV ("sqlite3", db, "CREATE TABLE [a b] AS VALUES (1, 2), (3, 4)",
                 "CREATE TABLE other AS VALUES (5)"));
  g_assert_true (msp_case_prepare (load, race, &request, NULL));

  const MspRival *shell = race->rivals->pdata[1];
  g_autoptr (MspTestRun) rows =
      msp_test_run_command ((const char *const *)shell->argv->pdata, NULL);

  g_assert_cmpstr (rows->out, ==, "1|2\n3|4\n");
  request.tables = MSP_ARGV ("a b", "misspelt");
  g_assert_false (msp_case_prepare (load, race, &request, NULL));
}

static void
test_report_has_a_ratio_for_each_rival (void)
{
  g_autofree char *zip = scratch_path ("sample.zip");

  run (MSP_ARGV (MSP_SAMPLE_PATH, "--steps", "2", "--layers", "1", zip));

  g_autoptr (MspTestRun) benchmark = msp_test_run_command (
      MSP_ARGV (MSP_BENCHMARK_PATH, "--repeats", "1", "--peer",
                "cp \"$(find \"$INPUT\" -name trace_view.json | head -n 1)\" \"$OUTPUT\"", zip),
      NULL);

  msp_test_assert_exit (benchmark, 0);
  g_assert_true (g_regex_match_simple ("^msprof-host +1( +[0-9.]+){4} ", benchmark->out,
                                       G_REGEX_MULTILINE, 0));
  g_assert_nonnull (strstr (benchmark->out, "msprof-host / unzip -q: time "));
  g_assert_nonnull (strstr (benchmark->out, "msprof-host / bsdtar -xOf: time "));
  g_assert_nonnull (strstr (benchmark->out, "msprof-host / peer: time "));
}

static void
assert_commands (const MspCase *chosen, const MspRequest *request, const char *expected)
{
  g_autoptr (MspRace) race = msp_race_new (NULL);
  g_autoptr (GString) commands = g_string_new (NULL);

  g_assert_true (msp_case_prepare (chosen, race, request, NULL));
  for (guint i = 0; i < race->rivals->len; i++)
    {
      const MspRival *rival = race->rivals->pdata[i];
      g_autofree char *command = g_strjoinv (" ", (char **)rival->argv->pdata);

      g_string_append_printf (commands, "%s;", command);
    }
  g_string_replace (commands, race->output_dir, "OUT", 0);
  g_assert_cmpstr (commands->str, ==, expected);
}

static void
test_jobs_and_growth_vary_one_thing (void)
{
  MspRequest request = { "host", .inputs = MSP_ARGV ("/large", "/small") };

  assert_commands (&msp_cases[3], &request, "host -o OUT /large --jobs 1;host -o OUT /large;");
  request.host_arguments = MSP_ARGV ("--strict");
  assert_commands (&msp_cases[4], &request,
                   "host --strict -o OUT /large;host --strict -o OUT /small;");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/benchmark/memory-counts-each-process-and-the-memfd-once",
                   test_memory_counts_each_process_and_the_memfd_once);
  g_test_add_func ("/benchmark/rivals-take-turns-and-the-peer-runs-once",
                   test_rivals_take_turns_and_the_peer_runs_once);
  g_test_add_func ("/benchmark/a-failed-rival-gives-no-figures",
                   test_a_failed_rival_gives_no_figures);
  g_test_add_func ("/benchmark/inputs-are-sized-unpacked", test_inputs_are_sized_unpacked);
  g_test_add_func ("/benchmark/load-selects-every-row-of-the-named-tables",
                   test_load_selects_every_row_of_the_named_tables);
  g_test_add_func ("/benchmark/report-has-a-ratio-for-each-rival",
                   test_report_has_a_ratio_for_each_rival);
  g_test_add_func ("/benchmark/jobs-and-growth-vary-one-thing",
                   test_jobs_and_growth_vary_one_thing);
  return g_test_run ();
}
