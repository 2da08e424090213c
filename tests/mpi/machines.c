#include "tests/mpi/machines.h"

#include "tests/support/support.h"

#include <unistd.h>

/* Open MPI stays on this machine: it starts no remote shell, and uses shared memory and loopback.
 * It also keeps memory to the end, which LeakSanitizer would blame on us. */
#define MPIRUN                                                                                     \
  "env HWLOC_COMPONENTS=-gl ASAN_OPTIONS=detect_leaks=0 mpirun --oversubscribe --bind-to none "    \
  "--mca plm isolated --mca pml ob1 --mca osc sm --mca btl self,vader --mca oob_tcp_if_include "   \
  "lo "                                                                                            \
  "--mca btl_vader_single_copy_mechanism none --mca odls_base_sigkill_timeout 1"

static gboolean
has_open_mpi (void)
{
  g_autofree char *version = NULL;

  return MPI_PROGRAM[0] != '\0'
         && g_spawn_command_line_sync ("mpirun --version", &version, NULL, NULL, NULL)
         && strstr (version, "Open MPI") != NULL;
}

gboolean
enter_scratch (Launch launch)
{
  g_assert_cmpint (chdir (msp_test_scratch_dir ()), ==, 0);
  if (launch == LAUNCH_MPIRUN && !has_open_mpi ())
    {
      g_test_skip ("Open MPI is not installed");
      return FALSE;
    }
  return TRUE;
}

MspSampleOptions
job_options (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = 4;
  options.layers = 1;
  options.fault.name = "slow-dataloader";
  options.fault.rank = 2;
  return options;
}

void
write_job (const MspSampleOptions *options, MspSampleFormat format, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MspSample) sample = msp_sample_new (options, &error);

  g_assert_no_error (error);
  msp_sample_write (sample, format, path, &error);
  g_assert_no_error (error);
}

void
shell (const char *command)
{
  g_autoptr (MspTestRun) run =
      msp_test_run_command ((const char *const[]){ "sh", "-ec", command, NULL }, NULL);

  if (run->exit_status != 0)
    g_printerr ("%s", run->out);
  msp_test_assert_exit (run, 0);
}

void
deal_out (guint n_machines)
{
  g_autofree char *command =
      g_strdup_printf ("rm -rf 0 1 2 3; i=0; for item in all/prof/*; do to=$((i %% %u))/prof; "
                       "mkdir -p $to; cp -R \"$item\" $to; i=$((i + 1)); done",
                       n_machines);

  shell (command);
}

static MspTestRun *
run_line (const char *line, const char *program)
{
  static guint n_runs;
  g_autofree char *here = g_get_current_dir ();
  g_autofree char *output_dir = g_strdup_printf ("%s/out-%u", here, n_runs++);
  const char *const values[][2] = {
    { "$out", output_dir }, { "$program", program }, { "$here", here }, { "$roamer", ROAMER_DIR }
  };
  g_autoptr (GString) text = g_string_new (line);
  g_auto (GStrv) words = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    {
      g_autofree char *quoted = g_shell_quote (values[i][1]);

      g_string_replace (text, values[i][0], quoted, 0);
    }
  g_assert_true (g_shell_parse_argv (text->str, NULL, &words, NULL));
  return msp_test_run_command ((const char *const *)words, output_dir);
}

MspTestRun *
run_one_host (const char *arguments)
{
  g_autofree char *line = g_strconcat ("env -C all $program ", arguments, NULL);

  return run_line (line, msp_test_program ());
}

MspTestRun *
run_launcher (Launch launch, const char *line)
{
  const char *mpirun = geteuid () == 0 ? MPIRUN " --allow-run-as-root" : MPIRUN;
  g_autofree char *whole =
      g_strjoin (" ", launch == LAUNCH_MPIRUN ? mpirun : "$program", line, NULL);

  return run_line (whole, launch == LAUNCH_MPIRUN ? MPI_PROGRAM : SOCKET_LAUNCHER);
}

MspTestRun *
run_on_machines (Launch launch, const char *dirs, const char *arguments)
{
  g_auto (GStrv) names = g_strsplit (dirs, " ", -1);
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint i = 0; names[i] != NULL; i++)
    g_string_append_printf (line, "%s-np 1 -wdir $here/%s $program %s", i > 0 ? " : " : "",
                            names[i], arguments);
  return run_launcher (launch, line->str);
}

void
assert_same_output (const MspTestRun *job, const MspTestRun *host)
{
  g_autofree char *command =
      g_strdup_printf ("diff -r '%s' '%s'", host->output_dir, job->output_dir);

  msp_test_assert_exit (job, host->exit_status);
  shell (command);
}

static guint64
read_number (const GMatchInfo *match, int group)
{
  g_autofree char *digits = g_match_info_fetch (match, group);

  return g_ascii_strtoull (digits, NULL, 10);
}

Traffic
read_traffic (const MspTestRun *run)
{
  g_autoptr (GRegex) line =
      g_regex_new ("(\\d+) bytes travelled.* events of (\\d+) of the (\\d+) ", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  g_assert_true (g_regex_match (line, run->err, 0, &match));
  return (Traffic){ read_number (match, 1), read_number (match, 2), read_number (match, 3) };
}
