/* What `plugin check` leaves behind. Its verdicts are tested with the kit. */
#include "tests/support/run.h"
#include "tests/support/support.h"

#include <gio/gio.h>
#include <signal.h>

/* GIO ignores that signal in this process, and the child would inherit that. */
static void
restore_broken_pipe (G_GNUC_UNUSED gpointer data)
{
  (void)signal (SIGPIPE, SIG_DFL);
}

/* The name of an entry of @path; NULL if it has none. */
static char *
find_entry (const char *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);

  return dir != NULL ? g_strdup (g_dir_read_name (dir)) : NULL;
}

static gboolean
holds_a_sample (const char *temporary_dir)
{
  g_autofree char *name = find_entry (temporary_dir);
  g_autofree char *folder = name != NULL ? g_build_filename (temporary_dir, name, NULL) : NULL;
  g_autofree char *sample = folder != NULL ? find_entry (folder) : NULL;

  return sample != NULL;
}

/* It is disturbed as soon as it writes its first sample. */
static void
test_no_folder_stays_behind (gconstpointer data)
{
  int signal_number = GPOINTER_TO_INT (data);
  const char *temporary_dir = msp_test_scratch_dir ();
  g_auto (GStrv) environment = msp_test_environment ();
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);

  g_subprocess_launcher_set_environ (launcher, environment);
  g_subprocess_launcher_setenv (launcher, "TMPDIR", temporary_dir, TRUE);
  g_subprocess_launcher_set_child_setup (launcher, restore_broken_pipe, NULL, NULL);

  g_autoptr (GSubprocess) check =
      g_subprocess_launcher_spawn (launcher, NULL, msp_test_program (), "plugin", "check",
                                   PROBE_DIR "/probe.so", "--plugins=broken", NULL);

  while (!holds_a_sample (temporary_dir))
    {
      g_assert_nonnull (g_subprocess_get_identifier (check));
      g_usleep (500);
    }
  if (signal_number == SIGPIPE)
    g_input_stream_close (g_subprocess_get_stdout_pipe (check), NULL, NULL);
  else
    g_subprocess_send_signal (check, signal_number);
  g_assert_true (g_subprocess_wait (check, NULL, NULL));

  g_autofree char *left = find_entry (temporary_dir);

  g_assert_cmpstr (left, ==, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/plugin-check/no-folder-stays-after-a-signal", GINT_TO_POINTER (SIGTERM),
                        test_no_folder_stays_behind);
  g_test_add_data_func ("/plugin-check/no-folder-stays-after-a-closed-pipe",
                        GINT_TO_POINTER (SIGPIPE), test_no_folder_stays_behind);
  return g_test_run ();
}
