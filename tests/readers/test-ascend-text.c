/* The Ascend text reader, on generated jobs and on small files that each show one trap. */
#include "sdk/sample/sample.h"
#include "tests/readers/load-support.h"

#define KERNEL_HEADER "Name,Accelerator Core,Start Time(us),Duration(us)\n"
#define HARDWARE_NAME                                                                              \
  "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":9,\"args\":{\"name\":\"Ascend Hardware\"}}"
#define TASK(name, start, dur, type)                                                               \
  "{\"ph\":\"X\",\"name\":\"" name "\",\"pid\":9,\"tid\":2,\"ts\":\"" start "\",\"dur\":" dur      \
  ",\"args\":{\"Task Type\":\"" type "\",\"connection_id\":7}}"

static MspLoaded *
load_files (const char *trace, const char *kernel_table)
{
  const char *dir = msp_test_scratch_dir ();

  if (trace != NULL)
    g_free (msp_test_write_file (dir, "trace_view.json", trace));
  if (kernel_table != NULL)
    g_free (msp_test_write_file (dir, "kernel_details.csv", kernel_table));
  return msp_test_load (dir);
}

static gint64
step_value (const MspLoaded *loaded, guint profile, const char *column, gint64 row)
{
  return msp_loaded_integer (loaded, profile, MSP_TABLE_STEPS, column, row);
}

static void
assert_step_is_true (const MspLoaded *loaded, guint rank, gint64 row, const MspSampleStep *truth)
{
  gint64 ledger_ns = step_value (loaded, rank, "ledger_compute_ns", row)
                     + step_value (loaded, rank, "ledger_communication_ns", row)
                     + step_value (loaded, rank, "ledger_copy_ns", row)
                     + step_value (loaded, rank, "ledger_idle_ns", row);

  g_assert_cmpint (step_value (loaded, rank, "dur_ns", row), ==, truth->step_ns);
  g_assert_cmpint (step_value (loaded, rank, "computing_ns", row), ==, truth->computing_ns);
  g_assert_cmpint (step_value (loaded, rank, "communication_ns", row), ==, truth->communication_ns);
  g_assert_cmpint (step_value (loaded, rank, "overlapped_ns", row), ==, truth->overlapped_ns);
  g_assert_cmpint (step_value (loaded, rank, "free_ns", row), ==, truth->free_ns);
  g_assert_cmpint (step_value (loaded, rank, "bubble_ns", row), ==, truth->bubble_ns);
  g_assert_cmpint (step_value (loaded, rank, "preparing_ns", row), ==, truth->preparing_ns);
  g_assert_cmpint (ledger_ns, ==, truth->step_ns);
}

static void
test_generated_job_matches_its_truth (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  const char *dir = msp_test_scratch_dir ();

  options.ranks = 8;
  options.tensor_parallel = 2;
  options.pipeline_parallel = 2;
  options.ranks_per_host = 4;

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  g_assert_true (msp_sample_write (sample, MSP_SAMPLE_TEXT, dir, NULL));

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpuint (msp_diagnostics_list (loaded->diagnostics)->len, ==, 0);
  g_assert_cmpuint (msp_model_profile_count (loaded->model), ==, 8);
  for (guint rank = 0; rank < 8; rank++)
    {
      gint64 kernels = msp_loaded_rows (loaded, rank, MSP_TABLE_KERNELS);

      for (int step = 1; step <= options.steps; step++)
        assert_step_is_true (loaded, rank, step - 1, msp_sample_step (sample, (int)rank, step));
      g_assert_cmpint (msp_loaded_known (loaded, rank, MSP_TABLE_KERNELS, "launch"), ==, kernels);
      g_assert_cmpint (msp_loaded_known (loaded, rank, MSP_TABLE_KERNELS, "op"), ==, kernels);
      g_assert_cmpint (msp_loaded_known (loaded, rank, MSP_TABLE_PEER_WAITS, "peer_rank"), ==,
                       msp_loaded_rows (loaded, rank, MSP_TABLE_PEER_WAITS));
    }
}

static void
test_nanoseconds_survive (void)
{
  g_autoptr (MspLoaded) loaded =
      load_files ("[" TASK ("A", "1750000000123456.380", "1.239", "AI_CORE") "," TASK (
                      "B", "1750000000123457.620", "1", "AI_CORE") "," HARDWARE_NAME "]",
                  NULL);

  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_KERNELS, "start_ns", 0), ==,
                   1750000000123456380);
  g_assert_cmpint (step_value (loaded, 0, "computing_ns", 0), ==, 2239);
  g_assert_cmpint (step_value (loaded, 0, "free_ns", 0), ==, 1);
}

static void
test_table_and_timeline_give_one_row (void)
{
  g_autoptr (MspLoaded) loaded = load_files (
      "[" TASK ("Add", "100.001", "5.0004", "NEW_TYPE") "," TASK (
          "EVENT_WAIT", "110", "3", "EVENT_WAIT_SQE") "," TASK ("SDMA", "120", "9", "SDMA") "]",
      KERNEL_HEADER "Scope/Add,AI_VECTOR_CORE,100.000\t,5.000\n");

  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_KERNELS), ==, 1);
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_KERNELS, "name", 0), ==, "Scope/Add");
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_KERNELS, "connection_id", 0), ==, 7);
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_CONTROL_TASKS), ==, 1);
}

static void
test_timeline_restores_rounded_starts (void)
{
  static const char table[] = KERNEL_HEADER "A,AI_CORE,1.75E+15,5\nA,AI_CORE,1.75E+15,7\n";
  g_autoptr (MspLoaded) alone = load_files (NULL, table);
  g_autoptr (MspLoaded) joined =
      load_files ("[" TASK ("A", "1750000000000100", "5",
                            "AI_CORE") "," TASK ("A", "1750000000000200", "7", "AI_CORE") "]",
                  table);

  g_assert_true (msp_loaded_says (alone, "table.times-rounded"));
  g_assert_cmpint (msp_loaded_kernels (alone, 0, MSP_KERNEL_COMPUTE).sum, ==, 12000);
  g_assert_cmpint (step_value (alone, 0, "computing_ns", 0), ==, MSP_NULL_I64);
  g_assert_cmpint (msp_loaded_rows (joined, 0, MSP_TABLE_KERNELS), ==, 2);
  g_assert_cmpint (step_value (joined, 0, "free_ns", 0), ==, 95000);
}

static void
test_carrier_kernels_are_not_compute (void)
{
  g_autoptr (MspLoaded) loaded =
      load_files (NULL, KERNEL_HEADER "hcom_allReduce__1_0_1,COMMUNICATION,100,50\n"
                                      "allreduceAicpuKernel,AI_CPU,99,52\nAdd,AI_CORE,200,10\n");

  g_assert_cmpint (step_value (loaded, 0, "computing_ns", 0), ==, 10000);
  g_assert_cmpint (step_value (loaded, 0, "uncovered_ns", 0), ==, 50000);
}

static void
test_short_kernel_table_yields_to_step_table (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_write_file (dir, "kernel_details.csv", KERNEL_HEADER "A,AI_CORE,100,50\n"));
  g_free (msp_test_write_file (dir, "step_trace_time.csv",
                               "Step,Computing,Communication(Not Overlapped),Free,Stage\n"
                               ",900,0,100,1000\n"));

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_true (msp_loaded_says (loaded, "model.kernels-missing"));
  g_assert_cmpint (step_value (loaded, 0, "computing_ns", 0), ==, 900000);
  g_assert_cmpuint (msp_model_profile (loaded->model, 0)->damage_count, ==, 1);
}

static void
test_uneven_row_loses_only_its_details (void)
{
  g_autoptr (MspLoaded) loaded =
      load_files (NULL, "Name,Start Time(us),Duration(us),Block Dim,Input Shapes\n"
                        "A,100,5,\"\"\"2,3\"\"\"\nB,200,5,8,\"\"\"2,3\"\"\"\n");

  g_assert_true (msp_loaded_says (loaded, "table.uneven-rows"));
  g_assert_null (msp_loaded_text (loaded, 0, MSP_TABLE_KERNELS, "input_shapes", 0));
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_KERNELS, "input_shapes", 1), ==, "2,3");
}

static void
test_app_module_is_not_the_process (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_write_file (
      dir, "memory_record.csv",
      "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB)\nAPP,100,,12\n"));
  g_free (msp_test_write_file (dir, "npu_module_mem.csv",
                               "Component,Timestamp(us),Total Reserved(MB)\nAPP,200,10\n"));

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_MEMORY_SAMPLES, "component", 0), ==,
                   "APP");
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_MEMORY_SAMPLES, "component", 1), ==,
                   "APP_POOL");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ascend-text/generated-job-matches-its-truth",
                   test_generated_job_matches_its_truth);
  g_test_add_func ("/ascend-text/nanoseconds-survive", test_nanoseconds_survive);
  g_test_add_func ("/ascend-text/table-and-timeline-give-one-row",
                   test_table_and_timeline_give_one_row);
  g_test_add_func ("/ascend-text/timeline-restores-rounded-starts",
                   test_timeline_restores_rounded_starts);
  g_test_add_func ("/ascend-text/carrier-kernels-are-not-compute",
                   test_carrier_kernels_are_not_compute);
  g_test_add_func ("/ascend-text/short-kernel-table-yields-to-step-table",
                   test_short_kernel_table_yields_to_step_table);
  g_test_add_func ("/ascend-text/uneven-row-loses-only-its-details",
                   test_uneven_row_loses_only_its_details);
  g_test_add_func ("/ascend-text/app-module-is-not-the-process",
                   test_app_module_is_not_the_process);
  return g_test_run ();
}
