#include "core/host/worker/containment.h"

#include "core/host/worker/link.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static const MspCall *volatile watched_call;

void
msp_containment_watch (const MspCall *call)
{
  watched_call = call;
}

/* The handler is reset on entry, so the signal raised here ends the process. */
static void
on_segfault (int signal_number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
  if (info->si_code == SEGV_ACCERR && watched_call != NULL
      && msp_reading_is_model_address (watched_call, info->si_addr))
    msp_link_send (MSP_MESSAGE_WROTE_TO_MODEL, NULL);
  (void)raise (signal_number);
}

/* This also replaces a sanitizer's handlers, which would turn each signal into an exit. */
static void
let_signals_tell_the_cause (void)
{
  struct sigaction action = { .sa_sigaction = on_segfault, .sa_flags = SA_SIGINFO | SA_RESETHAND };

  sigaction (SIGSEGV, &action, NULL);
  (void)signal (SIGBUS, SIG_DFL);
  (void)signal (SIGFPE, SIG_DFL);
}

/* Destructors and a sanitizer's leak check could replace the status that the plugin gave. */
static void
exit_at_once (int status, G_GNUC_UNUSED void *unused)
{
  _exit (status);
}

/* If the machine runs out of memory, the kernel should take a worker and not the host. */
static void
volunteer_for_oom_killer (void)
{
  FILE *score = fopen ("/proc/self/oom_score_adj", "we");

  if (score != NULL)
    {
      (void)fputs ("1000", score);
      (void)fclose (score);
    }
}

gboolean
msp_containment_start (pid_t host_pid)
{
  if (prctl (PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid () != host_pid)
    return FALSE;

  /* Core files would land in the user's folder. */
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
  for (int fd = MSP_WORKER_SOCKET_FD; fd < MSP_WORKER_FIRST_MODEL_FD + MSP_MODEL_MAX_FILES; fd++)
    fcntl (fd, F_SETFD, FD_CLOEXEC);
  /* Its process group is not the terminal's, and the host ends it without a flush. */
  (void)signal (SIGTTOU, SIG_IGN);
  (void)setvbuf (stdout, NULL, _IONBF, 0);
  let_signals_tell_the_cause ();
  on_exit (exit_at_once, NULL);
  volunteer_for_oom_killer ();
  return TRUE;
}
