/* The `compare` command and its flags, on small traces written here. */
#include "sheet.h"

typedef struct {
  GString *json;
  int now_us;
  int launch_count;
} Trace;

static void
add_event (Trace *self, const char *category, const char *name, int thread, int start_us,
           int dur_us, const char *arguments)
{
  g_string_append_printf (self->json,
                          "%s{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":0,\"tid\":%d,"
                          "\"ts\":%d,\"dur\":%d,\"args\":{%s}}",
                          self->json->len > 0 ? "," : "", category, name, thread, start_us, dur_us,
                          arguments);
}

/* `name` or `name:size`: an operator that launches one kernel of 10 us. */
static void
add_operator (Trace *self, const char *word)
{
  g_auto (GStrv) parts = g_strsplit (word, ":", 2);
  g_autofree char *shape =
      g_strdup_printf ("\"Input Dims\":[[%s],[]]", parts[1] != NULL ? parts[1] : "1");
  g_autofree char *link = g_strdup_printf ("\"correlation\":%d,\"device\":0", ++self->launch_count);
  g_autofree char *kernel = g_strconcat (parts[0], "_kernel", NULL);

  add_event (self, "cpu_op", parts[0], 1, self->now_us, 8, shape);
  add_event (self, "cuda_runtime", "cudaLaunchKernel", 1, self->now_us + 1, 2, link);
  add_event (self, "kernel", kernel, 7, self->now_us + 4, 10, link);
}

/* Words are operators. `name(` opens a span and `)` closes it: a step if the name is a number, a
 * module if it is in capitals, a Python frame if it has a dot, and else an operator. */
static const char *
new_trace (const char *program)
{
  g_auto (GStrv) words = g_strsplit (program, " ", -1);
  g_autoptr (GString) json = g_string_new (NULL);
  Trace self = { json, 1000 };
  int starts_us[8] = { 0 };
  const char *names[8] = { 0 };
  int depth = 0;

  for (char **word = words; *word != NULL; word++, self.now_us += 20)
    if (g_str_has_suffix (*word, "("))
      {
        starts_us[depth] = self.now_us;
        names[depth++] = g_strdelimit (*word, "(", '\0');
      }
    else if (**word == ')' && depth > 0)
      {
        const char *name = names[--depth];
        gboolean is_module = g_ascii_isupper (*name);
        g_autofree char *full = g_strconcat (g_ascii_isdigit (*name) ? "ProfilerStep#"
                                             : is_module             ? "nn.Module: "
                                                                     : "",
                                             name, NULL);

        add_event (&self, is_module || strchr (name, '.') != NULL ? "python_function" : "cpu_op",
                   full, 1, starts_us[depth], self.now_us - starts_us[depth], "");
      }
    else
      add_operator (&self, *word);

  g_string_append (g_string_prepend (json, "{\"schemaVersion\":1,\"traceEvents\":["), "]}");

  char *path = msp_test_write_file (msp_test_scratch_dir (), "a.pt.trace.json", json->str);
  g_test_queue_free (path);
  return path;
}

static MspTestRun *
compare_traces (const char *base, const char *target, const char *flag, const char *value)
{
  MspTestRun *run =
      run_command ("-d", new_trace (target), "-bp", new_trace (base), flag, value, NULL);

  msp_test_assert_exit (run, 0);
  return run;
}

/* @expected has two columns of each row, joined by `=`. Frees @run. */
static void
assert_rows (MspTestRun *run, const char *name, guint first, guint second, const char *expected)
{
  g_autoptr (Sheet) sheet = read_sheet (run, name);
  g_autoptr (GString) rows = g_string_new (NULL);

  for (guint row = FIRST_ROW; row < sheet->len; row++)
    g_string_append_printf (rows, "%s%s=%s", row > FIRST_ROW ? " " : "",
                            text_at (sheet, row, first), text_at (sheet, row, second));
  g_assert_cmpstr (rows->str, ==, expected);
  msp_test_run_free (run);
}

static void
assert_pairs (MspTestRun *run, const char *expected)
{
  assert_rows (run, "OperatorCompare", 1, 6, expected);
}

static void
test_longest_run_pairs_first (void)
{
  assert_pairs (compare_traces ("a x b c d", "b c d y a", NULL, NULL), "a= x= b=b c=c d=d =y =a");
}

static void
test_steps_pair_in_turn (void)
{
  assert_pairs (
      compare_traces ("1( a x b ) 2( a b c )", "5( a b c ) 6( a x b ) 7( a )", NULL, NULL),
      "a=a x= b=b =c a=a =x b=b c= =a");
}

static void
test_shapes_can_be_required (void)
{
  assert_pairs (compare_traces ("a:1 a:2", "a:2", NULL, NULL), "a=a a=");
  assert_pairs (compare_traces ("a:1 a:2", "a:2", "--use_input_shape", NULL), "a= a=a");
}

static void
test_large_operators_are_opened (void)
{
  const char *base = "big( a b c d e ) small( a b )";
  const char *target = "big( a b d e ) small( a )";

  assert_pairs (compare_traces (base, target, NULL, NULL), "big=big small=small");
  assert_pairs (compare_traces (base, target, "--max_kernel_num", "4"),
                "a=a b=b c= d=d e=e small=small");
}

static void
test_mapped_names_are_one_everywhere (void)
{
  const char *map = "{'old': \"fused\", 'Norm':'FastNorm'}";

  assert_pairs (compare_traces ("old b", "fused b", "--op_name_map", map), "old=fused b=b");
  assert_rows (compare_traces ("old b", "fused b", "--op_name_map", map),
               "OperatorCompareStatistic", 1, 7, "fused=1 b=1");
  assert_rows (compare_traces ("Norm_0( old )", "FastNorm_0( fused )", "--op_name_map", map),
               "ModuleCompareStatistic", 3, 15, "/ FastNorm_0=1 / FastNorm_0=1");
}

static void
test_one_sided_modules_keep_their_children (void)
{
  const char *base = "main.py( Net_0( A_0( a ) b ) )";
  const char *target = "main.py( Net_0( A_0( a a ) net.py( B_0( C_0( c ) ) ) b ) )";

  assert_rows (compare_traces (base, target, NULL, NULL), "ModuleCompare", 7, 11,
               "20=40 = 10=20 = = 0=10 0=10 =");

  g_autoptr (MspTestRun) run = compare_traces (base, target, NULL, NULL);
  g_autoptr (Sheet) sheet = read_sheet (run, "ModuleCompare");
  g_assert_cmpstr (text_at (sheet, find_row (sheet, 3, "/ Net_0/ B_0/ C_0"), 16), ==,
                   "main.py;\nnet.py");
}

static void
test_given_steps_narrow_every_sheet (void)
{
  const char *trace = new_trace ("1( M_0( a ) ) 2( M_0( a b b ) ) 3( M_0( c ) )");
  g_autoptr (MspTestRun) run =
      run_command ("-d", trace, "-bp", trace, "--base_step", "1", "--comparison_step=2",
                   "--set=compare.max-regression=3%", "--fail-on=low", NULL);
  g_autoptr (Sheet) overall = read_sheet (run, "OverallMetrics");
  g_autoptr (Sheet) modules = read_sheet (run, "ModuleCompareStatistic");
  g_autoptr (Sheet) api = read_sheet (run, "ApiCompare");

  msp_test_assert_exit (run, 0);
  g_assert_cmpfloat (look_up (overall, 0, "Computing Time", 8), ==, 3);
  g_assert_cmpfloat (look_up (overall, 0, "E2E Time", 4), ==, 0.05);
  g_assert_cmpfloat (look_up (modules, 4, "[ TOTAL ]", 15), ==, 3);
  g_assert_cmpfloat (look_up (api, 1, "cudaLaunchKernel", 13), ==, 3);
  g_assert_cmpuint (find_row (api, 1, "c"), ==, 0);

  g_autoptr (MspTestRun) missing =
      run_command ("-d", trace, "-bp", trace, "--base_step=1", "--comparison_step=9", NULL);
  msp_test_assert_exit (missing, 3);
  g_assert_nonnull (strstr (missing->err, "has no step 9"));
}

static void
assert_sheets (const char *flag, const char *expected)
{
  g_autoptr (MspTestRun) run = compare_traces ("M_0( a )", "M_0( a )", flag, NULL);
  g_autofree char *names = list_sheets (run);

  g_assert_cmpstr (names, ==, expected);
}

static void
test_flags_choose_the_sheets (void)
{
  assert_sheets (NULL, "OverallMetrics ModuleCompareStatistic ModuleCompare MemoryCompareStatistic "
                       "MemoryCompare ApiCompare");
  assert_sheets ("--disable_details",
                 "OverallMetrics ModuleCompareStatistic MemoryCompareStatistic ApiCompare");
  assert_sheets ("--enable_api_compare", "ApiCompare");
}

/* Each block seems to live from 1970 to 2090. */
static void
test_absurd_lifetimes_add_up (void)
{
  g_autoptr (GString) json = g_string_new ("{\"schemaVersion\":1,\"traceEvents\":[");

  g_string_append (json, "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"a\",\"pid\":0,\"tid\":1,"
                         "\"ts\":0,\"dur\":100}");
  for (int i = 0; i < 6; i++)
    g_string_append_printf (json,
                            ",{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":0,\"tid\":1,\"ts\":%s,"
                            "\"args\":{\"Device Type\":0,\"Addr\":%d,\"Bytes\":%d}}",
                            i < 3 ? "10" : "3800000000000010", 8 + i % 3 * 8, i < 3 ? 8 : -8);
  g_string_append (json, "]}");

  g_autofree char *path =
      msp_test_write_file (msp_test_scratch_dir (), "a.pt.trace.json", json->str);
  g_autoptr (MspTestRun) run = run_command ("-d", path, "-bp", path, NULL);
  g_autoptr (Sheet) sheet = read_sheet (run, "MemoryCompareStatistic");

  g_assert_cmpfloat_with_epsilon (look_up (sheet, 1, "a", 2), 3 * 3.8e12, 1);
}

static void
test_gpu_kernels_are_classed_by_name_and_operator (void)
{
  const char *program =
      "sgemm Cijk_Alik attn_fwd relu aten::mm( nvjet scale ) aten::convolution_backward( wgrad ) "
      "flash_attention( fill fill )";
  g_autoptr (MspTestRun) run = compare_traces (program, program, NULL, NULL);

  g_assert_cmpfloat (figure (run, "overall", "Cube", "new_calls"), ==, 3);
  g_assert_cmpfloat (figure (run, "overall", "Vector", "new_calls"), ==, 1);
  g_assert_cmpfloat (figure (run, "overall", "Matmul (Cube)", "new_calls"), ==, 1);
  g_assert_cmpfloat (figure (run, "overall", "Matmul (Vector)", "new_calls"), ==, 1);
  g_assert_cmpfloat (figure (run, "overall", "Conv (Backward) (Cube)", "new_calls"), ==, 1);
  g_assert_cmpfloat (figure (run, "overall", "Flash Attention (Forward) (Vector)", "new_calls"), ==,
                     2);
}

static void
test_verdict_leads_the_output (void)
{
  g_autoptr (MspTestRun) run = compare_traces ("1( a )", "1( a a ) 2( a a )", NULL, NULL);

  g_assert_true (g_str_has_prefix (run->out, "A step takes 0.020 ms longer"));
  g_assert_nonnull (strstr (run->out, "E2E Time"));
  g_assert_nonnull (msp_test_diagnostic (run, "compare.unequal-steps"));
  g_assert_nonnull (msp_test_diagnostic (run, "compare.zero-memory"));
}

static void
test_wrong_usage (void)
{
  static const char *const flags[] = { "--max_kernel_num=3", "--base_step=1", "--op_name_map=[1]" };
  const char *trace = new_trace ("a");

  for (guint i = 0; i < G_N_ELEMENTS (flags); i++)
    {
      g_autoptr (MspTestRun) run = run_command ("-d", trace, "-bp", trace, flags[i], NULL);
      g_autofree char *name = g_strndup (flags[i], strcspn (flags[i], "="));

      msp_test_assert_exit (run, 2);
      g_assert_nonnull (strstr (run->err, name));
    }
}

static void
test_jobs_detail_the_rank_that_changed (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  const char *before = new_job (&options);

  options.fault.name = "slow-compute";

  g_autoptr (MspTestRun) run = run_command ("-d", new_job (&options), "-bp", before, "--set",
                                            "compare.max-regression=3%", "--fail-on", "high", NULL);
  g_autoptr (Sheet) overall = read_sheet (run, "OverallMetrics");

  msp_test_assert_exit (run, 1);
  g_assert_cmpfloat_with_epsilon (look_up (overall, 0, "Computing Time", 8), 1.3, 0.02);
  g_assert_cmpfloat (look_up (overall, 0, "Computing Time", 6), ==,
                     3 * figure (run, "overall", "Computing Time", "new_calls"));
  g_assert_nonnull (msp_test_diagnostic (run, "compare.one-pair"));
}

static char *
report_with_jobs (const char *input, const char *baseline, const char *jobs)
{
  g_autoptr (MspTestRun) run = run_command ("-d", input, "-bp", baseline, jobs, NULL);
  g_autofree char *path = g_build_filename (run->output_dir, "report.json", NULL);
  char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

/* With several jobs the two sides are read at once. */
static void
test_jobs_change_nothing (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  const char *before = new_job (&options);
  const char *empty = msp_test_scratch_dir ();

  options.seed = 2;

  const char *after = new_job (&options);
  g_autofree char *in_turn = report_with_jobs (after, before, "--jobs=1");
  g_autofree char *at_once = report_with_jobs (after, before, "--jobs=3");
  g_autoptr (MspTestRun) failed = run_command ("-d", after, "-bp", empty, "--jobs=2", NULL);

  g_assert_cmpstr (in_turn, ==, at_once);
  msp_test_assert_exit (failed, 3);
  g_assert_nonnull (strstr (failed->err, empty));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/compare/command/longest-run-pairs-first", test_longest_run_pairs_first);
  g_test_add_func ("/compare/command/steps-pair-in-turn", test_steps_pair_in_turn);
  g_test_add_func ("/compare/command/shapes-can-be-required", test_shapes_can_be_required);
  g_test_add_func ("/compare/command/large-operators-are-opened", test_large_operators_are_opened);
  g_test_add_func ("/compare/command/mapped-names-are-one-everywhere",
                   test_mapped_names_are_one_everywhere);
  g_test_add_func ("/compare/command/one-sided-modules-keep-their-children",
                   test_one_sided_modules_keep_their_children);
  g_test_add_func ("/compare/command/given-steps-narrow-every-sheet",
                   test_given_steps_narrow_every_sheet);
  g_test_add_func ("/compare/command/flags-choose-the-sheets", test_flags_choose_the_sheets);
  g_test_add_func ("/compare/command/absurd-lifetimes-add-up", test_absurd_lifetimes_add_up);
  g_test_add_func ("/compare/command/gpu-kernels-are-classed-by-name-and-operator",
                   test_gpu_kernels_are_classed_by_name_and_operator);
  g_test_add_func ("/compare/command/verdict-leads-the-output", test_verdict_leads_the_output);
  g_test_add_func ("/compare/command/wrong-usage", test_wrong_usage);
  g_test_add_func ("/compare/command/jobs-detail-the-rank-that-changed",
                   test_jobs_detail_the_rank_that_changed);
  g_test_add_func ("/compare/command/jobs-change-nothing", test_jobs_change_nothing);
  return g_test_run ();
}
