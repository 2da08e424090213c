/* `msprof-host capture`. No framework runs here: the tests check what its documented rules ask. */

#include "core/readers/small-json.h"
#include "tests/watch/fixtures.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#define FILE_NAME "profiler_config.json"
#define OTHER_UID 12345

/* @words are split at blanks, and DIR in them stands for @dir. */
static MspTestRun *
capture (const char *dir, const char *words)
{
  g_autoptr (GString) line = g_string_new ("capture ");

  g_string_append (line, words);
  g_string_replace (line, "DIR", dir, 0);

  g_auto (GStrv) arguments = g_strsplit (line->str, " ", -1);

  return msp_test_runv ((const char *const *)arguments);
}

/* @expected is `path=JSON` joined by blanks; an empty value means that the key is absent. */
static void
assert_members (const char *json, const char *expected)
{
  g_autoptr (JsonNode) root = json_from_string (json, NULL);
  g_auto (GStrv) words = g_strsplit_set (expected, "= ", -1);

  g_assert_nonnull (root);
  for (char **word = words; *word != NULL; word += 2)
    {
      JsonNode *node = msp_small_json_at (root, word[0]);
      g_autofree char *value = node != NULL ? json_to_string (node, FALSE) : g_strdup ("");
      g_autofree char *found = g_strconcat (word[0], "=", g_strdelimit (value, "\"", '\''), NULL);
      g_autofree char *wanted = g_strconcat (word[0], "=", word[1], NULL);

      g_assert_cmpstr (found, ==, wanted);
    }
}

#define STEPS "--config-dir DIR --start-step 20 --stop-step 24 "
#define X "experimental_config."

static void
test_requests_are_spelt_for_each_framework (void)
{
  static const char *const cases[][2] = {
    { "--framework torch",
      "start_step=20 active=5 warmup=0 stop_step= prof_dir='./' analyse=true record_shapes=true "
      "profile_memory=false with_stack=false is_rank=false profiler_level= " X
      "profiler_level='Level1' " X "aic_metrics='PipeUtilization' " X "mstx=false " X
      "host_sys=[]" },
    { "--framework torch --plugins memory",
      "profile_memory=true record_shapes=false activities=['CPU','NPU'] " X
      "profiler_level='Level0' " X "aic_metrics='AiCoreNone' " X "gc_detect_threshold=null" },
    { "--framework torch --ranks 0,4-5 --switch warmup=2 --switch op_attr "
      "--switch profiler_level=level_none",
      "start_step=18 active=5 is_rank=true rank_list=[0,4,5] async_mode=true " X
      "export_type=['text','db'] " X "profiler_level='Level_none' " X "mstx=true " X
      "msprof_tx=true " X "aic_metrics='AiCoreNone'" },
    { "--framework mindspore --plugins cluster",
      "start_step=20 stop_step=24 prof_path='./' analyse=true profiler_level='Level1' "
      "aic_metrics='AiCoreNone' record_shapes=false gc_detect_threshold= async_mode=" },
    { "--framework mindspore --plugins memory --profile-dir /data/性能 --switch async_mode "
      "--switch aic_metrics=Memory --switch mstx_domain_include=a,b --switch host_sys=cpu,disk "
      "--switch sys_io --switch profile_memory=false",
      "prof_path='/data/性能' analyse_mode=1 profiler_level='Level1' mstx=true sys_io=true "
      "mstx_domain_include=['a','b'] host_sys=['cpu','disk'] data_simplification=false "
      "profile_memory=false" },
    { "--framework mindspore-2.4 --switch aic_metrics=MemoryUB",
      "stop_step=24 analyse_mode=0 profiler_level=1 aicore_metrics=4 profile_framework=0 "
      "profile_communication=true analyse= prof_path= activities= aic_metrics=" },
  };
  const char *dir = msp_test_scratch_dir ();

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *words = g_strconcat (STEPS "--dry-run ", cases[i][0], NULL);
      g_autoptr (MspTestRun) run = capture (dir, words);

      msp_test_assert_exit (run, 0);
      assert_members (run->out, cases[i][1]);
    }
  g_assert_null (read_json (dir, FILE_NAME));
}

static void
test_environment_is_printed_for_a_shell (void)
{
  g_autoptr (MspTestRun) run = capture (
      "", "--print-env --plugins memory --profile-dir /out --switch mstx_domain_exclude=it's");
  g_auto (GStrv) words = NULL;

  g_assert_true (g_shell_parse_argv (run->out, NULL, &words, NULL));
  g_assert_cmpuint (g_strv_length (words), ==, 2);
  g_assert_true (g_str_has_prefix (words[1], "MS_PROFILER_OPTIONS="));
  assert_members (strchr (words[1], '=') + 1, "start=true output_path='/out' profile_memory=true "
                                              "mstx_domain_exclude=['it's'] start_step= analyse=");
}

static char *
write_config (const char *dir, const char *json, time_t time)
{
  char *path = msp_test_write_file (dir, FILE_NAME, json);

  g_assert_cmpint (utime (path, &(struct utimbuf){ time, time }), ==, 0);
  return path;
}

static void
test_refusal_leaves_the_file_alone (void)
{
  static const char before[] = "{\"start_step\":7,\"stop_step\":9,\"prof_path\":\"./\"}";
  static const char *const cases[][2] = {
    { "--start-step 0 --stop-step 3", "from 1" },
    { "--start-step 5 --stop-step 4", "before --start-step" },
    { "--start-step 7 --stop-step 12", "ignores a repeat" },
    { "--start-step next --step-count 2", "only torch_npu" },
    { "--framework torch", "--framework mindspore-2.7" },
    { "--profile-dir /a$b", "only letters" },
    { "--profile-dir DIR", "still being collected" },
    { "--config-dir DIR/odd(1)", "stops polling" },
    { "--config-dir DIR/linked", "is a link" },
    { "--config-dir DIR/absent", "no folder" },
    { "--switch with_flops", "it has analyse" },
    { "--switch profiler_level=3", "one of LevelNone" },
    { "--switch profiler_level=Level0 --switch aic_metrics=Memory", "profiler_level=Level1" },
    { "--switch mstx_domain_include=a --switch mstx_domain_exclude=b", "give one" },
    { "--switch host_sys=numa", "only torch_npu" },
    { "--wait", "--profile-dir" },
  };
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *path = write_config (dir, before, 1000);
  g_autofree char *link = msp_test_write_file (dir, "linked/" FILE_NAME, "");

  g_free (msp_test_write_file (dir, "odd(1)/other", ""));
  g_assert_true (unlink (link) == 0 && symlink (path, link) == 0);
  write_collecting (dir, "rank0_start7_stop9/host_1_20260101000000000_ascend_ms");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *words = g_strconcat (
          "--framework mindspore --config-dir DIR ",
          strstr (cases[i][0], "--start-step") ? "" : "--start-step 20 --stop-step 24 ",
          cases[i][0], NULL);
      g_autoptr (MspTestRun) run = capture (dir, words);
      g_autofree char *after = NULL;

      g_assert_cmpint (run->exit_status, >=, 2);
      if (strstr (run->err, cases[i][1]) == NULL)
        g_assert_cmpstr (run->err, ==, cases[i][1]);
      g_assert_true (g_file_get_contents (path, &after, NULL, NULL));
      g_assert_cmpstr (after, ==, before);
    }
}

static void
test_file_is_replaced_as_the_job_demands (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *path = write_config (dir, "{\"aicore_metrics\":-1}", time (NULL));
  uid_t owner = geteuid () == 0 ? OTHER_UID : geteuid ();
  struct stat before;
  struct stat after;

  g_assert_true (chown (path, owner, (gid_t)-1) == 0 && chmod (path, 0666) == 0);
  g_assert_cmpint (stat (path, &before), ==, 0);

  g_autoptr (MspTestRun) run = capture (dir, STEPS "--framework mindspore");
  g_autoptr (JsonObject) written = read_json (dir, FILE_NAME);
  g_autoptr (GDir) listing = g_dir_open (dir, 0, NULL);

  msp_test_assert_exit (run, 0);
  g_assert_cmpint (stat (path, &after), ==, 0);
  g_assert_cmpuint (after.st_ino, !=, before.st_ino);
  g_assert_cmpuint (after.st_mode & 07777, ==, 0640);
  g_assert_cmpuint (after.st_uid, ==, owner);
  g_assert_cmpint (after.st_mtime, >, before.st_mtime);
  g_assert_cmpint (after.st_mtime, <=, g_get_real_time () / G_USEC_PER_SEC);
  g_assert_cmpint (json_object_get_int_member (written, "aicore_metrics"), ==, 0);
  g_assert_cmpstr (g_dir_read_name (listing), ==, FILE_NAME);
  g_assert_null (g_dir_read_name (listing));
}

static void
test_file_from_the_future_would_hide_the_request (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *path = write_config (dir, "{}", time (NULL) + 3600);
  g_autoptr (MspTestRun) run = capture (dir, STEPS "--framework torch");
  g_autoptr (JsonObject) kept = read_json (dir, FILE_NAME);

  msp_test_assert_exit (run, 3);
  g_assert_nonnull (strstr (run->err, path));
  g_assert_cmpuint (json_object_get_size (kept), ==, 0);
}

static void
write_ranks (const char *dir, int capture_number)
{
  for (int rank = 0; rank < 2; rank++)
    {
      g_autofree char *name =
          g_strdup_printf ("host_10%d_2026010100000%d000_ascend_pt", rank, capture_number);

      write_raw (dir, name, rank, "\"text\"");
      write_parsed (dir, name, (Rank){ capture_number, rank, 2, .extra_us = capture_number });
      write_output (dir, name, "analyse.done", "");
    }
}

/* The test plays the job: it polls the file, and writes the capture that is asked for. */
static void
test_wait_analyses_the_new_capture (void)
{
  const char *dir = msp_test_scratch_dir ();
  const char *profiles = msp_test_scratch_dir ();
  const char *out = msp_test_scratch_dir ();
  g_autofree char *idle = g_strdup_printf ("{\"prof_dir\":\"%s\",\"start_step\":0}", profiles);
  g_autofree char *path = write_config (dir, idle, 1000);
  time_t job_start = time (NULL);
  struct stat status = { 0 };

  write_ranks (profiles, 5);

  g_autoptr (GSubprocess) process = start_program ((const char *[]){
      "capture", "--config-dir", dir, "--framework=torch", "--start-step=next", "--step-count=3",
      "--wait", "--interval=0.01", "--max-wait=100", "-o", out, NULL });

  while (stat (path, &status) == 0 && status.st_mtime == 1000
         && g_subprocess_get_identifier (process) != NULL)
    g_usleep (10000);

  g_autoptr (JsonObject) request = read_json (dir, FILE_NAME);

  g_assert_cmpint (status.st_mtime, >, job_start);
  g_assert_cmpint (json_object_get_int_member (request, "start_step"), ==, -1);
  write_ranks (json_object_get_string_member (request, "prof_dir"), 2);
  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));

  g_autofree char *report_path = g_build_filename (out, "report.json", NULL);
  g_autofree char *report = NULL;

  g_assert_true (g_file_get_contents (report_path, &report, NULL, NULL));
  assert_members (report, "profiles.0.rank=0 profiles.1.rank=1 profiles.2=");
  g_assert_nonnull (strstr (report, "\"step_us\": 10002"));
}

static void
test_wait_gives_up (void)
{
  g_autoptr (MspTestRun) run =
      capture (msp_test_scratch_dir (),
               STEPS "--framework mindspore --profile-dir DIR/p --wait --max-wait 0");

  msp_test_assert_exit (run, 3);
  g_assert_nonnull (strstr (run->err, "no whole capture came"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/capture/requests-are-spelt-for-each-framework",
                   test_requests_are_spelt_for_each_framework);
  g_test_add_func ("/capture/environment-is-printed-for-a-shell",
                   test_environment_is_printed_for_a_shell);
  g_test_add_func ("/capture/refusal-leaves-the-file-alone", test_refusal_leaves_the_file_alone);
  g_test_add_func ("/capture/file-is-replaced-as-the-job-demands",
                   test_file_is_replaced_as_the_job_demands);
  g_test_add_func ("/capture/file-from-the-future-would-hide-the-request",
                   test_file_from_the_future_would_hide_the_request);
  g_test_add_func ("/capture/wait-analyses-the-new-capture", test_wait_analyses_the_new_capture);
  g_test_add_func ("/capture/wait-gives-up", test_wait_gives_up);
  return g_test_run ();
}
