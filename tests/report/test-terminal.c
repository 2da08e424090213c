#include "core/report/terminal.h"
#include "core/report/text.h"
#include "tests/report/fixture.h"

static char *
summarize (Fixture *fixture, guint width)
{
  char *text = NULL;
  size_t size = 0;
  MspTerminal terminal = { .stream = open_memstream (&text, &size), .width = width };

  msp_terminal_write_summary (&terminal, fixture_report (fixture), NULL);
  fclose (terminal.stream);
  return text;
}

static void
test_findings_lead_and_notices_follow (void)
{
  Fixture *fixture = fixture_new ("en");

  fixture_add_finding (fixture, (MspFinding){ .id = "demo.summary", .title = "overall" });
  fixture_add_finding (fixture, (MspFinding){ .id = "demo.slow",
                                              .severity = MSP_SEVERITY_HIGH,
                                              .recoverable_us = msp_real (12345),
                                              .title = "slow",
                                              .remedy = "hurry" });
  fixture_add_note (fixture, 3,
                    (MspNote){ .level = MSP_NOTE_MISSING_DATA,
                               .code = "demo.lacks",
                               .message = "record stacks" });

  g_autofree char *text = summarize (fixture, 100);

  g_assert_true (g_str_has_prefix (text, "Top findings\n"));
  assert_contains (text, "  1. 12.345 ms  high  (demo.slow)\n     slow\n     Next: hurry\n");
  assert_contains (text, "Also noted\n  - overall\n");
  assert_contains (text, "What to collect next\n  - rank 3: record stacks");
}

static void
test_a_grave_finding_of_unknown_cost_is_not_crowded_out (void)
{
  static const char *const ids[] = { "a", "b", "c", "d", "e", "f", "g" };
  Fixture *fixture = fixture_new ("en");

  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    fixture_add_finding (
        fixture,
        (MspFinding){ .id = ids[i], .severity = MSP_SEVERITY_LOW, .recoverable_us = msp_real (1) });
  fixture_add_finding (fixture, (MspFinding){ .id = "grave", .severity = MSP_SEVERITY_HIGH });

  g_autofree char *text = summarize (fixture, 100);

  assert_contains (text, "6. time unknown  high  (grave)");
  assert_contains (text, "2 more");
}

static void
test_gaps_never_read_as_health (void)
{
  Fixture *fixture = fixture_new ("en");
  g_autofree char *healthy = summarize (fixture, 200);

  msp_diagnostics_add (fixture->diagnostics, MSP_DIAGNOSTIC_DAMAGE, "demo.cut", NULL, NULL, 0);

  g_autofree char *damaged = summarize (fixture, 200);

  fixture->outcome.status = MSP_OUTCOME_SKIPPED;
  fixture->outcome.reason.id = "no kernels";

  g_autofree char *skipped = summarize (fixture, 200);

  assert_contains (healthy, "found nothing to fix.");
  assert_contains (damaged, "a problem is not ruled out");
  assert_contains (skipped, "No analysis ran");
  assert_contains (skipped, "demo was skipped: no kernels");
}

static void
test_lines_fit_and_hold_no_controls (void)
{
  Fixture *fixture = fixture_new ("zh");

  fixture_add_finding (
      fixture,
      (MspFinding){ .id = "demo.a",
                    .severity = MSP_SEVERITY_LOW,
                    .title = "算子\033[2J\xc2\x9b\r耗时过长，请检查数据加载与通信是否重叠。",
                    .remedy = "aclnnAVeryLongKernelNameWithoutAnyPlaceToBreak_0123456789" });
  for (guint width = 20; width < 60; width++)
    {
      g_autofree char *text = summarize (fixture, width);
      g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

      g_assert_null (strpbrk (text, "\033\r"));
      assert_lacks (text, "\xc2\x9b");
      assert_contains (text, "主要发现");
      for (guint i = 0; lines[i] != NULL; i++)
        g_assert_cmpuint (msp_text_width (lines[i]), <=, width);
    }
}

static void
test_chinese_wraps_between_characters (void)
{
  g_auto (GStrv) lines = msp_text_wrap ("一二三，四 five six", 6);

  g_assert_cmpstrv (lines, ((const char *[]){ "一二", "三，四", "five", "six", NULL }));

  g_auto (GStrv) bracketed = msp_text_wrap ("一二（三）", 6);

  g_assert_cmpstrv (bracketed, ((const char *[]){ "一二", "（三）", NULL }));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/terminal/findings-lead-and-notices-follow",
                   test_findings_lead_and_notices_follow);
  g_test_add_func ("/terminal/a-grave-finding-of-unknown-cost-is-not-crowded-out",
                   test_a_grave_finding_of_unknown_cost_is_not_crowded_out);
  g_test_add_func ("/terminal/gaps-never-read-as-health", test_gaps_never_read_as_health);
  g_test_add_func ("/terminal/lines-fit-and-hold-no-controls", test_lines_fit_and_hold_no_controls);
  g_test_add_func ("/terminal/chinese-wraps-between-characters",
                   test_chinese_wraps_between_characters);
  return g_test_run ();
}
