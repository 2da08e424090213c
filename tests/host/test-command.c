/* Fixture plugins under the real command, on a generated profile. */
#include "sdk/sample/sample.h"
#include "tests/host/rig.h"
#include "tests/support/run.h"

static char *
write_sample (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.steps = 1;
  options.layers = 1;

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  char *path = g_build_filename (msp_test_scratch_dir (), "job.zip", NULL);

  g_assert_true (msp_sample_write (sample, MSP_SAMPLE_TEXT, path, NULL));
  return path;
}

static void
assert_same_list (const MspTestRun *run, const MspTestRun *other, const char *name)
{
  g_autofree char *text = json_to_string (json_object_get_member (run->report, name), FALSE);
  g_autofree char *other_text =
      json_to_string (json_object_get_member (other->report, name), FALSE);

  g_assert_cmpstr (text, !=, "[]");
  g_assert_cmpstr (text, ==, other_text);
}

static void
test_faulty_plugin_gives_exit_4_and_spares_the_rest (void)
{
  static const char *const cases[][2] = {
    { "segfault", "SIGSEGV" },
    { "call_abort", "SIGABRT" },
    { "spin", "time limit" },
    { "call_exit", "called exit" },
    { "scribble", "write to the read-only model" },
    { "leak_touched", "memory limit" },
    { "leak_by_resize", "memory limit" },
    { "add_wrong_cell", "misused" },
    { "crashing-constructor", "SIGSEGV" },
  };
  const char *folder = rig_plugin_folder ("honest,faulty,crashing-constructor");
  g_autofree char *input = write_sample ();
  g_autoptr (MspTestRun) healthy =
      msp_test_run ("--plugin-path", folder, "--plugins", "totals,advisor", input, NULL);

  msp_test_assert_exit (healthy, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *names = g_strdup_printf ("totals,%s,advisor", cases[i][0]);
      g_autofree char *memory_limit =
          g_strdup_printf ("host.analyzers.%s.memory_limit_mb=64", cases[i][0]);
      g_autoptr (MspTestRun) run =
          msp_test_run ("--plugin-path", folder, "--plugins", names, "--set", memory_limit, "--set",
                        "host.analyzers.spin.time_limit_s=0.3", input, NULL);

      msp_test_assert_exit (run, 4);

      JsonObject *plugin = msp_test_plugin (run, cases[i][0]);

      g_assert_cmpstr (json_object_get_string_member (plugin, "status"), ==, "failed");
      assert_contains (json_object_get_string_member (plugin, "reason"), cases[i][1]);
      assert_contains (run->err, cases[i][1]);
      assert_same_list (run, healthy, "findings");
      assert_same_list (run, healthy, "tables");
    }
}

static void
test_plugin_output_never_reaches_stdout (void)
{
  const char *folder = rig_plugin_folder ("honest");
  g_autofree char *input = write_sample ();
  g_autoptr (MspTestRun) quiet =
      msp_test_run ("--plugin-path", folder, "--plugins", "chatty", input, NULL);
  g_autoptr (MspTestRun) verbose =
      msp_test_run ("--plugin-path", folder, "--plugins", "chatty", "--verbose", input, NULL);

  msp_test_assert_exit (quiet, 0);
  g_assert_null (strstr (quiet->out, "chatter"));
  g_assert_null (strstr (quiet->err, "chatter"));
  g_assert_null (strstr (verbose->out, "chatter"));
  assert_contains (verbose->err, "printed chatter\nchatty: logged chatter\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/command/faulty-plugin-gives-exit-4-and-spares-the-rest",
                   test_faulty_plugin_gives_exit_4_and_spares_the_rest);
  g_test_add_func ("/command/plugin-output-never-reaches-stdout",
                   test_plugin_output_never_reaches_stdout);
  return g_test_run ();
}
