/* The folders that msprof writes: slices, repeated exports, devices, iterations and raw data. */
#include "tests/readers/ascend-files.h"

#define RUN "PROF_000001_20260101100000000_A"
#define LATER_RUN "PROF_000001_20260101110000000_B"
#define OUT RUN "/mindstudio_profiler_output/"
#define RAW_SLICE "/device_0/data/stars_soc.data.0.slice_0"

/* clang-format off */
#define HARDWARE PROCESS ("9", "Ascend Hardware", "NPU 0")
#define ADD TASK ("9", "add", "100", "10", "AI_CORE")
#define MUL TASK ("9", "mul", "200", "20", "AI_CORE")
#define CALL SLICE ("7", "1", "AscendCL@aclrtFree", "90", "1", "'args':{'level':'acl'}")
#define ADD_ROW "0,1,2,add,Add,AI_CORE,100,10\n"
#define MUL_ROW "0,2,2,mul,Mul,AI_CORE,200,20\n"
#define TOTALS TOTALS_HEADER "0,Add,AI_CORE,1,10,10,10\n0,Mul,AI_CORE,1,20,20,20\n"
#define ITERATION(id, start, dur) \
  SLICE ("9", "77", "Iteration " id, start, dur, "'cat':'Iteration Time','args':{'Iteration ID':" id "}")

static void
test_slices_join_and_a_second_export_counts_once (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_json (dir, OUT "msprof_slice_0_20260101100101.json", "[" HARDWARE "," CALL "," ADD "]");
  put_json (dir, OUT "msprof_slice_1_20260101100102.json", "[" HARDWARE "," MUL "]");
  put (dir, OUT "op_summary_slice_0_20260101100103.csv", SUMMARY_HEADER ADD_ROW);
  put (dir, OUT "op_summary_slice_1_20260101100104.csv", SUMMARY_HEADER MUL_ROW);
  put (dir, OUT "op_statistic_20260101100104.csv", TOTALS);

  g_autoptr (MspLoaded) once = msp_test_load (dir);
  assert_compute (once, 0, 2, 30000);

  put_json (dir, OUT "msprof_20260102090000.json", "[" HARDWARE "," MUL "," ADD "," CALL "]");
  put (dir, OUT "op_summary_20260102090000.csv", SUMMARY_HEADER ADD_ROW MUL_ROW);
  put (dir, OUT "op_statistic_20260102090000.csv", TOTALS);
  put (dir, OUT "copy of the table.csv", SUMMARY_HEADER ADD_ROW MUL_ROW);

  g_autoptr (MspLoaded) twice = msp_test_load (dir);
  assert_quiet (twice);
  g_assert_cmpuint (msp_model_total_count (twice->model), ==, 1);
  for (int table = 0; table < MSP_N_TABLES; table++)
    msp_test_assert_same_table (once, twice, table);
}

static void
test_collective_reaches_into_the_next_slice (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_json (dir, OUT "msprof_slice_0_1.json",
            "[" SLICE ("8", "0", "hcom_allReduce__1_0_1", "100", "50", "'args':{}") "]");
  put_json (dir, OUT "msprof_slice_1_1.json",
            "[" ADD "," SLICE ("8", "1", "Notify_Wait", "120", "5", "'args':{'transport type':'LOCAL'}") "]");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpint (VALUE (loaded, COLLECTIVE_TASKS, "collective", 0), ==, 0);
}

static void
assert_two_devices (const char *trace, gint32 second_device)
{
  const char *dir = msp_test_scratch_dir ();

  put_json (dir, OUT "msprof_1.json", trace);
  put_json (dir, RUN "/analyze/communication.json", "{'hcom_a@1':{'Communication Time Info':{}}}");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpuint (msp_model_profile_count (loaded->model), ==, 2);
  assert_compute (loaded, 0, 1, 10000);
  assert_compute (loaded, 1, 1, 20000);
  g_assert_cmpint (msp_model_profile (loaded->model, 1)->device, ==, second_device);
  g_assert_cmpint (msp_model_profile (loaded->model, 1)->rank, ==, 1);
  g_assert_cmpint (msp_loaded_rows (loaded, 1, MSP_TABLE_HOST_EVENTS), ==, 1);
  g_assert_true (msp_loaded_says (loaded, "capture.ranks-assumed"));
  g_assert_true (msp_loaded_says (loaded, "file.device-unknown"));
}

static void
test_one_timeline_of_two_devices (void)
{
  assert_two_devices ("[" CALL "," ADD "," TASK ("8", "mul", "100", "20", "AI_CORE") ","
                      HARDWARE "," PROCESS ("8", "Ascend Hardware", "NPU 5") "]", 5);
  /* Host pid 7, order 8, devices 0 and 3. */
  assert_two_devices ("[" PROCESS ("7424", "Ascend Hardware", "NPU") ","
                      PROCESS ("7427", "Ascend Hardware", "NPU") "," CALL ","
                      TASK ("7424", "add", "100", "10", "AI_CORE") ","
                      TASK ("7427", "mul", "100", "20", "AI_CORE") "]", 3);
}

static void
test_ranks_follow_hosts_then_devices (void)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, "PROF_a/device_0/summary/op_summary_0_1_1.csv", SUMMARY_HEADER ADD_ROW);
  put_json (dir, "PROF_a/device_0/info.json.0", "{'rank_id':-1,'hostUid':'100'}");
  put (dir, "PROF_b/device_0/summary/op_summary_0_1_1.csv", SUMMARY_HEADER MUL_ROW);
  put_json (dir, "PROF_b/device_0/info.json.0", "{'rank_id':-1,'hostUid':'99'}");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->rank, ==, 0);
  assert_compute (loaded, 0, 1, 20000);
  assert_compute (loaded, 1, 1, 10000);
}

static void
test_old_timelines_are_iterations_of_one_profile (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_json (dir, RUN "/device_0/timeline/msprof_0_2_1.json", "[" HARDWARE "," ITERATION ("1", "95", "50") "," ADD "]");
  put_json (dir, RUN "/device_0/timeline/msprof_0_2_2.json", "[" HARDWARE "," ITERATION ("2", "195", "60") "," MUL "]");
  put_json (dir, RUN "/device_0/timeline/task_time_0_2_1.json", "[" HARDWARE "," ADD "]");
  put_json (dir, RUN "/device_0/timeline/step_trace_0_2_1.json", "[" ITERATION ("3", "295", "60") "]");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpuint (msp_model_total_count (loaded->model), ==, 1);
  assert_compute (loaded, 0, 2, 30000);
  g_assert_cmpint (ROWS (loaded, STEPS), ==, 2);
  g_assert_cmpint (VALUE (loaded, STEPS, "dur_ns", 1), ==, 60000);
  g_assert_cmpint (VALUE (loaded, KERNELS, "step", 1), ==, 2);
}

static void
test_marker_finds_its_device_side (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_json (dir, OUT "msprof_1.json",
            "[" HARDWARE "," ADD "," PROCESS ("5", "python3", "CPU") ","
            SLICE ("5", "5", "forward", "80", "15", "'args':{'event_type':'start/end','domain':'d'}") ","
            TASK ("9", "forward", "99", "12", "MsTx") ","
            FLOW ("s", "MsTx", "1", "5", "5", "80") "," FLOW ("f", "MsTx", "1", "9", "2", "99") "]");
  put (dir, OUT "msprof_tx_1.csv", "event_type,Start_time(us),End_time(us),message_type,message\n"
                                   "start/end,80.001,95,N/A,forward\n");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  assert_compute (loaded, 0, 1, 10000);
  g_assert_cmpint (ROWS (loaded, MARKERS), ==, 1);
  g_assert_cmpstr (TEXT (loaded, MARKERS, "domain", 0), ==, "d");
  g_assert_cmpint (VALUE (loaded, MARKERS, "dur_ns", 0), ==, 15000);
  g_assert_cmpint (VALUE (loaded, MARKERS, "device_dur_ns", 0), ==, 12000);
}

static void
test_tasks_that_the_kernel_table_lacks (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_json (dir, OUT "msprof_1.json", "[" HARDWARE "," ADD "," MUL ","
            TASK ("9", "KERNEL_AICPU", "10", "80", "KERNEL_AICPU") "]");
  put (dir, OUT "op_summary_1.csv", SUMMARY_HEADER ADD_ROW MUL_ROW);

  g_autoptr (MspLoaded) whole = msp_test_load (dir);
  assert_quiet (whole);
  assert_compute (whole, 0, 2, 30000);
  g_assert_cmpint (ROWS (whole, CONTROL_TASKS), ==, 1);

  put (dir, OUT "op_summary_1.csv", SUMMARY_HEADER ADD_ROW);
  g_autoptr (MspLoaded) excerpt = msp_test_load (dir);
  assert_compute (excerpt, 0, 2, 30000);
  g_assert_true (msp_loaded_says (excerpt, "table.kernels-unlisted"));
}
/* clang-format on */

static void
test_side_tables_fill_in_for_the_timeline (void)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, OUT "op_summary_1.csv", SUMMARY_HEADER ADD_ROW "0,2,2,cast,Cast,AI_CPU,200,20\n");
  put (dir, OUT "task_time_1.csv",
       "kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us)\n"
       "add,KERNEL_AICORE,2,1,10,99.999\nN/A,MEMCPY_ASYNC,2,3,5,120\n");
  put (dir, OUT "step_trace_20260101100101.csv",
       "Iteration ID,Iteration End(us),Iteration Time(us)\n1,150,60\n2,250,70\n3,350,70\n");
  put (dir, OUT "aicpu_20260101100101.csv",
       "Node,Compute_time(us),Dispatch_time(us),Stream ID,Task ID\nCast,15,N/A,2,2\n");
  put (dir, OUT "hbm_1.csv", "Device_id,Metric,Read(MB/s),Write(MB/s)\n0,Average,1.5,2\n");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  assert_quiet (loaded);
  assert_compute (loaded, 0, 2, 30000);
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COPY).count, ==, 1);
  g_assert_cmpint (ROWS (loaded, STEPS), ==, 2);
  g_assert_cmpint (VALUE (loaded, STEPS, "start_ns", 1), ==, 180000);
  g_assert_cmpstr (TEXT (loaded, KERNEL_COUNTERS, "name", 0), ==, "aicpu_compute_time(us)");
  g_assert_cmpint (VALUE (loaded, KERNEL_COUNTERS, "kernel", 0), ==, 2);
  g_assert_cmpstr (TEXT (loaded, COUNTER_SERIES, "resource", 1), ==, "HBM");
  g_assert_cmpstr (TEXT (loaded, COUNTER_SERIES, "measure", 1), ==, "Write(MB/s)");
}

static void
test_task_table_alone_keeps_unnamed_tasks (void)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, OUT "task_time_1.csv",
       "kernel_name,kernel_type,task_time(us),task_start(us)\n"
       "N/A,KERNEL_AICPU,10,100\nN/A,EVENT_WAIT,5,120\n");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  assert_compute (loaded, 0, 1, 10000);
}

static void
test_iterations_that_miss_the_work_are_no_steps (void)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, OUT "op_summary_1.csv", SUMMARY_HEADER ADD_ROW MUL_ROW);
  put (dir, OUT "step_trace.csv", "Iteration ID,Iteration End(us),Iteration Time(us)\n1,150,60\n");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_true (msp_loaded_says (loaded, "profile.iterations-unused"));
  g_assert_cmpint (VALUE (loaded, STEPS, "computing_ns", 0), ==, 30000);
}

static void
test_raw_folder_alone_is_refused_with_its_command (void)
{
  static const char *const cases[][2] = {
    { RUN RAW_SLICE, "msprof --export=on --output=" RUN " &&" },
    { "w_1_ascend_pt/" RUN RAW_SLICE,
      "from torch_npu.profiler.profiler import analyse; analyse('w_1_ascend_pt')" },
    { "renamed/FRAMEWORK/torch.op_range", "analyse('renamed')" },
    { "w_1_ascend_ms/" RUN RAW_SLICE, "from mindspore.profiler.profiler import analyse" },
    { "it's_ascend_pt/" RUN RAW_SLICE, "analyse('FOLDER')" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *dir = msp_test_scratch_dir ();

      /* It would load if it were opened. */
      put (dir, cases[i][0], SUMMARY_HEADER ADD_ROW);

      g_autofree char *tar = msp_test_pack (dir, "raw.tar.gz", FALSE);
      g_autoptr (MspLoaded) loaded = msp_test_try_load (i % 2 == 0 ? dir : tar, NULL);
      g_assert_null (loaded->model);
      g_assert_nonnull (strstr (loaded->error->message, cases[i][1]));
    }
}

static void
test_unusable_newest_run_is_named (void)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, OUT "op_summary_1.csv", SUMMARY_HEADER ADD_ROW);
  put (dir, RUN RAW_SLICE, "raw");
  g_autoptr (MspLoaded) exported = msp_test_load (dir);
  assert_quiet (exported);

  put (dir, LATER_RUN "/mindstudio_profiler_output/op_summary_1.csv", "");
  g_autoptr (MspLoaded) empty = msp_test_load (dir);
  g_assert_true (msp_loaded_says (empty, "capture.newest-unusable"));
  g_assert_false (msp_loaded_says (empty, "profile.never-exported"));

  put (dir, LATER_RUN RAW_SLICE, "raw");
  g_autoptr (MspLoaded) raw = msp_test_load (dir);
  g_assert_true (msp_loaded_says (raw, "capture.newest-unusable"));
  g_assert_true (msp_loaded_says (raw, "profile.never-exported"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/msprof/slices-join-and-a-second-export-counts-once",
                   test_slices_join_and_a_second_export_counts_once);
  g_test_add_func ("/msprof/one-timeline-of-two-devices", test_one_timeline_of_two_devices);
  g_test_add_func ("/msprof/ranks-follow-hosts-then-devices", test_ranks_follow_hosts_then_devices);
  g_test_add_func ("/msprof/old-timelines-are-iterations-of-one-profile",
                   test_old_timelines_are_iterations_of_one_profile);
  g_test_add_func ("/msprof/marker-finds-its-device-side", test_marker_finds_its_device_side);
  g_test_add_func ("/msprof/tasks-that-the-kernel-table-lacks",
                   test_tasks_that_the_kernel_table_lacks);
  g_test_add_func ("/msprof/side-tables-fill-in-for-the-timeline",
                   test_side_tables_fill_in_for_the_timeline);
  g_test_add_func ("/msprof/iterations-that-miss-the-work-are-no-steps",
                   test_iterations_that_miss_the_work_are_no_steps);
  g_test_add_func ("/msprof/raw-folder-alone-is-refused-with-its-command",
                   test_raw_folder_alone_is_refused_with_its_command);
  g_test_add_func ("/msprof/unusable-newest-run-is-named", test_unusable_newest_run_is_named);
  g_test_add_func ("/msprof/collective-reaches-into-the-next-slice",
                   test_collective_reaches_into_the_next_slice);
  g_test_add_func ("/msprof/task-table-alone-keeps-unnamed-tasks",
                   test_task_table_alone_keeps_unnamed_tasks);
  return g_test_run ();
}
