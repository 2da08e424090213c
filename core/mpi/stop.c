#include "core/mpi/stop.h"

#include "core/base/error-text.h"
#include "core/cli/commands.h"
#include "core/report/scratch.h"
#include "core/report/text.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static pthread_t main_thread;
static char *last_words;
static gint has_failed;

/* It runs on the main thread, which so cannot start another file meanwhile. */
static void
on_terminate (int signal_number)
{
  const char *words = g_atomic_pointer_get (&last_words);

  if (!pthread_equal (pthread_self (), main_thread))
    {
      pthread_kill (main_thread, signal_number);
      return;
    }
  msp_scratch_remove_all ();
  if (words != NULL)
    (void)!write (STDERR_FILENO, words, strlen (words));
  if (g_atomic_int_get (&has_failed))
    _exit (MSP_EXIT_FAILURE);
  (void)signal (signal_number, SIG_DFL);
  (void)raise (signal_number);
}

void
msp_stop_prepare (void)
{
  const struct sigaction action = { .sa_handler = on_terminate, .sa_flags = SA_RESTART };
  sigset_t signals;

  main_thread = pthread_self ();
  sigaction (SIGTERM, &action, NULL);
  /* Whatever started us may have left it blocked. */
  sigemptyset (&signals);
  sigaddset (&signals, SIGTERM);
  pthread_sigmask (SIG_UNBLOCK, &signals, NULL);
}

static char *
make_line (GError **error)
{
  msp_error_ensure_code (error);

  g_autofree char *message = msp_text_neutralize ((*error)->message);

  return g_strdup_printf ("msprof-host: %s\n", message);
}

void
msp_stop_explain_signal (void)
{
  g_autoptr (GError) error = NULL;

  msp_error_say (&error, MSP_ERROR_INPUT, "fatal.mpi-stopped", NULL, 0);
  msp_error_add_code (&error, "mpi.stopped");

  char *line = make_line (&error);

  if (!g_atomic_pointer_compare_and_exchange (&last_words, NULL, line))
    g_free (line);
}

void
msp_stop_with_error (GError *error)
{
  g_atomic_pointer_set (&last_words, make_line (&error));
  g_atomic_int_set (&has_failed, TRUE);
  kill (getpid (), SIGTERM);
  for (;;)
    pause ();
}
