#include "core/report/redactor.h"
#include "tests/outputs/support.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOME "home/zhangsan/Secret Project/"

static const char trace[] =
    "{\"schemaVersion\":1,\"host_name\":\"farm-a7.acme\",\"traceEvents\":["
    "{\"ph\":\"X\",\"cat\":\"python_function\",\"pid\":1,\"tid\":1,\"ts\":800,\"dur\":900,"
    "\"name\":\"/home/lisi/llm_v9/train.py(12): forward\"},"
    "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"pid\":1,\"tid\":1,\"ts\":900,\"dur\":50,"
    "\"name\":\"lisi calls farm-a7.acme\"},"
    "{\"ph\":\"X\",\"cat\":\"kernel\",\"pid\":0,\"tid\":7,\"ts\":1000,\"dur\":40,"
    "\"name\":\"to 10.20.30.40\",\"args\":{\"stream\":7}},{\"ph\":";

static void
test_texts (void)
{
  static const char *const cases[][2] = {
    { "/home/lisi/a b/x.py(3): f\nby lisi", "folder-1/x.py(3): f\nby user-1" },
    { "C:\\Users\\wang\\x.py(3): f", "folder-1/x.py(3): f" },
    { "acme/models/x.py(3): f", "folder-1/x.py(3): f" },
    { "/opt/env/site-packages/torch/x.py(3): f", "folder-1/site-packages/torch/x.py(3): f" },
    { "/d/n7_12_20250101120000123_ascend_pt/FRAMEWORK/x",
      "folder-1/host-1_12_20250101120000123_ascend_pt/FRAMEWORK/x" },
    { "/d/e/rank3/trace.json and /d/e/f.csv", "folder-1/rank3/trace.json and folder-1/f.csv" },
    { "10.1.2.3%eth0_60000 10.1.2.4:80 10.1.2.3", "address-1%eth0_60000 address-2:80 address-1" },
    { "fe80::1a2b 0a:1b:2c:3d:4e:5f a@b.com tcp://h:1", "address-1 address-2 address-3 address-4" },
    { "torch/nn/x.py(3): f" },
    { "Default/network/Conv2D-op1 Read(MB/s) c10d::add AscendCL@aclrtFree 7.6.0.1.220 </b>" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspRedactor) redactor = msp_redactor_new ();

      msp_redactor_add_library (redactor, "*/site-packages/*");
      msp_redactor_add_library (redactor, "torch/*");

      g_autofree char *text = msp_redact_text (redactor, cases[i][0]);

      g_assert_cmpstr (text, ==, cases[i][cases[i][1] != NULL]);
    }
}

static void
append_run (GString *text, MspTestRun *taken, int exit_status)
{
  g_autoptr (MspTestRun) run = taken;
  g_autofree char *outputs = read_all_outputs (run);

  msp_test_assert_exit (run, exit_status);
  g_string_append (text, outputs);
}

static char *
run_every_command (const char *input, const char *flag)
{
  const char *query = "SELECT * FROM metadata; SELECT * FROM comm_groups;"
                      "SELECT DISTINCT name, stack FROM host_events";
  g_autofree char *missing = g_strconcat (input, "-missing", NULL);
  GString *text = g_string_new (NULL);

  append_run (text, msp_test_run (flag, "--format", ALL_FORMATS, input, NULL), 0);
  append_run (text, msp_test_run ("compare", flag, "-d", input, "-bp", input, NULL), 0);
  append_run (text, msp_test_run ("advisor", "all", flag, "-d", input, NULL), 0);
  append_run (text, msp_test_run ("export", "--trace", flag, input, NULL), 0);
  append_run (text, msp_test_run ("export", "--kernel-details", flag, input, NULL), 0);
  append_run (text, RUN_WITHOUT_OUTPUT ("inspect", flag, input), 0);
  append_run (text, RUN_WITHOUT_OUTPUT ("inspect", "--format=json", flag, input), 0);
  append_run (text, RUN_WITHOUT_OUTPUT ("sql", flag, input, "-e", query), 0);
  append_run (text, msp_test_run (flag, missing, NULL), 3);
  append_run (text, msp_test_run ("cluster", "--agent", flag, "-d", missing, NULL), 3);
  return g_string_free (text, FALSE);
}

/* The run without --redact shows that the search can find each secret. */
static void
assert_hidden (const char *input, const char *const *secrets, const char *kept)
{
  g_autofree char *open = run_every_command (input, "--verbose");
  g_autofree char *redacted = run_every_command (input, "--redact");

  for (; *secrets != NULL; secrets++)
    {
      g_assert_nonnull (strstr (open, *secrets));
      assert_absent (redacted, *secrets);
    }
  g_assert_nonnull (strstr (redacted, kept));
}

static void
test_damaged_trace (void)
{
  g_autofree char *input = msp_test_write_file (msp_test_scratch_dir (), HOME "t.json", trace);

  assert_hidden (input,
                 (const char *const[]){ "zhangsan", "Secret", "Project", "lisi", "llm_v9",
                                        "farm-a7", "10.20.30.40", NULL },
                 "/train.py(12): forward");
}

static void
test_real_profile (void)
{
  g_autofree char *input = msp_test_shared_path ("profiles/alexnet-text-l2");

  if (input != NULL)
    assert_hidden (input, (const char *const[]){ "developer", "imagenet_script", "/home/", NULL },
                   "/main.py(354): train");
}

static void
test_worker_name (void)
{
  g_autofree char *input = msp_test_shared_path ("profiles/legacy-2rank");

  if (input != NULL)
    assert_hidden (input, (const char *const[]){ "localhost.localdomain", NULL }, "_worker_name");
}

static char *
list_findings (const MspTestRun *run)
{
  JsonArray *findings = json_object_get_array_member (run->report, "findings");
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < json_array_get_length (findings); i++)
    {
      JsonObject *finding = json_array_get_object_element (findings, i);
      g_autofree char *time =
          json_to_string (json_object_get_member (finding, "recoverable_us"), FALSE);

      g_string_append_printf (text, "%s %s\n", json_object_get_string_member (finding, "id"), time);
    }
  return g_string_free (text, FALSE);
}

static void
test_generated_job_keeps_its_verdict (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = 4;
  options.ranks_per_host = 2;
  options.clock_offset_ns = 5000000;
  options.fault.name = "slow-compute";

  g_autofree char *input = write_job (&options, MSP_SAMPLE_DB, HOME "job");
  g_autoptr (MspTestRun) open = msp_test_run (input, NULL);
  g_autoptr (MspTestRun) redacted = msp_test_run ("--redact", input, NULL);
  g_autoptr (MspTestRun) cluster = msp_test_run ("cluster", "--redact", "-d", input, NULL);
  g_autofree char *before = list_findings (open);
  g_autofree char *after = list_findings (redacted);
  g_autofree char *outputs = read_all_outputs (redacted);
  g_autofree char *cluster_outputs = read_all_outputs (cluster);
  const char *host =
      json_node_get_string (msp_test_cell (msp_test_table (open, "cluster", "clocks"), 0, "host"));

  assert_present (before, "cluster.late-rank");
  g_assert_cmpstr (after, ==, before);
  msp_test_assert_exit (cluster, 0);
  assert_absent (outputs, host);
  assert_absent (outputs, "zhangsan");
  assert_absent (cluster_outputs, host);
}

static void
test_request_for_a_capture (void)
{
  g_autofree char *file = msp_test_write_file (msp_test_scratch_dir (), HOME "job/x", "");
  g_autofree char *dir = g_path_get_dirname (file);
  g_autoptr (MspTestRun) run = msp_test_run (
      "capture", "--redact", "--framework=mindspore", "--start-step=5", "--step-count=1",
      "--config-dir", dir, "--profile-dir", dir, "--wait", "--max-wait=0", NULL);
  g_autoptr (MspTestRun) refused =
      msp_test_run ("capture", "--redact", "--framework=mindspore", "--start-step=5",
                    "--step-count=1", "--config-dir", file, NULL);

  assert_present (run->err, "/profiler_config.json");
  assert_absent (run->err, "zhangsan");
  assert_absent (run->err, "Project");
  msp_test_assert_exit (refused, 2);
  assert_absent (refused->err, "Project");
}

static char *
write_encrypted_zip (void)
{
  char *path = msp_test_write_file (msp_test_scratch_dir (), HOME "job.zip", "");
  struct archive *zip = archive_write_new ();
  struct archive_entry *entry = archive_entry_new ();

  archive_write_set_format_zip (zip);
  g_assert_cmpint (archive_write_set_options (zip, "zip:encryption=zipcrypt"), ==, ARCHIVE_OK);
  archive_write_set_passphrase (zip, "sesame");
  archive_write_open_filename (zip, path);
  archive_entry_set_pathname (entry, "t.pt.trace.json");
  archive_entry_set_mode (entry, AE_IFREG | 0644);
  archive_entry_set_size (entry, (la_int64_t)strlen (trace));
  archive_write_header (zip, entry);
  archive_write_data (zip, trace, strlen (trace));
  archive_entry_free (entry);
  g_assert_cmpint (archive_write_free (zip), ==, ARCHIVE_OK);
  return path;
}

static void
take_terminal (G_GNUC_UNUSED gpointer data)
{
  setsid ();
  ioctl (STDERR_FILENO, TIOCSCTTY, 0);
}

/* What `inspect` shows on its terminal, where the passphrase is typed once it is asked for. */
static char *
inspect_on_terminal (const char *input, const char *flag)
{
  int ours = posix_openpt (O_RDWR | O_NOCTTY | O_CLOEXEC);

  g_assert_true (ours >= 0 && grantpt (ours) == 0 && unlockpt (ours) == 0);

  int theirs = open (ptsname (ours), O_RDWR | O_NOCTTY | O_CLOEXEC);
  const char *command[] = { msp_test_program (), "inspect", flag, input, NULL };
  g_auto (GStrv) environment = msp_test_environment ();
  GString *shown = g_string_new (NULL);
  gboolean has_answered = FALSE;
  char buffer[256];
  GPid child;
  int status;

  g_assert_true (g_spawn_async_with_fds (NULL, (char **)command, environment,
                                         G_SPAWN_DO_NOT_REAP_CHILD, take_terminal, NULL, &child,
                                         theirs, theirs, theirs, NULL));
  close (theirs);
  for (gssize length; (length = read (ours, buffer, sizeof buffer)) > 0;)
    if (strstr (g_string_append_len (shown, buffer, length)->str, "Passphrase") && !has_answered)
      has_answered = write (ours, "sesame\n", strlen ("sesame\n")) > 0;
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
  close (ours);
  return g_string_free (shown, FALSE);
}

static void
test_question_for_the_passphrase (void)
{
  g_autofree char *input = write_encrypted_zip ();
  g_autofree char *question = g_strdup_printf ("Passphrase for %s: ", input);
  g_autofree char *plain = inspect_on_terminal (input, "--verbose");
  g_autofree char *redacted = inspect_on_terminal (input, "--redact");

  assert_present (plain, question);
  assert_absent (plain, "sesame");
  assert_present (redacted, "Passphrase for ");
  assert_absent (redacted, "zhangsan");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/redact/texts", test_texts);
  g_test_add_func ("/redact/damaged-trace", test_damaged_trace);
  g_test_add_func ("/redact/real-profile", test_real_profile);
  g_test_add_func ("/redact/generated-job-keeps-its-verdict", test_generated_job_keeps_its_verdict);
  g_test_add_func ("/redact/worker-name", test_worker_name);
  g_test_add_func ("/redact/request-for-a-capture", test_request_for_a_capture);
  g_test_add_func ("/redact/question-for-the-passphrase", test_question_for_the_passphrase);
  return g_test_run ();
}
