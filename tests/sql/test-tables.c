/* The virtual tables, on a model of random rows. */
#include "core/sql/sql.h"

#include <string.h>

#define N_KERNELS 60
#define N_EVENTS 40

typedef struct {
  MspModel *model;
  MspSql *sql;
  GRand *random;
} Fixture;

static gint64
maybe (GRand *random, gint64 end, gint64 null)
{
  return g_rand_int_range (random, 0, 6) > 0 ? g_rand_int_range (random, 0, (gint32)end) : null;
}

static void
add_profile (Fixture *self, MspProfile profile, int n_kernels)
{
  static const char *const names[] = { "Add", "add", "7", "", "矩阵" };
  g_autoptr (MspDraft) draft = msp_draft_new ();
  GRand *random = self->random;

  for (int i = 0; i < N_EVENTS; i++)
    msp_draft_add_to_host_events (draft)->start_ns = i;
  for (int i = 0; i < n_kernels; i++)
    {
      MspKernelRow *row = msp_draft_add_to_kernels (draft);

      /* In start order, with ties, and the last ones without a start. */
      row->start_ns = i < n_kernels - 5 ? i / 3 * 2 - 4 : MSP_NULL_I64;
      row->dur_ns = maybe (random, 10, MSP_NULL_I64);
      row->stream = (gint32)maybe (random, 4, MSP_NULL_I32);
      row->kind = (guint8)maybe (random, 4, 0);
      row->op = (gint32)maybe (random, N_EVENTS, MSP_NO_ROW);
      row->name = msp_draft_intern (draft, names[g_rand_int_range (random, 0, 5)]);
    }
  msp_draft_add_to_comm_groups (draft)->role = msp_draft_intern (draft, "tp");
  g_assert_nonnull (msp_model_add (self->model, &profile, draft, NULL));
}

static void
set_up (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  self->random = g_rand_new_with_seed (7);
  self->model = msp_model_new (G_MAXUINT32);
  add_profile (self, (MspProfile){ .role = MSP_ROLE_TARGET, .capture = 2, .rank = 0 }, N_KERNELS);
  add_profile (self, (MspProfile){ .role = MSP_ROLE_TARGET, .capture = 2, .rank = 2 }, 0);
  add_profile (self, (MspProfile){ .role = MSP_ROLE_TARGET, .capture = 2, .rank = 3 }, N_KERNELS);
  add_profile (self, (MspProfile){ .role = MSP_ROLE_TARGET, .capture = 2, .rank = MSP_NULL_I32 },
               N_KERNELS);
  add_profile (self, (MspProfile){ .role = MSP_ROLE_PREVIOUS, .capture = 1 }, 10);
  add_profile (self, (MspProfile){ .role = MSP_ROLE_NONE }, 7);
  g_assert_true (msp_model_freeze (self->model, NULL));
  self->sql = msp_sql_new (NULL);
  msp_sql_show_profiles (self->sql, self->model, msp_model_total_count (self->model));
}

static void
tear_down (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  msp_sql_free (self->sql);
  msp_model_free (self->model);
  g_rand_free (self->random);
}

static gboolean
count_check (gpointer count)
{
  ++*(guint *)count;
  return FALSE;
}

/* Each cell followed by a blank. @effort gets a measure of SQLite's work, and may be NULL. */
static char *
run (const Fixture *self, const char *text, guint *effort)
{
  const char *rest = text;
  g_autoptr (GError) error = NULL;
  g_autoptr (MspQuery) query = msp_sql_prepare (self->sql, &rest, &error);
  GString *cells = g_string_new (NULL);

  if (query != NULL && effort != NULL)
    msp_query_set_stop (query, count_check, effort);
  while (query != NULL && msp_query_next (query, &error))
    for (guint i = 0; i < msp_query_column_count (query); i++)
      {
        MspCell cell = msp_query_cell (query, i);

        if (cell.type == MSP_TYPE_I64)
          g_string_append_printf (cells, "%" G_GINT64_FORMAT " ", cell.as.integer);
        else if (cell.type == MSP_TYPE_F64)
          g_string_append_printf (cells, "%g ", cell.as.real);
        else
          g_string_append_printf (cells, "%s ", cell.type == MSP_TYPE_TEXT ? cell.as.text : "NULL");
      }
  if (error != NULL)
    g_string_append_printf (cells, "error: %s ", error->message);
  return g_strchomp (g_string_free (cells, FALSE));
}

static void
assert_gives (const Fixture *self, const char *text, const char *expected)
{
  g_autofree char *cells = run (self, text, NULL);

  if (!g_str_equal (cells, expected))
    g_error ("%s gives '%s', not '%s'", text, cells, expected);
}

static void
test_schemas_keep_captures_apart (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  assert_gives (self, "SELECT count(*), min(capture) FROM kernels", "180 2");
  assert_gives (self, "SELECT count(*), role FROM baseline.kernels", "10 previous");
  assert_gives (self, "SELECT count(*), count(role) FROM all_captures.kernels", "197 190");
  assert_gives (self, "SELECT rank FROM profiles", "0 2 3 NULL");
  assert_gives (self, "SELECT count(*) FROM kernels WHERE profile = 4", "0");
  assert_gives (self, "SELECT 1 FROM before.kernels", "error: no such table: before.kernels");
}

static void
test_values_keep_their_meaning (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  assert_gives (self, "SELECT DISTINCT kind FROM kernels ORDER BY 1",
                "NULL communication compute copy");
  assert_gives (self, "SELECT count(start_ns), min(start_ns), count(task_id) FROM kernels",
                "165 -4 0");
  assert_gives (self, "SELECT id FROM kernels WHERE rank = 3 LIMIT 2", "20000000000 20000000001");
  assert_gives (self, "SELECT DISTINCT role, profile_role FROM comm_groups", "tp target");
  assert_gives (self,
                "SELECT count(*) = (SELECT count(op) FROM kernels), min(k.profile = h.profile)"
                " FROM kernels k JOIN host_events h ON h.id = k.op",
                "1 1");
  assert_gives (self, "SELECT \"nmae\" FROM kernels", "error: no such column: nmae");
}

#define PICK(self, list) ((list)[g_rand_int_range ((self)->random, 0, G_N_ELEMENTS (list))])

static char *
make_comparison (const Fixture *self, gboolean may_join)
{
  static const char *const columns[] = { "profile", "rank",   "id",   "start_ns", "start_ns", "op",
                                         "dur_ns",  "stream", "kind", "name",     "task_id" };
  static const char *const operators[] = { "=", "=", "=", "<", "<=", ">", ">=", "IS", "<>" };
  static const char *const values[] = {
    "0",
    "2",
    "3",
    "7",
    "-4",
    "-5",
    "2.0",
    "2.5",
    "-0.5",
    "30",
    "'2'",
    "'7'",
    "'2x'",
    "''",
    "'Add'",
    "'copy'",
    "'ADD' COLLATE NOCASE",
    "x'37'",
    "NULL",
    "1e30",
    "-1e30",
    "20000000005",
    "20000000005.0",
    "9223372036854775807",
    "-9223372036854775808",
  };
  const char *column = PICK (self, columns);

  if (may_join && g_rand_int_range (self->random, 0, 3) > 0)
    return g_strdup_printf ("k.%s %s o.%s", column, PICK (self, operators),
                            g_rand_int_range (self->random, 0, 4) > 0 ? column
                                                                      : PICK (self, columns));
  if (g_rand_int_range (self->random, 0, 6) == 0)
    return g_strdup_printf ("k.%s IN (%s, %s)", column, PICK (self, values), PICK (self, values));
  return g_strdup_printf ("k.%s %s %s", column, PICK (self, operators), PICK (self, values));
}

static void
test_pushdown_gives_the_rows_of_a_full_scan (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  guint n_with_rows = 0;

  for (guint trial = 0; trial < 1500; trial++)
    {
      gboolean is_join = trial % 3 == 0;
      g_autofree char *first = make_comparison (self, is_join);
      g_autofree char *second = make_comparison (self, is_join);
      g_autofree char *filter =
          g_strdup_printf ("%s %s %s", first, trial % 5 == 1 ? "OR" : "AND", second);
      const char *from = is_join ? "kernels o CROSS JOIN all_captures.kernels k ON o.id % 13 = 0"
                                 : "all_captures.kernels k";
      g_autofree char *pushed =
          g_strdup_printf ("SELECT k.id FROM %s WHERE %s ORDER BY 1", from, filter);
      /* The planner cannot look into a function's argument. */
      g_autofree char *scanned =
          g_strdup_printf ("SELECT k.id FROM %s WHERE abs(%s) ORDER BY 1", from, filter);
      g_autofree char *expected = run (self, scanned, NULL);

      g_assert_null (strstr (expected, "error"));
      assert_gives (self, pushed, expected);
      n_with_rows += expected[0] != '\0';
    }
  g_assert_cmpuint (n_with_rows, >, 300);
}

static void
test_joins_do_not_scan (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const conditions[] = {
    "k.id = o.id",
    "k.op = o.op",
    "k.profile = o.profile AND k.start_ns BETWEEN o.start_ns AND o.start_ns + 1",
    "k.rank = o.rank AND k.name = o.name AND k.dur_ns = o.dur_ns",
  };

  for (guint i = 0; i < G_N_ELEMENTS (conditions); i++)
    {
      g_autofree char *pushed = g_strdup_printf (
          "SELECT count(*) FROM kernels o LEFT JOIN kernels k ON %s", conditions[i]);
      g_autofree char *scanned = g_strdup_printf (
          "SELECT count(*) FROM kernels o LEFT JOIN kernels k ON abs(%s)", conditions[i]);
      guint pushed_effort = 0;
      guint scanned_effort = 0;
      g_autofree char *count = run (self, pushed, &pushed_effort);
      g_autofree char *expected = run (self, scanned, &scanned_effort);

      g_assert_cmpstr (count, ==, expected);
      g_assert_cmpuint (pushed_effort, <, scanned_effort / 10);
    }
}

static void
test_queries_can_only_read (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const statements[] = {
    "ATTACH ':memory:' AS other",
    "DETACH baseline",
    "DELETE FROM kernels",
    "UPDATE kernels SET dur_ns = 0",
    "UPDATE sqlite_master SET sql = ''",
    "DROP TABLE kernels",
    "CREATE TEMP TABLE t (x)",
    "CREATE VIEW v AS SELECT 1",
    "PRAGMA query_only = OFF",
    "PRAGMA temp_store = FILE",
    "VACUUM",
    "BEGIN",
    "ANALYZE",
    "SELECT load_extension('none')",
    "SELECT * FROM msprof",
  };

  for (guint i = 0; i < G_N_ELEMENTS (statements); i++)
    {
      g_autofree char *result = run (self, statements[i], NULL);

      if (!g_str_has_prefix (result, "error: "))
        g_error ("%s was not refused", statements[i]);
    }
  assert_gives (self, "SELECT count(*) FROM kernels", "180");
  assert_gives (self, "SELECT sum(value) FROM json_each('[1, 2]')", "3");
}

static void
test_query_tells_its_tables (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  const char *text = "SELECT count(*) FROM kernels JOIN baseline.markers USING (name)"
                     " WHERE EXISTS (SELECT 1 FROM links); -- steps\n;"
                     "WITH kernels AS (SELECT 'packets') SELECT * FROM kernels, profiles; ";
  g_autoptr (MspQuery) first = msp_sql_prepare (self->sql, &text, NULL);
  g_autoptr (MspQuery) second = msp_sql_prepare (self->sql, &text, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmphex (msp_query_tables (first), ==,
                   MSP_TABLE_BIT (MSP_TABLE_KERNELS) | MSP_TABLE_BIT (MSP_TABLE_MARKERS)
                       | MSP_TABLE_BIT (MSP_TABLE_LINKS));
  g_assert_cmphex (msp_query_tables (second), ==, 0);
  g_assert_null (msp_sql_prepare (self->sql, &text, &error));
  g_assert_no_error (error);
}

static void
test_aggregates (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  assert_gives (self,
                "SELECT union_ns(column1, column2), median(column2)"
                " FROM (VALUES (20, 5), (0, 10), (2, 3), (8, 4), (NULL, 9), (30, NULL))",
                "17 5");
  assert_gives (self, "SELECT median(column1) FROM (VALUES (4), (1), (2), (100))", "3");
  assert_gives (self, "SELECT median(dur_ns), union_ns(start_ns, dur_ns) FROM markers",
                "NULL NULL");
  assert_gives (self, "SELECT median('slow')", "error: median () takes numbers");
}

#define ADD(path, function) g_test_add ("/sql/" path, Fixture, NULL, set_up, function, tear_down)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD ("schemas-keep-captures-apart", test_schemas_keep_captures_apart);
  ADD ("values-keep-their-meaning", test_values_keep_their_meaning);
  ADD ("pushdown-gives-the-rows-of-a-full-scan", test_pushdown_gives_the_rows_of_a_full_scan);
  ADD ("joins-do-not-scan", test_joins_do_not_scan);
  ADD ("queries-can-only-read", test_queries_can_only_read);
  ADD ("query-tells-its-tables", test_query_tells_its_tables);
  ADD ("aggregates", test_aggregates);
  return g_test_run ();
}
