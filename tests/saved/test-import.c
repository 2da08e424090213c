#include "sdk/sample/sample.h"
#include "tests/saved/runs.h"

#include <glib/gstdio.h>

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define NO_WORDS ((const char *const[]){ NULL })
#define LIST_PROFILES                                                                              \
  "SELECT capture, rank, count(*) AS steps FROM all_captures.steps GROUP BY 1, 2 ORDER BY 1, 2"

/* Adds a capture that starts @hour hours late. Unless it is negative, rank @withheld is left out.
 */
static void
write_capture (const char *path, MspSampleFormat format, int hour, int withheld)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.layers = 1;
  options.seed += (guint)hour;
  options.start_time_s += (gint64)hour * 3600;
  options.fault.name = hour > 0 ? "gc" : NULL;
  options.withheld = &withheld;
  options.n_withheld = withheld >= 0;

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  g_assert_true (msp_sample_write (sample, format, path, NULL));
}

static char *
scratch_path (const char *name)
{
  return g_build_filename (msp_test_scratch_dir (), name, NULL);
}

static char *
write_two_captures (void)
{
  char *path = scratch_path ("job");

  write_capture (path, MSP_SAMPLE_TEXT, 0, -1);
  write_capture (path, MSP_SAMPLE_TEXT, 1, -1);
  return path;
}

static MspTestRun *
run_joined (const char *const *first, const char *const *second)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (; *first != NULL; first++)
    g_strv_builder_add (builder, *first);
  for (; *second != NULL; second++)
    g_strv_builder_add (builder, *second);

  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  MspTestRun *run = msp_test_runv ((const char *const *)arguments);
  msp_test_assert_exit (run, 0);
  return run;
}

/* Its name has no ending, so only its content tells what it is. */
static char *
import (const char *const *arguments)
{
  char *path = scratch_path ("model");
  g_autoptr (MspTestRun) run = run_joined (WORDS ("import", "-o", path), arguments);

  assert_has (run->out, "Saved ");
  return path;
}

/* The report as text, less the file of each diagnostic: one about a capture names the input. */
static char *
report_of (const char *const *inputs, const char *const *options)
{
  g_autoptr (MspTestRun) run = run_joined (inputs, options);
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), run->report);
  JsonArray *diagnostics = json_object_get_array_member (run->report, "diagnostics");

  g_assert_cmpuint (json_array_get_length (json_object_get_array_member (run->report, "findings")),
                    >, 0);
  for (guint i = 0; i < json_array_get_length (diagnostics); i++)
    json_object_remove_member (json_array_get_object_element (diagnostics, i), "file");
  return json_to_string (root, FALSE);
}

static void
assert_same_report (const char *const *raw, const char *const *saved, const char *const *options)
{
  g_autofree char *expected = report_of (raw, options);
  g_autofree char *found = report_of (saved, options);

  g_assert_cmpstr (found, ==, expected);
}

static void
test_report_is_that_of_the_bundle (void)
{
  g_autofree char *job = write_two_captures ();
  g_autofree char *model = import (WORDS (job));

  assert_same_report (WORDS (job), WORDS (model), NO_WORDS);
  assert_same_report (WORDS (job), WORDS (model),
                      WORDS ("--capture", "0", "--ranks", "1", "--steps", "2-3"));
  assert_same_report (WORDS (job, "--baseline", job), WORDS (model, "--baseline", model),
                      WORDS ("--plugins", "compare", "--memory-budget", "0"));
}

static void
test_choice_is_honoured (void)
{
  g_autofree char *job = write_two_captures ();
  g_autofree char *all = import (WORDS (job, "--ranks", "1"));
  g_autofree char *part = import (WORDS (all, "--capture", "1", "--steps", "3"));
  g_autoptr (MspTestRun) absent = msp_test_run (part, "--steps", "1", NULL);
  g_autoptr (MspTestRun) run = msp_test_run (part, "--plugins", "advisor", NULL);

  assert_answer (all, LIST_PROFILES, "capture,rank,steps\n0,1,3\n1,1,3\n");
  assert_answer (part, LIST_PROFILES, "capture,rank,steps\n0,1,1\n");
  msp_test_assert_exit (absent, 3);
  g_assert_nonnull (msp_test_finding (run, "advisor.gc"));
  g_assert_nonnull (msp_test_diagnostic (run, "capture.ranks-absent"));
}

static void
test_files_and_bundles_form_one_job (void)
{
  g_autofree char *first = scratch_path ("host");
  g_autofree char *second = scratch_path ("host");

  write_capture (first, MSP_SAMPLE_DB, 1, 1);
  write_capture (second, MSP_SAMPLE_DB, 1, 0);

  g_autofree char *first_model = import (WORDS (first));
  g_autofree char *second_model = import (WORDS (second));
  g_autofree char *expected = report_of (WORDS (first, second), NO_WORDS);
  g_autofree char *joined = report_of (WORDS (second_model, first_model), NO_WORDS);
  g_autofree char *mixed = report_of (WORDS (first_model, second), NO_WORDS);
  g_autoptr (MspTestRun) twice = RUN ("sql", first, first_model, "-e", LIST_PROFILES);

  g_assert_cmpstr (joined, ==, expected);
  g_assert_cmpstr (mixed, ==, expected);
  g_assert_cmpstr (twice->out, ==, "capture,rank,steps\n0,0,3\n");
  assert_has (twice->err, "[saved.repeated]");
}

static void
test_runs_imported_from_one_path_stay_apart (void)
{
  g_autofree char *path = scratch_path ("trace.json");
  char *models[2];

  for (int i = 0; i < 2; i++)
    {
      g_autofree char *trace = g_strdup_printf (
          "{\"schemaVersion\":1,\"traceEvents\":[{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"mm\","
          "\"pid\":1,\"tid\":1,\"ts\":%d000000000,\"dur\":5}]}",
          1700000 + i * 500);

      g_assert_true (g_file_set_contents (path, trace, -1, NULL));
      models[i] = import (WORDS (path));
    }

  g_autoptr (MspTestRun) run = RUN ("sql", models[0], models[1], "-e", LIST_PROFILES);
  g_assert_cmpstr (run->out, ==, "capture,rank,steps\n0,,1\n1,,1\n");
  g_free (models[0]);
  g_free (models[1]);
}

/* The validator may demand only what reading guarantees. */
static void
test_odd_figures_are_saved_too (void)
{
  g_autofree char *table = msp_test_write_file (
      msp_test_scratch_dir (), "step_trace_time.csv",
      "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble\n"
      "1,5,0,0,0,-7,-2,0\n");
  g_autofree char *model = import (WORDS (table));

  assert_answer (model, "SELECT stage_ns FROM recorded_steps", "stage_ns\n-2000\n");
}

static void
test_packed_and_piped (void)
{
  const char *script = "gzip -c \"$1\" | \"$0\" sql - -e 'SELECT count(*) AS n FROM kernels'";
  g_autoptr (MspTestRun) run = msp_test_run_command (
      WORDS ("sh", "-c", script, msp_test_program (), (SAMPLE_DIR "/job.msprof")), NULL);

  g_assert_cmpstr (run->out, ==, "n\n140\n");
}

static void
test_namesake_costs_nothing_else (void)
{
  g_autofree char *stray = msp_test_write_file (msp_test_scratch_dir (), "a.msprof", "a log");
  g_autoptr (MspTestRun) run = RUN ("sql", stray, (SAMPLE_DIR "/job.msprof"), "-e", LIST_PROFILES);

  g_assert_cmpstr (run->out, ==, "capture,rank,steps\n0,0,2\n0,1,2\n");
  assert_has (run->err, "[saved.unrecognised]");
}

static void
test_redaction (void)
{
  g_autofree char *job = scratch_path ("secret project/job");

  write_capture (job, MSP_SAMPLE_DB, 1, -1);

  g_autofree char *plain = import (WORDS (job));
  g_autofree char *redacted = import (WORDS (plain, "--redact"));
  g_autofree char *report = report_of (WORDS (plain), WORDS ("--redact"));
  g_autoptr (GMappedFile) file = g_mapped_file_new (redacted, FALSE, NULL);

  for (const char *const *word = WORDS ("secret", "project", "node0"); *word != NULL; word++)
    {
      g_assert_null (memmem (g_mapped_file_get_contents (file), g_mapped_file_get_length (file),
                             *word, strlen (*word)));
      g_assert_null (strstr (report, *word));
    }
  assert_answer (redacted, LIST_PROFILES, "capture,rank,steps\n0,0,3\n0,1,3\n");
}

static void
test_extra_files_of_plugins (void)
{
  g_autofree char *job = scratch_path ("job");

  write_capture (job, MSP_SAMPLE_KINETO, 0, 1);
  g_free (msp_test_write_file (job, "notes.txt", "kept"));

  g_autofree char *with = import (WORDS (job, "--plugin-path", PLUGIN_DIR));
  g_autofree char *without = import (WORDS (job));
  const char *const *options = WORDS ("--plugin-path", PLUGIN_DIR, "--plugins", "notes", "-v");
  g_autoptr (MspTestRun) found = run_joined (WORDS (with), options);
  g_autoptr (MspTestRun) missed = run_joined (WORDS (without), options);

  assert_has (found->err, "notes: kept");
  g_assert_null (msp_test_diagnostic (found, "saved.files-not-kept"));
  g_assert_nonnull (msp_test_diagnostic (missed, "saved.files-not-kept"));
}

static void
test_failure_leaves_the_old_file (void)
{
  const char *sample = SAMPLE_DIR "/job.msprof";
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *path = msp_test_write_file (dir, "model", "old");
  const char *script = "ulimit -f 100; exec \"$0\" import \"$1\" -o \"$2\"";
  g_autoptr (MspTestRun) full =
      msp_test_run_command (WORDS ("sh", "-c", script, msp_test_program (), sample, path), NULL);
  g_autoptr (MspTestRun) strict = RUN ("import", "--strict", sample, "-o", path);
  g_autoptr (MspTestRun) unnamed = RUN ("import", sample);
  g_autoptr (MspTestRun) folder = RUN ("import", sample, "-o", dir);
  g_autofree char *contents = NULL;

  msp_test_assert_exit (full, 3);
  msp_test_assert_exit (strict, 3);
  msp_test_assert_exit (unnamed, 2);
  msp_test_assert_exit (folder, 2);
  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, "old");
  g_assert_cmpint (g_remove (path), ==, 0);
  g_assert_cmpint (g_rmdir (dir), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/import/report-is-that-of-the-bundle", test_report_is_that_of_the_bundle);
  g_test_add_func ("/import/choice-is-honoured", test_choice_is_honoured);
  g_test_add_func ("/import/files-and-bundles-form-one-job", test_files_and_bundles_form_one_job);
  g_test_add_func ("/import/runs-imported-from-one-path-stay-apart",
                   test_runs_imported_from_one_path_stay_apart);
  g_test_add_func ("/import/odd-figures-are-saved-too", test_odd_figures_are_saved_too);
  g_test_add_func ("/import/packed-and-piped", test_packed_and_piped);
  g_test_add_func ("/import/namesake-costs-nothing-else", test_namesake_costs_nothing_else);
  g_test_add_func ("/import/redaction", test_redaction);
  g_test_add_func ("/import/extra-files-of-plugins", test_extra_files_of_plugins);
  g_test_add_func ("/import/failure-leaves-the-old-file", test_failure_leaves_the_old_file);
  return g_test_run ();
}
