/* MindSpore's older folders, in files made for these tests. */
#include "core/base/error.h"
#include "tests/readers/shorthand.h"

#define SLICE(name, pid, tid, ts, dur, rest)                                                       \
  "{'ph':'X','name':'" name "','pid':" #pid ",'tid':" #tid ",'ts':" #ts ",'dur':" #dur rest "}"

/* clang-format off */

#define MATMUL(ts) SLICE ("MatMul-op1", 5, 2, ts, 30, \
  ",'args':{'type':'MatMul','fullname':'Default/MatMul-op1'," \
  "'input_0':{'data_type':'NUMBER_TYPE_FLOAT16','shape':'2,3'},'input_1':{'shape':'3,4'}}")
#define REDUCE(ts) SLICE ("stream_3_parallel_0", 10000, 3, ts, 20, "")

/* Four steps of 100 us, of which the kernels cover two and a part. */
static const char *
write_ascend_folder (void)
{
  const char *folder = msp_test_scratch_dir ();

  put_json (folder, "profiler/timeline_display_5.json",
    "[" MATMUL (0) "," REDUCE (40) "," MATMUL (100) "," REDUCE (140) "," MATMUL (200) ","
    REDUCE (240) "," REDUCE (340) "," SLICE ("GetNext-op2", 9000, 1, 70, 5, "") ","
    SLICE ("Default", 5, 100001, 0, 90, ",'scope_level':0") ","
    SLICE ("merged", 12000, 7999, 0, 30, "") "]");
  put (folder, "profiler/step_trace_raw_5_detail_time.csv",
    "step_num,start_point,end_point,total\n1,7000000,7010000,10000\n2,7010000,7020000,10000\n"
    "3,7020000,7030000,10000\n4,7030000,7040000,10000\n-,7015000,7025000,10000\n");
  put (folder, "profiler/aicore_intermediate_5_type.csv",
    "op_type,execution_time,execution_frequency,percent\nMatMul,0.09,3,100\n");
  put (folder, "profiler/output_timeline_data_5.txt",
    "op_name, stream_id, start_time(ms), duration(ms)\nDefault/MatMul-op1,2,70.0,0.03\n");
  return folder;
}

static void
test_ascend (void)
{
  const char *folder = write_ascend_folder ();

  put (folder, "profiler/min_cycle_counter_5.txt", "7000000.0");
  g_autoptr (MspLoaded) loaded = msp_test_load (folder);

  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, 0);
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->device, ==, 5);
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMPUTE).sum, ==, 95000);
  g_assert_cmpstr (TEXT (loaded, KERNELS, "input_shapes", 0), ==, "2,3;3,4");
  g_assert_cmpstr (TEXT (loaded, KERNELS, "input_types", 0), ==, "FLOAT16;");
  g_assert_cmpstr (TEXT (loaded, KERNELS, "core", 2), ==, "AI_CPU");
  g_assert_cmpstr (TEXT (loaded, KERNELS, "type", 2), ==, "GetNext");
  g_assert_cmpint (ROWS (loaded, STEPS), ==, 2);
  g_assert_true (msp_loaded_says (loaded, "mindspore.timeline-short"));
  g_assert_cmpint (VALUE (loaded, STEPS, "dur_ns", 1), ==, 100000);
  g_assert_cmpint (VALUE (loaded, STEPS, "ledger_compute_ns", 1), ==, 30000);
  g_assert_cmpint (VALUE (loaded, STEPS, "ledger_communication_ns", 1), ==, 20000);
  g_assert_cmpint (VALUE (loaded, OP_TOTALS, "total_ns", 0), ==, 90000);
}

static void
test_steps_on_an_unknown_clock_are_left_out (void)
{
  g_autoptr (MspLoaded) loaded = msp_test_load (write_ascend_folder ());

  g_assert_true (msp_loaded_says (loaded, "mindspore.steps-unplaced"));
  g_assert_cmpint (ROWS (loaded, STEPS), ==, 1);
  g_assert_cmpint (VALUE (loaded, STEPS, "computing_ns", 0), ==, 95000);
}

#define GPU_OP(ts, kernel_ts) SLICE ("Add-op0", 0, 100002, ts, 20, "") "," \
  SLICE ("add_kernel", 0, 7, kernel_ts, 4, ",'args':{'type':'cuLaunchKernel','op_full_name':'Default/Add-op0'}")

static void
test_gpu_ranks_in_one_folder (void)
{
  const char *folder = msp_test_scratch_dir ();

  for (int rank = 0; rank < 2; rank++)
    {
      g_autofree char *timeline = g_strdup_printf ("p/gpu_timeline_display_%d.json", rank);
      g_autofree char *info = g_strdup_printf ("p/profiler_info_%d.json", rank);
      g_autofree char *version = g_strdup_printf ("{'ms_version':'2.%d'}", rank);

      put_json (folder, timeline,
        "[" GPU_OP (10, 12) "," GPU_OP (110, 112) "," SLICE ("1", 0, 100000, 10, 20, "") ","
        SLICE ("2", 0, 100000, 10, 120, "") "]");
      put_json (folder, info, version);
    }
  put (folder, "p/gpu_op_type_info_0.csv", "op_type,type_occurrences,total_time(us)\nAdd,2,40\n");
  put (folder, "p/host_info/host_memory_0.csv", "tid,memory_usage(kB),time_stamp(us)\n1,2048,15\n");
  g_autoptr (MspLoaded) loaded = msp_test_load (folder);

  g_assert_cmpuint (msp_model_profile_count (loaded->model), ==, 2);
  g_assert_false (msp_loaded_says (loaded, "capture.newest-chosen"));
  g_assert_cmpint (msp_model_profile (loaded->model, 1)->rank, ==, 1);
  g_assert_cmpstr (metadata_of (loaded, 1, "framework_version"), ==, "2.1");
  g_assert_cmpstr (msp_model_profile (loaded->model, 0)->platform, ==, "cuda");
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMPUTE).sum, ==, 8000);
  g_assert_cmpstr (linked_name (loaded, MSP_TABLE_KERNELS, "op", 1), ==, "Add-op0");
  g_assert_cmpint (VALUE (loaded, KERNELS, "step", 1), ==, 2);
  g_assert_cmpint (VALUE (loaded, STEPS, "dur_ns", 1), ==, 100000);
  g_assert_cmpint (VALUE (loaded, OP_TOTALS, "total_ns", 0), ==, 40000);
  g_assert_cmpint (VALUE (loaded, SYSTEM_COUNTERS, "start_ns", 0), ==, 15000);
  g_assert_cmpint (msp_loaded_rows (loaded, 1, MSP_TABLE_OP_TOTALS), ==, 0);
}

static void
test_cpu (void)
{
  const char *folder = msp_test_scratch_dir ();

  put (folder, "cpu_op_type_info_0.csv",
    "op_type,type_occurrences,execution_frequency(per-step),total_compute_time\nMul,2,1,0.5\n");
  g_autoptr (MspLoaded) totals_only = msp_test_load (folder);
  g_assert_cmpstr (msp_model_profile (totals_only->model, 0)->platform, ==, "cpu");
  g_assert_cmpint (VALUE (totals_only, OP_TOTALS, "total_ns", 0), ==, 500000);
  g_assert_cmpint (VALUE (totals_only, OP_TOTALS, "call_count", 0), ==, 2);

  put (folder, "cpu_op_execute_timestamp_0.txt",
    "Default/Mul-op1;HostCpuOps;1000,0.2 900000,0.3,77 12\n");
  g_autoptr (MspLoaded) loaded = msp_test_load (folder);
  g_assert_cmpint (ROWS (loaded, HOST_EVENTS), ==, 2);
  g_assert_cmpint (VALUE (loaded, HOST_EVENTS, "dur_ns", 1), ==, 300000);
  g_assert_cmpint (ROWS (loaded, OP_TOTALS), ==, 1);
  g_assert_true (msp_loaded_says (loaded, "mindspore.bad-runs"));
}

/* clang-format on */

static void
test_cpu_lines_have_a_limit (void)
{
  const char *folder = msp_test_scratch_dir ();
  g_autoptr (GString) text = g_string_new ("Add-op0;HostCpuOps;500,0.1 \r\n\nMul-op1;HostCpuOps;");
  MspLoadOptions options = msp_load_options_default ();

  for (int run = 1; run <= 10000; run++)
    g_string_append_printf (text, "%d000000,0.2 ", run);
  put (folder, "cpu_op_execute_timestamp_0.txt", text->str);

  options.limits.string_bytes = text->len;
  g_autoptr (MspLoaded) loaded = msp_test_try_load (folder, &options);
  g_assert_no_error (loaded->error);
  g_assert_cmpint (ROWS (loaded, HOST_EVENTS), ==, 10001);
  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, 0);

  options.limits.string_bytes = text->len / 2;
  g_autoptr (MspLoaded) refused = msp_test_try_load (folder, &options);
  g_assert_error (refused->error, MSP_ERROR, MSP_ERROR_LIMIT);
  g_assert_nonnull (strstr (refused->error->message, "timestamp_0.txt: a line at byte 30"));
  g_assert_nonnull (strstr (refused->error->message, "string-bytes"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mindspore/ascend", test_ascend);
  g_test_add_func ("/mindspore/steps-on-an-unknown-clock-are-left-out",
                   test_steps_on_an_unknown_clock_are_left_out);
  g_test_add_func ("/mindspore/gpu-ranks-in-one-folder", test_gpu_ranks_in_one_folder);
  g_test_add_func ("/mindspore/cpu", test_cpu);
  g_test_add_func ("/mindspore/cpu-lines-have-a-limit", test_cpu_lines_have_a_limit);
  return g_test_run ();
}
