/* The recipes that edit a copy of each rank's database. */
#include "tests/recipes/communication/rig.h"

#include <sqlite3.h>

#define PAIRS_OF(verb)                                                                             \
  "SELECT opConnectionId FROM COMMUNICATION_OP JOIN STRING_IDS ON id = opName"                     \
  " WHERE value LIKE '%%" verb "%%' ORDER BY startNs"

typedef struct {
  const char *path;
  MspSampleFormat format;
  const char *name;
  const char *copies[2]; /* the pattern of each rank's */
} Form;

static const Form forms[] = {
  { "/pp-chart/db",
    MSP_SAMPLE_DB,
    "job",
    { "*/PPChart/node0_*_pt/*/*_0.db", "*/PPChart/node0_*_pt/*/*_1.db" } },
  { "/pp-chart/zip",
    MSP_SAMPLE_DB,
    "job.zip",
    { "*/PPChart/node0_*_pt/*/*_0.db", "*/PPChart/node0_*_pt/*/*_1.db" } },
  { "/pp-chart/text", MSP_SAMPLE_TEXT, "job", { "*_40000_*_pt.db", "*_40100_*_pt.db" } },
  { "/pp-chart/kineto", MSP_SAMPLE_KINETO, "job", { "*_40000.*.db", "*_40100.*.db" } },
};

/* Two stages, and two microbatches in each of two steps. */
static const char *
write_pipeline (MspSampleFormat format, const char *name)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.pipeline_parallel = options.microbatches = options.steps = 2;
  options.layers = 1;
  options.mstx = true;
  return write_job_as (options, format, name);
}

static char *
checksum_of (const char *path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autoptr (GBytes) bytes = g_mapped_file_get_bytes (file);

  return g_compute_checksum_for_bytes (G_CHECKSUM_SHA1, bytes);
}

static void
test_chart (gconstpointer data)
{
  const Form *form = data;
  g_autoptr (MspTestRun) run = RUN_RECIPE ("pp_chart", write_pipeline (form->format, form->name));

  msp_test_assert_exit (run, 0);

  g_autofree char *first = find_database (run->output_dir, form->copies[0]);
  g_autofree char *second = find_database (run->output_dir, form->copies[1]);

  g_assert_cmpstr (ask (second, "SELECT group_concat (name || type) FROM StepTaskInfo"), ==,
                   "FP0,FP0,BP1,BP1,FP0,FP0,BP1,BP1");
  /* Both halves of a pair end together, and a pass starts once its input has arrived. */
  g_assert_cmpstr (ask (first,
                        "ATTACH '%s' AS other; SELECT count (*), count (DISTINCT opConnectionId),"
                        " max (abs (a.endNs - b.endNs)) < 100000 FROM COMMUNICATION_OP a"
                        " JOIN other.COMMUNICATION_OP b USING (opConnectionId)",
                        second),
                   ==, "8|8|1");
  g_assert_cmpstr (ask (second, "SELECT count (*) FROM StepTaskInfo p, COMMUNICATION_OP o WHERE"
                                " type = 0 AND opConnectionId GLOB '*_0_1_?' AND p.startNs - "
                                "o.endNs BETWEEN 0 AND 100000"),
                   ==, "4");
  g_assert_cmpstr (ask (first, "SELECT count (*) FROM sqlite_master WHERE name LIKE 'staged%%'"),
                   ==, "0");
}

static void
test_chart_keeps_to_the_step (void)
{
  g_autoptr (MspTestRun) run =
      RUN_RECIPE ("pp_chart", write_pipeline (MSP_SAMPLE_DB, "job"), "--step_id", "2");
  g_autofree char *copy = find_database (run->output_dir, "*_0.db");

  g_assert_cmpstr (ask (copy, "SELECT count (*), min (p.startNs) > s.startNs FROM StepTaskInfo p,"
                              " STEP_TIME s WHERE s.id = 2"),
                   ==, "4|1");
}

static void
mark_passes (const char *database, int count)
{
  ask (database,
       "INSERT INTO META_DATA VALUES ('pp_info', '{\"pp_type\": \"dualpipev\", \"microbatch_num\": "
       "4}');"
       "CREATE TEMP TABLE one AS SELECT * FROM MSTX_EVENTS LIMIT 1; DELETE FROM MSTX_EVENTS;"
       "DELETE FROM TASK WHERE connectionId >= 4000000000;"
       "WITH RECURSIVE n (k) AS (SELECT 0 UNION ALL SELECT k + 1 FROM n WHERE k + 1 < %d)"
       " INSERT INTO MSTX_EVENTS SELECT startNs + k * 1000, startNs + k * 1000 + 500, 2, 0, 0,"
       " message, globalTid, globalTid, domainId, 4000000000 + k FROM one, n;"
       "INSERT INTO TASK SELECT startNs, endNs, (SELECT deviceId FROM TASK), connectionId,"
       " connectionId, 1, NULL, 0, 2, 0, 0 FROM MSTX_EVENTS",
       count);
}

static void
test_chart_follows_dualpipev (void)
{
  const char *input = write_pipeline (MSP_SAMPLE_DB, "job");
  g_autofree char *first = find_database (input, "*_0.db");
  g_autofree char *second = find_database (input, "*_1.db");

  mark_passes (first, 18);
  mark_passes (second, 5);

  g_autoptr (MspTestRun) run = RUN_RECIPE ("pp_chart", input);
  g_autofree char *fitting = find_database (run->output_dir, "*_0.db");
  g_autofree char *misfit = find_database (run->output_dir, "*_1.db");
  const char *sql = "SELECT group_concat (type || ':' || name, ' ') FROM StepTaskInfo";

  g_assert_cmpstr (ask (fitting, "%s", sql), ==,
                   "0:0 0:1 1:2 1:4 2:logits 2:4b 2:4w 2:5 3:logits 3:3F+5B 3:6F+0B 4:logits 4:6B"
                   " 4:7F+1B 5:logits 5:7B 6:2B 6:3B");
  g_assert_cmpstr (ask (misfit, "%s", sql), ==, "0: 0: 0: 0: 0:");
  assert_has (run->err, "pp_chart.other-schedule");
}

static void
test_pairing_changes_only_its_column (void)
{
  const char *input = write_pipeline (MSP_SAMPLE_DB, "job");
  g_autofree char *original = find_database (input, "*_0.db");
  g_autofree char *before = checksum_of (original);
  g_autoptr (MspTestRun) run = RUN_RECIPE ("p2p_pairing", input);
  g_autofree char *after = checksum_of (original);
  g_autofree char *copy = find_database (run->output_dir, "*/P2PPairing/*_0.db");
  const char *ids = ask (copy, PAIRS_OF ("send"));
  g_autofree char *expected =
      g_strdup_printf ("%.3s_0_1_0\n%.3s_0_1_1\n%.3s_0_1_2\n%.3s_0_1_3", ids, ids, ids, ids);

  g_assert_cmpstr (after, ==, before);
  g_assert_cmpstr (ids, ==, expected);
  g_assert_cmpstr (ask (copy, PAIRS_OF ("allReduce")), ==, "");

  /* Its own result is an input that has the column already. */
  g_autoptr (MspTestRun) again = RUN_RECIPE ("p2p_pairing", copy);
  g_autofree char *second_copy = find_database (again->output_dir, "*_0.db");

  g_assert_cmpstr (ask (second_copy, PAIRS_OF ("send")), ==, expected);
  g_assert_cmpstr (ask (copy, "ALTER TABLE COMMUNICATION_OP DROP COLUMN opConnectionId;"
                              "SELECT * FROM COMMUNICATION_OP; SELECT * FROM TASK"),
                   ==, ask (original, "SELECT * FROM COMMUNICATION_OP; SELECT * FROM TASK"));
}

static void
test_messages_give_the_operations_back (void)
{
  const char *input = write_pipeline (MSP_SAMPLE_DB, "job");
  g_autofree char *original = find_database (input, "*_0.db");
  const char *sql = "SELECT endNs, value, dataType, count FROM COMMUNICATION_OP"
                    " JOIN STRING_IDS ON id = groupName ORDER BY endNs";
  const char *recorded = ask (original, "%s", sql);
  const char *name =
      ask (original, "SELECT value FROM STRING_IDS WHERE value GLOB 'hcom_send__*_0_1'");
  g_autofree char *last_send =
      g_strdup_printf ("HcclSend__%.3s_3_1|HcclSend_", name + strlen ("hcom_send__"));

  ask (original, "DROP TABLE COMMUNICATION_OP; DROP TABLE COMMUNICATION_TASK_INFO;"
                 "UPDATE STRING_IDS SET value = replace (value, '\"', '\\\"') WHERE value LIKE "
                 "'{%%HcclRecv%%'");

  g_autoptr (MspTestRun) run = RUN_RECIPE ("mstx2commop", input);
  g_autofree char *copy = find_database (run->output_dir, "*/Mstx2Commop/*.db");

  g_assert_cmpstr (ask (copy, "%s", sql), ==, recorded);
  assert_has (ask (copy, "SELECT n.value, t.value FROM COMMUNICATION_OP"
                         " JOIN STRING_IDS n ON n.id = opName JOIN STRING_IDS t ON t.id = opType"),
              last_send);
}

static void
run_tool (const char *const *command)
{
  g_autoptr (MspTestRun) run = msp_test_run_command (command, NULL);

  msp_test_assert_exit (run, 0);
}

static void
test_copy_has_the_rows_of_the_log (void)
{
  const char *input = write_pipeline (MSP_SAMPLE_DB, "job");
  g_autofree char *original = find_database (input, "*_0.db");
  g_autofree char *archive = g_build_filename (msp_test_scratch_dir (), "job.tar.gz", NULL);
  const char *inputs[] = { input, archive };
  sqlite3 *writer = NULL;

  sqlite3_open (original, &writer);
  sqlite3_db_config (writer, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, TRUE, NULL);
  sqlite3_exec (writer, "PRAGMA journal_mode = WAL; CREATE TABLE late AS SELECT 42", NULL, NULL,
                NULL);
  sqlite3_close (writer);
  run_tool ((const char *const[]){ "/bin/sh", "-c", "tar -czf \"$0\" -C \"$1\" .", archive, input,
                                   NULL });
  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++)
    {
      g_autoptr (MspTestRun) run = RUN_RECIPE ("p2p_pairing", inputs[i]);
      g_autofree char *copy = find_database (run->output_dir, "*_0.db");

      g_assert_cmpstr (ask (copy, "SELECT * FROM late; PRAGMA journal_mode"), ==, "42\ndelete");
    }
}

static void
test_a_pipe_cannot_be_copied (void)
{
  const char *input = write_pipeline (MSP_SAMPLE_DB, "job.zip");
  g_autofree char *output = g_build_filename (msp_test_scratch_dir (), "out", NULL);
  g_autoptr (MspTestRun) run = msp_test_run_command (
      (const char *const[]){ "/bin/sh", "-c", "cat \"$1\" | \"$0\" --plugins pp_chart -o \"$2\" -",
                             msp_test_program (), input, output, NULL },
      NULL);

  msp_test_assert_exit (run, 3);
  assert_has (run->err, "save piped input to a file");
  g_assert_false (g_file_test (output, G_FILE_TEST_EXISTS));
}

static MspTestRun *
run_copier (const char *input, const char *key, const char *value)
{
  g_autofree char *setting = g_strdup_printf ("copier.%s=%s", key, value);

  return msp_test_run ("--plugin-path", g_test_get_dir (G_TEST_BUILT), "--plugins", "copier",
                       "--set", setting, input, NULL);
}

static void
test_a_script_stays_in_its_copy (void)
{
  const char *input = write_pipeline (MSP_SAMPLE_DB, "job");
  g_autofree char *outside = g_build_filename (msp_test_scratch_dir (), "outside.db", NULL);
  g_autofree char *attach =
      g_strdup_printf ("COMMIT; ATTACH '%s' AS o; CREATE TABLE o.t (x); BEGIN", outside);
  g_autoptr (MspTestRun) honest =
      run_copier (input, "script", "INSERT INTO TASK VALUES (length ('a;b'))");
  g_autoptr (MspTestRun) attaching = run_copier (input, "script", attach);
  g_autoptr (MspTestRun) endless = run_copier (
      input, "script",
      "WITH RECURSIVE n (k) AS (SELECT 0 UNION ALL SELECT k FROM n) SELECT max (k) FROM n");
  g_autofree char *copy = find_database (honest->output_dir, "*");
  g_autoptr (MspTestRun) stranger = run_copier (input, "source", copy);

  g_assert_cmpstr (ask (copy, "SELECT * FROM TASK; SELECT count (*) FROM STEP_TIME"), ==,
                   "7\n3\n2");
  msp_test_assert_exit (attaching, 3);
  g_assert_false (g_file_test (outside, G_FILE_TEST_EXISTS));
  msp_test_assert_exit (endless, 3);
  assert_has (endless->err, "interrupted");
  msp_test_assert_exit (stranger, 3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    g_test_add_data_func (forms[i].path, &forms[i], test_chart);
  g_test_add_func ("/pp-chart/keeps-to-the-step", test_chart_keeps_to_the_step);
  g_test_add_func ("/pp-chart/follows-dualpipev", test_chart_follows_dualpipev);
  g_test_add_func ("/p2p-pairing/changes-only-its-column", test_pairing_changes_only_its_column);
  g_test_add_func ("/mstx2commop/gives-the-operations-back",
                   test_messages_give_the_operations_back);
  g_test_add_func ("/copy/has-the-rows-of-the-log", test_copy_has_the_rows_of_the_log);
  g_test_add_func ("/copy/a-pipe-cannot-be-copied", test_a_pipe_cannot_be_copied);
  g_test_add_func ("/copy/a-script-stays-in-its-copy", test_a_script_stays_in_its_copy);
  return g_test_run ();
}
