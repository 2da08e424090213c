/* The command, as users run it. */
#include "core/base/config.h"
#include "tests/monitor/suites.h"
#include "tests/support/run.h"
#include "tests/support/support.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gstdio.h>
#include <msprof/monitor.h>
#include <signal.h>
#include <string.h>

/* The number of the window after which @event was printed for @id, from 0; -1 if it was not. */
static int
window_of (const char *out, const char *event, const char *id)
{
  g_auto (GStrv) lines = g_strsplit (out, "\n", -1);
  int window = -1;

  for (guint i = 0; lines[i][0] != '\0'; i++)
    {
      g_autoptr (JsonNode) node = json_from_string (lines[i], NULL);
      JsonObject *line = json_node_get_object (node);
      const char *name = json_object_get_string_member (line, "event");

      window += g_str_equal (name, "window");
      if (g_str_equal (name, event) && g_str_equal (json_object_get_string_member (line, "id"), id))
        return window;
    }
  return -1;
}

static gint64
integer_at (const MspTestRun *run, const char *table_name, guint row, const char *column)
{
  return json_node_get_int (
      msp_test_cell (msp_test_table (run, "monitor", table_name), row, column));
}

/* The last rank is slow from the middle of window 2 to that of window 4. */
static void
test_slowdown (void)
{
  MspFakeJob job = small_job ();

  job.first_slow_step = 26;
  job.end_slow_step = 42;
  job.slow_share = 0.3;

  g_autoptr (GPtrArray) texts = run_job (&job, 85);
  g_autoptr (MspTestRun) run =
      msp_test_run ("monitor", write_files (texts), "--no-follow", "--window", "10", "--json",
                    "--plugins", "cluster,compare", "--fail-on", "high", NULL);

  msp_test_assert_exit (run, 1);
  g_assert_cmpint (window_of (run->out, "appeared", "cluster.late-rank"), ==, 2);
  g_assert_cmpint (window_of (run->out, "appeared", "monitor.slowdown"), ==, 3);
  g_assert_cmpint (window_of (run->out, "cleared", "monitor.slowdown"), ==, 5);
  g_assert_cmpint (window_of (run->out, "cleared", "cluster.late-rank"), ==, 7);

  JsonObject *finding = msp_test_finding (run, "cluster.late-rank");

  g_assert_cmpint (json_node_get_int (msp_test_evidence (finding, "late_rank")), ==, 1);
  g_assert_cmpint (json_node_get_int (msp_test_evidence (finding, "monitor_windows")), ==, 3);
  g_assert_false (json_node_get_boolean (msp_test_evidence (finding, "monitor_is_active")));
  g_assert_cmpint (integer_at (run, "ranks", 1, "steps"), ==, 85);
}

static void
test_steady_job (void)
{
  MspFakeJob job = small_job ();

  job.jitter = 0.1;
  job.kernel_count = 60;

  g_autoptr (GPtrArray) texts = run_job (&job, 100);
  const char *dir = write_files (texts);
  const char *query = "SELECT count(*), sum(dur_ns), count(DISTINCT step) FROM kernels"
                      " WHERE rank = 0 AND kind = 'compute'";
  g_autoptr (MspTestRun) run = msp_test_run ("monitor", dir, "--no-follow", "--window", "10", NULL);
  g_autoptr (MspTestRun) whole = msp_test_run_command (
      (const char *[]){ msp_test_program (), "sql", dir, "-e", query, NULL }, NULL);
  g_autofree char *totals = g_strdup_printf (
      "%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT,
      integer_at (run, "totals", 0, "records"), integer_at (run, "totals", 0, "time_ns"),
      integer_at (run, "ranks", 0, "steps"));

  msp_test_assert_exit (run, 0);
  g_assert_nonnull (strstr (run->out, "2027-01-15T08:00:20Z window: records "));
  g_assert_null (strstr (run->out, "appeared"));
  g_assert_null (strchr (run->out, '\033'));
  g_assert_true (g_str_has_prefix (totals, "6000,"));
  g_assert_nonnull (strstr (whole->out, totals));
}

static void
remove_lines_with (GString *text, const char *part)
{
  g_auto (GStrv) lines = g_strsplit (text->str, "\n", -1);

  g_string_truncate (text, 0);
  for (char **line = lines; **line != '\0'; line++)
    if (strstr (*line, part) == NULL)
      g_string_append_printf (text, "%s\n", *line);
}

/* The gaps are the same for each count of ranks, but only a rank that is alone must be idle. */
static void
test_kernels_without_collectives (void)
{
  for (guint rank_count = 1; rank_count <= 2; rank_count++)
    {
      MspFakeJob job = small_job ();

      job.rank_count = rank_count;

      g_autoptr (GPtrArray) texts = run_job (&job, 8);

      g_ptr_array_foreach (texts, (GFunc)remove_lines_with, "Communication");
      g_ptr_array_foreach (texts, (GFunc)remove_lines_with, "API");

      const char *dir = write_files (texts);
      g_autoptr (MspTestRun) live = msp_test_run ("monitor", dir, "--no-follow", "--plugins",
                                                  "advisor", "--fail-on", "medium", NULL);
      g_autoptr (MspTestRun) finished =
          msp_test_run (dir, "--plugins", "advisor,compare", "--fail-on", "medium", NULL);
      const MspTestRun *runs[] = { live, finished };

      for (guint i = 0; i < G_N_ELEMENTS (runs); i++)
        {
          msp_test_assert_exit (runs[i], rank_count == 1);
          g_assert_cmpint (strstr (runs[i]->out, "advisor.host-stall") != NULL, ==,
                           rank_count == 1);
          g_assert_cmpint (strstr (runs[i]->err, "monitor.no-communication") != NULL, ==,
                           rank_count > 1);
          g_assert_cmpint (strstr (runs[i]->out, "idle unknown") != NULL, ==, rank_count > 1);
        }
      g_assert_true (rank_count == 1 || strstr (finished->out, "no kernel running") == NULL);
    }
}

/* The first window ends within a collective. */
static void
test_steady_job_without_steps (void)
{
  MspFakeJob job = small_job ();

  job.step_word = NULL;
  job.jitter = 0;
  job.step_ns = 962000000;

  g_autoptr (GPtrArray) texts = run_job (&job, 20);
  g_autoptr (MspTestRun) run = msp_test_run ("monitor", write_files (texts), "--no-follow",
                                             "--window", "10", "--plugins", "cluster", NULL);

  msp_test_assert_exit (run, 0);
  g_assert_null (strstr (run->out, "cluster.late-rank"));
}

static void
test_stdin_kinds_and_workbook (void)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) texts = run_job (&job, 3);
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *input = msp_test_write_file (dir, "in", ((GString *)texts->pdata[0])->str);
  g_autofree char *workbook = g_build_filename (dir, "all.xlsx", NULL);
  const char *script = "cat \"$1\" | \"$0\" monitor - --kinds kernel,Marker --plugins compare"
                       " --language zh --save \"$2/all\" -o \"$2\"";
  g_autoptr (MspTestRun) run = msp_test_run_command (
      (const char *[]){ "sh", "-c", script, msp_test_program (), input, dir, NULL }, dir);
  g_autoptr (MspTestRun) saved = msp_test_run_command (
      (const char *[]){ msp_test_program (), "sql", workbook, "-e",
                        "SELECT count(*) || '/' || (SELECT count(*) FROM markers) FROM kernels",
                        NULL },
      NULL);

  msp_test_assert_exit (run, 0);
  g_assert_cmpuint (msp_test_row_count (msp_test_table (run, "monitor", "totals")), ==, 2);
  g_assert_nonnull (strstr (run->out, "记录 33"));
  g_assert_nonnull (strstr (saved->out, "30/3"));
}

static void
test_refusals (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *file = msp_test_write_file (dir, "notes", "keep\n");
  g_autofree char *as_socket = g_strconcat ("unix:", file, NULL);
  const struct {
    const char *arguments[5];
    int exit_status;
    const char *message;
  } cases[] = {
    { { "monitor" }, 2, "unix:PATH" },
    { { "monitor", dir, "--window", "0" }, 2, "--window: '0'" },
    { { "monitor", dir, "--kinds", "Memcpy" }, 2, "RuntimeAPI" },
    { { "monitor", file, "--metrics", file }, 2, "is a source" },
    { { "monitor", "no-such-folder" }, 3, "no-such-folder: " },
    { { "monitor", file, "--no-follow" }, 3, "bad lines: 1" },
    { { "monitor", as_socket }, 3, "left alone" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspTestRun) run = msp_test_runv (cases[i].arguments);

      msp_test_assert_exit (run, cases[i].exit_status);
      g_assert_nonnull (strstr (run->err, cases[i].message));
      g_assert_null (run->report);
    }
  g_assert_true (g_file_test (file, G_FILE_TEST_IS_REGULAR));
}

/* A monitor that listens on a socket, with all its files in one folder. */
typedef struct {
  const char *dir;
  char *socket_path;
  char *metrics_path;
  GSubprocess *process;
} Listening;

static void
listening_clear (Listening *self)
{
  g_free (self->socket_path);
  g_free (self->metrics_path);
  g_object_unref (self->process);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Listening, listening_clear)

static void
wait_for_file (const char *path)
{
  for (guint i = 0; !g_file_test (path, G_FILE_TEST_EXISTS); i++)
    {
      g_assert_cmpuint (i, <, 30000);
      g_usleep (2000);
    }
}

/* The metrics are first written once the socket is there. */
static Listening
start_listening (const char *dir, const char *lateness)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  Listening self = { dir, g_build_filename (dir, "a\"b\\", NULL),
                     g_build_filename (dir, "m.prom", NULL) };
  g_autofree char *source = g_strconcat ("unix:", self.socket_path, NULL);

  g_unlink (self.metrics_path);
  g_subprocess_launcher_setenv (launcher, "XDG_CONFIG_HOME", dir, TRUE);
  g_subprocess_launcher_setenv (launcher, "XDG_DATA_HOME", dir, TRUE);
  self.process = g_subprocess_launcher_spawn (
      launcher, NULL, msp_test_program (), "monitor", source, "--window", "10", "--lateness",
      lateness, "--plugins", "compare", "--metrics", self.metrics_path, "-o", dir, NULL);
  g_assert_nonnull (self.process);
  wait_for_file (self.metrics_path);
  return self;
}

static void
send_text (const Listening *monitor, const char *text)
{
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (monitor->socket_path);
  g_autoptr (GSocket) client = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);

  g_assert_true (g_socket_connect (client, address, NULL, NULL));
  for (gssize sent = 0; *text != '\0'; text += sent)
    {
      sent = g_socket_send (client, text, strlen (text), NULL, NULL);
      g_assert_cmpint (sent, >, 0);
    }
}

/* Returns the metrics. */
static char *
stop_listening (const Listening *monitor, int signal_number)
{
  char *metrics = NULL;

  g_subprocess_send_signal (monitor->process, signal_number);
  g_assert_true (g_subprocess_wait (monitor->process, NULL, NULL));
  g_assert_cmpint (g_subprocess_get_successful (monitor->process), ==, signal_number != SIGKILL);
  g_assert_true (g_file_get_contents (monitor->metrics_path, &metrics, NULL, NULL));
  g_assert_true (g_str_has_suffix (metrics, "\n# EOF\n"));
  return metrics;
}

static void
assert_has (const char *text, const char *part)
{
  if (strstr (text, part) == NULL)
    g_error ("no `%s` in\n%s", part, text);
}

static void
test_socket (void)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) texts = run_job (&job, 4);
  g_auto (Listening) monitor = start_listening (msp_test_scratch_dir (), "100");
  g_autoptr (MspTestRun) rival = msp_test_run ("monitor", monitor.socket_path, NULL);
  g_autofree char *path = g_build_filename (monitor.dir, "report.json", NULL);
  g_autofree char *report = NULL;
  GStatBuf status;

  g_assert_cmpint (g_stat (monitor.socket_path, &status), ==, 0);
  g_assert_cmpuint (status.st_mode & 0777, ==, 0600);
  msp_test_assert_exit (rival, 3);
  assert_has (rival->err, "another program is listening");

  g_string_prepend (texts->pdata[0], "{\"kind\":\"rank_device_map\",\"rank\":5,\"device\":[]}\n");
  g_string_append (texts->pdata[0], "{\"kind\":\"dropped\",\"count\":7}\n{\"kind\":\"Kern");
  g_string_prepend (texts->pdata[1], "{\"kind\":\"rank_device_map\",\"rank\":-1,\"device\":[]}\n");
  for (guint rank = 0; rank < 2; rank++)
    send_text (&monitor, ((GString *)texts->pdata[rank])->str);

  g_autofree char *metrics = stop_listening (&monitor, SIGINT);

  assert_has (metrics, "msprof_monitor_records_total{rank=\"5\",kind=\"Kernel\"} 40\n");
  assert_has (metrics, "/a\\\"b\\\\ (pid ");
  assert_has (metrics, "msprof_monitor_losses_total{what=\"dropped_records\"} 7\n");
  assert_has (metrics, "msprof_monitor_losses_total{what=\"lost_clients\"} 1\n");
  g_assert_true (g_file_get_contents (path, &report, NULL, NULL));
  assert_has (report, "\"monitor.dropped\"");
  assert_has (report, "\"monitor.lost-clients\"");
  assert_has (report, "\"monitor.incomplete-windows\"");
  g_assert_false (g_file_test (monitor.socket_path, G_FILE_TEST_EXISTS));
}

/* The next monitor finds the socket that was left, and a job on the library streams to it. */
static void
test_kill (void)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) texts = run_job (&job, 60);
  g_auto (Listening) killed = start_listening (msp_test_scratch_dir (), "2");
  g_autofree char *path = g_build_filename (killed.dir, "report.json", NULL);

  send_text (&killed, ((GString *)texts->pdata[0])->str);
  wait_for_file (path);
  g_free (stop_listening (&killed, SIGKILL));

  g_autoptr (JsonObject) report = msp_config_read_object (path, NULL);

  g_assert_nonnull (report);
  g_assert_cmpint (integer_at (&(MspTestRun){ .report = report }, "ranks", 0, "steps"), >=, 9);
  g_assert_true (g_file_test (killed.socket_path, G_FILE_TEST_EXISTS));

  g_auto (Listening) next = start_listening (killed.dir, "100");
  MspmonOptions options = { .struct_size = sizeof options,
                            .socket_path = next.socket_path,
                            .mspti_path = "",
                            .stop_wait_ms = 60000 };

  g_assert_cmpint (mspmon_start ("Marker", &options), ==, MSPMON_OK);
  for (guint i = 0; i < 3; i++)
    {
      guint64 range = mspmon_range_start ("step", NULL);

      g_usleep (10);
      mspmon_range_end (range);
    }
  g_assert_cmpint (mspmon_stop (), ==, MSPMON_OK);
  g_free (stop_listening (&next, SIGTERM));

  g_autoptr (JsonObject) last = msp_config_read_object (path, NULL);

  g_assert_cmpint (integer_at (&(MspTestRun){ .report = last }, "ranks", 0, "steps"), ==, 3);
}

void
add_command_tests (void)
{
  g_test_add_func ("/command/slowdown-appears-and-clears", test_slowdown);
  g_test_add_func ("/command/steady-job-gives-the-finished-totals", test_steady_job);
  g_test_add_func ("/command/gaps-are-idle-only-without-peers", test_kernels_without_collectives);
  g_test_add_func ("/command/steady-job-without-steps", test_steady_job_without_steps);
  g_test_add_func ("/command/stdin-kinds-and-workbook", test_stdin_kinds_and_workbook);
  g_test_add_func ("/command/refusals", test_refusals);
  g_test_add_func ("/command/socket", test_socket);
  g_test_add_func ("/command/kill-and-restart", test_kill);
}
