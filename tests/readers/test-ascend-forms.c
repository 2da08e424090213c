/* MindSpore's and msMonitor's files, workbooks, and tables that other programs have been at. */
#include "tests/readers/ascend-files.h"

#include <xlsxwriter.h>

#define MINDSPORE_OUT "h_1_20260101100000000_ascend_ms/ASCEND_PROFILER_OUTPUT/"
#define KERNEL_HEADER "Name,Type,Accelerator Core,Start Time(us),Duration(us)"

/* clang-format off */
#define MONITOR_KERNEL(name, start, end, id) \
  "{'kind':'Kernel','name':'" name "','startNs':" start ",'endNs':" end ",'correlationId':" id \
  ",'deviceId':2,'streamId':4,'type':'KERNEL_AIVEC'}\n"

static void
test_mindspore_folder (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_json (dir, MINDSPORE_OUT "../profiler_info_3.json",
            "{'ms_version':'2.7','profiler_parameters':{'profiler_level':'Level1'}}");
  put_json (dir, MINDSPORE_OUT "trace_view.json",
            "[" SLICE ("1", "1", "ProfilerStep#4", "50", "100", "'args':{}") ","
            SLICE ("1", "1", "PynativeFramework::LaunchTask::Add", "60", "5", "'args':{}") ","
            SLICE ("3", "0", "Default", "100", "10", "'args':{}") ","
            TASK ("9", "add", "100", "10", "AI_CORE") ","
            FLOW ("s", "async_npu", "k1", "1", "1", "60") "," FLOW ("f", "async_npu", "k1", "9", "2", "100") ","
            PROCESS ("1", "MindSpore", "CPU") "," PROCESS ("3", "Scope Layer", "NPU") ","
            PROCESS ("9", "Ascend Hardware", "NPU 3") "]");
  put (dir, MINDSPORE_OUT "kernel_details.csv",
       "Step ID," KERNEL_HEADER "\n4,Default/Add-op1/add,Add,AI_CORE,100,10\n");
  put (dir, MINDSPORE_OUT "dataset.csv",
       "Operation,Stage,Occurrences,Avg. time (us)\nBatchOp,Dataset,3,12.5\n");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  const MspBlock *block = msp_model_block (loaded->model, 0);
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->rank, ==, 3);
  g_assert_cmpstr (msp_block_metadata (block, "framework"), ==, "mindspore");
  g_assert_cmpstr (msp_block_metadata (block, "level"), ==, "Level1");
  assert_compute (loaded, 0, 1, 10000);
  g_assert_cmpint (ROWS (loaded, HOST_EVENTS), ==, 2);
  g_assert_cmpint (VALUE (loaded, KERNELS, "op", 0), ==, 1);
  g_assert_cmpint (VALUE (loaded, STEPS, "dur_ns", 0), ==, 100000);
  g_assert_cmpstr (TEXT (loaded, COUNTER_SERIES, "name", 0), ==, "BatchOp Dataset");
}

static void
test_rotated_monitor_files_join_by_rank (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_json (dir, "msmonitor_41_20260101100000000_0.jsonl",
            "{'kind':'Marker','name':'step','domain':'default','id':1,'sourceKind':'Host','startNs':1700000000000000790,'endNs':1700000000000000890,'threadId':42}\n"
            "{'kind':'AclAPI','name':'launch','correlationId':8,'startNs':1700000000000000800,'endNs':1700000000000000820,'threadId':42}\n"
            MONITOR_KERNEL ("Add", "1700000000000000901", "1700000000000000950", "7"));
  put_json (dir, "msmonitor_41_20260101100100000_0.jsonl",
            "{'kind':'Communication','name':'hcom_allReduce_','commName':'g0','count':64,'correlationId':8,'deviceId':2,'streamId':5,'startNs':1700000000000000960,'endNs':1700000000000000990}\n"
            "{'kind':'Marker','name':'step','id':1,'sourceKind':'Device','deviceId':2,'streamId':4,'startNs':1700000000000000895,'endNs':1700000000000000995}\n"
            "{'kind':'parallel_group_info','value':'{\\'g0\\':{\\'group_name\\':\\'dp\\',\\'global_ranks\\':[0,1]}}'}\n");
  put_json (dir, "msmonitor_50_20260101100000000_1.jsonl",
            MONITOR_KERNEL ("Mul", "1700000000000000900", "1700000000000000907", "7")
            "{'kind':'Kernel','name':'Cut','startNs':1700000000000000999,'endNs':17");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpuint (msp_model_total_count (loaded->model), ==, 2);
  g_assert_cmpstr (msp_model_profile (loaded->model, 0)->format, ==, "msmonitor");
  g_assert_cmpint (msp_model_profile (loaded->model, 1)->rank, ==, 1);
  assert_compute (loaded, 0, 1, 49);
  assert_compute (loaded, 1, 1, 7);
  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, 1);
  g_assert_cmpint (VALUE (loaded, KERNELS, "launch", 1), ==, 1);
  g_assert_cmpint (VALUE (loaded, COLLECTIVES, "element_count", 0), ==, 64);
  g_assert_cmpstr (TEXT (loaded, COMM_GROUPS, "role", 0), ==, "dp");
  g_assert_cmpint (ROWS (loaded, COMM_GROUPS), ==, 1);
  g_assert_cmpint (ROWS (loaded, MARKERS), ==, 1);
  g_assert_cmpint (VALUE (loaded, MARKERS, "device_start_ns", 0), ==, 1700000000000000895);
}

static void
test_any_file_alone_is_known_by_content (void)
{
  static const struct {
    const char *contents;
    MspTableId table;
  } files[] = {
    { MONITOR_KERNEL ("Add", "900", "950", "7"), MSP_TABLE_KERNELS },
    { "[" TASK ("9", "add", "100", "10", "AI_CORE") "]", MSP_TABLE_KERNELS },
    { SUMMARY_HEADER "0,1,2,add,Add,AI_CORE,100,10\n", MSP_TABLE_KERNELS },
    { "kernel_name,kernel_type,task_time(us),task_start(us)\nadd,AI_CORE,10,100\n", MSP_TABLE_KERNELS },
    { TOTALS_HEADER "0,Add,AI_CORE,1,10,10,10\n", MSP_TABLE_OP_TOTALS },
    { "Start_time(us),End_time(us),message_type,message\n80,95,N/A,m\n", MSP_TABLE_MARKERS },
    { "Metric,Read(MB/s)\nAverage,1\n", MSP_TABLE_SYSTEM_COUNTERS },
    { "{'hcom_a@1':{'Communication Time Info':{'Elapse Time(ms)':1}}}", MSP_TABLE_COLLECTIVES },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    {
      const char *dir = msp_test_scratch_dir ();

      put_json (dir, "attachment", files[i].contents);

      g_autoptr (MspLoaded) loaded = msp_test_load (dir);
      g_assert_cmpint (msp_loaded_rows (loaded, 0, files[i].table), ==, 1);
    }
}

static void
test_unfamiliar_processes_and_shares (void)
{
  const char *dir = msp_test_scratch_dir ();

  put_json (dir, "trace_view.json",
            "[" PROCESS ("9", "Task Scheduler", "NPU") ","
            SLICE ("9", "2", "add", "100", "10", "'args':{'Task Type':'AI_CORE','Task Id':1}") ","
            "{'ph':'C','name':'LLC 0','pid':8,'ts':'100','args':{'Hit Rate(%)':0.5}}]");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  const double *values = msp_block_values (msp_model_block (loaded->model, 0), MSP_TABLE_SYSTEM_COUNTERS, "value");
  assert_compute (loaded, 0, 1, 10000);
  g_assert_cmpfloat (values[0], ==, 50);
}
/* clang-format on */

/* A cell that starts with `#` is stored as a number. */
static void
add_sheet (lxw_workbook *workbook, const char *name, const char *table)
{
  lxw_worksheet *sheet = workbook_add_worksheet (workbook, name);
  g_auto (GStrv) rows = g_strsplit (table, "\n", -1);

  for (lxw_row_t row = 0; rows[row] != NULL; row++)
    {
      g_auto (GStrv) cells = g_strsplit (rows[row], ",", -1);

      for (lxw_col_t column = 0; cells[column] != NULL; column++)
        if (cells[column][0] == '#')
          worksheet_write_number (sheet, row, column, g_ascii_strtod (cells[column] + 1, NULL),
                                  NULL);
        else
          worksheet_write_string (sheet, row, column, cells[column], NULL);
    }
}

static void
test_monitor_workbook (void)
{
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), "result.xlsx", NULL);
  lxw_workbook *workbook = workbook_new (path);

  add_sheet (
      workbook, "Marker",
      "Name,SourceKind,Domain,ID,Start(us),End(us),Pid,Tid,Device ID,Stream ID,Duration(us)\n"
      "m,Device,d,1,99,111,0,0,3,2,#12\nm,Host,d,1,80,95,41,42,0,0,#15");
  add_sheet (workbook, "Kernel",
             "Name,Start(us),End(us),Device ID,Stream ID,Correlation ID,Type,Duration(us)\n"
             "Add,100.25,110.25,3,2,7,KERNEL_AIVEC,#10.02");
  add_sheet (workbook, "RuntimeAPI",
             "Name,Start(us),End(us),Pid,Tid,Correlation ID,Duration(us)\nLaunch,85,86,41,42,7,#1");
  g_assert_cmpint (workbook_close (workbook), ==, LXW_NO_ERROR);

  g_autoptr (MspLoaded) loaded = msp_test_load (path);
  assert_quiet (loaded);
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->device, ==, 3);
  assert_compute (loaded, 0, 1, 10020);
  g_assert_cmpint (VALUE (loaded, KERNELS, "launch", 0), ==, 0);
  g_assert_cmpstr (TEXT (loaded, HOST_EVENTS, "name", 0), ==, "Runtime@Launch");
  g_assert_cmpint (ROWS (loaded, MARKERS), ==, 1);
  g_assert_cmpint (VALUE (loaded, MARKERS, "device_dur_ns", 0), ==, 12000);
}

static void
test_kernel_workbook_with_rounded_starts (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *path = g_build_filename (dir, "kernel_details.xlsx", NULL);
  lxw_workbook *workbook = workbook_new (path);

  add_sheet (workbook, "Notes", "nothing,here");
  add_sheet (workbook, "All",
             KERNEL_HEADER "\nadd,Add,AI_CORE,#1713390712311990,#3\n"
                           "add,Add,AI_CORE,#1713390712311990,#2.5");
  add_sheet (workbook, "Slow", KERNEL_HEADER "\nadd,Add,AI_CORE,#1713390712311990,#3");
  g_assert_cmpint (workbook_close (workbook), ==, LXW_NO_ERROR);

  g_autoptr (MspLoaded) alone = msp_test_load (path);
  assert_compute (alone, 0, 2, 5500);
  g_assert_true (msp_loaded_says (alone, "table.times-coarse"));
  g_assert_true (msp_loaded_says (alone, "workbook.sheet-skipped"));

  put_json (dir, "trace_view.json",
            "[" TASK ("9", "add", "1713390712311991.828", "2.5",
                      "AI_CORE") "," TASK ("9", "add", "1713390712311996.001", "3", "AI_CORE") "]");
  g_autoptr (MspLoaded) joined = msp_test_load (dir);
  assert_compute (joined, 0, 2, 5500);
  g_assert_cmpint (VALUE (joined, KERNELS, "start_ns", 1), ==, 1713390712311996001);
  g_assert_cmpint (VALUE (joined, KERNELS, "dur_ns", 1), ==, 3000);
}

static MspLoaded *
load_table (const char *contents)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, "kernel_details.csv", contents);
  return msp_test_load (dir);
}

static void
test_table_merged_by_pandas (void)
{
  g_autoptr (MspLoaded) loaded = load_table (
      "Unnamed: 0,Task ID,Name,Task Type,Task Start Time(us),Duration(us),Block Dim,Block Num\n"
      "0,1.0,late,,1713390712311991.8,2.0,1024.0,8.0\n1,2.0,early,,1.7133907123119812e+15,3.0,,\n");

  assert_quiet (loaded);
  g_assert_cmpstr (TEXT (loaded, KERNELS, "name", 0), ==, "early");
  g_assert_cmpint (VALUE (loaded, KERNELS, "task_id", 0), ==, 2);
  g_assert_cmpint (VALUE (loaded, KERNELS, "block_dim", 1), ==, 8);
  g_assert_cmpint (ROWS (loaded, KERNEL_COUNTERS), ==, 0);
}

static void
test_gaps_in_a_kernel_table_are_said (void)
{
  g_autoptr (MspLoaded) gappy = load_table (KERNEL_HEADER "\na,A,AI_CORE,1,N/A\nb,B,AI_CORE,9,2\n");
  g_autoptr (MspLoaded) timeless = load_table ("Name,Accelerator Core,Duration(us)\na,AI_CORE,2\n");
  g_autofree char *path =
      msp_test_write_file (msp_test_scratch_dir (), "k.csv", KERNEL_HEADER "\n");
  g_autoptr (MspLoaded) empty = msp_test_try_load (path, NULL);

  g_assert_true (msp_loaded_says (gappy, "table.values-missing"));
  g_assert_true (msp_loaded_says (timeless, "table.no-start-times"));
  g_assert_true (msp_loaded_says (empty, "table.no-rows"));
}

static void
test_columns_without_units (void)
{
  g_autoptr (MspLoaded) from_database = load_table (
      "op_name,task_start_time,task_duration,aic_mac_time\na,1736414119651037.8,51.641,29.1\n");
  g_autoptr (MspLoaded) unclear = load_table ("Op Name,Task Start Time,Task Duration(us)\na,5,2\n");

  assert_quiet (from_database);
  assert_compute (from_database, 0, 1, 51641);
  g_assert_cmpint (VALUE (from_database, KERNELS, "start_ns", 0), ==, 1736414119651037800);
  g_assert_cmpstr (TEXT (from_database, KERNEL_COUNTERS, "name", 0), ==, "aic_mac_time(us)");
  g_assert_true (msp_loaded_says (unclear, "table.no-start-times"));
}

static void
test_old_counter_names (void)
{
  g_autoptr (MspLoaded) loaded = load_table (
      KERNEL_HEADER ",vec_exe_time(us),mac_exe_ratio,memory_bound\na,A,AI_CORE,1,5,1,0.5,4.7\n");

  assert_quiet (loaded);
  g_assert_cmpstr (TEXT (loaded, KERNEL_COUNTERS, "name", 0), ==, "aiv_vec_time(us)");
  g_assert_cmpstr (TEXT (loaded, KERNEL_COUNTERS, "name", 1), ==, "aic_mac_ratio");
  g_assert_cmpstr (TEXT (loaded, KERNEL_COUNTERS, "name", 2), ==, "memory_bound");
}

static void
test_absurd_counters_become_unknown (void)
{
  g_autoptr (MspLoaded) loaded =
      load_table (KERNEL_HEADER ",aiv_time(us),aiv_vec_ratio,cube_utilization(%)\n"
                                "a,A,AI_CORE,1,2,26425,0.0,50\nb,B,AI_CORE,9,2,2.1,1.02,719\n");

  g_assert_true (msp_loaded_says (loaded, "model.absurd-counters"));
  g_assert_cmpint (ROWS (loaded, KERNEL_COUNTERS), ==, 3);
  g_assert_cmpstr (TEXT (loaded, KERNEL_COUNTERS, "name", 0), ==, "cube_utilization(%)");
  g_assert_cmpstr (TEXT (loaded, KERNEL_COUNTERS, "name", 2), ==, "aiv_vec_ratio");
}

static void
test_excerpt_with_fused_communication (void)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, "kernel_details.csv", KERNEL_HEADER "\nd,MoeDistributeCombineV2,MIX_AIV,1,500\n");
  put (dir, "op_statistic.csv", TOTALS_HEADER "0,MoeDistributeCombineV2,MIX_AIV,9,4500,1,1\n");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_true (msp_loaded_says (loaded, "table.totals-disagree"));
  g_assert_true (msp_loaded_says (loaded, "model.fused-communication"));
}

static void
test_earlier_results_are_no_profiles (void)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, "rank0/kernel_details.csv", KERNEL_HEADER "\na,A,AI_CORE,1,5\n");
  put (dir, "results/steps.csv",
       "Step,Type,Index,Computing,Communication(Not Overlapped),Free\n1,rank,0,5,0,0\n");
  put (dir, "results/types.csv", "Kernel Type,Core Type,Total Duration(us)\nA,AI_CORE,5\n");

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  assert_quiet (loaded);
  g_assert_cmpuint (msp_model_total_count (loaded->model), ==, 1);
}

static void
test_rank_that_lacks_what_others_have (void)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, "rank0/kernel_details.csv", KERNEL_HEADER "\na,A,AI_CORE,1,5\n");
  put (dir, "rank1/kernel_details.csv", KERNEL_HEADER "\na,A,AI_CORE,1,5\n");
  g_autoptr (MspLoaded) alike = msp_test_load (dir);
  assert_quiet (alike);

  put (dir, "rank0/memory_record.csv",
       "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB)\nPTA,1,1,2\n");
  g_autoptr (MspLoaded) unlike = msp_test_load (dir);
  const MspDiagnostic *gap = msp_diagnostics_find (unlike->diagnostics, "capture.files-missing");
  g_assert_nonnull (gap);
  g_assert_cmpstr (gap->fields[0].value.as.text, ==, "1");
  g_assert_cmpstr (gap->fields[1].value.as.text, ==, "memory_record.csv");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ascend-forms/mindspore-folder", test_mindspore_folder);
  g_test_add_func ("/ascend-forms/rotated-monitor-files-join-by-rank",
                   test_rotated_monitor_files_join_by_rank);
  g_test_add_func ("/ascend-forms/any-file-alone-is-known-by-content",
                   test_any_file_alone_is_known_by_content);
  g_test_add_func ("/ascend-forms/monitor-workbook", test_monitor_workbook);
  g_test_add_func ("/ascend-forms/kernel-workbook-with-rounded-starts",
                   test_kernel_workbook_with_rounded_starts);
  g_test_add_func ("/ascend-forms/table-merged-by-pandas", test_table_merged_by_pandas);
  g_test_add_func ("/ascend-forms/old-counter-names", test_old_counter_names);
  g_test_add_func ("/ascend-forms/absurd-counters-become-unknown",
                   test_absurd_counters_become_unknown);
  g_test_add_func ("/ascend-forms/excerpt-with-fused-communication",
                   test_excerpt_with_fused_communication);
  g_test_add_func ("/ascend-forms/rank-that-lacks-what-others-have",
                   test_rank_that_lacks_what_others_have);
  g_test_add_func ("/ascend-forms/unfamiliar-processes-and-shares",
                   test_unfamiliar_processes_and_shares);
  g_test_add_func ("/ascend-forms/gaps-in-a-kernel-table-are-said",
                   test_gaps_in_a_kernel_table_are_said);
  g_test_add_func ("/ascend-forms/earlier-results-are-no-profiles",
                   test_earlier_results_are_no_profiles);
  g_test_add_func ("/ascend-forms/columns-without-units", test_columns_without_units);
  return g_test_run ();
}
