/* `msprof-host watch` as users run it. */
#include "core/live/watch/entry.h"
#include "tests/watch/fixtures.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>

#define WATCH_ONCE(dir, out, ...)                                                                  \
  msp_test_run ("watch", dir, "-o", out, "--once", "--settle=0", "--interval=0",                   \
                "--plugins=compare", __VA_ARGS__)

static char *
read_page (const char *output_dir)
{
  g_autofree char *path = g_build_filename (output_dir, "index.html", NULL);
  char *page = NULL;

  g_assert_true (g_file_get_contents (path, &page, NULL, NULL));
  return page;
}

static void
test_captures_are_compared_in_turn (void)
{
  const char *dir = msp_test_scratch_dir ();
  const char *out = msp_test_scratch_dir ();

  write_capture (dir, 0);
  g_free (write_trace (dir, (Rank){ 1, 0, 2, .extra_us = 5000 }));

  g_autoptr (MspTestRun) first = WATCH_ONCE (dir, out, "--fail-on=medium", NULL);

  msp_test_assert_exit (first, 1);
  g_assert_nonnull (strstr (first->out, "Capture 2 (steps 11-13, rank 0): 15.000 ms a step, +50"));
  g_assert_nonnull (strstr (first->out, "Analysed without rank 1"));

  g_free (write_trace (dir, (Rank){ 1, 1, 2, .extra_us = 5000 }));
  write_capture (dir, 2);

  g_autoptr (MspTestRun) second = WATCH_ONCE (dir, out, "--baseline-capture=1", NULL);
  g_autoptr (JsonObject) index = read_json (out, "index.json");
  g_autoptr (JsonObject) report = read_json (out, "captures/000002/report.json");
  g_autoptr (GPtrArray) profiles = msp_entry_objects (report, "profiles");
  g_autofree char *page = read_page (out);

  msp_test_assert_exit (second, 0);
  g_assert_null (strstr (second->out, "Capture 1"));
  g_assert_cmpuint (count_captures (index), ==, 3);
  g_assert_cmpfloat (msp_entry_number (capture_at (index, 1), "revision"), ==, 2);
  g_assert_cmpfloat (msp_entry_number (capture_at (index, 1), "step_us"), ==, 15000);
  g_assert_cmpfloat (msp_entry_number (capture_at (index, 2), "baseline_capture"), ==, 1);
  g_assert_cmpfloat (msp_entry_number (capture_at (index, 2), "baseline_step_us"), ==, 10000);
  g_assert_cmpuint (profiles->len, ==, 4);
  g_assert_nonnull (strstr (page, "href=\"./captures/000003/report.html\""));
  g_assert_nonnull (strstr (page, "compare.difference"));
}

static void
test_damage_stays_with_its_capture (void)
{
  const char *dir = msp_test_scratch_dir ();
  const char *out = msp_test_scratch_dir ();
  g_autofree char *text = trace_text ((Rank){ 0, 0, 1 });

  *strrchr (text, ']') = '\0';
  g_strlcpy (strrchr (text, '{'), "{\"p", 4);
  g_free (msp_test_write_file (dir, "cut.1.pt.trace.json", text));
  g_free (write_trace (dir, (Rank){ 1, 0, 1 }));

  g_autoptr (MspTestRun) run = WATCH_ONCE (dir, out, NULL);
  g_autoptr (JsonObject) index = read_json (out, "index.json");

  msp_test_assert_exit (run, 0);
  g_assert_cmpfloat (msp_entry_number (capture_at (index, 0), "damage_count"), >, 0);
  g_assert_cmpfloat (msp_entry_number (capture_at (index, 1), "baseline_capture"), ==, 1);
  g_assert_cmpfloat (msp_entry_number (capture_at (index, 1), "damage_count"), ==, 0);
}

/* The watcher is stopped once it has said why nothing happens. */
static void
test_delay_is_told (void)
{
  const char *dir = msp_test_scratch_dir ();
  const char *out = msp_test_scratch_dir ();
  g_autofree char *path = write_trace (dir, (Rank){ 0, 0, 2 });
  g_autoptr (GSubprocess) watcher = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDERR_PIPE, NULL, msp_test_program (), "watch", dir, "-o", out, "--once",
      "--settle=0", "--timeout=20", "--interval=0.01", "--plugins=compare", "--language=en", NULL);
  g_autoptr (GDataInputStream) lines =
      g_data_input_stream_new (g_subprocess_get_stderr_pipe (watcher));
  g_autofree char *line = g_data_input_stream_read_line (lines, NULL, NULL, NULL);

  g_subprocess_send_signal (watcher, SIGINT);
  g_assert_true (g_subprocess_wait_check (watcher, NULL, NULL));
  g_assert_nonnull (strstr (line, "Waiting for more ranks or files"));
  g_assert_nonnull (strstr (line, strrchr (path, '/') + 1));
}

static void
test_broken_capture_is_told_once (void)
{
  const char *dir = msp_test_scratch_dir ();
  const char *out = msp_test_scratch_dir ();
  g_autofree char *baseline = msp_test_write_file (msp_test_scratch_dir (), "base.json", "junk");

  g_free (msp_test_write_file (dir, "<img src=x>\033[2J\xff.1.pt.trace.json", "{\"traceEv"));
  write_collecting (dir, "<script>_1_20260101000000000_ascend_pt");
  write_capture (dir, 0);

  g_autoptr (MspTestRun) first = WATCH_ONCE (dir, out, "--baseline", baseline, NULL);
  g_autoptr (MspTestRun) second = WATCH_ONCE (dir, out, "--language=zh", NULL);
  g_autoptr (JsonObject) index = read_json (out, "index.json");
  g_autoptr (GPtrArray) waiting = msp_entry_objects (index, "waiting");
  g_autofree char *page = read_page (out);

  msp_test_assert_exit (first, 3);
  g_assert_null (strchr (first->out, '\033'));
  msp_test_assert_exit (second, 0);
  g_assert_cmpstr (second->out, ==, "");

  g_assert_cmpstr (msp_entry_text (capture_at (index, 0), "status"), ==, "analysed");
  g_assert_nonnull (strstr (msp_entry_text (capture_at (index, 0), "baseline_error"), "base.json"));
  g_assert_cmpstr (msp_entry_text (capture_at (index, 1), "status"), ==, "failed");
  g_assert_nonnull (strstr (msp_entry_text (capture_at (index, 1), "error"), "[input.unusable]"));
  g_assert_cmpuint (waiting->len, ==, 1);
  g_assert_cmpstr (msp_entry_text (waiting->pdata[0], "state"), ==, "collecting");

  g_assert_true (g_utf8_validate (page, -1, NULL));
  g_assert_nonnull (strstr (page, "&lt;img src=x&gt;"));
  g_assert_nonnull (strstr (page, "历次采集"));
  g_assert_null (strstr (page, "<img"));
  g_assert_null (strstr (page, "<script"));
}

static void
test_running_watcher (void)
{
  g_autofree char *dir = g_build_filename (msp_test_scratch_dir (), "not-yet", NULL);
  const char *out = msp_test_scratch_dir ();
  g_autoptr (GSubprocess) watcher = start_program (
      (const char *[]){ "watch", dir, "-o", out, "--interval=0.01", "--plugins=compare", NULL });

  json_object_unref (await_captures (out, 0));

  g_autoptr (MspTestRun) rival = WATCH_ONCE (dir, out, NULL);

  msp_test_assert_exit (rival, 3);
  g_assert_nonnull (strstr (rival->err, "another watcher"));

  write_capture (dir, 0);
  json_object_unref (await_captures (out, 1));
  for (int rank = 0; rank < 2; rank++)
    {
      g_autofree char *path = write_trace (dir, (Rank){ 0, rank, 2 });

      g_assert_cmpint (g_remove (path), ==, 0);
    }
  write_capture (dir, 1);

  g_autoptr (JsonObject) index = await_captures (out, 2);

  g_subprocess_send_signal (watcher, SIGHUP);
  g_assert_true (g_subprocess_wait_check (watcher, NULL, NULL));
  g_assert_cmpstr (msp_entry_text (capture_at (index, 1), "status"), ==, "analysed");
  g_assert_nonnull (strstr (msp_entry_text (capture_at (index, 1), "baseline_error"), "removed"));
}

static void
test_failed_output_loses_no_capture (void)
{
  const char *dir = msp_test_scratch_dir ();
  const char *out = msp_test_scratch_dir ();
  g_autofree char *obstacle = msp_test_write_file (out, "captures", "");

  write_capture (dir, 0);

  g_autoptr (MspTestRun) first = WATCH_ONCE (dir, out, NULL);

  msp_test_assert_exit (first, 3);
  g_assert_nonnull (strstr (first->err, "[output.failed]"));
  g_assert_cmpint (g_remove (obstacle), ==, 0);

  g_autoptr (MspTestRun) second = WATCH_ONCE (dir, out, NULL);
  g_autoptr (MspTestRun) other = WATCH_ONCE (msp_test_scratch_dir (), out, NULL);

  g_assert_nonnull (strstr (second->out, "Capture 1 (steps 1-3, ranks 0,1): 10.000 ms a step"));
  msp_test_assert_exit (other, 2);
}

static void
run_sql (const char *output_dir, const char *sql)
{
  g_autofree char *path = g_build_filename (output_dir, "state.db", NULL);
  sqlite3 *database = NULL;

  g_assert_cmpint (sqlite3_open (path, &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
}

/* Every release must go on from this sample, so it is never made anew. Its watcher had analysed
 * capture 0, and capture 1 without rank 1, in a folder that has since been moved. */
static void
test_state_of_version_1_is_continued (void)
{
  const char *dir = msp_test_scratch_dir ();
  const char *out = msp_test_scratch_dir ();
  g_autofree char *sql = NULL;

  g_assert_true (g_file_get_contents (SOURCE_DIR "/state-1.sql", &sql, NULL, NULL));
  run_sql (out, sql);
  for (int capture = 0; capture < 3; capture++)
    write_capture (dir, capture);

  g_autoptr (MspTestRun) run = WATCH_ONCE (dir, out, NULL);
  g_autoptr (JsonObject) index = read_json (out, "index.json");

  msp_test_assert_exit (run, 0);
  g_assert_true (g_str_has_prefix (run->out, "Capture 2 (steps 11-13, ranks 0,1)"));
  g_assert_cmpuint (count_captures (index), ==, 3);
  g_assert_cmpfloat (msp_entry_number (capture_at (index, 0), "step_us"), ==, 10000);
  g_assert_cmpfloat (msp_entry_number (capture_at (index, 1), "revision"), ==, 2);
  g_assert_cmpfloat (msp_entry_number (capture_at (index, 1), "baseline_capture"), ==, 1);

  run_sql (out, "PRAGMA user_version = 99");

  g_autoptr (MspTestRun) newer = WATCH_ONCE (dir, out, NULL);

  msp_test_assert_exit (newer, 3);
  g_assert_nonnull (strstr (newer->err, "version 99"));
  g_free (msp_test_write_file (out, "state.db", "no database at all"));

  g_autoptr (MspTestRun) damaged = WATCH_ONCE (dir, out, NULL);

  msp_test_assert_exit (damaged, 3);
  g_assert_nonnull (strstr (damaged->err, "state.db"));
}

static void
test_mistakes_show_at_once (void)
{
  static const char *const mistakes[] = { "--plugins=nothing", "--timeout=soon", "--count=0",
                                          "--redact", "--baseline=/no/such/path" };
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *inside = g_build_filename (dir, "out", NULL);
  g_autoptr (MspTestRun) nested = msp_test_run ("watch", dir, "--once", "-o", inside, NULL);

  msp_test_assert_exit (nested, 2);
  for (guint i = 0; i < G_N_ELEMENTS (mistakes); i++)
    {
      g_autoptr (MspTestRun) run = msp_test_run ("watch", dir, "--once", mistakes[i], NULL);

      msp_test_assert_exit (run, 2);
      g_assert_false (g_file_test (run->output_dir, G_FILE_TEST_EXISTS));
    }
}

void
add_command_tests (void)
{
  g_test_add_func ("/watch/captures-are-compared-in-turn", test_captures_are_compared_in_turn);
  g_test_add_func ("/watch/broken-capture-is-told-once", test_broken_capture_is_told_once);
  g_test_add_func ("/watch/damage-stays-with-its-capture", test_damage_stays_with_its_capture);
  g_test_add_func ("/watch/delay-is-told", test_delay_is_told);
  g_test_add_func ("/watch/running-watcher", test_running_watcher);
  g_test_add_func ("/watch/failed-output-loses-no-capture", test_failed_output_loses_no_capture);
  g_test_add_func ("/watch/state-of-version-1-is-continued", test_state_of_version_1_is_continued);
  g_test_add_func ("/watch/mistakes-show-at-once", test_mistakes_show_at_once);
}
