/* Whatever befalls a run, its folder ends up with all of the earlier files or all of the new. */
#include "tests/faults/changing-input.h"
#include "tests/faults/hostile-input.h"
#include "tests/faults/site.h"
#include "tests/readers/database-support.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const ShimOrder go_on = { 0 };

static Victim *
fail_call (const Site *site, const char *input, Trap trap, ShimOrder order, int exit_status)
{
  Victim *victim = site_start (site, input, trap);

  victim_await_call (victim);
  victim_resume (victim, order);
  victim_finish (victim, exit_status);
  g_assert_cmpuint (reap_orphans (), ==, 0);
  return victim;
}

/* To the whole group, as a terminal or a batch system sends it. */
static void
signal_at (const Site *site, const char *input, Trap trap, int signal_number)
{
  g_autoptr (Victim) victim = site_start (site, input, trap);

  victim_await_call (victim);
  g_assert_no_errno (kill (-victim->pid, signal_number));
  victim_resume (victim, go_on);
  victim_finish (victim, 128 + signal_number);
  reap_orphans ();
}

static void
assert_full_disk_is_noticed (const Site *site, Trap trap, gboolean is_lasting)
{
  g_autoptr (Victim) victim = fail_call (site, NULL, trap, (ShimOrder){ ENOSPC, is_lasting }, 3);

  assert_says (victim, "cannot write ");
  assert_says (victim, site->out);
  if (strstr (victim->err->str, "disk is full") == NULL)
    assert_says (victim, "No space left on device");
  site_assert (site, site->earlier_files);
}

static void
test_full_disk_or_kill_while_writing (gconstpointer writer)
{
  int count = 0;
  g_autoptr (Site) site = site_new (writer, SHIM_WRITE, &count);

  for (int at = 1; at <= count; at++)
    {
      if (g_test_thorough () || at == (count + 1) / 2)
        assert_full_disk_is_noticed (site, (Trap){ SHIM_WRITE, .at = at }, FALSE);
      if (g_test_thorough ())
        assert_full_disk_is_noticed (site, (Trap){ SHIM_WRITE, .at = at, .lacks_tmpfile = TRUE },
                                     TRUE);
    }
  signal_at (site, NULL, (Trap){ SHIM_WRITE, .at = count }, SIGKILL);
  site_assert (site, site->earlier_files);
}

static void
test_full_disk_or_signal_while_naming (gconstpointer writer)
{
  static const int signals[] = { SIGKILL, SIGINT, SIGTERM };
  int count = 0;
  g_autoptr (Site) site = site_new (writer, SHIM_NAME, &count);

  for (int at = 1; at <= count; at++)
    if (is_call_tried (at, count))
      assert_full_disk_is_noticed (site, (Trap){ SHIM_NAME, .at = at }, FALSE);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    {
      site_reset (site);
      signal_at (site, NULL, (Trap){ SHIM_NAME, .at = MAX (count - 1, 1) }, signals[i]);
      site_assert (site, site->new_files);
    }
}

static void
test_a_first_run_leaves_no_folder (void)
{
  int count = 0;
  g_autoptr (Site) site = site_new (&all_formats, SHIM_WRITE, &count);

  msp_test_remove_tree (site->out);
  for (gboolean lacks_tmpfile = FALSE; lacks_tmpfile <= TRUE; lacks_tmpfile++)
    {
      Trap trap = { SHIM_WRITE, .at = count, .lacks_tmpfile = lacks_tmpfile };

      victim_free (fail_call (site, NULL, trap, (ShimOrder){ ENOSPC, TRUE }, 3));
      site_assert (site, "");
      signal_at (site, NULL, trap, SIGINT);
      site_assert (site, "");
    }
}

static void
test_hidden_files_are_removed_or_swept (void)
{
  int count = 0;
  g_autoptr (Site) site = site_new (&all_formats, SHIM_WRITE, &count);
  Trap trap = { SHIM_WRITE, .at = count, .lacks_tmpfile = TRUE };

  signal_at (site, NULL, trap, SIGHUP);
  site_assert (site, site->earlier_files);
  signal_at (site, NULL, trap, SIGKILL);

  g_autofree char *littered = list_tree (site->home);
  g_assert_nonnull (strstr (littered, "/.msprof-"));

  /* No such process runs here, but one may on the machine that this name stands for. */
  g_autofree char *foreign =
      msp_test_write_file (site->out, ".msprof-00000000-2147483647-00000000", "");
  g_autoptr (Victim) next = site_start (site, NULL, (Trap){ .lacks_tmpfile = TRUE });

  victim_finish (next, 0);
  g_assert_no_errno (unlink (foreign));
  site_assert (site, site->new_files);
}

static void
test_more_files_than_descriptors (void)
{
  static const Writer writer = { "", "IN -o OUT -j 1 --format csv" };
  g_autoptr (Site) site = site_new (&writer, SHIM_NOTHING, NULL);
  g_auto (GStrv) files = g_strsplit (site->new_files, " ", -1);
  g_autoptr (Victim) victim = site_start (site, NULL, (Trap){ .max_descriptors = 32 });

  g_assert_cmpuint (g_strv_length (files), >, 32);
  victim_finish (victim, 0);
  site_assert (site, site->new_files);
}

/* Databases in a zip and profiles past the budget go there, and a workbook's parts. */
static void
test_full_temporary_space (gconstpointer writer)
{
  g_autoptr (Site) site = site_new (writer, SHIM_NOTHING, NULL);
  g_autofree char *zip = msp_test_pack (site->input, "job.zip", FALSE);
  g_autofree char *nest = msp_test_pack (zip, "nest.zip", FALSE);
  g_autoptr (Victim) sound = site_start (site, nest, (Trap){ SHIM_WRITE, site->temp });

  victim_finish (sound, 0);
  g_assert_cmpint (sound->call_count, >, 1);
  site_reset (site);
  for (int at = 1; at <= sound->call_count; at++)
    if (is_call_tried (at, sound->call_count))
      {
        g_autoptr (Victim) victim = fail_call (site, nest, (Trap){ SHIM_WRITE, site->temp, at },
                                               (ShimOrder){ ENOSPC, at % 2 }, 3);

        assert_says (victim, site->temp);
        assert_says (victim, "set TMPDIR");
        assert_one_line (victim);
        site_assert (site, site->earlier_files);
      }
  signal_at (site, nest, (Trap){ SHIM_WRITE, site->temp, sound->call_count }, SIGKILL);
  site_assert (site, site->earlier_files);
}

static void
assert_refused (const Site *site, const char *cause)
{
  g_autofree char *before = list_tree (site->home);
  g_autoptr (Victim) victim = site_start (site, NULL, (Trap){ .is_unprivileged = TRUE });

  victim_finish (victim, 3);
  assert_says (victim, site->out);
  assert_says (victim, cause);
  assert_one_line (victim);
  site_assert (site, before);
}

static void
test_unwritable_output (void)
{
  g_autoptr (Site) site = site_new (&all_formats, SHIM_NOTHING, NULL);
  g_autofree char *tables = g_build_filename (site->out, "csv", NULL);
  g_autofree char *workbook = g_build_filename (site->out, "report.xlsx", NULL);
  const char *locked[] = { site->out, tables };

  for (gsize i = 0; i < G_N_ELEMENTS (locked); i++)
    {
      g_assert_no_errno (chmod (locked[i], 0555));
      assert_refused (site, "Permission denied");
      g_assert_no_errno (chmod (locked[i], 0755));
    }
  g_assert_no_errno (unlink (workbook));
  g_assert_no_errno (mkdir (workbook, 0777));
  assert_refused (site, "Is a directory");
  msp_test_remove_tree (site->out);
  g_free (msp_test_write_file (site->home, "out", "a file"));
  assert_refused (site, "Not a directory");
}

/* The C library finds its converters through a list, so another list can hide them. */
static void
test_text_that_cannot_be_converted (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *list = msp_test_write_file (dir, "gconv-modules", "alias GB18030// NONE//\n");
  g_autofree char *table = msp_test_write_file (
      dir, "kernel_details.csv", "Name,Start Time(us),Duration(us)\n\xbe\xd8\xd5\xf3,1,5\n");

  g_setenv ("GCONV_PATH", dir, TRUE);

  g_autoptr (Victim) victim = victim_start (
      (const char *[]){ table, "-o", msp_test_scratch_dir (), "--plugins", "compare", NULL },
      (Trap){ 0 });

  g_unsetenv ("GCONV_PATH");
  victim_finish (victim, 0);
  assert_says (victim, "seems to be in GB18030");
}

/* With -v, something is printed before any file is written. */
static void
test_lost_streams (gconstpointer writer)
{
  static const int statuses[] = {
    [STREAMS_TO_CLOSED_PIPE] = 0, [STREAMS_CLOSED] = 3, [STREAMS_STDOUT_FULL] = 3
  };
  g_autoptr (Site) site = site_new (writer, SHIM_NOTHING, NULL);

  for (Streams streams = STREAMS_TO_CLOSED_PIPE; streams < G_N_ELEMENTS (statuses); streams++)
    {
      site_reset (site);

      g_autoptr (Victim) victim = site_start (site, NULL, (Trap){ .streams = streams });

      victim_finish (victim, statuses[streams]);
      site_assert (site, site->new_files);
    }
}

static void
signal_while_a_plugin_runs (const Site *site, int signal_number)
{
  g_autofree char *fifo = g_build_filename (msp_test_scratch_dir (), "pid", NULL);
  g_autofree char *setting = g_strconcat ("spin.pid_file=", fifo, NULL);
  g_autofree char *worker = NULL;

  g_assert_no_errno (mkfifo (fifo, 0600));

  g_autoptr (Victim) victim = victim_start (
      (const char *[]){ site->input, "-o", site->out, "--plugin-path", MSP_SPIN_PLUGIN_DIR,
                        "--plugins", "spin", "--set", setting, NULL },
      (Trap){ .temp_dir = site->temp });

  g_assert_true (g_file_get_contents (fifo, &worker, NULL, NULL));
  g_assert_no_errno (kill (victim->pid, signal_number));
  victim_finish (victim, 128 + signal_number);
  /* The worker spins for ever and ignores SIGTERM, so this returns only if it was killed. */
  g_assert_cmpuint (reap_orphans (), >, 0);
}

static void
test_signals (void)
{
  static const int signals[] = { SIGINT, SIGTERM, SIGKILL };
  int count = 0;
  g_autoptr (Site) site = site_new (&all_formats, SHIM_WRITE, &count);

  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    {
      signal_at (site, NULL, (Trap){ SHIM_READ, site->input, 5 }, signals[i]);
      site_assert (site, site->earlier_files);
      signal_while_a_plugin_runs (site, signals[i]);
      site_assert (site, site->earlier_files);
      signal_at (site, NULL, (Trap){ SHIM_WRITE, .at = count / 2 }, signals[i]);
      site_assert (site, site->earlier_files);
    }
}

static void
test_the_run_that_ends_last_wins_whole (void)
{
  int count = 0;
  g_autoptr (Site) site = site_new (&all_formats, SHIM_NAME, &count);

  for (gboolean lacks_tmpfile = FALSE; lacks_tmpfile <= TRUE; lacks_tmpfile++)
    {
      g_autoptr (Victim) slow =
          site_start (site, NULL, (Trap){ SHIM_WRITE, .at = 3, .lacks_tmpfile = lacks_tmpfile });
      victim_await_call (slow);

      g_autoptr (Victim) quick = site_start (site, site->earlier_input, (Trap){ 0 });
      victim_finish (quick, 0);
      victim_resume (slow, go_on);
      victim_finish (slow, 0);
      site_assert (site, site->new_files);
    }

  g_autoptr (Victim) first = site_start (site, NULL, (Trap){ SHIM_NAME, .at = count - 2 });
  victim_await_call (first);

  g_autoptr (Victim) second = site_start (site, site->earlier_input, (Trap){ 0 });
  victim_await_text (second, "waiting for another process");
  victim_resume (first, go_on);
  victim_finish (first, 0);
  victim_finish (second, 0);
  site_assert (site, site->earlier_files);
}

static void
test_recipes_at_once_keep_both_their_tables (void)
{
  const char *input = msp_test_scratch_dir ();
  g_autofree char *out = realpath (msp_test_scratch_dir (), NULL);

  write_job (input, MSP_SAMPLE_TEXT, 1);

  g_autoptr (Victim) first =
      victim_start ((const char *[]){ "-m", "compute_op_sum", "-d", input, "-o", out, NULL },
                    (Trap){ SHIM_WRITE, out, 1 });
  g_autoptr (Victim) second = NULL;

  victim_await_call (first);
  second = victim_start ((const char *[]){ "-m", "cann_api_sum", "-d", input, "-o", out, NULL },
                         (Trap){ 0 });
  victim_await_text (second, "waiting for another process");
  victim_resume (first, go_on);
  victim_finish (first, 0);
  victim_finish (second, 0);
  g_free (msp_test_make_database (out, "cluster_analysis_output/cluster_analysis.db",
                                  "SELECT * FROM ComputeOpAllRankStats, CannApiSum"));
}

static void
test_earlier_tables_go_but_the_users_stay (void)
{
  g_autoptr (Site) site = site_new (&all_formats, SHIM_NOTHING, NULL);
  g_autoptr (Victim) other =
      victim_start ((const char *[]){ site->input, "-o", site->out, "--plugins", "cluster",
                                      "--format", "csv", NULL },
                    (Trap){ 0 });

  victim_finish (other, 0);

  g_autofree char *own = msp_test_write_file (site->out, "csv/cluster_notes.csv", "mine");
  g_autoptr (Victim) victim = site_start (site, NULL, (Trap){ 0 });

  victim_finish (victim, 0);
  g_assert_no_errno (unlink (own));
  site_assert (site, site->new_files);
}

int
main (int argc, char **argv)
{
  static const Writer temp_users[] = {
    { "spooled", "IN -o OUT -j 1 --plugins compare --format json", MSP_SAMPLE_DB },
    { "over-budget", "import IN -o OUT/job.msprof -j 1 --memory-budget 1" },
    { "workbook", "IN -o OUT -j 1 --plugins compare --format xlsx" },
  };
  static const Writer talkers[] = {
    { "report", "IN -v -o OUT --plugins compare" },
    { "import", "import IN -v -o OUT/job.msprof" },
  };

  g_test_init (&argc, &argv, NULL);
  add_for_each ("/faults/writing", writers, n_writers, test_full_disk_or_kill_while_writing);
  add_for_each ("/faults/naming", &all_formats, 1, test_full_disk_or_signal_while_naming);
  if (g_test_thorough ())
    add_for_each ("/faults/naming", writers, n_writers, test_full_disk_or_signal_while_naming);
  add_for_each ("/faults/temporary-space", temp_users, G_N_ELEMENTS (temp_users),
                test_full_temporary_space);
  add_for_each ("/faults/lost-streams", talkers, G_N_ELEMENTS (talkers), test_lost_streams);
  g_test_add_func ("/faults/a-first-run-leaves-no-folder", test_a_first_run_leaves_no_folder);
  g_test_add_func ("/faults/hidden-files-are-removed-or-swept",
                   test_hidden_files_are_removed_or_swept);
  g_test_add_func ("/faults/more-files-than-descriptors", test_more_files_than_descriptors);
  g_test_add_func ("/faults/unwritable-output", test_unwritable_output);
  g_test_add_func ("/faults/text-that-cannot-be-converted", test_text_that_cannot_be_converted);
  g_test_add_func ("/faults/signals", test_signals);
  g_test_add_func ("/faults/two-runs/the-run-that-ends-last-wins-whole",
                   test_the_run_that_ends_last_wins_whole);
  g_test_add_func ("/faults/two-runs/recipes-at-once-keep-both-their-tables",
                   test_recipes_at_once_keep_both_their_tables);
  g_test_add_func ("/faults/two-runs/earlier-tables-go-but-the-users-stay",
                   test_earlier_tables_go_but_the_users_stay);
  add_changing_input_tests ();
  add_hostile_input_tests ();
  return g_test_run ();
}
