#include "core/base/error.h"
#include "tests/report/fixture.h"
#include "tests/support/support.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static guint
count_entries (const char *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (dir) != NULL)
    count++;
  return count;
}

static void
assert_only_the_earlier_report (const Fixture *fixture)
{
  g_autofree char *contents = fixture_read (fixture, "report.json");

  g_assert_cmpstr (contents, ==, "earlier");
  g_assert_cmpuint (count_entries (fixture->dir), ==, 1);
}

static void
test_a_late_failure_leaves_the_earlier_report (void)
{
  Fixture *fixture = fixture_new ("en");
  g_autoptr (GError) error = NULL;

  g_free (msp_test_write_file (fixture->dir, "report.json", "earlier"));
  fixture_add_export (fixture, MSP_EXPORT_BYTES, "new/folder/file", NULL, 0);
  fixture_add_export (fixture, MSP_EXPORT_BYTES, "report.html", NULL, 0);
  g_assert_false (fixture_write (fixture, "json,html", &error));
  g_assert_error (error, MSP_ERROR, MSP_ERROR_OUTPUT);
  assert_contains (error->message, "report.html: two outputs have this name");
  assert_only_the_earlier_report (fixture);
}

static void
test_every_format_notices_a_full_disk (void)
{
  static const char *const formats[] = { "json", "html", "markdown", "csv", "sqlite", "xlsx" };
  struct rlimit usual;

  signal (SIGXFSZ, SIG_IGN);
  getrlimit (RLIMIT_FSIZE, &usual);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      Fixture *fixture = fixture_new ("en");
      g_autoptr (GError) error = NULL;

      g_free (msp_test_write_file (fixture->dir, "report.json", "earlier"));
      setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 50, usual.rlim_max });
      fixture_write (fixture, formats[i], &error);
      setrlimit (RLIMIT_FSIZE, &usual);
      g_assert_error (error, MSP_ERROR, MSP_ERROR_OUTPUT);
      assert_only_the_earlier_report (fixture);
    }
}

static void
test_a_link_cannot_lead_an_export_away (void)
{
  Fixture *fixture = fixture_new ("en");
  const char *elsewhere = msp_test_scratch_dir ();
  g_autofree char *link = g_build_filename (fixture->dir, "log", NULL);
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (symlink (elsewhere, link));
  fixture_add_export (fixture, MSP_EXPORT_BYTES, "log/file", NULL, 0);
  g_assert_false (fixture_write (fixture, "json", &error));
  assert_contains (error->message, "leads out of the output folder");
  g_assert_cmpuint (count_entries (elsewhere), ==, 0);
}

static void
test_inputs_are_never_written (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *file = msp_test_write_file (dir, "in/report.json", "input");
  g_autofree char *folder = g_build_filename (dir, "in", NULL);
  g_autofree char *link = g_build_filename (dir, "link", NULL);
  g_autofree char *inside = g_build_filename (link, "a", "b", NULL);
  g_autofree char *beside = g_build_filename (dir, "in-report", NULL);
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (symlink (folder, link));
  g_assert_null (msp_output_new (inside, (const char *[]){ folder, NULL }, &error));
  g_assert_error (error, MSP_ERROR, MSP_ERROR_USAGE);

  g_autoptr (MspOutput) sibling = msp_output_new (beside, (const char *[]){ folder, NULL }, NULL);
  g_autoptr (MspOutput) around = msp_output_new (folder, (const char *[]){ file, NULL }, NULL);

  g_assert_nonnull (sibling);
  g_assert_null (msp_output_stage (around, "report.json", NULL));
  g_assert_nonnull (msp_output_stage (around, "report.html", NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/output/a-late-failure-leaves-the-earlier-report",
                   test_a_late_failure_leaves_the_earlier_report);
  g_test_add_func ("/output/every-format-notices-a-full-disk",
                   test_every_format_notices_a_full_disk);
  g_test_add_func ("/output/a-link-cannot-lead-an-export-away",
                   test_a_link_cannot_lead_an_export_away);
  g_test_add_func ("/output/inputs-are-never-written", test_inputs_are_never_written);
  return g_test_run ();
}
