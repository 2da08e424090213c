#include "core/cli/program.h"

#include "core/base/error.h"
#include "core/cli/privacy.h"
#include "core/report/output.h"
#include "core/report/scratch.h"
#include "core/report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

/* Each profile needs about the memory that the last one freed. */
static void
tune_allocators (void)
{
#ifdef __GLIBC__
  mallopt (M_MMAP_THRESHOLD, 4 << 20);
  mallopt (M_TRIM_THRESHOLD, 16 << 20);
#endif
  /* Its statistics would have all reading threads queue for one lock. */
  sqlite3_config (SQLITE_CONFIG_MEMSTATUS, 0);
}

/* GLib would end with a core dump and a line of its source. Nothing may be allocated here. */
static void
end_for_want_of_memory (const char *domain, GLogLevelFlags level, const char *message,
                        gpointer data)
{
  static const char words[] =
      "msprof-host: out of memory; allow more, or read less at once with --jobs, "
      "--memory-budget or --ranks [limit.passed]\n";

  if (strstr (message, "failed to allocate") == NULL)
    {
      g_log_default_handler (domain, level, message, data);
      return;
    }
  msp_scratch_remove_all ();
  (void)!write (STDERR_FILENO, words, strlen (words));
  _exit (MSP_EXIT_FAILURE);
}

/* Otherwise a file of ours would get the number, and with it the text meant for the terminal. */
static void
occupy_closed_streams (void)
{
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
    if (fcntl (descriptor, F_GETFD) < 0)
      open ("/dev/null", O_RDONLY);
}

/* A reader that has gone, as `head` does, has all that it wanted. */
static void
flush_stdout (GError **error)
{
  struct pollfd end = { STDOUT_FILENO };

  if (fflush (stdout) == 0 && !ferror (stdout))
    return;

  int problem = errno;

  if (problem != EPIPE && (poll (&end, 1, 0) != 1 || !(end.revents & POLLERR)))
    msp_output_fail ("standard output", g_strerror (problem), error);
}

static MspExitStatus
report_error (GError **error)
{
  msp_error_ensure_code (error);

  g_autofree char *shown = msp_privacy_text ((*error)->message);
  g_autofree char *message = msp_text_neutralize (shown);

  fprintf (stderr, "msprof-host: %s\n", message);
  return g_error_matches (*error, MSP_ERROR, MSP_ERROR_USAGE) ? MSP_EXIT_USAGE : MSP_EXIT_FAILURE;
}

MspExitStatus
msp_program_run (MspCommandFunc command, char **arguments)
{
  g_autoptr (GError) error = NULL;

  /* The locale is left as "C": every output is UTF-8 with a decimal point, wherever it is made. */
  g_set_prgname ("msprof-host");
  /* Passing a file size limit is then a write error like any other. */
  signal (SIGXFSZ, SIG_IGN);
  occupy_closed_streams ();
  tune_allocators ();
  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, end_for_want_of_memory, NULL);

  MspExitStatus status = command (arguments, &error);

  if (error == NULL)
    flush_stdout (&error);
  if (error != NULL)
    status = report_error (&error);
  msp_privacy_stop ();
  return status;
}
