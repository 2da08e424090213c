#include "tests/report/fixture.h"

static const gint32 ids[] = { 0, 1, 2, 3 };

static void
test_ranks_fold_and_times_are_never_summed (void)
{
  static const struct {
    gint32 rank, step;
    double time_us;
  } parts[] = { { 2, 3, 10 }, { 0, 1, 30 }, { 2, 1, 20 } };
  Fixture *fixture = fixture_new ("en");
  MspField evidence[G_N_ELEMENTS (parts)];

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      evidence[i] = (MspField){ "part", msp_int (i) };
      fixture_add_finding (fixture, (MspFinding){ .id = "demo.a",
                                                  .title = "part {part}",
                                                  .recoverable_us = msp_real (parts[i].time_us),
                                                  .evidence = &evidence[i],
                                                  .n_evidence = 1,
                                                  .ranks = &parts[i].rank,
                                                  .n_ranks = 1,
                                                  .steps = &parts[i].step,
                                                  .n_steps = 1 });
    }
  fixture_add_finding (
      fixture, (MspFinding){
                   .id = "demo.a", .severity = MSP_SEVERITY_HIGH, .ranks = &ids[3], .n_ranks = 1 });

  const GPtrArray *findings = fixture_report (fixture)->findings;
  const MspReportFinding *folded = findings->pdata[0];
  const gint32 ranks[] = { 0, 2, 3 };
  const gint32 steps[] = { 1, 3 };

  g_assert_cmpuint (findings->len, ==, 1);
  g_assert_cmpfloat (folded->recoverable_us.as.real, ==, 30);
  g_assert_cmpstr (folded->title, ==, "part 1");
  g_assert_cmpuint (folded->severity, ==, MSP_SEVERITY_HIGH);
  g_assert_cmpmem (folded->ranks->data, folded->ranks->len * sizeof (gint32), ranks, sizeof ranks);
  g_assert_cmpmem (folded->steps->data, folded->steps->len * sizeof (gint32), steps, sizeof steps);
  g_assert_cmpuint (folded->rank_times->len, ==, 2);
  g_assert_cmpint (g_array_index (folded->rank_times, MspRankTime, 1).rank, ==, 2);
  g_assert_cmpfloat (g_array_index (folded->rank_times, MspRankTime, 1).recoverable_us, ==, 20);
}

static void
test_ranking_is_by_time_then_severity_then_name (void)
{
  const MspFinding findings[] = {
    { .id = "a", .title = "7", .severity = MSP_SEVERITY_INFO },
    { .id = "b", .title = "6", .severity = MSP_SEVERITY_HIGH },
    { .id = "c", .title = "5", .recoverable_us = msp_real (0) },
    { .id = "e", .title = "4", .subject = "y", .recoverable_us = msp_real (5) },
    { .id = "e", .title = "3", .subject = "x", .recoverable_us = msp_real (5) },
    { .id = "d", .title = "2", .recoverable_us = msp_real (5) },
    { .id = "f", .title = "1", .severity = MSP_SEVERITY_LOW, .recoverable_us = msp_real (5) },
    { .id = "g", .title = "0", .recoverable_us = msp_int (6) },
  };
  Fixture *fixture = fixture_new ("en");
  g_autoptr (GString) order = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (findings); i++)
    fixture_add_finding (fixture, findings[i]);

  const GPtrArray *ranked = fixture_report (fixture)->findings;

  for (guint i = 0; i < ranked->len; i++)
    g_string_append (order, ((const MspReportFinding *)ranked->pdata[i])->title);
  g_assert_cmpstr (order->str, ==, "01234567");
}

static void
test_texts_prefer_variant_then_id_then_the_plugins_own (void)
{
  Fixture *fixture = fixture_new ("en");

  msp_catalogue_add (fixture->catalogue, "demo.a.gpu.title", "variant");
  msp_catalogue_add (fixture->catalogue, "demo.a.title", "general");
  msp_catalogue_add (fixture->catalogue, "demo.a.remedy", "general");
  fixture_add_finding (fixture, (MspFinding){ .id = "demo.a", .variant = "gpu", .remedy = "own" });
  fixture_add_finding (fixture, (MspFinding){ .id = "demo.b", .remedy = "own" });

  MspReportFinding **findings = (MspReportFinding **)fixture_report (fixture)->findings->pdata;

  g_assert_cmpstr (findings[0]->title, ==, "variant");
  g_assert_cmpstr (findings[0]->remedy, ==, "general");
  g_assert_cmpstr (findings[1]->title, ==, "demo.b");
  g_assert_cmpstr (findings[1]->remedy, ==, "own");
}

static void
test_notes_fold_over_ranks_only (void)
{
  Fixture *fixture = fixture_new ("en");
  const MspField fields[] = { { "what", msp_text ("stacks") }, { "what", msp_text ("shapes") } };

  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    fixture_add_note (fixture, ids[i],
                      (MspNote){ .level = MSP_NOTE_MISSING_DATA,
                                 .code = "demo.lacks",
                                 .message = "no {what}",
                                 .fields = &fields[i == 3],
                                 .n_fields = 1 });
  msp_diagnostics_add (fixture->diagnostics, MSP_DIAGNOSTIC_DAMAGE, "demo.cut", "a.json",
                       MSP_FIELDS ({ "line", msp_int (4) }));

  const GPtrArray *list = fixture_report (fixture)->remarks;
  MspRemark **remarks = (MspRemark **)list->pdata;

  g_assert_cmpuint (list->len, ==, 3);
  g_assert_cmpstr (remarks[0]->message, ==, "demo.cut line=4");
  g_assert_cmpstr (remarks[1]->message, ==, "no stacks");
  g_assert_cmpuint (remarks[1]->ranks->len, ==, 3);
  g_assert_cmpstr (remarks[2]->message, ==, "no shapes");
}

static void
test_bound_holds_findings_on_its_ranks (void)
{
  static const char *const order[] = { "demo.wider", "demo.z-bound", "demo.within" };
  Fixture *fixture = fixture_new ("en");

  fixture_add_finding (
      fixture,
      (MspFinding){ .id = order[0], .recoverable_us = msp_real (20), .ranks = ids, .n_ranks = 3 });
  fixture_add_finding (fixture, (MspFinding){ .id = order[1],
                                              .recoverable_us = msp_real (10),
                                              .ranks = ids,
                                              .n_ranks = 2,
                                              .flags = MSP_FINDING_BOUNDS_RANKS });
  fixture_add_finding (
      fixture,
      (MspFinding){ .id = order[2], .recoverable_us = msp_real (30), .ranks = ids, .n_ranks = 1 });

  const GPtrArray *findings = fixture_report (fixture)->findings;
  for (guint i = 0; i < G_N_ELEMENTS (order); i++)
    {
      const MspReportFinding *finding = findings->pdata[i];

      g_assert_cmpstr (finding->leader->id, ==, order[i]);
      g_assert_cmpfloat (finding->recoverable_us.as.real, ==, i == 0 ? 20 : 10);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fold/ranks-fold-and-times-are-never-summed",
                   test_ranks_fold_and_times_are_never_summed);
  g_test_add_func ("/fold/ranking-is-by-time-then-severity-then-name",
                   test_ranking_is_by_time_then_severity_then_name);
  g_test_add_func ("/fold/texts-prefer-variant-then-id-then-the-plugins-own",
                   test_texts_prefer_variant_then_id_then_the_plugins_own);
  g_test_add_func ("/fold/notes-fold-over-ranks-only", test_notes_fold_over_ranks_only);
  g_test_add_func ("/fold/bound-holds-findings-on-its-ranks",
                   test_bound_holds_findings_on_its_ranks);
  return g_test_run ();
}
