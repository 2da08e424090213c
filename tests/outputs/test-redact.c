#include "core/report/redactor.h"
#include "tests/outputs/support.h"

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

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/redact/texts", test_texts);
  g_test_add_func ("/redact/damaged-trace", test_damaged_trace);
  g_test_add_func ("/redact/real-profile", test_real_profile);
  g_test_add_func ("/redact/generated-job-keeps-its-verdict", test_generated_job_keeps_its_verdict);
  g_test_add_func ("/redact/worker-name", test_worker_name);
  return g_test_run ();
}
