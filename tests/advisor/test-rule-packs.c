/* Rules that come from JSON files. In the packs here, a backtick stands for a double quote. */
#include "expect.h"
#include "scene.h"

#include "tests/support/support.h"

#include <string.h>

#define TEXTS "`title`: `t`, `remedy`: `r`"
#define CASTS                                                                                      \
  "`id`: `casts`, `parameters`: {`least_us`: 1000, `factor`: 0.5},"                                \
  "`query`: [`SELECT type AS subject, sum(dur_ns) / 1e3 AS time_us FROM kernels`,"                 \
  "          `GROUP BY 1 HAVING time_us >= :least_us;`],"                                          \
  "`title`: {`en`: `{subject} takes {time_us:ms}`, `zh`: `{subject} 耗时`}, `remedy`: `Cast "    \
  "less.`,"

static char *
write_pack (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "`", '"');

  return msp_test_write_file (msp_test_scratch_dir (), "mine.json", json);
}

static char *
write_rule (const char *members)
{
  g_autofree char *text = g_strdup_printf ("{`format`: 1, `rules`: [{%s}]}", members);

  return write_pack (text);
}

static MspTestRun *
advise (const char *pack, const char *other_option)
{
  g_autoptr (Scene) scene = scene_new (2);
  g_autofree char *option = g_strconcat ("--rules=", pack, NULL);

  scene_add_kernel (scene, (SceneKernel){ "Cast", 1000, 8000 });
  scene_add_transfer (scene, 20000, 10, 1024, "HCCS");
  return scene_advise_with (scene, option, other_option);
}

static MspTestRun *
advise_with_rule (const char *members, const char *other_option)
{
  g_autofree char *pack = write_rule (members);

  return advise (pack, other_option);
}

static void
test_rule_reports_with_its_time (void)
{
  static const char rule[] =
      CASTS "`recoverable`: {`part`: `compute`, `total_ns`: `time_us * 1000 * :factor`}";
  g_autoptr (MspTestRun) run = advise_with_rule (rule, NULL);
  g_autoptr (MspTestRun) greedy = advise_with_rule (rule, "--set=advisor.casts.factor=1e30");
  g_autoptr (MspTestRun) lax = advise_with_rule (rule, "--set=advisor.casts.least_us=8001");
  g_autoptr (MspTestRun) off = advise_with_rule (rule, "--set=advisor.casts.enabled=false");
  g_autoptr (MspTestRun) chinese = advise_with_rule (rule, "--language=zh");
  JsonObject *finding = expect_finding (run, "casts");

  assert_us (recoverable_us (finding), 2000);
  g_assert_cmpstr (json_object_get_string_member (finding, "title"), ==, "Cast takes 8.000 ms");
  assert_us (recoverable_us (expect_finding (greedy, "casts")), (8000 + 2) / 2.0);
  expect_silence (lax, "casts", "clear");
  expect_silence (off, "casts", "disabled");
  finding = expect_finding (chinese, "casts");
  g_assert_cmpstr (json_object_get_string_member (finding, "title"), ==, "Cast 耗时");
  g_assert_true (remedy_mentions (finding, "Cast less."));
}

static void
test_leaving_out_details_keeps_a_finding (void)
{
  g_autoptr (MspTestRun) run =
      advise_with_rule (CASTS "`severity`: `high`", "--set=advisor.detail_rows=0");

  g_assert_cmpstr (severity_of (expect_finding (run, "casts")), ==, "high");
}

static void
test_spans_count_only_within_their_part (void)
{
  static const struct {
    const char *part;
    double expected_us;
  } cases[] = { { "compute", 4000 }, { "idle", 1000 }, { "communication", 0 }, { "idle_gc", 0 } };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *rule = g_strdup_printf (
          CASTS
          "`recoverable`: {`part`: `%s`, `spans`: `SELECT start_ns, dur_ns + 2000000 AS dur_ns"
          " FROM kernels WHERE type = :subject`}",
          cases[i].part);
      g_autoptr (MspTestRun) run = advise_with_rule (rule, NULL);

      assert_us (recoverable_us (expect_finding (run, "casts")), cases[i].expected_us);
    }
}

static void
test_missing_data_is_said (void)
{
  g_autoptr (MspTestRun) run = advise_with_rule (
      "`id`: `mine`, `query`: `SELECT count(*) AS n FROM allocations`," TEXTS, NULL);

  expect_silence (run, "mine", "no-data");
  g_autoptr (JsonNode) report = json_node_init_object (json_node_alloc (), run->report);
  g_autofree char *text = json_to_string (report, FALSE);
  g_assert_nonnull (strstr (text, "(mine): the table allocations is empty"));
}

static void
test_tables_are_loaded_for_a_rule (void)
{
  g_autoptr (Scene) scene = scene_new (1);
  g_autofree char *pack = write_rule ("`id`: `mine`, `query`: `SELECT count(*) AS n FROM "
                                      "control_tasks`, `severity`: `high`," TEXTS);

  scene_add_control_task (scene, "EVENT_WAIT", 500, 10);

  g_autoptr (MspTestRun) run = scene_advise_with (scene, "--rules", pack);
  g_assert_cmpfloat (evidence_number (expect_finding (run, "mine"), "n"), ==, 1);
  g_assert_cmpstr (severity_of (expect_finding (run, "mine")), ==, "high");
}

static void
expect_failed_rule (const MspTestRun *run, const char *rule)
{
  JsonObject *rules = msp_test_table (run, "advisor", "rules");
  guint row = (guint)msp_test_find_row (rules, "rule", rule);

  msp_test_assert_exit (run, 4);
  g_assert_cmpstr (json_node_get_string (msp_test_cell (rules, row, "outcome")), ==, "failed");
  g_assert_nonnull (msp_test_finding (run, "advisor.overall-summary"));
  g_assert_nonnull (strstr (run->err, "mine.json"));
  g_assert_nonnull (strstr (run->err, rule));
}

static void
test_runaway_query_costs_only_its_rule (void)
{
  g_autoptr (MspTestRun) run =
      advise_with_rule ("`id`: `endless`, `query`: `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL"
                        " SELECT i + 1 FROM n) SELECT max(i) AS i FROM n`," TEXTS,
                        "--set=advisor.query_time_limit_s=0.3");

  expect_failed_rule (run, "endless");
}

static void
test_failing_query_costs_only_its_rule (void)
{
  g_autoptr (MspTestRun) run = advise_with_rule (
      "`id`: `overflow`, `query`: `SELECT abs(-9223372036854775807 - count(*) / count(*)) AS n"
      " FROM kernels`," TEXTS,
      "--fail-on=info");

  expect_failed_rule (run, "overflow");
}

static void
test_faulty_rules_are_refused (void)
{
  static const char *const cases[][2] = {
    { "`query`: `SELECT absent FROM kernels`," TEXTS, "no such column" },
    { "`query`: `SELECT :absent`," TEXTS, "absent" },
    { "`query`: `DELETE FROM kernels`," TEXTS, "query:" },
    { "`query`: `ATTACH 'other.db' AS other`," TEXTS, "query:" },
    { "`query`: `SELECT 1; SELECT 2`," TEXTS, "one statement" },
    { "`query`: `SELECT 1 AS a, 2 AS a`," TEXTS, "two columns" },
    { "`query`: 7," TEXTS, "expected SQL" },
    { "`query`: `SELECT 1`, `title`: `t`", "remedy" },
    { "`query`: `SELECT 1`, `titel`: `t`," TEXTS, "titel" },
    { "`query`: `SELECT 1`, `platforms`: [`tpu`]," TEXTS, "tpu" },
    { "`query`: `SELECT 1`, `parameters`: {`a`: []}," TEXTS, "parameters.a" },
    { "`query`: `SELECT 1`, `recoverable`: {`part`: `all`, `total_ns`: `1`}," TEXTS, "idle_gc" },
    { "`query`: `SELECT 1`, `recoverable`: {`part`: `idle`, `total_ns`: `x`}," TEXTS, "total_ns" },
    { "`query`: `SELECT 1`, `recoverable`: {`part`: `idle`, `spans`: `SELECT 1`}," TEXTS,
      "dur_ns" },
    { "`query`: `SELECT 1`," TEXTS "}, {`id`: `mine`", "twice" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *rule = g_strconcat ("`id`: `mine`,", cases[i][0], NULL);
      g_autoptr (MspTestRun) run = advise_with_rule (rule, NULL);

      g_test_message ("%s", run->err);
      msp_test_assert_exit (run, 2);
      g_assert_nonnull (strstr (run->err, "mine.json: rule mine: "));
      g_assert_nonnull (strstr (run->err, cases[i][1]));
    }
}

static void
test_faulty_files_are_refused (void)
{
  static const char *const cases[][2] = {
    { "{`format`: 2, `rules`: []}", "format 2" },
    { "{`rules`: []}", "format" },
    { "{`format`: 1, `rules`: [3]}", "rule 1" },
    { "{`format`: 1, `rules`: [{`id`: `aicpu`}]}", "built-in" },
    { "{`format`: 1, `rules`: [", "mine.json" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *pack = write_pack (cases[i][0]);
      g_autoptr (MspTestRun) run = advise (pack, NULL);

      msp_test_assert_exit (run, 2);
      g_assert_nonnull (strstr (run->err, "mine.json"));
      g_assert_nonnull (strstr (run->err, cases[i][1]));
    }
}

static void
test_later_pack_replaces_a_rule (void)
{
  g_autofree char *pack = write_rule ("`id`: `gc`, `parameters`: {`min_pause_us`: 7},"
                                      "`query`: `SELECT :min_pause_us AS n`," TEXTS);
  g_autofree char *folder = g_path_get_dirname (pack);
  g_autoptr (MspTestRun) run = advise (folder, NULL);

  g_assert_cmpfloat (evidence_number (expect_finding (run, "gc"), "n"), ==, 7);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/packs/rule-reports-with-its-time", test_rule_reports_with_its_time);
  g_test_add_func ("/packs/spans-count-only-within-their-part",
                   test_spans_count_only_within_their_part);
  g_test_add_func ("/packs/leaving-out-details-keeps-a-finding",
                   test_leaving_out_details_keeps_a_finding);
  g_test_add_func ("/packs/missing-data-is-said", test_missing_data_is_said);
  g_test_add_func ("/packs/tables-are-loaded-for-a-rule", test_tables_are_loaded_for_a_rule);
  g_test_add_func ("/packs/runaway-query-costs-only-its-rule",
                   test_runaway_query_costs_only_its_rule);
  g_test_add_func ("/packs/failing-query-costs-only-its-rule",
                   test_failing_query_costs_only_its_rule);
  g_test_add_func ("/packs/faulty-rules-are-refused", test_faulty_rules_are_refused);
  g_test_add_func ("/packs/faulty-files-are-refused", test_faulty_files_are_refused);
  g_test_add_func ("/packs/later-pack-replaces-a-rule", test_later_pack_replaces_a_rule);
  return g_test_run ();
}
