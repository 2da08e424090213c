/* The profiler databases' schemas, on generated jobs and on small databases made for each test. */
#include "tests/readers/database-support.h"

#include "sdk/sample/sample.h"

#define ONE_KERNEL                                                                                 \
  MSP_TEST_ASCEND_SCHEMA "INSERT INTO COMPUTE_TASK_INFO VALUES (1, 1);"                            \
                         "INSERT INTO TASK (startNs, endNs, globalTaskId, connectionId)"           \
                         " VALUES (1000, 1100, 1, 7);"

static MspLoaded *
load_sql (const char *name, const char *sql)
{
  g_autofree char *path = msp_test_make_database (msp_test_scratch_dir (), name, sql);

  return msp_test_load (path);
}

static double
real_at (const MspLoaded *loaded, MspTableId table, const char *column, gint64 row)
{
  return (
      (const double *)msp_block_values (msp_model_block (loaded->model, 0), table, column))[row];
}

static const char *
metadata (const MspLoaded *loaded, const char *name)
{
  return msp_block_metadata (msp_model_block (loaded->model, 0), name);
}

static const char *
write_sample (const char *dir, MspSampleFormat format, int level)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = 4;
  options.pipeline_parallel = 2;
  options.level = level;

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  g_assert_true (msp_sample_write (sample, format, dir, NULL));
  return dir;
}

static void
assert_same_kernels (const MspLoaded *a, const MspLoaded *b, const char *const *numbers,
                     const char *const *texts)
{
  for (guint profile = 0; profile < msp_model_profile_count (a->model); profile++)
    {
      gint64 count = msp_loaded_rows (a, profile, MSP_TABLE_KERNELS);

      g_assert_cmpint (count, >, 0);
      g_assert_cmpint (count, ==, msp_loaded_rows (b, profile, MSP_TABLE_KERNELS));
      for (gint64 row = 0; row < count; row++)
        {
          for (const char *const *column = numbers; *column != NULL; column++)
            g_assert_cmpint (msp_loaded_integer (a, profile, MSP_TABLE_KERNELS, *column, row), ==,
                             msp_loaded_integer (b, profile, MSP_TABLE_KERNELS, *column, row));
          for (const char *const *column = texts; *column != NULL; column++)
            g_assert_cmpstr (msp_loaded_text (a, profile, MSP_TABLE_KERNELS, *column, row), ==,
                             msp_loaded_text (b, profile, MSP_TABLE_KERNELS, *column, row));
        }
    }
}

static void
test_database_equals_text (void)
{
  g_autoptr (MspLoaded) text =
      msp_test_load (write_sample (msp_test_scratch_dir (), MSP_SAMPLE_TEXT, 1));
  g_autoptr (MspLoaded) database =
      msp_test_load (write_sample (msp_test_scratch_dir (), MSP_SAMPLE_DB, 1));

  g_assert_cmpstr (msp_model_profile (database->model, 3)->format, ==, "ascend-db");
  g_assert_cmpint (msp_model_profile (database->model, 3)->rank, ==, 3);
  assert_same_kernels (text, database,
                       (const char *[]){ "start_ns", "dur_ns", "step", "kind", "launch_ns", NULL },
                       (const char *[]){ "name", "type", "input_shapes", "input_types", NULL });
  msp_test_assert_same_table (text, database, MSP_TABLE_STEPS);
  msp_test_assert_same_table (text, database, MSP_TABLE_PEER_WAITS);
}

static void
test_both_exports_count_once (void)
{
  for (int level = 0; level <= 1; level++)
    {
      const char *dir = write_sample (msp_test_scratch_dir (), MSP_SAMPLE_TEXT, level);
      g_autoptr (MspLoaded) text = msp_test_load (dir);
      g_autoptr (MspLoaded) both = msp_test_load (write_sample (dir, MSP_SAMPLE_DB, level));

      g_assert_cmpstr (msp_model_profile (both->model, 0)->format, ==,
                       level == 0 ? "ascend-db" : "ascend-text");
      for (int table = 0; table < MSP_N_TABLES; table++)
        if (table == MSP_TABLE_KERNELS || table == MSP_TABLE_COLLECTIVES
            || table == MSP_TABLE_ALLOCATIONS || table == MSP_TABLE_LINKS)
          g_assert_cmpint (msp_loaded_rows (both, 0, table), ==, msp_loaded_rows (text, 0, table));
    }
}

static void
test_steps_do_not_depend_on_needs (void)
{
  const char *dir = write_sample (msp_test_scratch_dir (), MSP_SAMPLE_DB, 1);
  MspLoadOptions options = msp_load_options_default ();

  options.tables = MSP_TABLE_BIT (MSP_TABLE_STEPS) | MSP_TABLE_BIT (MSP_TABLE_KERNELS);

  g_autoptr (MspLoaded) full = msp_test_load (dir);
  g_autoptr (MspLoaded) lean = msp_test_try_load (dir, &options);
  g_assert_cmpint (msp_loaded_rows (lean, 0, MSP_TABLE_HOST_EVENTS) * 2, <,
                   msp_loaded_rows (full, 0, MSP_TABLE_HOST_EVENTS));
  g_assert_cmpint (msp_loaded_rows (lean, 0, MSP_TABLE_KERNEL_COUNTERS), ==, 0);
  assert_same_kernels (full, lean, (const char *[]){ "step", "launch_ns", NULL },
                       (const char *[]){ "name", NULL });
  msp_test_assert_same_table (full, lean, MSP_TABLE_STEPS);
}

/* The operator runs in step 1, the queue launches in step 2, and only the nesting ties them. */
static void
test_queued_kernel_keeps_its_step (void)
{
  g_autofree char *path = msp_test_make_database (
      msp_test_scratch_dir (), "any name",
      ONE_KERNEL "INSERT INTO STRING_IDS VALUES (3, 'Enqueue'), (4, 'Dequeue@Add');"
                 "CREATE TABLE STEP_TIME (id, startNs, endNs);"
                 "INSERT INTO STEP_TIME VALUES (1, 0, 500), (2, 501, 2000);"
                 "CREATE TABLE PYTORCH_API (startNs, endNs, globalTid, name, type, connectionId);"
                 "INSERT INTO PYTORCH_API VALUES ('400', '450', 1, 1, 50001, NULL),"
                 " ('410', '420', 1, 3, 50002, 0), ('600', '700', 2, 4, 50002, 1);"
                 "CREATE TABLE CONNECTION_IDS (id, connectionId);"
                 "INSERT INTO CONNECTION_IDS VALUES (0, 99), (1, 99);"
                 "CREATE TABLE CANN_API (startNs, endNs, globalTid, name, type, connectionId);"
                 "INSERT INTO CANN_API VALUES (610, 620, 2, 1, 10000, 7);");
  MspLoadOptions options = msp_load_options_default ();

  options.tables = MSP_TABLE_BIT (MSP_TABLE_KERNELS);

  g_autoptr (MspLoaded) loaded = msp_test_try_load (path, &options);
  g_assert_cmpstr (msp_model_profile (loaded->model, 0)->format, ==, "ascend-db");
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_KERNELS, "step", 0), ==, 1);
}

static void
test_shapes_and_stacks (void)
{
  g_autoptr (MspLoaded) loaded = load_sql (
      "ascend_pytorch_profiler_5.db", ONE_KERNEL
      "INSERT INTO STRING_IDS VALUES (3, '2,3;' || char (13, 10)), (5, 'inner'), (6, 'outer'),"
      " (4, 'float;' || char (13, 10) || 'Scalar');"
      "CREATE TABLE PYTORCH_API (startNs, endNs, name, inputShapes, inputDtypes, callchainId);"
      "INSERT INTO PYTORCH_API VALUES (1, 2, 1, 3, 4, 0), (3, 4, 1, 4, 3, NULL);"
      "CREATE TABLE PYTORCH_CALLCHAINS (id, stack, stackDepth);"
      "INSERT INTO PYTORCH_CALLCHAINS VALUES (0, 6, 1), (0, 5, 0);");

  g_assert_cmpint (msp_model_profile (loaded->model, 0)->rank, ==, 5);
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_HOST_EVENTS, "stack", 0), ==,
                   "inner\nouter");
  for (int row = 0; row < 2; row++)
    {
      g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_HOST_EVENTS, "input_shapes", row), ==,
                       "2,3;");
      g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_HOST_EVENTS, "input_types", row), ==,
                       "float;Scalar");
    }
}

static void
test_newer_schema (void)
{
  g_autoptr (MspLoaded) loaded = load_sql (
      "msprof_1.db", ONE_KERNEL
      "ALTER TABLE COMPUTE_TASK_INFO ADD blockDim DEFAULT 1024;"
      "ALTER TABLE COMPUTE_TASK_INFO ADD blockNum DEFAULT 20;"
      "INSERT INTO STRING_IDS VALUES (3, 'MEMCPY_ASYNC'), (4, 'aic_total_time');"
      "INSERT INTO TASK (startNs, endNs, globalTaskId, taskType) VALUES (2000, 2100, 1, 2), (3000, "
      "3100, 2, 3);"
      "CREATE TABLE MEMCPY_INFO AS SELECT 2 globalTaskId, 4096 size, 1 memcpyOperation;"
      "CREATE TABLE ENUM_MEMCPY_OPERATION AS SELECT 1 id, 'host to device' name;"
      "CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value);"
      "INSERT INTO TASK_PMU_INFO VALUES (1, 4, 50), (1, 4, 75);"
      "CREATE TABLE GC_RECORD AS SELECT 10 startNs, 30 endNs, (9 << 32) + 8 globalTid;"
      "CREATE TABLE ROCE AS SELECT 5 timestampNs, 0 deviceId, 1 funcId, 3 << 20 rxByteRate;");

  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_KERNELS, "block_dim", 0), ==, 20);
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_KERNELS, "size_bytes", 2), ==, 4096);
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_KERNELS, "direction", 2), ==,
                   "host to device");
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_HOST_EVENTS, "kind", 0), ==,
                   MSP_HOST_GC);
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_HOST_EVENTS, "thread", 0), ==, 8);
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_COUNTER_SERIES, "name", 0), ==,
                   "Port 1/Rx");
  g_assert_cmpfloat (real_at (loaded, MSP_TABLE_SYSTEM_COUNTERS, "value", 0), ==, 3);

  /* The first task was replayed, and each run has its own counter. */
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_KERNEL_COUNTERS, "name", 1), ==,
                   "aicore_time(us)");
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_KERNEL_COUNTERS, "kernel", 1), ==, 1);
  g_assert_cmpfloat (real_at (loaded, MSP_TABLE_KERNEL_COUNTERS, "value", 1), ==, 0.075);
}

static void
test_devices_are_split (void)
{
  g_autoptr (MspLoaded) loaded =
      load_sql ("msprof_1.db", ONE_KERNEL
                "INSERT INTO COMPUTE_TASK_INFO VALUES (2, 1);"
                "INSERT INTO TASK (startNs, endNs, globalTaskId, deviceId, connectionId) VALUES "
                "(1000, 1300, 2, 3, 8);"
                "CREATE TABLE CANN_API (startNs, endNs, name, type, connectionId);"
                "INSERT INTO CANN_API VALUES (10, 20, 1, 10000, 7), (30, 40, 1, 10000, 8);"
                "CREATE TABLE RANK_DEVICE_MAP (rankId, deviceId);"
                "INSERT INTO RANK_DEVICE_MAP VALUES (0, 0), (1, 3);"
                "CREATE TABLE CPU_USAGE AS SELECT 5 timestampNs, 2 cpuId, 50.0 usage;"
                "CREATE TABLE AICORE_FREQ AS SELECT 5 timestampNs, 3 deviceId, 800 freq;");

  g_assert_cmpuint (msp_model_profile_count (loaded->model), ==, 2);
  for (gint64 rank = 0; rank < 2; rank++)
    {
      g_assert_cmpint (msp_model_profile (loaded->model, rank)->rank, ==, rank);
      g_assert_cmpint (msp_model_profile (loaded->model, rank)->device, ==, rank * 3);
      g_assert_cmpint (msp_loaded_kernels (loaded, rank, MSP_KERNEL_COMPUTE).sum, ==,
                       100 + rank * 200);
      g_assert_cmpint (msp_loaded_integer (loaded, rank, MSP_TABLE_KERNELS, "launch_ns", 0), ==,
                       10 + rank * 20);
      g_assert_cmpint (msp_loaded_rows (loaded, rank, MSP_TABLE_SYSTEM_COUNTERS), ==, 1 + rank);
    }
}

static void
test_databases_in_one_folder_stay_apart (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_make_database (dir, "ascend_pytorch_profiler_0.db", ONE_KERNEL));
  g_free (msp_test_make_database (dir, "ascend_pytorch_profiler_8.db", ONE_KERNEL));

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpuint (msp_model_profile_count (loaded->model), ==, 2);
  g_assert_cmpint (msp_model_profile (loaded->model, 1)->rank, ==, 8);
  g_assert_cmpint (msp_loaded_rows (loaded, 1, MSP_TABLE_KERNELS), ==, 1);
}

static void
test_repeated_export_counts_once (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_make_database (dir, "PROF_1/msprof_20260101090000.db", ONE_KERNEL));
  g_free (msp_test_make_database (dir, "PROF_1/msprof_20260101100000.db", ONE_KERNEL));

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpuint (msp_model_total_count (loaded->model), ==, 1);
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMPUTE).sum, ==, 100);
}

static void
test_killed_monitor (void)
{
  g_autoptr (MspLoaded) loaded = load_sql (
      "msmonitor_41_20260101120000123_6.db", ONE_KERNEL
      "DROP TABLE STRING_IDS;"
      "INSERT INTO TASK (startNs, endNs, globalTaskId, connectionId) VALUES (900, 1200, 2, "
      "4000000001);"
      "CREATE TABLE COMMUNICATION_OP AS SELECT 5 opName, 2000 startNs, 2500 endNs, 0 deviceId;"
      "CREATE TABLE MSTX_EVENTS AS SELECT 800 startNs, 850 endNs, 2 eventType, 6 message,"
      " 4000000001 connectionId;");

  g_assert_cmpstr (msp_model_profile (loaded->model, 0)->format, ==, "msmonitor-db");
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->rank, ==, 6);
  g_assert_true (msp_loaded_says (loaded, "database.names-missing"));
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_KERNELS, "name", 0), ==, "#1");
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMPUTE).sum, ==, 100);
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMMUNICATION).sum, ==, 500);
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_MARKERS, "device_dur_ns", 0), ==, 300);
  g_assert_null (metadata (loaded, "level"));
}

static void
test_metadata (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *path = msp_test_make_database (
      dir, "ASCEND_PROFILER_OUTPUT/ascend_mindspore_profiler.db",
      ONE_KERNEL
      "CREATE TABLE HOST_INFO AS SELECT '18000000000000000001' hostUid, 'node7' hostName;"
      "CREATE TABLE NPU_INFO AS SELECT 0 id, 'Ascend910B' name;"
      "CREATE TABLE META_DATA (name, value);"
      "INSERT INTO META_DATA VALUES ('distributed_args', '{\"rank\": 3}'),"
      " ('note', '12 monkeys'), ('ENV_VARIABLES', '{\"HCCL_ALGO\": \"ring\"}');");
  g_autoptr (MspLoaded) alone = msp_test_load (path);

  g_assert_cmpint (msp_model_profile (alone->model, 0)->rank, ==, 3);
  g_assert_cmpstr (metadata (alone, "host.uid"), ==, "18000000000000000001");
  g_assert_cmpstr (metadata (alone, "host.name"), ==, "node7");
  g_assert_cmpstr (metadata (alone, "chip"), ==, "Ascend910B");
  g_assert_cmpstr (metadata (alone, "framework"), ==, "mindspore");
  g_assert_cmpstr (metadata (alone, "env.HCCL_ALGO"), ==, "ring");
  g_assert_cmpstr (metadata (alone, "user.note"), ==, "12 monkeys");
  g_assert_cmpstr (metadata (alone, "level"), ==, "Level0");

  g_free (msp_test_write_file (dir, "profiler_info.json",
                               "{\"profiler_parameters\": {\"profiler_level\": \"Level2\"}}"));

  g_autoptr (MspLoaded) with_settings = msp_test_load (dir);
  g_assert_cmpstr (metadata (with_settings, "level"), ==, "Level2");
}

static void
test_cube_use_needs_the_cores (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_make_database (
      dir, "PROF_1/msprof_1.db",
      MSP_TEST_ASCEND_SCHEMA
      "INSERT INTO STRING_IDS VALUES (3, 'aic_total_cycles');"
      "INSERT INTO COMPUTE_TASK_INFO VALUES (1, 1);"
      "INSERT INTO TASK (startNs, endNs, globalTaskId) VALUES (1000, 11000, 1);"
      "CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value);"
      "INSERT INTO TASK_PMU_INFO VALUES (1, 3, 90000);"));

  g_autoptr (MspLoaded) bare = msp_test_load (dir);
  g_free (msp_test_write_file (
      dir, "PROF_1/device_0/info.json.0",
      "{\"DeviceInfo\": [{\"ai_core_num\": 20, \"aic_frequency\": \"1800\"}]}"));
  g_autoptr (MspLoaded) described = msp_test_load (dir);
  const double *values =
      msp_block_column (msp_model_block (described->model, 0), MSP_TABLE_KERNEL_COUNTERS,
                        (guint)msp_table_find_column (MSP_TABLE_KERNEL_COUNTERS, "value"))
          .values;

  g_assert_cmpint (msp_loaded_rows (bare, 0, MSP_TABLE_KERNEL_COUNTERS), ==, 1);
  g_assert_cmpstr (msp_loaded_text (described, 0, MSP_TABLE_KERNEL_COUNTERS, "name", 1), ==,
                   "cube_utilization(%)");
  g_assert_cmpfloat_with_epsilon (values[1], 25, 1e-9);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ascend-db/database-equals-text", test_database_equals_text);
  g_test_add_func ("/ascend-db/both-exports-count-once", test_both_exports_count_once);
  g_test_add_func ("/ascend-db/steps-do-not-depend-on-needs", test_steps_do_not_depend_on_needs);
  g_test_add_func ("/ascend-db/queued-kernel-keeps-its-step", test_queued_kernel_keeps_its_step);
  g_test_add_func ("/ascend-db/shapes-and-stacks", test_shapes_and_stacks);
  g_test_add_func ("/ascend-db/newer-schema", test_newer_schema);
  g_test_add_func ("/ascend-db/devices-are-split", test_devices_are_split);
  g_test_add_func ("/ascend-db/one-folder-stays-apart", test_databases_in_one_folder_stay_apart);
  g_test_add_func ("/ascend-db/repeated-export-counts-once", test_repeated_export_counts_once);
  g_test_add_func ("/ascend-db/killed-monitor", test_killed_monitor);
  g_test_add_func ("/ascend-db/metadata", test_metadata);
  g_test_add_func ("/ascend-db/cube-use-needs-the-cores", test_cube_use_needs_the_cores);
  return g_test_run ();
}
