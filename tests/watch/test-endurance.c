/* kill -9, and many captures. `-m slow` makes these long. */
#include "core/live/watch/entry.h"
#include "tests/watch/fixtures.h"

#include <string.h>
#include <sys/stat.h>

#define N_CAPTURES 3

typedef struct {
  const char *dir;
  const char *out;
  guint n_listed;
  struct stat pages[N_CAPTURES];
} Round;

static GSubprocess *
start_watcher (const Round *round)
{
  return start_program ((const char *[]){ "watch", round->dir, "-o", round->out, "--once",
                                          "--interval=0", "--plugins=compare", NULL });
}

static void
assert_page_is_whole (const char *path)
{
  g_autofree char *page = NULL;

  g_assert_true (g_file_get_contents (path, &page, NULL, NULL));
  g_assert_true (g_str_has_suffix (page, "</html>\n"));
}

/* The index only grows, all that it lists is whole, and no report was written twice. */
static void
check_output (Round *round)
{
  g_autoptr (JsonObject) index = read_json (round->out, "index.json");
  g_autofree char *index_page = g_build_filename (round->out, "index.html", NULL);
  guint count = index != NULL ? count_captures (index) : 0;

  g_assert_cmpuint (count, >=, round->n_listed);
  g_assert_cmpuint (count, <=, N_CAPTURES);
  if (count > 0 || g_file_test (index_page, G_FILE_TEST_EXISTS))
    assert_page_is_whole (index_page);
  for (guint i = 0; i < count; i++)
    {
      JsonObject *entry = capture_at (index, i);
      g_autofree char *dir = g_build_filename (round->out, msp_entry_text (entry, "report"), NULL);
      g_autofree char *page = g_build_filename (dir, "report.html", NULL);
      g_autoptr (JsonObject) report = read_json (dir, "report.json");
      g_autofree char *ranks = msp_entry_ranks (entry, "ranks");
      struct stat status;

      g_assert_cmpfloat (msp_entry_number (entry, "number"), ==, i + 1);
      g_assert_cmpfloat (msp_entry_number (entry, "revision"), ==, 1);
      g_assert_cmpfloat (msp_entry_number (entry, "first_step"), ==, 10 * i + 1);
      g_assert_cmpstr (ranks, ==, "0,1");
      g_assert_nonnull (report);
      assert_page_is_whole (page);
      g_assert_cmpint (stat (page, &status), ==, 0);
      if (i < round->n_listed)
        g_assert_cmpmem (&status.st_mtim, sizeof status.st_mtim, &round->pages[i].st_mtim,
                         sizeof status.st_mtim);
      round->pages[i] = status;
    }
  round->n_listed = count;
}

/* Returns how long it took. */
static gint64
finish (Round *round)
{
  gint64 start_us = g_get_monotonic_time ();
  g_autoptr (GSubprocess) watcher = start_watcher (round);

  g_assert_true (g_subprocess_wait_check (watcher, NULL, NULL));

  gint64 duration_us = g_get_monotonic_time () - start_us;

  check_output (round);
  g_assert_cmpuint (round->n_listed, ==, N_CAPTURES);
  return duration_us;
}

static void
test_kill_loses_and_repeats_nothing (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (9);
  Round round = { msp_test_scratch_dir (), msp_test_scratch_dir () };
  guint kills_by_listed[N_CAPTURES + 1] = { 0 };

  for (int capture = 0; capture < N_CAPTURES; capture++)
    write_capture (round.dir, capture);

  /* Only to spread the moments over a run; what is checked holds at any moment. */
  double run_us = (double)finish (&round);

  for (int i = 0; i < (g_test_slow () ? 100 : 2); i++)
    {
      round = (Round){ round.dir, msp_test_scratch_dir () };
      for (int k = 0; k < 5 && round.n_listed < N_CAPTURES; k++)
        {
          g_autoptr (GSubprocess) watcher = start_watcher (&round);

          g_usleep ((gulong)(run_us * g_rand_double_range (random, 0, 0.8)));
          g_subprocess_force_exit (watcher);
          g_assert_true (g_subprocess_wait (watcher, NULL, NULL));
          check_output (&round);
          kills_by_listed[round.n_listed] += g_subprocess_get_if_signaled (watcher);
        }
      finish (&round);
    }
  for (int i = 0; i <= N_CAPTURES; i++)
    g_test_message ("killed with %d captures listed: %u times", i, kills_by_listed[i]);
}

static gint64
peak_memory_kb (GSubprocess *process)
{
  g_autofree char *path =
      g_strdup_printf ("/proc/%s/status", g_subprocess_get_identifier (process));
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents (path, &status, NULL, NULL));
  return g_ascii_strtoll (strstr (status, "VmHWM:") + strlen ("VmHWM:"), NULL, 10);
}

static void
test_memory_stays_flat (void)
{
  if (!g_test_slow ())
    {
      g_test_skip ("it needs -m slow");
      return;
    }

  const char *dir = msp_test_scratch_dir ();
  const char *out = msp_test_scratch_dir ();
  g_autoptr (GSubprocess) watcher = start_program (
      (const char *[]){ "watch", dir, "-o", out, "--interval=0.2", "--plugins=compare", NULL });
  gint64 peaks_kb[4];

  for (int batch = 0; batch < 4; batch++)
    {
      for (int i = 0; i < 250; i++)
        write_capture (dir, 250 * batch + i);
      json_object_unref (await_captures (out, 250 * (guint)(batch + 1)));
      peaks_kb[batch] = peak_memory_kb (watcher);
      g_test_message ("peak after %d captures: %d kB", 250 * (batch + 1), (int)peaks_kb[batch]);
    }
  g_subprocess_force_exit (watcher);
  g_assert_true (g_subprocess_wait (watcher, NULL, NULL));
  g_assert_cmpint (peaks_kb[3], <, peaks_kb[0] + 1024);
}

void
add_endurance_tests (void)
{
  g_test_add_func ("/endurance/kill-loses-and-repeats-nothing",
                   test_kill_loses_and_repeats_nothing);
  g_test_add_func ("/endurance/memory-stays-flat", test_memory_stays_flat);
}
