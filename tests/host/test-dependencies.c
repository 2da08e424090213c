#include "tests/host/rig.h"

/* The analyzers whose results it could read. */
static const char *
seen_by (const Rig *rig, const char *name)
{
  const MspOutcome *outcome = rig_outcome (rig, name);

  g_assert_cmpint (outcome->status, ==, MSP_OUTCOME_OK);
  return ((MspFinding *)outcome->findings->pdata[0])->title;
}

static void
assert_ending (Rig *rig, const char *name, MspOutcomeStatus status, const char *reason)
{
  g_assert_cmpint (rig_outcome (rig, name)->status, ==, status);
  assert_contains (rig_reason (rig, &rig_outcome (rig, name)->reason), reason);
}

static void
test_needed_ones_run_first_and_once (void)
{
  g_autoptr (Rig) rig = rig_new ("graph");

  g_assert_cmpstr (rig_run (rig, "leaf,root,leaf")->name, ==, "leaf");
  g_assert_cmpuint (rig->outcomes->len, ==, 3);
  g_assert_true (rig_outcome (rig, "root")->is_requested);
  g_assert_false (rig_outcome (rig, "middle")->is_requested);
  g_assert_cmpstr (seen_by (rig, "middle"), ==, "root;");
  g_assert_cmpstr (seen_by (rig, "leaf"), ==, "middle;");
}

static void
test_their_tables_are_loaded (void)
{
  g_autoptr (Rig) rig = rig_new ("graph");
  g_autoptr (MspSelection) selection =
      msp_selection_new (rig->registry, (const char *[]){ "leaf", NULL }, rig->config, NULL);

  g_assert_cmphex (msp_selection_tables (selection), ==,
                   MSP_TABLE_BIT (MSP_TABLE_STEPS) | MSP_TABLE_BIT (MSP_TABLE_METADATA)
                       | MSP_TABLE_BIT (MSP_TABLE_LINKS));
}

static void
test_unmet_need_skips (void)
{
  g_autoptr (Rig) rig = rig_new ("graph");

  rig_run (rig, "orphan,unlucky");
  assert_ending (rig, "orphan", MSP_OUTCOME_SKIPPED, "absent, which is not installed");
  assert_ending (rig, "broken", MSP_OUTCOME_FAILED, "out of luck");
  assert_ending (rig, "unlucky", MSP_OUTCOME_SKIPPED, "results of broken");
}

static void
test_optional_ones_may_fail_or_be_absent (void)
{
  g_autoptr (Rig) rig = rig_new ("graph");

  rig_run (rig, "tolerant");
  g_assert_cmpuint (rig->outcomes->len, ==, 3);
  g_assert_cmpstr (seen_by (rig, "tolerant"), ==, "root;");
}

static void
test_cycle_fails_only_its_members (void)
{
  g_autoptr (Rig) rig = rig_new ("graph");

  rig_run (rig, "omelette,root");
  assert_ending (rig, "hen", MSP_OUTCOME_FAILED, "hen -> egg -> hen");
  assert_ending (rig, "egg", MSP_OUTCOME_FAILED, "egg -> hen -> egg");
  assert_ending (rig, "omelette", MSP_OUTCOME_SKIPPED, "results of egg");
  g_assert_cmpstr (seen_by (rig, "root"), ==, "");
}

static void
test_optional_link_gives_way_in_a_cycle (void)
{
  g_autoptr (Rig) rig = rig_new ("graph");

  rig_run (rig, "ping");
  g_assert_cmpstr (seen_by (rig, "ping"), ==, "");
  g_assert_cmpstr (seen_by (rig, "pong"), ==, "ping;");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/dependencies/needed-ones-run-first-and-once",
                   test_needed_ones_run_first_and_once);
  g_test_add_func ("/dependencies/their-tables-are-loaded", test_their_tables_are_loaded);
  g_test_add_func ("/dependencies/unmet-need-skips", test_unmet_need_skips);
  g_test_add_func ("/dependencies/optional-ones-may-fail-or-be-absent",
                   test_optional_ones_may_fail_or_be_absent);
  g_test_add_func ("/dependencies/cycle-fails-only-its-members", test_cycle_fails_only_its_members);
  g_test_add_func ("/dependencies/optional-link-gives-way-in-a-cycle",
                   test_optional_link_gives_way_in_a_cycle);
  return g_test_run ();
}
