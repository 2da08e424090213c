#include "expect.h"

#include <string.h>

static JsonObject *
find_finding (const MspTestRun *run, const char *rule)
{
  g_autofree char *id = g_strconcat ("advisor.", rule, NULL);

  msp_test_assert_exit (run, 0);
  return msp_test_finding (run, id);
}

JsonObject *
expect_finding (const MspTestRun *run, const char *rule)
{
  JsonObject *finding = find_finding (run, rule);

  g_assert_nonnull (finding);
  expect_sound_report (run);
  return finding;
}

void
expect_silence (const MspTestRun *run, const char *rule, const char *outcome)
{
  g_assert_null (find_finding (run, rule));

  JsonObject *rules = msp_test_table (run, "advisor", "rules");
  int row = msp_test_find_row (rules, "rule", rule);

  g_assert_cmpint (row, >=, 0);
  g_assert_cmpstr (json_node_get_string (msp_test_cell (rules, (guint)row, "outcome")), ==,
                   outcome);
}

static double
sum_of_cells (JsonObject *table, guint row, const char *const *columns)
{
  double sum = 0;

  for (; *columns != NULL; columns++)
    if (!JSON_NODE_HOLDS_NULL (msp_test_cell (table, row, *columns)))
      sum += cell_number (table, row, *columns);
  return sum;
}

/* Returns the longest step time. */
static double
expect_ledger_adds_up (JsonObject *ledger)
{
  static const char *const parts[] = { "compute_us", "transfer_us", "wait_us",
                                       "copy_us",    "idle_us",     NULL };
  static const char *const families[] = { "attention_us",    "conv_us",
                                          "matmul_us",       "vector_us",
                                          "tensor_move_us",  "other_cube_us",
                                          "unclassified_us", NULL };
  static const char *const causes[] = { "idle_queued_us",     "idle_gc_us",
                                        "idle_loading_us",    "idle_compiling_us",
                                        "idle_allocating_us", "idle_synchronizing_us",
                                        "idle_launching_us",  "idle_python_us",
                                        "idle_unknown_us",    NULL };
  double longest_us = 0;

  for (guint row = 0; ledger != NULL && row < msp_test_row_count (ledger); row++)
    {
      if (JSON_NODE_HOLDS_NULL (msp_test_cell (ledger, row, "compute_us")))
        continue;
      assert_us (sum_of_cells (ledger, row, parts), cell_number (ledger, row, "step_us"));
      assert_us (sum_of_cells (ledger, row, causes), cell_number (ledger, row, "idle_us"));
      if (!JSON_NODE_HOLDS_NULL (msp_test_cell (ledger, row, "vector_us")))
        assert_us (sum_of_cells (ledger, row, families), cell_number (ledger, row, "compute_us"));
      longest_us = MAX (longest_us, cell_number (ledger, row, "step_us"));
    }
  return longest_us;
}

void
expect_sound_report (const MspTestRun *run)
{
  double longest_us = expect_ledger_adds_up (msp_test_table (run, "advisor", "ledger"));
  JsonArray *findings = json_object_get_array_member (run->report, "findings");

  for (guint i = 0; i < json_array_get_length (findings); i++)
    {
      JsonObject *finding = json_array_get_object_element (findings, i);

      if (!json_object_get_null_member (finding, "recoverable_us")
          && g_str_equal (json_object_get_string_member (finding, "plugin"), "advisor"))
        g_assert_cmpfloat (recoverable_us (finding), <=, longest_us);
      g_assert_null (strchr (json_object_get_string_member (finding, "title"), '{'));
      g_assert_false (remedy_mentions (finding, "{"));
    }
}

double
ledger_us (const MspTestRun *run, guint row, const char *column)
{
  return cell_number (msp_test_table (run, "advisor", "ledger"), row, column);
}

static double
number_of (JsonNode *node)
{
  g_assert_true (JSON_NODE_HOLDS_VALUE (node));
  return json_node_get_double (node);
}

double
recoverable_us (JsonObject *finding)
{
  return number_of (json_object_get_member (finding, "recoverable_us"));
}

double
evidence_number (JsonObject *finding, const char *name)
{
  return number_of (msp_test_evidence (finding, name));
}

const char *
evidence_text (JsonObject *finding, const char *name)
{
  return json_node_get_string (msp_test_evidence (finding, name));
}

double
cell_number (JsonObject *table, guint row, const char *column)
{
  return number_of (msp_test_cell (table, row, column));
}

const char *
severity_of (JsonObject *finding)
{
  return json_object_get_string_member (finding, "severity");
}

gboolean
remedy_mentions (JsonObject *finding, const char *text)
{
  return strstr (json_object_get_string_member (finding, "remedy"), text) != NULL;
}
