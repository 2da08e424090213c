#include "core/live/stop.h"

#include <signal.h>
#include <time.h>

/* A signal that comes just before a sleep is noticed after at most this long. */
#define MAX_NAP_US G_USEC_PER_SEC

static const int signals[] = { SIGHUP, SIGINT, SIGTERM };
static volatile sig_atomic_t is_stop_requested;

static void
request_stop (G_GNUC_UNUSED int signal_number)
{
  is_stop_requested = TRUE;
}

static gboolean
is_handled_by (int signal_number, void (*handler) (int))
{
  struct sigaction action;

  return sigaction (signal_number, NULL, &action) == 0 && action.sa_handler == handler;
}

void
msp_stop_catch_signals (gboolean interrupts_waits)
{
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    {
      struct sigaction action = { .sa_handler = request_stop,
                                  .sa_flags = interrupts_waits ? 0 : SA_RESTART };

      /* The others often come twice, as from `timeout`. */
      if (signals[i] == SIGINT)
        action.sa_flags |= (int)SA_RESETHAND;
      /* What nohup ignores stays ignored. A script's background jobs ignore SIGINT unasked. */
      if (signals[i] != SIGHUP || !is_handled_by (SIGHUP, SIG_IGN))
        sigaction (signals[i], &action, NULL);
    }
  (void)signal (SIGPIPE, SIG_IGN);
}

void
msp_stop_release_signals (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    if (is_handled_by (signals[i], request_stop))
      (void)signal (signals[i], SIG_DFL);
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
