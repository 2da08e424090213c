/* What the library saves, as msprof-host reads it. */
#include "sdk/monitor/workbook.h"
#include "tests/libmonitor/helpers.h"
#include "tests/support/run.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

static const char totals_query[] =
    "SELECT name, count(*) AS n, sum(dur_ns) AS ns, min(start_ns) AS first FROM ("
    " SELECT name, start_ns, dur_ns FROM kernels"
    " UNION ALL SELECT name, start_ns, dur_ns FROM host_events WHERE kind != 'step'"
    " UNION ALL SELECT domain, start_ns, dur_ns FROM markers"
    " UNION ALL SELECT 'device side', device_start_ns, device_dur_ns FROM markers"
    ") GROUP BY name ORDER BY name";

static const char totals_of_ten[] = "name,n,ns,first\n"
                                    "Add,10,3900075,1790000000000010001\n"
                                    "AscendCL@launch,10,5010,1790000000000002000\n"
                                    "Node@launch,20,10020,1790000000000001000\n"
                                    "Runtime@launch,10,5010,1790000000000004000\n"
                                    "device side,10,7910000,1790000000000009000\n"
                                    "hcom_allReduce_,10,2000070,1790000000000500000\n"
                                    "train,10,9000000,1790000000000000000\n";

static void
assert_query (const char *path, const char *query, const char *expected)
{
  const char *command[] = { msp_test_program (), "sql", path, "-e", query, NULL };
  g_autoptr (MspTestRun) run = msp_test_run_command (command, NULL);

  msp_test_assert_exit (run, 0);
  g_assert_cmpstr (run->out, ==, expected);
}

static char *
new_path (const char *name)
{
  return g_build_filename (msp_test_scratch_dir (), name, NULL);
}

static void
record_ten_steps (void)
{
  FakeMspti *fake = load_fake (FAKE_MSPTI);

  assert_ok (mspmon_start (EVERY_KIND, OPTIONS (.has_rank = 1, .rank = 6)));
  emit_every_kind (fake, 10);
}

static void
test_files_have_the_same_totals (void)
{
  g_autofree char *lines = new_path ("run.jsonl");
  g_autofree char *stem = new_path ("run");
  g_autofree char *workbook = g_strconcat (stem, ".xlsx", NULL);

  record_ten_steps ();
  assert_ok (mspmon_save (lines));
  assert_ok (mspmon_stop ());
  assert_ok (mspmon_save (stem));
  assert_query (lines, totals_query, totals_of_ten);
  assert_query (workbook, totals_query, totals_of_ten);
  assert_query (workbook, "SELECT count(step) AS n FROM steps", "n\n10\n");
  assert_query (lines, "SELECT rank, device FROM profiles", "rank,device\n6,3\n");
}

static int
add_to_workbook (const MspmonRecord *record, void *workbook)
{
  mspmon_workbook_add (workbook, record);
  return 0;
}

static void
test_full_sheets_go_on (void)
{
  g_autofree char *path = new_path ("long.xlsx");
  const char *cause = NULL;
  MspmonWorkbook *workbook = mspmon_workbook_new (path, 0, 6, &cause);

  record_ten_steps ();
  assert_ok (mspmon_stop ());
  assert_ok (mspmon_read (add_to_workbook, workbook));
  g_assert_true (mspmon_workbook_finish (workbook, &cause));
  assert_query (path, totals_query, totals_of_ten);

  const char *command[] = { "/usr/bin/env", "unzip", "-p", path, "xl/workbook.xml", NULL };
  g_autoptr (MspTestRun) run = msp_test_run_command (command, NULL);
  g_assert_nonnull (strstr (run->out, "\"Kernel (2)\""));
  g_assert_null (strstr (run->out, "\"Kernel (3)\""));
}

static void
test_names_stay_text (void)
{
  g_autofree char *lines = new_path ("names.jsonl");
  g_autofree char *workbook = new_path ("names.xlsx");
  const char *query = "SELECT hex(name) AS x FROM markers ORDER BY 1";
  const char *expected = "x\n3C723E3C783E3C2F723E\n3D2226013F\n";

  assert_ok (mspmon_start ("Marker", NULL));
  mspmon_mark ("<r><x></r>", NULL);
  mspmon_mark ("=\"&\x01\xff", NULL);
  assert_ok (mspmon_stop ());
  assert_ok (mspmon_save (lines));
  assert_ok (mspmon_save (workbook));
  assert_query (lines, query, expected);
  assert_query (workbook, query, expected);
}

static void
test_losses_are_in_the_lines (void)
{
  g_autofree char *path = new_path ("lossy.jsonl");
  g_autofree char *text = NULL;

  assert_ok (mspmon_start ("Marker", OPTIONS (.buffer_bytes = 16384)));
  while (counts_now ().dropped < 3)
    mspmon_mark ("again", NULL);
  assert_ok (mspmon_stop ());
  assert_ok (mspmon_save (path));
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_nonnull (strstr (text, "}\n{\"kind\":\"dropped\",\"count\":3}\n"));
}

static void
test_failed_save_keeps_the_old_file (void)
{
  static const char *const names[] = { "old.jsonl", "old.xlsx" };
  struct rlimit own_limit;

  record_ten_steps ();
  assert_ok (mspmon_stop ());
  getrlimit (RLIMIT_FSIZE, &own_limit);
  signal (SIGXFSZ, SIG_IGN);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      const char *dir = msp_test_scratch_dir ();
      g_autofree char *path = msp_test_write_file (dir, names[i], "old");
      g_autofree char *nowhere = g_build_filename (dir, "absent", names[i], NULL);
      g_autofree char *text = NULL;

      assert_fails (mspmon_save (nowhere), MSPMON_ERROR_SYSTEM, "No such file");
      setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 1000, own_limit.rlim_max });
      MspmonStatus status = mspmon_save (path);
      setrlimit (RLIMIT_FSIZE, &own_limit);
      assert_fails (status, MSPMON_ERROR_SYSTEM, path);
      g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
      g_assert_cmpstr (text, ==, "old");

      g_autoptr (GDir) listing = g_dir_open (dir, 0, NULL);
      g_assert_cmpstr (g_dir_read_name (listing), ==, names[i]);
      g_assert_null (g_dir_read_name (listing));
    }
}

void
add_save_tests (void)
{
  g_test_add_func ("/save/files-have-the-same-totals", test_files_have_the_same_totals);
  g_test_add_func ("/save/full-sheets-go-on", test_full_sheets_go_on);
  g_test_add_func ("/save/names-stay-text", test_names_stay_text);
  g_test_add_func ("/save/losses-are-in-the-lines", test_losses_are_in_the_lines);
  g_test_add_func ("/save/failed-save-keeps-the-old-file", test_failed_save_keeps_the_old_file);
}
