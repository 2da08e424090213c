#include "tests/outputs/support.h"

/* Each is a costly AI CPU kernel, so that it reaches findings as well as tables. */
static const char table[] = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"
                            "1,=2+2,=2+2,AI_CPU,1000,3000\n"
                            "1,@SUM(A1),@SUM(A1),AI_CPU,5000,2000\n"
                            "1,</script><b id=probe>|[x](y)\033[2J,"
                            "</script><b id=probe>|[x](y)\033[2J,AI_CPU,9000,9000\n";

static void
assert_inert (const char *text)
{
  g_assert_true (g_utf8_validate (text, -1, NULL));
  assert_absent (text, "\033");
  assert_absent (text, "\xc2\x9b");
}

static void
assert_no_formula_cell (const char *csv)
{
  g_assert_true (g_utf8_validate (csv, -1, NULL));
  g_assert_false (g_regex_match_simple ("(^|,)\"?(=2|@SUM)", csv, G_REGEX_MULTILINE, 0));
}

static void
assert_plain_everywhere (const char *input)
{
  g_autoptr (MspTestRun) run = msp_test_run ("--format", ALL_FORMATS, input, NULL);
  g_autoptr (MspTestRun) trace = msp_test_run ("export", "--trace", input, NULL);
  g_autoptr (MspTestRun) inspect = RUN_WITHOUT_OUTPUT ("inspect", input);

  msp_test_assert_exit (run, 0);
  msp_test_assert_exit (trace, 0);

  g_autofree char *page = read_output (run, "report.html");
  g_autofree char *markdown = read_output (run, "report.md");
  g_autofree char *workbook = read_output (run, "report.xlsx");
  g_autofree char *csv = read_output (run, "csv");
  g_autofree char *json = read_output (run, "report.json");
  g_autofree char *events = read_output (trace, "trace.json");
  g_autoptr (JsonNode) parsed = json_from_string (events, NULL);
  const char *texts[] = { run->out, run->err, inspect->out, inspect->err, trace->err,
                          page,     markdown, csv,          events };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_inert (texts[i]);
  g_assert_true (g_utf8_validate (json, -1, NULL));
  g_assert_true (g_utf8_validate (workbook, -1, NULL));
  g_assert_nonnull (parsed);
  assert_absent (page, "<b id=probe>");
  assert_absent (workbook, "<b id=probe>");
  assert_absent (workbook, "<f>");
  g_assert_false (g_regex_match_simple ("(?<!\\\\)[<|]|(?<!\\\\)\\]\\(", markdown, 0, 0));
  assert_no_formula_cell (csv);
}

static void
test_kernel_names (void)
{
  g_autofree char *input =
      msp_test_write_file (msp_test_scratch_dir (), "kernel_details.csv", table);
  g_autoptr (MspTestRun) run = msp_test_run ("--format", "markdown,sqlite", input, NULL);
  g_autoptr (MspTestRun) export = msp_test_run ("export", "--kernel-details", input, NULL);
  g_autofree char *markdown = read_output (run, "report.md");
  g_autofree char *database = read_output (run, "report.db");
  g_autofree char *csv = read_output (export, ".");

  assert_present (run->out, "id=probe>");
  assert_present (markdown, "\\</script\\>\\<b id=probe\\>\\|\\[x\\](y)");
  g_assert_nonnull (strstr (database, "</script><b id=probe>|[x](y)"));
  assert_no_formula_cell (csv);
  assert_plain_everywhere (input);
}

static void
test_file_names (void)
{
  g_autofree char *input = msp_test_write_file (
      msp_test_scratch_dir (), "<b id=probe>|\033[2J\xc2\x9b\xff/t.json",
      "{\"schemaVersion\":1,\"traceEvents\":[{\"ph\":\"X\",\"cat\":\"kernel\",\"pid\":0,\"tid\":7,"
      "\"name\":\"\xfe\\u001b[2J\\u009b\\\\\\\"\",\"ts\":1,\"dur\":4},{\"ph\":");

  assert_plain_everywhere (input);
}

static void
test_hard_cases (void)
{
  static const char *const names[] = { "hard-cases/markup-and-formula-names.csv",
                                       "hard-cases/bad-utf8.json", "hard-cases/quotes-in-name.json",
                                       "hard-cases/windows-path.json" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *input = msp_test_shared_path (names[i]);

      if (input == NULL)
        return;
      assert_plain_everywhere (input);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/hostile-names/kernel-names", test_kernel_names);
  g_test_add_func ("/hostile-names/file-names", test_file_names);
  g_test_add_func ("/hostile-names/hard-cases", test_hard_cases);
  return g_test_run ();
}
