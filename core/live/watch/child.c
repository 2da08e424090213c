#include "core/live/watch/child.h"

#include "core/base/error.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A signal that comes just before a sleep is noticed after at most this long. */
#define MAX_NAP_US G_USEC_PER_SEC

struct MspChild {
  pid_t pid;
  gpointer result;
  gsize result_bytes;
};

static volatile sig_atomic_t is_stop_requested;

static void
request_stop (G_GNUC_UNUSED int signal_number)
{
  is_stop_requested = TRUE;
}

/* What a shell ignores for a background job stays ignored. */
static void
handle_stop_signals (void (*handler) (int))
{
  static const int signals[] = { SIGINT, SIGTERM };
  const struct sigaction action = { .sa_handler = handler };

  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    {
      struct sigaction usual;

      if (sigaction (signals[i], NULL, &usual) == 0 && usual.sa_handler != SIG_IGN)
        sigaction (signals[i], &action, NULL);
    }
}

void
msp_stop_catch_signals (void)
{
  handle_stop_signals (request_stop);
}

gboolean
msp_stop_is_requested (void)
{
  return is_stop_requested;
}

void
msp_stop_sleep (gint64 duration_us)
{
  for (; duration_us > 0 && !is_stop_requested; duration_us -= MAX_NAP_US)
    {
      gint64 nap_us = MIN (duration_us, MAX_NAP_US);
      struct timespec nap = { nap_us / G_USEC_PER_SEC, nap_us % G_USEC_PER_SEC * 1000 };

      nanosleep (&nap, NULL);
    }
}

MspChild *
msp_child_start (MspChildFunc work, gconstpointer data, gsize result_bytes, GError **error)
{
  gpointer result =
      mmap (NULL, result_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t parent = getpid ();

  /* An inherited SIG_IGN would discard the child's status. */
  (void)signal (SIGCHLD, SIG_DFL);
  fflush (NULL);

  pid_t pid = result != MAP_FAILED ? fork () : -1;

  if (pid == 0)
    {
      handle_stop_signals (SIG_DFL);
      prctl (PR_SET_PDEATHSIG, SIGKILL);
      if (getppid () != parent)
        _exit (1);
      work (result, data);
      fflush (NULL);
      _exit (0);
    }
  if (pid < 0)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_LIMIT, "cannot start a process: %s",
                   g_strerror (errno));
      if (result != MAP_FAILED)
        munmap (result, result_bytes);
      return NULL;
    }

  MspChild *self = g_new (MspChild, 1);

  *self = (MspChild){ pid, result, result_bytes };
  return self;
}

const char *
msp_child_finish (MspChild *self, gpointer result)
{
  int status = 0;

  do
    if (is_stop_requested)
      kill (self->pid, SIGKILL);
  while (waitpid (self->pid, &status, 0) < 0 && errno == EINTR);

  if (status == 0)
    memcpy (result, self->result, self->result_bytes);
  munmap (self->result, self->result_bytes);
  g_free (self);
  return status == 0 ? NULL : WIFSIGNALED (status) ? g_strsignal (WTERMSIG (status)) : "Exited";
}
