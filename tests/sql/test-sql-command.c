/* `msprof-host sql`, and the codes of fatal errors. */
#include "core/model/tables.h"
#include "tests/sql/commands.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void
test_sums_match_the_simulation (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  const MspSampleStep *truth = msp_sample_step (sample, 1, 2);
  g_autofree char *expected =
      g_strdup_printf ("n,ns\n%d,%" G_GINT64_FORMAT "\ncomputing_ns\n%" G_GINT64_FORMAT "\n",
                       truth->kernels, truth->computing_ns, truth->computing_ns);
  const char *query = "SELECT count(*) AS n, union_ns(start_ns, dur_ns) AS ns FROM kernels"
                      " WHERE rank = 1 AND step = 2 AND kind = 'compute'";
  g_autoptr (MspTestRun) run = RUN ("sql", write_healthy_job (), "-e", query, "-e",
                                    "SELECT computing_ns FROM steps WHERE rank = 1 AND step = 2");

  msp_test_assert_exit (run, 0);
  g_assert_cmpstr (run->out, ==, expected);
}

static void
test_csv_keeps_texts_and_nulls (void)
{
  const char *query = "SELECT 'a,\"b\"' AS t, NULL AS n, '' AS e, '=1+1' AS f, 0.1 AS r, -5 AS i;"
                      "SELECT name FROM kernels WHERE 0";
  g_autoptr (MspTestRun) run = RUN ("sql", write_healthy_job (), "-e", query);

  g_assert_cmpstr (run->out, ==, "t,n,e,f,r,i\n\"a,\"\"b\"\"\",,\"\",'=1+1,0.1,-5\nname\n");
}

static void
test_statements_come_from_standard_input (void)
{
  static const char script[] =
      "echo 'SELECT 1 AS a; -- x\nSELECT count(*) AS b\nFROM steps' | \"$@\"";
  g_autoptr (MspTestRun) run =
      msp_test_run_command ((const char *[]){ "sh", "-c", script, "sh", msp_test_program (), "sql",
                                              write_healthy_job (), NULL },
                            NULL);

  msp_test_assert_exit (run, 0);
  g_assert_cmpstr (run->out, ==, "a\n1\nb\n6\n");
}

/* What a session on a terminal prints to stdout when @typed is entered. */
static char *
converse (const char *input, const char *typed)
{
  int ours = posix_openpt (O_RDWR | O_NOCTTY | O_CLOEXEC);

  g_assert_true (ours >= 0 && grantpt (ours) == 0 && unlockpt (ours) == 0);

  int theirs = open (ptsname (ours), O_RDWR | O_NOCTTY | O_CLOEXEC);
  const char *command[] = { msp_test_program (), "sql", input, NULL };
  GString *shown = g_string_new (NULL);
  char buffer[256];
  GPid child;
  int status;

  g_assert_true (g_spawn_async_with_fds (NULL, (char **)command, NULL,
                                         G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
                                         NULL, NULL, &child, theirs, theirs, -1, NULL));
  close (theirs);
  g_assert_cmpint (write (ours, typed, strlen (typed)), ==, strlen (typed));
  for (gssize length; (length = read (ours, buffer, sizeof buffer)) > 0;)
    g_string_append_len (shown, buffer, length);
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
  close (ours);
  return g_string_free (shown, FALSE);
}

static void
test_prompt_aligns_and_outlives_an_error (void)
{
  g_autofree char *shown =
      converse (write_healthy_job (), "SELECT nonsense;\nSELECT '矩阵' AS name, 1000 AS n\n"
                                      "UNION ALL SELECT char(27) || '[2J', NULL UNION ALL\n"
                                      "SELECT 'x', count(*) FROM steps;\n.quit\n");

  assert_has (shown, "name     n\r\n----  ----\r\n矩阵  1000\r\n\uFFFD[2J  NULL\r\nx        6\r\n");
  assert_lacks (shown, "\033");
}

static void
test_files_of_other_tables_are_not_read (void)
{
  const char *job = msp_test_scratch_dir ();
  g_autofree char *kernels = msp_test_write_file (
      job, "kernel_details.csv", "Name,Type,Start Time(us),Duration(us)\nAdd,Add,10,2\n");
  g_autofree char *matrix = msp_test_write_file (job, "communication_matrix.json", "{\"step1\": {");
  g_autoptr (MspTestRun) apart = RUN ("sql", job, "--strict", "-e", "SELECT dur_ns FROM kernels");
  g_autoptr (MspTestRun) named = RUN ("sql", job, "--strict", "-e", "SELECT * FROM links");

  msp_test_assert_exit (apart, 0);
  g_assert_cmpstr (apart->out, ==, "dur_ns\n2000\n");
  msp_test_assert_exit (named, 3);
  assert_has (named->err, "[input.damaged]");
}

static void
check_tables_alone (const char *input)
{
  g_autoptr (GString) all = g_string_new (NULL);
  g_autoptr (GString) each = g_string_new (NULL);

  for (MspTableId table = 0; table < MSP_N_PUBLIC_TABLES; table++)
    {
      g_autofree char *query =
          g_strdup_printf ("SELECT * FROM %s;", msp_table_schema (table)->name);
      g_autoptr (MspTestRun) alone = RUN ("sql", input, "-e", query);

      msp_test_assert_exit (alone, 0);
      g_string_append (all, query);
      g_string_append (each, alone->out);
    }

  g_autoptr (MspTestRun) together = RUN ("sql", input, "-e", all->str);
  g_auto (GStrv) expected = g_strsplit (together->out, "\n", -1);
  g_auto (GStrv) lines = g_strsplit (each->str, "\n", -1);

  for (guint i = 0; i == 0 || lines[i - 1] != NULL; i++)
    g_assert_cmpstr (lines[i], ==, expected[i]);
}

static void
test_answer_does_not_depend_on_what_else_is_read (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.steps = 1;
  for (MspSampleFormat format = MSP_SAMPLE_TEXT; format <= MSP_SAMPLE_KINETO; format++)
    check_tables_alone (write_job (options, format, msp_test_scratch_dir ()));
}

static void
test_examples_of_the_manual_run (void)
{
  const char *job = write_healthy_job ();
  g_autofree char *page = NULL;

  g_assert_true (g_file_get_contents (MSP_SOURCE_ROOT "/docs/sql.md", &page, NULL, NULL));

  g_auto (GStrv) parts = g_strsplit (page, "```sql\n", -1);

  g_assert_nonnull (parts[1]);
  for (char **example = parts + 1; *example != NULL; example++)
    {
      g_autofree char *query = g_strndup (*example, strcspn (*example, "`"));
      g_autoptr (MspTestRun) run = RUN ("sql", job, "-e", query);

      msp_test_assert_exit (run, 0);
      g_assert_cmpstr (strchr (run->out, '\n'), !=, "\n");
    }
}

static void
assert_fatal (MspTestRun *run, int exit_status, const char *cause, const char *code)
{
  g_autoptr (MspTestRun) owned = run;
  g_autofree char *ending = g_strdup_printf (" [%s]\n", code);

  msp_test_assert_exit (owned, exit_status);
  assert_has (owned->err, cause);
  assert_has (owned->err, ending);
  g_assert_cmpstr (owned->out, ==, "");
}

static void
test_fatal_errors_have_a_cause_and_a_code (void)
{
  const char *job = write_healthy_job ();
  g_autofree char *file = msp_test_write_file (msp_test_scratch_dir (), "notes.txt", "no profile");
  g_autofree char *below_file = g_build_filename (file, "out", NULL);
  g_autofree char *absent = g_build_filename (job, "absent", NULL);

  /* A faulty query is refused before the input is looked at. */
  assert_fatal (RUN ("sql", absent, "-e", "SELECT nope FROM steps"), 2, "nope", "sql.failed");
  assert_fatal (RUN ("sql", job, "-e", "SELECT 1 ORDER BY 2"), 2, "ORDER BY", "sql.failed");
  assert_fatal (RUN ("sql", job, "-e", "DROP TABLE steps"), 2, "can only read", "sql.failed");
  assert_fatal (RUN ("sql", job, "-e", "SELECT json('{')"), 2, "JSON", "sql.failed");
  assert_fatal (RUN ("inspect", job, "--ranks", "first"), 2, "--ranks", "usage.invalid");
  assert_fatal (RUN ("inspect", job, "--format", "xml"), 2, "xml", "usage.invalid");
  assert_fatal (RUN ("inspect", job, "--capture", "4"), 2, "no capture 4", "capture.unknown");
  assert_fatal (RUN ("inspect", absent), 3, absent, "input.not-found");
  assert_fatal (RUN ("inspect", file), 3, file, "input.unusable");
  assert_fatal (RUN ("inspect", job, "--ranks", "9"), 3, "ranks", "input.unusable");
  assert_fatal (RUN ("inspect", job, "--steps", "9"), 3, "steps", "input.unusable");
  assert_fatal (RUN ("inspect", job, "--limit", "entries=2"), 3, "entries", "limit.passed");
  assert_fatal (RUN (job, "--plugins", "nope", "-o", msp_test_scratch_dir ()), 2, "nope",
                "plugin.unknown");
  assert_fatal (RUN (job, "-o", absent), 2, absent, "usage.invalid");
  assert_fatal (RUN (job, "-o", below_file), 3, file, "output.failed");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sql-command/sums-match-the-simulation", test_sums_match_the_simulation);
  g_test_add_func ("/sql-command/csv-keeps-texts-and-nulls", test_csv_keeps_texts_and_nulls);
  g_test_add_func ("/sql-command/statements-come-from-standard-input",
                   test_statements_come_from_standard_input);
  g_test_add_func ("/sql-command/prompt-aligns-and-outlives-an-error",
                   test_prompt_aligns_and_outlives_an_error);
  g_test_add_func ("/sql-command/files-of-other-tables-are-not-read",
                   test_files_of_other_tables_are_not_read);
  g_test_add_func ("/sql-command/examples-of-the-manual-run", test_examples_of_the_manual_run);
  g_test_add_func ("/sql-command/fatal-errors-have-a-cause-and-a-code",
                   test_fatal_errors_have_a_cause_and_a_code);
  g_test_add_func ("/sql-command/answer-does-not-depend-on-what-else-is-read",
                   test_answer_does_not_depend_on_what_else_is_read);
  return g_test_run ();
}
