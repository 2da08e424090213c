/* SQL through the ABI, in real workers. */
#include "tests/host/rig.h"

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

/* A line for each finding or note whose id ends in @id. The analyzer must have lived through its
 * query. */
static char *
ask (Rig *rig, const char *analyzer, const char *query, const char *id)
{
  GString *text = g_string_new (NULL);

  rig_set (rig, "%s.text=%s", analyzer, query);

  const MspOutcome *outcome = rig_run (rig, analyzer);

  if (outcome->status != MSP_OUTCOME_OK)
    g_error ("%s: %s", query, rig_reason (rig, &outcome->reason));
  for (guint i = 0; i < outcome->findings->len; i++)
    {
      const MspFinding *finding = outcome->findings->pdata[i];
      g_autofree char *line = rig_fields_text (rig, finding->evidence, finding->n_evidence);

      if (g_str_has_suffix (finding->id, id))
        g_string_append_printf (text, "%s\n", line);
    }
  for (guint i = 0; i < outcome->notes->len; i++)
    {
      const MspNote *note = &((const MspResultNote *)outcome->notes->pdata[i])->note;
      g_autofree char *line = rig_fields_text (rig, note->fields, note->n_fields);

      if (g_str_has_suffix (note->code, id))
        g_string_append_printf (text, "%s\n", line);
    }
  return g_string_free (text, FALSE);
}

static void
assert_rows (Rig *rig, const char *analyzer, const char *query, const char *expected)
{
  g_autofree char *rows = ask (rig, analyzer, query, ".row");

  g_assert_cmpstr (rows, ==, expected);
}

static void
assert_result (Rig *rig, const char *query, const char *part)
{
  g_autofree char *result = ask (rig, "once", query, ".result");

  assert_contains (result, part);
}

static void
test_map_sees_its_own_profile (void)
{
  g_autoptr (Rig) rig = rig_new ("querier");

  rig_set_model (rig, G_MAXUINT32, 2, 1, -1);
  for (rig->jobs = 1; rig->jobs <= 2; rig->jobs++)
    assert_rows (rig, "each",
                 "SELECT role, sum(dur_ns) AS ns, (SELECT count(*) FROM all_captures.kernels)"
                 " + (SELECT count(*) FROM baseline.kernels) AS n FROM kernels",
                 "role=target ns=20 n=2\nrole=target ns=40 n=2\nrole=baseline ns=20 n=2\n");
}

static void
test_reduce_sees_what_the_analyzer_sees (void)
{
  static const char query[] = "SELECT (SELECT count(*) FROM kernels) AS target,"
                              " (SELECT count(*) FROM baseline.kernels) AS base";
  g_autoptr (Rig) rig = rig_new ("querier");

  rig_set_model (rig, G_MAXUINT32, 3, 1, -1);
  assert_rows (rig, "both", query, "target=6 base=2\n");
  assert_rows (rig, "once", query, "target=6 base=0\n");
}

static void
test_parameters_are_bound_by_name (void)
{
  g_autoptr (Rig) rig = rig_new ("querier");

  assert_rows (rig, "once",
               "SELECT count(*) AS n FROM kernels WHERE name = :word AND dur_ns = :number"
               " AND :unknown IS NULL",
               "n=2\n");
  assert_result (rig, "SELECT :nmber", "no value for the parameter :nmber");
}

static void
test_column_types_are_inferred (void)
{
  static const char mixed[] = "SELECT NULL AS a, 1 AS b, 3 AS c UNION ALL SELECT 2, 1.5, 'x'";
  g_autoptr (Rig) rig = rig_new ("querier");

  assert_result (rig, mixed, "columns=a:int b:real c:text rows=2");
  assert_rows (rig, "once", "SELECT 3 AS c UNION ALL SELECT 'x'", "c=3\nc=x\n");
  assert_result (rig, "SELECT name, dur_ns FROM kernels WHERE 0", "name:text dur_ns:int rows=0");
  assert_result (rig, "SELECT CAST (x'ff' AS TEXT) AS t", "t:text rows=1");
}

static void
test_errors_are_texts (void)
{
  g_autoptr (Rig) rig = rig_new ("querier");

  assert_result (rig, "SELECT nope FROM kernels", "error=no such column: nope");
  assert_result (rig, "SELECT 1; SELECT 2", "exactly one statement");
  assert_result (rig, "-- nothing", "exactly one statement");
  assert_result (rig, "SELECT 1 AS a, 2 AS a", "two columns have the same name");
  assert_result (rig, "DROP TABLE kernels", "can only read");
  assert_result (rig, "SELECT abs(-9223372036854775807 - 1)", "integer overflow");
}

static void
test_only_declared_tables_are_read (void)
{
  static const char query[] = "SELECT count(*) AS n FROM kernels JOIN markers USING (name)";
  g_autoptr (Rig) rig = rig_new ("querier");

  assert_result (rig, query, "add it to once.extra_tables");
  rig_set (rig, "once.extra_tables=markers,links");
  assert_rows (rig, "once", query, "n=0\n");

  g_autoptr (MspSelection) selection =
      msp_selection_new (rig->registry, (const char *[]){ "once", NULL }, rig->config, NULL);

  g_assert_true (msp_selection_tables (selection) & MSP_TABLE_BIT (MSP_TABLE_LINKS));
}

static void
test_unknown_extra_table_is_refused (void)
{
  g_autoptr (Rig) rig = rig_new ("querier");
  g_autoptr (GError) error = NULL;

  rig_set (rig, "once.extra_tables=kernel");
  g_assert_null (
      msp_selection_new (rig->registry, (const char *[]){ "once", NULL }, rig->config, &error));
  g_assert_error (error, MSP_ERROR, MSP_ERROR_USAGE);
  assert_contains (error->message, "once.extra_tables");
}

static void
test_runaway_query_is_stopped (void)
{
  g_autoptr (Rig) rig = rig_new ("querier");

  rig_set (rig, "once.limit_s=0.05");
  assert_result (rig, ENDLESS "SELECT count(*) FROM n", "longer than 0.05 s");
  rig_set (rig, "once.limit_s=0");
  rig_set (rig, "host.time_limit_s=2");
  assert_result (rig, ENDLESS "SELECT count(*) FROM n", " s");
}

static void
test_swelling_query_is_stopped (void)
{
  g_autoptr (Rig) rig = rig_new ("querier");

  rig_set (rig, "host.memory_limit_mb=128");
  assert_result (rig, ENDLESS "SELECT hex(zeroblob(5000)) FROM n", "past 16 MiB");
  assert_result (rig, ENDLESS "SELECT zeroblob(50000) || i FROM n ORDER BY 1", "out of memory");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sql-plugins/map-sees-its-own-profile", test_map_sees_its_own_profile);
  g_test_add_func ("/sql-plugins/reduce-sees-what-the-analyzer-sees",
                   test_reduce_sees_what_the_analyzer_sees);
  g_test_add_func ("/sql-plugins/parameters-are-bound-by-name", test_parameters_are_bound_by_name);
  g_test_add_func ("/sql-plugins/column-types-are-inferred", test_column_types_are_inferred);
  g_test_add_func ("/sql-plugins/errors-are-texts", test_errors_are_texts);
  g_test_add_func ("/sql-plugins/only-declared-tables-are-read",
                   test_only_declared_tables_are_read);
  g_test_add_func ("/sql-plugins/unknown-extra-table-is-refused",
                   test_unknown_extra_table_is_refused);
  g_test_add_func ("/sql-plugins/runaway-query-is-stopped", test_runaway_query_is_stopped);
  g_test_add_func ("/sql-plugins/swelling-query-is-stopped", test_swelling_query_is_stopped);
  return g_test_run ();
}
