#include "core/live/watch/child.h"

#include "core/base/error.h"
#include "core/live/stop.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct MspChild {
  pid_t pid;
  gpointer result;
  gsize result_bytes;
};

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
      msp_stop_release_signals ();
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
    if (msp_stop_is_requested ())
      kill (self->pid, SIGKILL);
  while (waitpid (self->pid, &status, 0) < 0 && errno == EINTR);

  if (status == 0)
    memcpy (result, self->result, self->result_bytes);
  munmap (self->result, self->result_bytes);
  g_free (self);
  return status == 0 ? NULL : WIFSIGNALED (status) ? g_strsignal (WTERMSIG (status)) : "Exited";
}
