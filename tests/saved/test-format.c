/* The sample of version 1 is never made again: every release must open these very bytes. */
#include "core/base/error.h"
#include "core/readers/load.h"
#include "core/readers/saved/facts.h"
#include "tests/saved/dissection.h"
#include "tests/saved/runs.h"

#include <unistd.h>

static void
test_version_1_opens (void)
{
  g_autofree char *queries = NULL;
  g_autofree char *expected = NULL;

  g_assert_true (g_file_get_contents (SAMPLE_DIR "/queries.sql", &queries, NULL, NULL));
  g_assert_true (g_file_get_contents (SAMPLE_DIR "/expected.csv", &expected, NULL, NULL));
  assert_answer (SAMPLE_PATH, queries, expected);

  g_autoptr (MspTestRun) run = msp_test_run ("--format", "json", SAMPLE_PATH, NULL);
  g_autoptr (MspTestRun) strict = msp_test_run ("--strict", SAMPLE_PATH, NULL);

  msp_test_assert_exit (run, 0);
  JsonObject *finding = msp_test_finding (run, "cluster.late-rank");
  g_assert_cmpint (json_array_get_int_element (json_object_get_array_member (finding, "ranks"), 0),
                   ==, 1);
  g_assert_cmpfloat_with_epsilon (json_object_get_double_member (finding, "recoverable_us"), 30000,
                                  1500);
  g_assert_nonnull (msp_test_diagnostic (run, "file.empty"));
  g_assert_nonnull (msp_test_diagnostic (run, "capture.files-missing"));
  msp_test_assert_exit (strict, 3);
}

/* A column under another name is both one that we lack and one that the file lacks. */
static void
test_columns_go_by_name (void)
{
  const char *query = "SELECT count(*) AS n, count(block_dim) > 0 AS dims,"
                      " (SELECT count(*) > 0 FROM memory_samples) AS samples, sum(kind = 'copy')"
                      " AS copies, count(parent) > 0 AS nested FROM kernels,"
                      " (SELECT max(parent) AS parent FROM host_events)";
  g_autoptr (Dissection) file = dissect (SAMPLE_PATH);

  assert_answer (SAMPLE_PATH, query, "n,dims,samples,copies,nested\n140,1,1,4,1\n");
  EDIT_DIRECTORY (file, "\0block_dim", "\0BLOCK_DIM");
  EDIT_DIRECTORY (file, "\0parent", "\0PARENT");
  EDIT_DIRECTORY (file, "compute,communication,copy", "copy,communication,compute");
  for (int column = 0; column < 7; column++)
    EDIT_DIRECTORY (file, "memory_samples", "future_samples");

  g_autoptr (GBytes) bytes = assemble (file);
  g_autofree char *path = write_scratch (bytes);
  g_autoptr (MspTestRun) run = msp_test_run ("--format", "json", path, NULL);

  assert_answer (path, query, "n,dims,samples,copies,nested\n140,0,0,132,0\n");
  msp_test_assert_exit (run, 0);
  assert_has (
      json_object_get_string_member (msp_test_diagnostic (run, "saved.unknown-columns"), "message"),
      "kernels.BLOCK_DIM, host_events.PARENT, future_samples.start_ns");
}

static void
test_unknown_label_is_null (void)
{
  g_autoptr (Dissection) file = dissect (SAMPLE_PATH);

  EDIT_DIRECTORY (file, "host,stage,device", "HOST,stage,device");

  g_autoptr (GBytes) bytes = assemble (file);
  g_autofree char *path = write_scratch (bytes);
  assert_answer (path, "SELECT count(*) AS n, count(basis) AS known FROM steps", "n,known\n4,0\n");
}

static gboolean
is_accepted (GBytes *bytes, GError **error)
{
  g_autoptr (MspSaved) saved = msp_saved_open_bytes (bytes, "sample", error);

  return saved != NULL && msp_saved_validate (saved, error);
}

static void
assert_refused (Dissection *file, const char *words)
{
  g_autoptr (GBytes) bytes = assemble (file);
  g_autoptr (GError) error = NULL;

  g_assert_false (is_accepted (bytes, &error));
  g_assert_error (error, MSP_ERROR, MSP_ERROR_INPUT);
  g_assert_true (g_str_has_prefix (error->message, "sample: "));
  assert_has (error->message, words);
}

static void
test_broken_rules_are_named (void)
{
  static const struct {
    const char *piece;
    gsize row;
    gint64 value;
    const char *words;
  } cases[] = {
    { "texts", 0, 'x', "texts does not follow" },
    { "texts", 1, 0xff, "texts does not follow" },
    { "kernels.name", 3, 1 << 20, "kernels.name refers to" },
    { "kernels.kind", 3, 4, "kernels.kind refers to" },
    { "kernels.kind", 3, 0, "kernels.kind lacks" },
    { "kernels.step_row", 3, 2, "kernels.step_row refers to" },
    { "kernels.op", 3, -2, "kernels.op refers to" },
    { "kernels.module", 3, 0, "kernels.module names an event" },
    { "kernels.start_ns", 3, 0, "kernels.start_ns is out of order" },
    { "kernels.start_ns", 3, G_MININT64, "kernels.start_ns is out of order" },
    { "kernels.dur_ns", 3, -1, "kernels.dur_ns holds an impossible time" },
    { "kernels.launch_ns", 3, G_MAXINT64, "kernels.launch_ns holds an impossible time" },
    { "steps.dur_ns", 0, 7000000000000000000, "steps.dur_ns holds an impossible time" },
    { "kernels.size_bytes", 3, G_MAXINT64, "kernels.size_bytes holds an impossible size" },
    { "steps.step", 1, 1, "steps.step is out of order" },
    { "host_events.parent", 5, 5, "host_events.parent names an event" },
    { "host_events.frame", 5, 200, "host_events.frame names an event" },
    { "kernel_counters.kernel", 0, -1, "kernel_counters.kernel lacks" },
    { "peer_waits.collective", 0, -1, "peer_waits.collective lacks" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (Dissection) file = dissect (SAMPLE_PATH);

      set_value (find_piece (file, cases[i].piece), cases[i].row, cases[i].value);
      assert_refused (file, cases[i].words);
    }
}

static void
test_broken_directory_is_named (void)
{
  g_autoptr (Dissection) newer = dissect (SAMPLE_PATH);
  g_autoptr (Dissection) retyped = dissect (SAMPLE_PATH);
  g_autoptr (Dissection) recounted = dissect (SAMPLE_PATH);
  g_autoptr (Dissection) unlinked = dissect (SAMPLE_PATH);
  g_autoptr (Dissection) marked_up = dissect (SAMPLE_PATH);

  newer->contents[MSP_SAVED_MAGIC_BYTES] = 2;
  assert_refused (newer, "format version 2");
  EDIT_DIRECTORY (retyped, "block_dim\0i32", "block_dim\0row");
  assert_refused (retyped, "kernels.block_dim does not follow");
  find_piece (recounted, "kernels.name")->checksum[-2] = G_MAXINT32;
  assert_refused (recounted, "kernels.name does not follow");
  EDIT_DIRECTORY (unlinked, "kernel_counters\0kernel", "kernel_counters\0KERNEL");
  assert_refused (unlinked, "kernel_counters.kernel lacks");
  EDIT_DIRECTORY (marked_up, "ascend-text", "<b>end-text");
  assert_refused (marked_up, "facts does not follow");
}

static void
test_flips_and_cuts_are_noticed (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autofree char *data = NULL;
  gsize size_bytes = 0;

  g_assert_true (g_file_get_contents (SAMPLE_PATH, &data, &size_bytes, NULL));

  g_autoptr (GBytes) whole = g_bytes_new_static (data, size_bytes);
  for (gsize i = 0; i < 160; i++)
    {
      /* All of the head and the tail, and then anywhere. */
      gsize at = i < 32 ? (size_bytes - 16 + i) % size_bytes : g_rand_int (rand) % size_bytes;
      char bit = (char)(1 << g_rand_int_range (rand, 0, 8));
      g_autoptr (GBytes) cut = g_bytes_new_static (data, at);

      g_assert_false (is_accepted (cut, NULL));
      data[at] = (char)(data[at] ^ bit);
      g_assert_false (is_accepted (whole, NULL));
      data[at] = (char)(data[at] ^ bit);
    }
  g_assert_true (is_accepted (whole, NULL));
}

static void
test_any_directory_is_survived (void)
{
  g_autoptr (Dissection) file = dissect (SAMPLE_PATH);
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  gsize size_bytes = file->content_bytes + file->directory_bytes + 16;
  guint refused_count = 0;

  for (int i = 0; i < 200; i++)
    {
      char *byte = file->contents + file->content_bytes + g_rand_int (rand) % file->directory_bytes;
      char before = *byte;

      *byte = (char)g_rand_int (rand);
      refused_count += !msp_saved_validate_bytes (file->contents, size_bytes, NULL);
      *byte = before;
    }
  g_assert_cmpuint (refused_count, >, 100);
  g_assert_cmpuint (refused_count, <, 200);
}

static void
test_what_passes_is_safe_to_analyse (void)
{
  for (guint32 seed = 1; seed <= (g_test_thorough () ? 500 : 3); seed++)
    {
      g_autoptr (Dissection) file = dissect (SAMPLE_PATH);
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);

      g_test_message ("seed %u", seed);
      g_assert_cmpuint (mutate_within_rules (file, rand, 60), >, 10);

      g_autoptr (GBytes) bytes = assemble (file);
      g_autofree char *path = write_scratch (bytes);
      g_autoptr (MspTestRun) run = msp_test_run (path, "--baseline", SAMPLE_PATH, NULL);
      msp_test_assert_exit (run, 0);
    }
}

static void
fill_column (const Dissection *file, const char *name, gint64 value)
{
  const Piece *piece = find_piece (file, name);

  for (gsize row = 0; row < piece->row_count; row++)
    set_value (piece, row, value);
}

static MspTestRun *
analyze_first_rank (Dissection *file, const char *plugins)
{
  g_autoptr (GBytes) bytes = assemble (file);
  g_autofree char *path = write_scratch (bytes);
  MspTestRun *run =
      msp_test_run ("--plugins", plugins, "--ranks", "0", "--format", "json", path, NULL);

  msp_test_assert_exit (run, 0);
  return run;
}

/* No reader gives these figures, but the rules let them through. */
static void
test_infinite_ratios_are_unknown (void)
{
  g_autoptr (Dissection) file = dissect (SAMPLE_PATH);

  fill_column (file, "kernel_counters.value", 0x7ff0000000000000);

  g_autoptr (MspTestRun) run = analyze_first_rank (file, "advisor");
  g_assert_null (msp_test_finding (run, "advisor.aicore-cube"));
  g_assert_nonnull (msp_test_diagnostic (run, "advisor.no-pipe-ratios"));
}

static void
test_span_of_unknown_length_holds_no_copies (void)
{
  g_autoptr (Dissection) file = dissect (SAMPLE_PATH);

  fill_column (file, "steps.device_start_ns", -1);
  fill_column (file, "steps.device_dur_ns", G_MININT64);

  g_autoptr (MspTestRun) run = analyze_first_rank (file, "compare");
  JsonObject *overall = msp_test_table (run, "compare", "overall");

  g_assert_cmpint (msp_test_find_row (overall, "name", "Free"), >=, 0);
  g_assert_cmpint (msp_test_find_row (overall, "name", "SDMA"), <, 0);
}

static void
test_unneeded_tables_are_not_read (void)
{
  g_autoptr (Dissection) file = dissect (SAMPLE_PATH);

  set_value (find_piece (file, "host_events.parent"), 5, 5);

  g_autoptr (GBytes) bytes = assemble (file);
  g_autofree char *path = write_scratch (bytes);
  g_autoptr (MspTestRun) inspect = RUN ("inspect", path);

  assert_answer (path, "SELECT count(*) AS n FROM kernels", "n\n140\n");
  msp_test_assert_exit (inspect, 3);
  assert_has (inspect->err, "[saved.damaged]");
}

static void
test_file_may_shrink_at_any_time (void)
{
  g_autoptr (Dissection) file = dissect (SAMPLE_PATH);
  g_autoptr (GBytes) bytes = assemble (file);
  g_autofree char *path = write_scratch (bytes);
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();
  g_autoptr (GError) error = NULL;
  MspLoadOptions options = msp_load_options_default ();
  g_autoptr (MspSaved) opened = msp_saved_open (path, path, &error);
  g_autoptr (MspModel) model =
      msp_load ((const char *const[]){ path, NULL }, NULL, &options, diagnostics, &error);

  g_assert_no_error (error);
  g_assert_cmpint (truncate (path, 100), ==, 0);

  const gint64 *durs = msp_block_values (msp_model_block (model, 1), MSP_TABLE_STEPS, "dur_ns");
  g_assert_cmpint (durs[1], ==, 55735685);
  g_assert_false (msp_saved_validate (opened, &error));
  assert_has (error->message, "cut short");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/saved/version-1-opens", test_version_1_opens);
  g_test_add_func ("/saved/columns-go-by-name", test_columns_go_by_name);
  g_test_add_func ("/saved/unknown-label-is-null", test_unknown_label_is_null);
  g_test_add_func ("/saved/broken-rules-are-named", test_broken_rules_are_named);
  g_test_add_func ("/saved/broken-directory-is-named", test_broken_directory_is_named);
  g_test_add_func ("/saved/flips-and-cuts-are-noticed", test_flips_and_cuts_are_noticed);
  g_test_add_func ("/saved/any-directory-is-survived", test_any_directory_is_survived);
  g_test_add_func ("/saved/what-passes-is-safe-to-analyse", test_what_passes_is_safe_to_analyse);
  g_test_add_func ("/saved/infinite-ratios-are-unknown", test_infinite_ratios_are_unknown);
  g_test_add_func ("/saved/span-of-unknown-length-holds-no-copies",
                   test_span_of_unknown_length_holds_no_copies);
  g_test_add_func ("/saved/unneeded-tables-are-not-read", test_unneeded_tables_are_not_read);
  g_test_add_func ("/saved/file-may-shrink-at-any-time", test_file_may_shrink_at_any_time);
  return g_test_run ();
}
