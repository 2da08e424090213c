/* The rows of the overall table that only a timeline gives, from small ones written here. */
#include "sheet.h"

enum {
  DEVICE_PROCESS = 1,
  COMMUNICATION_PROCESS,
};

typedef struct {
  int process;
  int lane;
  const char *name;
  int start_us;
  int dur_us;
  const char *task_type;
} Event;

#define TASK(name, type, start_us, dur_us)                                                         \
  {                                                                                                \
    DEVICE_PROCESS, 2, name, start_us, dur_us, type                                                \
  }
#define ON_LANE(lane, name, start_us, dur_us)                                                      \
  {                                                                                                \
    COMMUNICATION_PROCESS, lane, name, start_us, dur_us                                            \
  }

static void
append_name (GString *json, const char *kind, int process, int lane, const char *name)
{
  g_string_append_printf (
      json,
      "{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"%s\"}},"
      "{\"ph\":\"M\",\"name\":\"%s_sort_index\",\"pid\":%d,\"tid\":%d,\"args\":{\"sort_index\":%d}}"
      ",",
      kind, process, lane, name, kind, process, lane, lane);
}

/* @events ends with a zeroed one. */
static const char *
new_timeline (const Event *events)
{
  static const char *const lanes[] = { "Group 0 Communication", "Plane 0", "Plane 1", "Plane 2",
                                       "Group 1 Communication" };
  g_autoptr (GString) json = g_string_new ("[");
  const char *dir = msp_test_scratch_dir ();

  append_name (json, "process", DEVICE_PROCESS, 0, "Ascend Hardware");
  append_name (json, "process", COMMUNICATION_PROCESS, 0, "Communication");
  for (guint lane = 0; lane < G_N_ELEMENTS (lanes); lane++)
    append_name (json, "thread", COMMUNICATION_PROCESS, (int)lane, lanes[lane]);
  for (; events->name != NULL; events++)
    g_string_append_printf (json,
                            "{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":\"%d\","
                            "\"dur\":%d,\"args\":{\"Task Type\":\"%s\"}},",
                            events->name, events->process, events->lane, events->start_us,
                            events->dur_us, events->task_type != NULL ? events->task_type : "");
  json->str[json->len - 1] = ']';
  g_free (msp_test_write_file (dir, "trace_view.json", json->str));
  return dir;
}

static MspTestRun *
compare_with_itself (const Event *events)
{
  const char *dir = new_timeline (events);
  MspTestRun *run = run_command ("-d", dir, "-bp", dir, NULL);

  msp_test_assert_exit (run, 0);
  return run;
}

static void
assert_in_sheet (const MspTestRun *run, const char *name, double expected_us)
{
  g_autoptr (Sheet) sheet = read_sheet (run, "OverallMetrics");

  g_assert_cmpfloat_with_epsilon (look_up (sheet, 0, name, 4) * 1e3, expected_us, 1e-6);
}

static void
assert_in_both (const MspTestRun *run, const char *name, double expected_us)
{
  g_assert_cmpfloat (figure (run, "overall", name, "new_us"), ==, expected_us);
  assert_in_sheet (run, name, expected_us);
}

static void
test_fused_kernel_communicates_between_pairs_of_tasks (void)
{
  g_autoptr (MspTestRun) run =
      compare_with_itself ((const Event[]){ TASK ("Add", "AI_VECTOR_CORE", 900, 10),
                                            TASK ("wait", "C_CORE_SQE", 920, 5),
                                            TASK ("MatmulAllReduce", "MIX_AIC", 1000, 100),
                                            TASK ("wait", "C_CORE_SQE", 1001, 9),
                                            TASK ("record", "C_CORE_SQE", 1029, 1),
                                            TASK ("other", "EVENT_RECORD_SQE", 1040, 1),
                                            TASK ("wait", "C_CORE_SQE", 1045, 5),
                                            TASK ("record", "C_CORE_SQE", 1056, 1),
                                            TASK ("wait", "C_CORE_SQE", 1090, 30),
                                            { 0 } });

  assert_in_both (run, "MatmulAllReduce", 100);
  assert_in_both (run, "Communication", 20 + 7);
}

static void
test_waits_for_rdma_payloads_are_transmit_time (void)
{
  g_autoptr (MspTestRun) run =
      compare_with_itself ((const Event[]){ TASK ("Add", "AI_CORE", 990, 15),
                                            ON_LANE (0, "hcom_allReduce__1_0_1", 1000, 500),
                                            ON_LANE (1, "Notify_Wait", 1000, 20),
                                            ON_LANE (1, "RDMASend", 1020, 1),
                                            ON_LANE (1, "RDMASend", 1021, 1),
                                            ON_LANE (1, "Notify_Wait", 1022, 100),
                                            ON_LANE (1, "RDMASend", 1122, 1),
                                            ON_LANE (1, "Notify_Wait", 1123, 200),
                                            ON_LANE (1, "RDMASend", 1323, 1),
                                            ON_LANE (1, "Notify_Wait", 1324, 7),
                                            ON_LANE (2, "Notify_Wait", 1000, 90),
                                            ON_LANE (3, "Memcpy", 1000, 3),
                                            { 0 } });

  /* The kernel covers the first 5 us. */
  assert_in_both (run, "Wait", 20 - 5 + 7);
  assert_in_both (run, "Transmit", 495 - 22);
}

static void
test_groups_that_run_together_overlap (void)
{
  g_autoptr (MspTestRun) run =
      compare_with_itself ((const Event[]){ ON_LANE (0, "hcom_allReduce__1_0_1", 1000, 100),
                                            ON_LANE (4, "hcom_allGather__2_0_1", 1060, 70),
                                            TASK ("Add", "AI_CORE", 1070, 10),
                                            { 0 } });

  assert_in_both (run, "Uncovered Communication Time", 120);
  assert_in_both (run, "Group 0 Communication", 90);
  assert_in_both (run, "Group 1 Communication", 60);
  assert_in_both (run, "Uncovered Communication Overlapped", 30);
  assert_in_both (run, "Group 0 Communication & Group 1 Communication", 30);
}

static void
test_lccl_and_copies_are_not_idle (void)
{
  g_autoptr (MspTestRun) run =
      compare_with_itself ((const Event[]){ TASK ("MEMCPY_ASYNC", "PCIE_DMA_SQE", 900, 50),
                                            TASK ("Add", "AI_CORE", 1000, 10),
                                            TASK ("KERNEL_AIVEC", "N/A", 1020, 30),
                                            TASK ("MEMCPY_ASYNC", "SDMA_SQE", 1060, 4),
                                            TASK ("Add", "AI_CORE", 1090, 10),
                                            { 0 } });
  JsonObject *summary = msp_test_table (run, "compare-files", "distribution");

  assert_in_sheet (run, "E2E Time", 100);
  assert_in_sheet (run, "Free Time", 100 - 20 - 30);
  assert_in_both (run, "SDMA", 4);
  g_assert_cmpfloat (
      number_at (summary, msp_test_find_row (summary, "measure", "Lccl Time"), "new"), ==, 0.03);
}

/* The simulated job is the same in each format, and so must its classes be. */
static void
test_database_has_the_classes_of_text (void)
{
  static const char *const classes[] = { "Matmul (Cube)", "Flash Attention (Forward) (Cube)",
                                         "Flash Attention (Backward) (Cube)", "Vector" };
  MspSampleOptions options = msp_sample_defaults ();
  const char *text = msp_test_scratch_dir ();
  const char *database = msp_test_scratch_dir ();

  g_assert_true (msp_sample_write (write_job (&options, text), MSP_SAMPLE_DB, database, NULL));

  g_autoptr (MspTestRun) run = run_compare (database, text, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (classes); i++)
    g_assert_cmpfloat_with_epsilon (figure (run, "overall", classes[i], "ratio"), 1, 1e-4);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/compare/timeline/fused-kernel-communicates-between-pairs-of-tasks",
                   test_fused_kernel_communicates_between_pairs_of_tasks);
  g_test_add_func ("/compare/timeline/waits-for-rdma-payloads-are-transmit-time",
                   test_waits_for_rdma_payloads_are_transmit_time);
  g_test_add_func ("/compare/timeline/groups-that-run-together-overlap",
                   test_groups_that_run_together_overlap);
  g_test_add_func ("/compare/timeline/lccl-and-copies-are-not-idle",
                   test_lccl_and_copies_are_not_idle);
  g_test_add_func ("/compare/timeline/database-has-the-classes-of-text",
                   test_database_has_the_classes_of_text);
  return g_test_run ();
}
