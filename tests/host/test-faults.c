#include "tests/host/rig.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  const char *analyzer;
  const char *setting; /* may be NULL */
  const char *cause;
} Fault;

#define IN_MAP "in map (rank 1, job/1)"
#define SHORT_TIME "host.analyzers.spin.time_limit_s=0.3"
#define LITTLE_MEMORY "host.memory_limit_mb=48"

static const Fault faults[] = {
  { "segfault", NULL, "signal SIGSEGV (Segmentation fault) " IN_MAP },
  { "segfault", "segfault.in_reduce=true", "SIGSEGV (Segmentation fault) in reduce" },
  { "overflow_stack", NULL,
    "SIGSEGV (Segmentation fault) " IN_MAP ". Backtrace: overflow_stack (" },
  { "call_abort", NULL, "signal SIGABRT (Aborted) " IN_MAP },
  { "call_exit", NULL, "called exit with status 0 " IN_MAP },
  { "fork_and_exit", NULL, "called exit with status 3 " IN_MAP },
  { "spin", SHORT_TIME, "time limit of 0.3 s " IN_MAP },
  { "scribble", NULL, "write to the read-only model (SIGSEGV) " IN_MAP },
  { "leak_touched", LITTLE_MEMORY, "memory limit of 48" },
  { "leak_untouched", LITTLE_MEMORY, "memory limit of 48" },
  { "leak_by_resize", LITTLE_MEMORY, "memory limit of 48" },
  { "leak_rows", LITTLE_MEMORY, "memory limit of 48" },
  { "babble", NULL, "garbled message " IN_MAP },
  { "add_wrong_cell", NULL, "the column 'value' is MSP_TYPE_I64, but its cell is MSP_TYPE_F64" },
  { "add_long_row", NULL, "has 1 columns, but a row has 2 cells" },
  { "add_table_twice", NULL, "added it twice" },
  { "add_wrong_column", NULL, "a column's type is not" },
  { "add_other_unit", NULL, "report table 'lost' have different columns" },
  { "add_unlike_parts", NULL, "report table 'lost' have different columns" },
  { "add_unsized_finding", NULL, "set struct_size to sizeof (MspFinding)" },
  { "add_nameless_finding", NULL, "it has no id" },
  { "add_foreign_finding", NULL,
    "'advisor.mine': its id must be 'add_foreign_finding.' and a name" },
  { "add_foreign_finding", "add_foreign_finding.id=add_foreign_findings.a", "its id must be" },
  { "add_foreign_finding", "add_foreign_finding.id=add_foreign_finding.", "its id must be" },
  { "add_unknown_flag", NULL, "add_finding: unknown flags" },
  { "open_other_profile", NULL, "only the profile that it was given" },
  { "read_results", NULL, "only reduce may read results" },
  { "count_undeclared", NULL, "row_count: the table is NULL" },
  { "resize_foreign", NULL, "not from resize" },
  { "export_table", NULL, "only reduce may add exports" },
  { "export_table", "export_table.table=u", "this call did not add it" },
  { "export_table", "export_table.path=a/../../t.csv", "must be relative" },
  { "export_table", "export_table.path=/t.csv", "must be relative" },
  { "export_table", "export_table.path=report.json", "the report's own" },
  { "export_table", "export_table.path=csv/t.csv", "the report's own" },
  { "add_chart", "add_chart.kind=0", "chart 'add_chart.chart': its kind is unknown" },
  { "add_chart", "add_chart.kind=2", "its kind needs a column as x" },
  { "add_chart", "add_chart.kind=5", "the wrong number of values" },
  { "add_chart", "add_chart.column=other", "its table has no column 'other'" },
  { "return_status", NULL, "failed in reduce without giving a reason" },
  { "return_status", "return_status.status=7", "returned 7" },
};

static void
test_fault_costs_one_section (gconstpointer data)
{
  const Fault *fault = data;
  g_autoptr (Rig) rig = rig_new ("honest,faulty");
  g_autofree char *names = g_strconcat (fault->analyzer, ",totals", NULL);

  if (fault->setting != NULL)
    rig_set (rig, "%s", fault->setting);
  rig->jobs = 3;

  const MspOutcome *intact = rig_run (rig, names);
  const MspOutcome *failed = rig_outcome (rig, fault->analyzer);

  assert_contains (rig_reason (rig, &failed->reason), fault->cause);
  g_assert_cmpint (failed->status, ==, MSP_OUTCOME_FAILED);
  g_assert_cmpuint (failed->findings->len + failed->tables->len + failed->exports->len, ==, 0);
  g_assert_cmpint (intact->status, ==, MSP_OUTCOME_OK);
  g_assert_cmpint (((MspFinding *)intact->findings->pdata[3])->evidence[0].value.as.integer, ==,
                   120);
  g_assert_true (waitpid (-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static pid_t
read_pid (const char *fifo)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (fifo, &text, NULL, NULL));
  return (pid_t)g_ascii_strtoll (text, NULL, 10);
}

static void
test_worker_ends_with_a_killed_host (void)
{
  g_autoptr (Rig) rig = rig_new ("faulty");
  g_autofree char *fifo = g_build_filename (msp_test_scratch_dir (), "pid", NULL);
  int status;

  g_assert_no_errno (mkfifo (fifo, 0600));
  rig_set (rig, "spin.pid_file=%s", fifo);
  rig_set (rig, "spin.in_reduce=true");
  /* The orphaned worker becomes a child of this process, which can then see how it ended. */
  g_assert_no_errno (prctl (PR_SET_CHILD_SUBREAPER, 1));

  pid_t host = fork ();

  g_assert_cmpint (host, >=, 0);
  if (host == 0)
    _exit (rig_run (rig, "spin")->status);

  pid_t worker = read_pid (fifo);

  g_assert_no_errno (kill (host, SIGKILL));
  g_assert_cmpint (waitpid (host, NULL, 0), ==, host);
  g_assert_cmpint (waitpid (worker, &status, 0), ==, worker);
  g_assert_true (WIFSIGNALED (status));
  g_assert_no_errno (prctl (PR_SET_CHILD_SUBREAPER, 0));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      g_autofree char *path = g_strdup_printf ("/faults/%zu-%s", i, faults[i].analyzer);

      g_test_add_data_func (path, &faults[i], test_fault_costs_one_section);
    }
  g_test_add_func ("/faults/worker-ends-with-a-killed-host", test_worker_ends_with_a_killed_host);
  return g_test_run ();
}
