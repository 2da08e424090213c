/* What a vendor's plugin needs beyond the model. */
#include "tests/host/rig.h"
#include "tests/support/run.h"

#include <unistd.h>

#define KERNELS                                                                                    \
  "Name,Type,Accelerator Core,Start Time(us),Duration(us)\nmm,MatMul,AI_CORE,1000.0,5.0\n"
#define OWN_FILES "0: job.power=all a.power=zero fan.bin=b0\177\n1: job.power=all deep.power=\n"

static void
put (const char *folder, const char *path, const char *contents)
{
  g_free (msp_test_write_file (folder, path, contents));
}

static char *
write_job (void)
{
  char *job = g_build_filename (msp_test_scratch_dir (), "job", NULL);

  put (job, "rank0/ASCEND_PROFILER_OUTPUT/kernel_details.csv", KERNELS);
  put (job, "rank1/ASCEND_PROFILER_OUTPUT/kernel_details.csv", KERNELS);
  put (job, "job.power", "all");
  put (job, "rank0/a.power", "zero");
  put (job, "rank1/logs/deep.power", "");
  put (job, "rank10/stray.power", "nobody's");

  g_autofree char *binary = msp_test_write_file (job, "rank0/acme/fan.bin", "");

  g_assert_true (g_file_set_contents (binary, "b\0\377", 3, NULL));
  return job;
}

static void
assert_titles (const MspTestRun *run, const char *id, const char *expected)
{
  g_autoptr (GString) titles = g_string_new (NULL);

  msp_test_assert_exit (run, 0);

  JsonArray *findings = json_object_get_array_member (run->report, "findings");

  for (guint i = 0; i < json_array_get_length (findings); i++)
    {
      JsonObject *finding = json_array_get_object_element (findings, i);

      if (g_str_equal (json_object_get_string_member (finding, "id"), id))
        g_string_append_printf (titles, "%s\n", json_object_get_string_member (finding, "title"));
    }
  g_assert_cmpstr (titles->str, ==, expected);
}

#define RUN(folder, ...)                                                                           \
  msp_test_run ("--format", "json", "--plugin-path", folder, "--plugins", __VA_ARGS__, NULL)

static void
test_each_analyzer_sees_its_own_files (void)
{
  const char *folder = rig_plugin_folder ("vendor");
  g_autofree char *job = write_job ();
  g_autoptr (MspTestRun) run = RUN (folder, "reader,collector,bystander", job);

  assert_titles (run, "reader.files", OWN_FILES);
  assert_titles (run, "bystander.files", "0:\n1:\n");
  assert_titles (run, "collector.files",
                 "0: job.power=all a.power=zero stray.power=nobody's\n"
                 "1: job.power=all a.power=zero deep.power= stray.power=nobody's\n");
}

static void
test_files_come_from_archives (void)
{
  static const char *const scripts[] = {
    "bsdtar -acf in.zip job",
    "gzip job/job.power && bsdtar -czf in.zip job",
    "cd job && bsdtar -czf rank0.tgz rank0 && rm -r rank0 && cd .. && bsdtar -acf in.zip job",
  };
  const char *folder = rig_plugin_folder ("vendor");

  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autofree char *job = write_job ();
      g_autofree char *script = g_strdup_printf ("cd \"$0\"/.. && %s", scripts[i]);
      g_autofree char *parent = g_path_get_dirname (job);
      g_autofree char *archive = g_build_filename (parent, "in.zip", NULL);
      g_autoptr (MspTestRun) packing =
          msp_test_run_command ((const char *[]){ "/bin/sh", "-c", script, job, NULL }, NULL);
      g_autoptr (MspTestRun) run = RUN (folder, "reader", archive);

      msp_test_assert_exit (packing, 0);
      assert_titles (run, "reader.files", OWN_FILES);
    }
}

static void
test_files_are_bounded (void)
{
  const char *folder = rig_plugin_folder ("vendor");
  g_autofree char *job = write_job ();
  g_autoptr (MspTestRun) one = RUN (folder, "reader", "--limit", "extra-file-bytes=3", job);
  g_autoptr (MspTestRun) all = RUN (folder, "reader", "--limit", "extra-total-bytes=16K", job);

  assert_titles (one, "reader.files",
                 "0: job.power=all a.power=none fan.bin=b0\177\n1: job.power=all deep.power=\n");
  assert_contains (one->err, "a.power");
  g_assert_nonnull (msp_test_diagnostic (one, "extra.too-large"));
  assert_titles (all, "reader.files", "0:\n1:\n");
  g_assert_nonnull (msp_test_diagnostic (all, "extra.too-many"));
}

static void
test_a_pipe_is_left_to_the_profiles (void)
{
  static const char script[] =
      "bsdtar -cf - -C \"$1\" . | \"$0\" --plugin-path \"$2\" --plugins reader -o \"$3\" -";
  const char *output = msp_test_scratch_dir ();
  g_autofree char *job = write_job ();
  g_autoptr (MspTestRun) run =
      msp_test_run_command ((const char *[]){ "/bin/sh", "-c", script, msp_test_program (), job,
                                              rig_plugin_folder ("vendor"), output, NULL },
                            output);

  assert_titles (run, "reader.files", "0:\n1:\n");
  g_assert_nonnull (msp_test_diagnostic (run, "extra.pipe"));
}

static void
test_a_saved_model_has_files_or_says_why_not (void)
{
  const char *folder = rig_plugin_folder ("vendor");
  g_autofree char *job = write_job ();
  g_autofree char *with = g_strconcat (job, "-with.msprof", NULL);
  g_autofree char *without = g_strconcat (job, "-without.msprof", NULL);

  msp_test_run_free (msp_test_run ("import", "--plugin-path", folder, job, "-o", with, NULL));
  msp_test_run_free (msp_test_run ("import", job, "-o", without, NULL));

  g_autoptr (MspTestRun) whole = RUN (folder, "reader", with);
  g_autoptr (MspTestRun) lacking = RUN (folder, "reader", without);

  assert_titles (whole, "reader.files", OWN_FILES);
  g_assert_null (msp_test_diagnostic (whole, "saved.files-not-kept"));
  assert_titles (lacking, "reader.files", "0:\n1:\n");
  assert_contains (lacking->err, "*.power, which were not looked for");
}

static void
test_redacting_covers_files (void)
{
  g_autofree char *job = write_job ();

  put (job, "job.power", "10.1.2.3");

  g_autoptr (MspTestRun) run = RUN (rig_plugin_folder ("vendor"), "reader", "--redact", job);

  msp_test_assert_exit (run, 0);
  assert_contains (run->out, "=zero");
  g_assert_null (msp_test_diagnostic (run, "saved.files-not-kept"));
  assert_contains (run->out, "=none");
  g_assert_null (strstr (run->out, "10.1.2.3"));
}

static void
test_data_beside_a_plugin_only_adds (void)
{
  const char *folder = rig_plugin_folder ("vendor");
  g_autofree char *job = write_job ();
  g_autofree char *own = msp_test_write_file (job, "../own.json", "{\"greeter\": {\"limit\": 8}}");

  put (folder, "vendor.d/greeter.json", "{\"limit\": 7}");
  put (folder, "vendor.d/host.json", "{\"load_time_s\": 99}");
  put (folder, "vendor.d/messages/en/a.json",
       "{\"greeter.hello.title\": \"Limit {limit} in {host_time_s}\"}");
  put (folder, "vendor.d/messages/zh/a.json", "{\"greeter.hello.title\": \"上限 {limit}\"}");
  put (folder, "vendor.d/rules/a.json",
       "{\"format\": 1, \"rules\": [{\"id\": \"acme-rule\", \"title\": \"Seen\", \"remedy\": "
       "\"None\","
       " \"query\": \"SELECT count(*) AS n FROM kernels\"}]}");

  g_autofree char *pack =
      msp_test_write_file (job, "../pack.json",
                           "{\"format\": 1, \"rules\": [{\"id\": \"acme-rule\", \"title\": "
                           "\"Mine\", \"remedy\": \"None\","
                           " \"query\": \"SELECT 1 AS n\"}]}");
  g_autoptr (MspTestRun) plain = RUN (folder, "greeter,advisor", job);
  g_autoptr (MspTestRun) configured =
      RUN (folder, "greeter,advisor", "--config", own, "--rules", pack, job);
  g_autoptr (MspTestRun) set =
      RUN (folder, "greeter", "--set", "greeter.limit=9", "--language", "zh", job);

  assert_titles (plain, "greeter.hello", "Limit 7 in 10\n");
  assert_titles (plain, "advisor.acme-rule", "Seen\n");
  assert_titles (configured, "greeter.hello", "Limit 8 in 10\n");
  assert_titles (configured, "advisor.acme-rule", "Mine\n");
  assert_titles (set, "greeter.hello", "上限 9\n");
}

static void
test_faulty_data_costs_only_its_plugin (void)
{
  const char *folder = rig_plugin_folder ("vendor,honest");
  g_autofree char *job = write_job ();

  put (folder, "vendor.d/greeter.json", "{");
  put (folder, "honest.d/rules/pack.json", "{\"format\": 1, \"rules\": [{}]}");

  g_autoptr (MspTestRun) other = RUN (folder, "totals", job);
  g_autoptr (MspTestRun) own = RUN (folder, "greeter", job);

  msp_test_assert_exit (other, 0);
  g_assert_nonnull (msp_test_diagnostic (other, "plugin.rules-faulty"));
  assert_contains (other->err, "greeter.json");
  msp_test_assert_exit (own, 4);
}

static void
test_wrong_setting_costs_only_its_plugin (void)
{
  static const char *const cases[][3] = {
    { "vendor.d/picky.json", "{\"from_rank\": \"first\"}", "picky.from_rank must be" },
    { "vendor.d/picky.json", "{\"extra_tables\": 5}", "picky.extra_tables must be" },
  };
  const char *folder = rig_plugin_folder ("vendor,honest");
  g_autofree char *job = write_job ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      put (folder, cases[i][0], cases[i][1]);

      g_autoptr (MspTestRun) run = RUN (folder, "picky", job);

      msp_test_assert_exit (run, 0);
      assert_contains (run->err, "vendor.d");
      assert_contains (run->err, cases[i][2]);
    }
}

static void
test_in_process_runs_here (void)
{
  g_autoptr (Rig) rig = rig_new ("vendor,querier");

  rig->is_in_process = TRUE;

  const MspOutcome *outcome = rig_run (rig, "whereabouts");

  g_assert_cmpuint (outcome->findings->len, ==, 3);
  g_assert_cmpint (((MspFinding *)outcome->findings->pdata[2])->evidence[0].value.as.integer, ==,
                   getpid ());
  rig_set (rig, "once.text=SELECT name FROM kernels");
  g_assert_cmpuint (rig_run (rig, "once")->findings->len, ==, 1 + 6);
}

static void
test_in_process_keeps_stdout_clean (void)
{
  const char *folder = rig_plugin_folder ("vendor");
  g_autofree char *job = write_job ();
  g_autoptr (MspTestRun) apart = RUN (folder, "greeter,reader", job);
  g_autoptr (MspTestRun) inside = RUN (folder, "greeter,reader", "--in-process", job);

  msp_test_assert_exit (inside, 0);
  g_assert_true (json_object_equal (apart->report, inside->report));
  g_assert_null (strstr (inside->out, "chatter"));
  assert_contains (inside->out, "job.power");
  assert_contains (inside->err, "printed chatter");
  assert_contains (inside->err, "greeter: logged chatter");
}

static void
test_progress_moves_within_a_call (void)
{
  g_autoptr (Rig) rig = rig_new ("vendor");

  rig_run (rig, "plodder");
  g_assert_cmpfloat (rig->last_unfinished_share, ==, 3.25 / 4);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/vendor/each-analyzer-sees-its-own-files",
                   test_each_analyzer_sees_its_own_files);
  g_test_add_func ("/vendor/files-come-from-archives", test_files_come_from_archives);
  g_test_add_func ("/vendor/files-are-bounded", test_files_are_bounded);
  g_test_add_func ("/vendor/a-pipe-is-left-to-the-profiles", test_a_pipe_is_left_to_the_profiles);
  g_test_add_func ("/vendor/a-saved-model-has-files-or-says-why-not",
                   test_a_saved_model_has_files_or_says_why_not);
  g_test_add_func ("/vendor/redacting-covers-files", test_redacting_covers_files);
  g_test_add_func ("/vendor/data-beside-a-plugin-only-adds", test_data_beside_a_plugin_only_adds);
  g_test_add_func ("/vendor/faulty-data-costs-only-its-plugin",
                   test_faulty_data_costs_only_its_plugin);
  g_test_add_func ("/vendor/wrong-setting-costs-only-its-plugin",
                   test_wrong_setting_costs_only_its_plugin);
  g_test_add_func ("/vendor/in-process-runs-here", test_in_process_runs_here);
  g_test_add_func ("/vendor/in-process-keeps-stdout-clean", test_in_process_keeps_stdout_clean);
  g_test_add_func ("/vendor/progress-moves-within-a-call", test_progress_moves_within_a_call);
  return g_test_run ();
}
