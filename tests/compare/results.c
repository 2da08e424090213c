#include "results.h"

#include <math.h>

MspSample *
write_job (const MspSampleOptions *options, const char *dir)
{
  g_autoptr (GError) error = NULL;
  MspSample *sample = msp_sample_new (options, &error);

  g_assert_no_error (error);
  msp_sample_write (sample, MSP_SAMPLE_TEXT, dir, &error);
  g_assert_no_error (error);
  g_test_queue_destroy ((GDestroyNotify)msp_sample_free, sample);
  return sample;
}

const char *
new_job (const MspSampleOptions *options)
{
  const char *dir = msp_test_scratch_dir ();

  write_job (options, dir);
  return dir;
}

const char *
new_profile (const char *table)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_write_file (dir, "kernel_details.csv", table));
  return dir;
}

MspTestRun *
run_compare (const char *input, const char *baseline, const char *setting)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add (builder, "--plugins=compare");
  if (baseline != NULL)
    {
      g_strv_builder_add (builder, "--baseline");
      g_strv_builder_add (builder, baseline);
    }
  if (setting != NULL)
    {
      g_strv_builder_add (builder, "--set");
      g_strv_builder_add (builder, setting);
    }
  g_strv_builder_add (builder, input);

  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  MspTestRun *run = msp_test_runv ((const char *const *)arguments);
  msp_test_assert_exit (run, 0);
  return run;
}

JsonObject *
difference (const MspTestRun *run, const char *base)
{
  JsonObject *finding = msp_test_finding (run, "compare.difference");

  g_assert_nonnull (finding);
  g_assert_cmpstr (json_node_get_string (msp_test_evidence (finding, "base")), ==, base);

  g_assert_null (strchr (json_object_get_string_member (finding, "title"), '{'));
  g_assert_null (strchr (json_object_get_string_member (finding, "remedy"), '{'));
  return finding;
}

double
evidence_number (JsonObject *finding, const char *name)
{
  return json_node_get_double (msp_test_evidence (finding, name));
}

double
number_at (JsonObject *table, int row, const char *column)
{
  g_assert_cmpint (row, >=, 0);

  JsonNode *cell = msp_test_cell (table, (guint)row, column);
  return JSON_NODE_HOLDS_NULL (cell) ? NAN : json_node_get_double (cell);
}

double
figure (const MspTestRun *run, const char *table, const char *name, const char *column)
{
  JsonObject *found = msp_test_table (run, "compare", table);

  g_assert_nonnull (found);

  JsonObject *first =
      json_array_get_object_element (json_object_get_array_member (found, "columns"), 0);
  int row = msp_test_find_row (found, json_object_get_string_member (first, "name"), name);

  if (row < 0)
    g_error ("the table %s has no row %s", table, name);
  return number_at (found, row, column);
}

void
assert_says (JsonObject *finding, const char *member, const char *words)
{
  const char *text = json_object_get_string_member (finding, member);

  if (strstr (text, words) == NULL)
    g_error ("\"%s\" lacks \"%s\"", text, words);
}
