/* Nsight Systems exports made for these tests. */
#include "tests/readers/shorthand.h"

#include <sqlite3.h>

/* Global ids of processes 1 to 3; a thread's is one more. */
#define P1 "16777216"
#define P2 "33554432"
#define P3 "50331648"

#define TABLES                                                                                     \
  "CREATE TABLE StringIds (id, value);"                                                            \
  "INSERT INTO StringIds VALUES (1, 'void gemm<1>()'), (2, 'gemm'), (3, "                          \
  "'cudaLaunchKernel_v7000'),"                                                                     \
  " (4, 'ncclDevKernel_SendRecv()'), (5, 'read'), (6, 'checkpoint');"                              \
  "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL"                                                        \
  " (start, end, deviceId, streamId, correlationId, globalPid, demangledName, shortName);"         \
  "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);"       \
  "CREATE TABLE OSRT_API (start, end, globalTid, nameId);"                                         \
  "CREATE TABLE NVTX_EVENTS (start, end, eventType, text, textId, globalTid, domainId);"

static MspLoaded *
load_export (const char *statements)
{
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), "report.sqlite", NULL);
  g_autofree char *script = g_strconcat ("BEGIN;" TABLES, statements, "COMMIT;", NULL);
  sqlite3 *database = NULL;

  g_assert_cmpint (sqlite3_open (path, &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, script, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
  return msp_test_load (path);
}

static void
test_pytorch_ranges_are_operators (void)
{
  g_autoptr (MspLoaded) loaded = load_export (
      "CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1750000000000000000 AS utcEpochNs;"
      "INSERT INTO NVTX_EVENTS VALUES"
      " (0, NULL, 75, 'mine', NULL, " P1 " + 1, 2),"
      " (0, 1000, 59, 'ProfilerStep#3, op_id = 1', NULL, " P1 " + 1, 0),"
      " (10, 90, 59, 'aten::mm, seq = 4, op_id = 2, sizes = [[2, 3], [], [5]]', NULL, " P1
      " + 1, 0),"
      " (100, 190, 59, 'nccl:all_to_all, op_id = 3', NULL, " P1 " + 1, 0),"
      " (500, NULL, 34, NULL, 6, " P1 " + 1, 2);"
      "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES"
      " (20, 30, " P1 " + 1, 8, 3), (120, 130, " P1 " + 1, 9, 3);"
      "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES"
      " (1200, 1250, 0, 7, 8, " P1 ", 1, 2), (1300, 1400, 0, 9, 9, " P1 ", 4, 4);");

  g_assert_cmpint (VALUE (loaded, KERNELS, "start_ns", 0), ==, 1750000000000001200);
  g_assert_cmpint (VALUE (loaded, KERNELS, "step", 0), ==, 3);
  g_assert_cmpstr (TEXT (loaded, KERNELS, "type", 0), ==, "gemm");
  g_assert_cmpstr (linked_name (loaded, MSP_TABLE_KERNELS, "launch", 0), ==, "cudaLaunchKernel");
  g_assert_cmpstr (linked_name (loaded, MSP_TABLE_KERNELS, "op", 0), ==, "aten::mm");
  g_assert_cmpstr (TEXT (loaded, HOST_EVENTS, "input_shapes", 1), ==, "2,3;;5");
  g_assert_cmpint (VALUE (loaded, HOST_EVENTS, "sequence", 1), ==, 4);
  g_assert_cmpstr (TEXT (loaded, COLLECTIVES, "type", 0), ==, "alltoall");
  g_assert_cmpint (ROWS (loaded, MARKERS), ==, 4);
  g_assert_cmpint (VALUE (loaded, MARKERS, "kind", 3), ==, MSP_MARKER_INSTANT);
  g_assert_cmpstr (TEXT (loaded, MARKERS, "name", 3), ==, "checkpoint");
  g_assert_cmpstr (TEXT (loaded, MARKERS, "domain", 3), ==, "mine");
}

/* Their correlation ids are equal too. The third process only reads files. */
static void
test_processes_on_one_device_stay_apart (void)
{
  g_autoptr (MspLoaded) loaded =
      load_export ("INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES"
                   " (100, 110, 0, 7, 8, " P1 ", 1, 2), (200, 220, 0, 7, 8, " P2 ", 1, 2);"
                   "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES"
                   " (10, 15, " P1 " + 1, 8, 3), (20, 25, " P2 " + 1, 8, 3);"
                   "INSERT INTO OSRT_API VALUES (1, 2, " P1 " + 1, 5), (1, 2, " P3 " + 1, 5);");
  gint64 os_calls = 0;

  g_assert_cmpuint (msp_model_profile_count (loaded->model), ==, 2);
  g_assert_false (msp_loaded_says (loaded, "capture.newest-chosen"));
  for (guint i = 0; i < 2; i++)
    {
      g_assert_cmpint (msp_loaded_rows (loaded, i, MSP_TABLE_KERNELS), ==, 1);
      g_assert_cmpint (msp_loaded_integer (loaded, i, MSP_TABLE_KERNELS, "launch_ns", 0), ==,
                       msp_loaded_integer (loaded, i, MSP_TABLE_KERNELS, "dur_ns", 0));
      os_calls +=
          msp_loaded_total (loaded, i, MSP_TABLE_HOST_EVENTS, "dur_ns", "kind", MSP_HOST_OS).count;
    }
  g_assert_cmpint (os_calls, ==, 1);
}

static void
test_copies_and_graphs (void)
{
  g_autoptr (MspLoaded) loaded = load_export (
      "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT 10 AS start, 30 AS end, 1 AS deviceId,"
      " 64 AS bytes, 1 AS copyKind, 0 AS srcKind, 2 AS dstKind;"
      "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET AS SELECT 40 AS start, 45 AS end, 1 AS deviceId;"
      "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT 50 AS start, 90 AS end, 1 AS "
      "deviceId;"
      "CREATE TABLE TARGET_INFO_GPU AS SELECT 1 AS id, 'Big' AS name;"
      "CREATE TABLE MPI_RANKS AS SELECT 1 AS globalTid, 0 AS rank;");

  g_assert_cmpstr (TEXT (loaded, KERNELS, "name", 0), ==, "Memcpy HtoD (Pageable -> Device)");
  g_assert_cmpstr (TEXT (loaded, KERNELS, "direction", 0), ==, "host to device");
  g_assert_cmpint (VALUE (loaded, KERNELS, "size_bytes", 0), ==, 64);
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COPY).sum, ==, 25);
  g_assert_cmpint (VALUE (loaded, STEPS, "computing_ns", 0), ==, 40);
  g_assert_true (msp_loaded_says (loaded, "nsight.whole-graphs"));
  g_assert_cmpstr (metadata_of (loaded, 0, "chip"), ==, "Big");
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->rank, ==, 0);
}

static void
test_report_gets_the_export_command (void)
{
  const char *folder = msp_test_scratch_dir ();

  put (folder, "run.nsys-rep", "NVIDIA Tegra Profiler Report");
  g_autoptr (MspLoaded) loaded = msp_test_try_load (folder, NULL);
  g_assert_null (loaded->model);
  g_assert_true (msp_loaded_says (loaded, "nsight.not-exported"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/nsight/pytorch-ranges-are-operators", test_pytorch_ranges_are_operators);
  g_test_add_func ("/nsight/processes-on-one-device-stay-apart",
                   test_processes_on_one_device_stay_apart);
  g_test_add_func ("/nsight/copies-and-graphs", test_copies_and_graphs);
  g_test_add_func ("/nsight/report-gets-the-export-command", test_report_gets_the_export_command);
  return g_test_run ();
}
