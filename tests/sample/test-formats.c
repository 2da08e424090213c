/* Reads the written files with SQLite and its JSON functions, not with the product's readers. */
#include "tests/sample/simulate.h"
#include "tests/support/support.h"

#include <sqlite3.h>

/* Rank 4 of hybrid_job () has peers on its own and on other hosts. */
#define RANK 4
#define TIME "20260101000000000"
#define TABLES "node1_40100_" TIME "_ascend_pt/ASCEND_PROFILER_OUTPUT/"

/* Trace events as rows. */
#define EVENT_COLUMNS                                                                              \
  "value AS event, json_extract (value, '$.name') AS name, json_extract (value, '$.ph') AS phase," \
  " json_extract (value, '$.cat') AS category, json_extract (value, '$.id') AS flow,"              \
  " CAST (round (json_extract (value, '$.dur') * 1000) AS INTEGER) AS duration_ns,"                \
  " json_extract (value, '$.pid', '$.tid', '$.ts') AS place"

typedef struct {
  MspSample *sample;
  const char *dir;
  sqlite3 *db; /* the profiler's, with the two traces as temporary tables */
} Fixture;

static void
run_sql (const Fixture *self, const char *sql, const char *parameter, GString *rows)
{
  sqlite3_stmt *statement = NULL;
  int status;

  if (sqlite3_prepare_v2 (self->db, sql, -1, &statement, NULL) != SQLITE_OK)
    g_error ("%s: %s", sql, sqlite3_errmsg (self->db));
  if (parameter != NULL)
    sqlite3_bind_text (statement, 1, parameter, -1, SQLITE_STATIC);
  while ((status = sqlite3_step (statement)) == SQLITE_ROW)
    for (int i = 0; i < sqlite3_column_count (statement); i++)
      g_string_append_printf (rows, "%s ", sqlite3_column_text (statement, i));
  g_assert_cmpint (status, ==, SQLITE_DONE);
  sqlite3_finalize (statement);
}

static char *
read_file (const Fixture *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->dir, name, NULL);
  char *contents = NULL;

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  return contents;
}

/* The values of all rows; @file_name, if given, is read into the parameter. */
static char *
query (const Fixture *self, const char *sql, const char *file_name)
{
  g_autofree char *contents = file_name != NULL ? read_file (self, file_name) : NULL;
  GString *rows = g_string_new (NULL);

  run_sql (self, sql, contents, rows);
  return g_string_free (rows, FALSE);
}

static int64_t
query_number (const Fixture *self, const char *sql, const char *file_name)
{
  g_autofree char *rows = query (self, sql, file_name);

  g_assert_true (g_ascii_isdigit (rows[0]));
  return g_ascii_strtoll (rows, NULL, 10);
}

static void
set_up (Fixture *self, gconstpointer fault)
{
  MspSampleOptions options = hybrid_job ();
  g_autofree char *path = NULL;

  options.withheld = (const int[]){ 0, 1, 2, 3, 5, 6, 7 };
  options.n_withheld = 7;
  options.clock_offset_ns = 5 * MS;
  options.fault.name = fault;
  options.fault.rank = g_strcmp0 (fault, "slow-dataloader") == 0 ? 0 : RANK;
  self->sample = simulate (&options);
  self->dir = msp_test_scratch_dir ();
  for (MspSampleFormat format = MSP_SAMPLE_TEXT; format <= MSP_SAMPLE_KINETO; format++)
    g_assert_true (msp_sample_write (self->sample, format, self->dir, NULL));

  path = g_build_filename (self->dir, TABLES "ascend_pytorch_profiler_4.db", NULL);
  g_assert_cmpint (sqlite3_open_v2 (path, &self->db, SQLITE_OPEN_READONLY, NULL), ==, SQLITE_OK);
  g_free (query (self, "CREATE TEMP TABLE trace AS SELECT " EVENT_COLUMNS " FROM json_each (?)",
                 TABLES "trace_view.json"));
  g_free (query (self,
                 "CREATE TEMP TABLE kineto AS"
                 " SELECT " EVENT_COLUMNS " FROM json_each (?, '$.traceEvents')",
                 "kineto_" TIME "/node1_40100." TIME ".pt.trace.json"));
}

static void
tear_down (Fixture *self, gconstpointer fault G_GNUC_UNUSED)
{
  sqlite3_close (self->db);
  msp_sample_free (self->sample);
}

static void
assert_same_rows (const Fixture *self, const char *sql, const char *expected)
{
  g_autofree char *rows = query (self, sql, NULL);

  g_assert_cmpstr (rows, ==, expected);
}

static char *
kernels_of_csv (const Fixture *self)
{
  enum {
    NAME = 5,
    CORE = 8,
    DURATION = 10
  };
  g_autofree char *contents = read_file (self, TABLES "kernel_details.csv");
  g_auto (GStrv) lines = g_strsplit (g_strchomp (contents), "\n", -1);
  GString *rows = g_string_new (NULL);

  for (char **line = lines + 1; *line != NULL; line++)
    {
      g_auto (GStrv) cells = g_strsplit (*line, ",", -1);

      if (!g_str_equal (cells[CORE], "COMMUNICATION"))
        g_string_append_printf (rows, "%s %.0f ", cells[NAME],
                                g_ascii_strtod (cells[DURATION], NULL) * 1000);
    }
  return g_string_free (rows, FALSE);
}

static void
test_kernels_agree (Fixture *self, gconstpointer fault G_GNUC_UNUSED)
{
  g_autofree char *expected = kernels_of_csv (self);

  assert_same_rows (self,
                    "SELECT value, endNs - startNs FROM TASK JOIN COMPUTE_TASK_INFO"
                    " USING (globalTaskId) JOIN STRING_IDS ON id = name ORDER BY startNs",
                    expected);
  assert_same_rows (self,
                    "SELECT name, duration_ns FROM trace WHERE phase = 'X' AND name LIKE 'aclnn%'",
                    expected);
  assert_same_rows (self,
                    "SELECT name, duration_ns FROM kineto"
                    " WHERE category = 'kernel' AND name NOT LIKE 'nccl%'",
                    expected);
  g_assert_cmpint (query_number (self,
                                 "SELECT sum (endNs - startNs) FROM TASK JOIN COMPUTE_TASK_INFO"
                                 " USING (globalTaskId)",
                                 NULL),
                   ==,
                   msp_sample_step (self->sample, RANK, 1)->computing_ns
                       + msp_sample_step (self->sample, RANK, 2)->computing_ns);
}

static void
test_steps_agree (Fixture *self, gconstpointer fault G_GNUC_UNUSED)
{
  g_autofree char *expected = g_strdup_printf ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " ",
                                               msp_sample_step (self->sample, RANK, 1)->step_ns,
                                               msp_sample_step (self->sample, RANK, 2)->step_ns);
  int64_t true_start_ns = msp_sample_options (self->sample)->start_time_s * 1000 * MS;

  assert_same_rows (self, "SELECT endNs - startNs FROM STEP_TIME", expected);
  assert_same_rows (self, "SELECT duration_ns FROM trace WHERE event LIKE '%ProfilerStep#%'",
                    expected);
  assert_same_rows (self, "SELECT duration_ns FROM kineto WHERE event LIKE '%ProfilerStep#%'",
                    expected);
  g_assert_cmpint (query_number (self, "SELECT startTimeNs FROM SESSION_TIME_INFO", NULL), ==,
                   true_start_ns + msp_sample_clock_offset_ns (self->sample, RANK));
}

static void
test_flows_end_on_slices (Fixture *self, gconstpointer fault G_GNUC_UNUSED)
{
  assert_same_rows (self,
                    "SELECT DISTINCT category, phase FROM trace WHERE phase IN ('s', 'f')"
                    " AND place NOT IN (SELECT place FROM trace WHERE phase = 'X')",
                    "HostToDevice s "); /* which starts inside its launch */
  assert_same_rows (self,
                    "SELECT DISTINCT category, count (*) FROM trace WHERE phase IN ('s', 'f')"
                    " GROUP BY 1, flow ORDER BY 1",
                    "HostToDevice 2 async_npu 2 async_task_queue 2 fwdbwd 2 ");
}

/* Rank 0 is late, and is local rank 0 of the pipeline that rank 4 receives from. */
static void
test_planes_name_the_late_peer (Fixture *self, gconstpointer fault G_GNUC_UNUSED)
{
  assert_same_rows (self,
                    "SELECT kind.value, substr (op.value, 1, 12), srcRank, dstRank,"
                    " endNs - startNs > 30e6 FROM COMMUNICATION_TASK_INFO info"
                    " JOIN TASK USING (globalTaskId) JOIN STRING_IDS op ON op.id = name"
                    " JOIN STRING_IDS kind ON kind.id = info.taskType"
                    " ORDER BY endNs - startNs DESC LIMIT 1",
                    "Notify_Wait hcom_receive 1 0 1 ");
}

static void
test_communication_files_agree (Fixture *self, gconstpointer fault G_GNUC_UNUSED)
{
  int64_t moved_bytes = query_number (self,
                                      "SELECT sum (size) FROM COMMUNICATION_TASK_INFO"
                                      " WHERE linkType = 1 OR rdmaType = 1",
                                      NULL);

  g_assert_cmpint (moved_bytes, >, 0);
  assert_near (query_number (self,
                             "SELECT sum (value) * 1e6 FROM json_tree (?)"
                             " WHERE key = 'Transit Size(MB)' AND path LIKE '%hcom%DMA%'",
                             TABLES "communication.json"),
               moved_bytes, 2);
  assert_near (query_number (self,
                             "SELECT sum (json_extract (value, '$.\"Transit Size(MB)\"')) * 1e6"
                             " FROM json_tree (?) WHERE path LIKE '%-total@%' AND type = 'object'"
                             " AND value NOT LIKE '%LOCAL%'",
                             TABLES "communication_matrix.json"),
               moved_bytes, 2);
}

static void
test_fault_leaves_its_mark (void)
{
  static const char *const marks[][2] = {
    { "gc", "SELECT count (*) FROM GC_RECORD" },
    { "op-dispatch", "SELECT count (*) FROM trace WHERE event LIKE '%AscendCL@opCompile%'" },
    { "aicpu", "SELECT count (*) FROM STRING_IDS WHERE value = 'AI_CPU'" },
    { "affinity-api", "SELECT count (*) FROM kineto WHERE event LIKE '%aten::rsqrt%'" },
    { "low-frequency", "SELECT count (*) FROM AICORE_FREQ WHERE freq = 1350" },
    { "long-shapes", "SELECT count (*) FROM STRING_IDS WHERE value LIKE '%10240,2048%'" },
    { "env-vars", "SELECT count (*) FROM META_DATA WHERE value LIKE '%LOG_LEVEL\": \"0\"%'" },
    { "byte-alignment",
      "SELECT count (*) FROM COMMUNICATION_TASK_INFO WHERE size > 512 AND size % 512 != 0" },
  };
  Fixture healthy;

  set_up (&healthy, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (marks); i++)
    {
      Fixture faulty;

      g_test_message ("%s", marks[i][0]);
      set_up (&faulty, marks[i][0]);
      g_assert_cmpint (query_number (&healthy, marks[i][1], NULL), ==, 0);
      g_assert_cmpint (query_number (&faulty, marks[i][1], NULL), >, 0);
      tear_down (&faulty, NULL);
    }
  tear_down (&healthy, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/formats/kernels-agree", Fixture, "aicpu", set_up, test_kernels_agree, tear_down);
  g_test_add ("/formats/steps-agree", Fixture, "gc", set_up, test_steps_agree, tear_down);
  g_test_add ("/formats/flows-end-on-slices", Fixture, NULL, set_up, test_flows_end_on_slices,
              tear_down);
  g_test_add ("/formats/planes-name-the-late-peer", Fixture, "slow-dataloader", set_up,
              test_planes_name_the_late_peer, tear_down);
  g_test_add ("/formats/communication-files-agree", Fixture, NULL, set_up,
              test_communication_files_agree, tear_down);
  g_test_add_func ("/formats/fault-leaves-its-mark", test_fault_leaves_its_mark);
  return g_test_run ();
}
