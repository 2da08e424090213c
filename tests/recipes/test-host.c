/* The recipes on the host's calls and marks, against jobs with known answers. */
#include "tests/recipes/support.h"

#include <math.h>

#define MARKER_TABLE                                                                               \
  "CREATE TABLE MSTX_EVENTS (startNs, endNs, eventType, message, globalTid, connectionId, "        \
  "domainId);"                                                                                     \
  "INSERT INTO STRING_IDS VALUES (9001, 'load_start'), (9002, 'load_stop'), (9003, 'outer'), "     \
  "(9004, 'inner');"
#define FROM_STEP(rows)                                                                            \
  " FROM (VALUES " rows "), (SELECT startNs AS zero FROM STEP_TIME WHERE id = 2);"
#define ADD_MARKERS(rows)                                                                          \
  "INSERT INTO MSTX_EVENTS SELECT zero + column1, zero + column2, column3, column4, column5,"      \
  " column6, NULL" FROM_STEP (rows)
#define ADD_DEVICE_SIDES(rows)                                                                     \
  "INSERT INTO TASK (startNs, endNs, deviceId, connectionId)"                                      \
  " SELECT zero + column1, zero + column1, 1, column2" FROM_STEP (rows)
#define ADD_FRAMEWORK_SIDES(rows)                                                                  \
  "INSERT INTO PYTORCH_API (startNs, endNs, connectionId, name)"                                   \
  " SELECT zero + column1, zero + column1, column2, 9001" FROM_STEP (rows)

static void
test_quantiles_and_deviation_are_those_of_all_calls (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);

#define ADD_CALLS(rows)                                                                            \
  "INSERT INTO STRING_IDS VALUES (9000, 'aclrtProbe');"                                            \
  "INSERT INTO CANN_API (startNs, endNs, type, globalTid, name)"                                   \
  " SELECT zero, zero + column1, 20000, 77, 9000" FROM_STEP (rows)

  edit_rank (job, 0, ADD_CALLS ("(10), (20), (30)"));
  edit_rank (job, 1, ADD_CALLS ("(10), (130)"));

  g_autoptr (Cells) cells =
      take_cells (RUN_RECIPE ("cann_api_sum", job), "", KEYS ("name", "rank"));

  g_assert_cmpfloat (cells_number (cells, "CannApiSumRank/aclrtProbe|1/stdev"), ==, 60);
  g_assert_cmpfloat (cells_number (cells, "CannApiSum/aclrtProbe/Q1Ns"), ==, 10);
  g_assert_cmpfloat (cells_number (cells, "CannApiSum/aclrtProbe/medNs"), ==, 20);
  g_assert_cmpfloat (cells_number (cells, "CannApiSum/aclrtProbe/Q3Ns"), ==, 30);
  g_assert_cmpfloat_with_epsilon (cells_number (cells, "CannApiSum/aclrtProbe/stdev"),
                                  sqrt (10400.0 / 5), 0.05);
  g_assert_cmpstr (cells_text (cells, "CannApiSum/aclrtProbe/minRank"), ==, "0, 1");
  g_assert_cmpstr (cells_text (cells, "CannApiSum/aclrtProbe/maxRank"), ==, "1");
}

static void
test_marks_pair_up_on_their_thread (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);

  edit_rank (job, 1, MARKER_TABLE);
  edit_rank (job, 1,
             ADD_MARKERS ("(100, 100, 3, 9001, 7, 70001), (300, 300, 3, 9002, 8, 70003), "
                          "(600, 600, 3, 9002, 7, 70002)"));
  edit_rank (job, 1, ADD_DEVICE_SIDES ("(1000, 70001), (3000, 70002)"));
  edit_rank (job, 1, ADD_FRAMEWORK_SIDES ("(10, 80001), (50, 80002)"));
  edit_rank (job, 1, "INSERT INTO CONNECTION_IDS VALUES (80001, 70001), (80002, 70002)");

  MspTestRun *run = RUN_RECIPE ("mstx_sum", job);

  g_assert_nonnull (strstr (run->out, "Rows are missing for ranks 0."));

  g_autoptr (Cells) cells = take_cells (run, "", KEYS ("Name", "StepId"));

  g_assert_cmpfloat (cells_number (cells, "MSTXMarkStats/load|2/FrameworkDurationNs"), ==, 40);
  g_assert_cmpfloat (cells_number (cells, "MSTXMarkStats/load|2/CannDurationNs"), ==, 500);
  g_assert_cmpfloat (cells_number (cells, "MSTXMarkStats/load|2/DeviceDurationNs"), ==, 2000);
}

static void
test_ranges_without_a_device_side_give_host_times (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);

  assert_lacks (RUN_RECIPE ("mstx_sum", job), "mstx");
  edit_rank (job, 0,
             MARKER_TABLE ADD_MARKERS ("(0, 1000, 2, 9003, 7, NULL), (100, 200, 2, 9004, 7, NULL), "
                                       "(300, 700, 2, 9004, 8, NULL)"));
  edit_rank (job, 1, MARKER_TABLE ADD_MARKERS ("(0, 3000, 2, 9003, 7, NULL)"));

  g_autoptr (Cells) cells = take_cells (RUN_RECIPE ("mstx_sum", job), "", KEYS ("Name", "Rank"));

  g_assert_cmpfloat (cells_number (cells, "MSTXMarkStats/outer::inner_0|0/CannDurationNs"), ==,
                     100);
  g_assert_cmpfloat (cells_number (cells, "MSTXMarkStats/outer::inner_1|0/CannDurationNs"), ==,
                     400);
  g_assert_cmpstr (cells_text (cells, "MSTXMarkStats/outer|1/DeviceDurationNs"), ==, "");
  g_assert_cmpfloat (cells_number (cells, "MSTXAllCannStats/outer/MaxRank"), ==, 1);
  g_assert_cmpfloat (cells_number (cells, "MSTXAllCannStats/outer/Dispersion(%%)"), ==, 12.5);
  g_assert_cmpuint (cells_count (cells, "MSTXAllDeviceStats/*"), ==, 0);
}

static void
test_export_lists_every_kernel_in_every_format (void)
{
  MspSampleOptions options = small_job (2);

  options.steps = 1;

  g_autoptr (MspSample) job = msp_sample_new (&options, NULL);
  const MspSampleStep *truth = msp_sample_step (job, 0, 1);

  for (MspSampleFormat format = MSP_SAMPLE_TEXT; format <= MSP_SAMPLE_KINETO; format++)
    {
      g_autoptr (MspTestRun) run =
          msp_test_run ("--plugins", "export_summary", write_sample (job, format, "job.zip"), NULL);
      JsonObject *files = msp_test_table (run, "export_summary", "files");
      g_autofree char *path = g_build_filename (
          run->output_dir, json_node_get_string (msp_test_cell (files, 0, "file")), NULL);
      g_autofree char *dir = g_path_get_dirname (path);
      g_autoptr (Cells) cells = cells_read_by (dir, KEYS ("task_start_time", "API Name"));

      g_assert_cmpuint (msp_test_row_count (files), ==, 4);
      g_assert_cmpuint (cells_count (cells, "kernel_details/*/op_name"), ==,
                        truth->kernels + truth->communication_ops);
      g_assert_cmpuint (cells_count (cells, "api_statistic/*aunch*/Count"), >, 0);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/host/quantiles-and-deviation-are-those-of-all-calls",
                   test_quantiles_and_deviation_are_those_of_all_calls);
  g_test_add_func ("/host/marks-pair-up-on-their-thread", test_marks_pair_up_on_their_thread);
  g_test_add_func ("/host/ranges-without-a-device-side-give-host-times",
                   test_ranges_without_a_device_side_give_host_times);
  g_test_add_func ("/host/export-lists-every-kernel-in-every-format",
                   test_export_lists_every_kernel_in_every_format);
  return g_test_run ();
}
