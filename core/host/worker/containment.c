#include "core/host/worker/containment.h"

#include "core/host/worker/link.h"
#include "core/host/worker/unwinding.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define HANDLER_STACK_BYTES (128 << 10)

static const MspCall *volatile watched_call;
static pid_t worker_pid;

void
msp_containment_watch (const MspCall *call)
{
  watched_call = call;
}

/* The handler is reset on entry, so the signal raised here ends the process. */
static void
on_crash (int signal_number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
  /* A child of the plugin inherits the handler, and must not speak for the worker. */
  if (getpid () == worker_pid)
    {
      msp_unwinding_send_frames ();
      if (signal_number == SIGSEGV && info->si_code == SEGV_ACCERR && watched_call != NULL
          && msp_reading_is_model_address (watched_call, info->si_addr))
        msp_link_send_bytes (MSP_MESSAGE_WROTE_TO_MODEL, NULL, 0);
    }
  (void)raise (signal_number);
}

/* This also replaces a sanitizer's handlers, which would turn each signal into an exit. */
static void
let_signals_tell_the_cause (void)
{
  static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP };
  static char stack[HANDLER_STACK_BYTES]; /* the plugin's own may have overflowed */
  struct sigaction action = { .sa_sigaction = on_crash,
                              .sa_flags = SA_SIGINFO | SA_RESETHAND | SA_ONSTACK };

  worker_pid = getpid ();
  sigaltstack (&(stack_t){ .ss_sp = stack, .ss_size = sizeof stack }, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    sigaction (signals[i], &action, NULL);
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
