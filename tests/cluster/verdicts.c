#include "verdicts.h"

#include "tests/support/support.h"

MspTestRun *
analyze_sample (const MspSample *sample, MspSampleFormat format, const char *plugins)
{
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), "job", NULL);
  g_autoptr (GError) error = NULL;

  msp_sample_write (sample, format, path, &error);
  g_assert_no_error (error);

  MspTestRun *run = msp_test_run ("--plugins", plugins, "--format", "json", path, NULL);
  msp_test_assert_exit (run, 0);
  return run;
}

JsonObject *
finding_at (const MspTestRun *run, guint position)
{
  JsonArray *findings = json_object_get_array_member (run->report, "findings");

  return position < json_array_get_length (findings)
             ? json_array_get_object_element (findings, position)
             : NULL;
}

const char *
evidence_text (JsonObject *finding, const char *name)
{
  return json_object_get_string_member_with_default (
      json_object_get_object_member (finding, "evidence"), name, "");
}

double
evidence_number (JsonObject *finding, const char *name)
{
  return json_node_get_double (msp_test_evidence (finding, name));
}

double
recoverable_us (JsonObject *finding)
{
  return json_object_get_double_member_with_default (finding, "recoverable_us", 0);
}

static gboolean
holds (JsonObject *table, guint row, const char *column, int value)
{
  JsonNode *cell = msp_test_cell (table, row, column);

  return !json_node_is_null (cell) && json_node_get_int (cell) == value;
}

double
sum_rows (const MspTestRun *run, const char *table_name, const char *column, int rank, int peer)
{
  JsonObject *table = msp_test_table (run, "cluster", table_name);
  double sum = 0;

  for (guint row = 0; row < msp_test_row_count (table); row++)
    if (holds (table, row, "rank", rank) && (peer < 0 || holds (table, row, "peer_rank", peer)))
      sum += json_node_get_double (msp_test_cell (table, row, column));
  return sum;
}
