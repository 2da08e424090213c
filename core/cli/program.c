#include "core/cli/program.h"

#include "core/base/error.h"
#include "core/cli/privacy.h"
#include "core/report/output.h"
#include "core/report/text.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <sqlite3.h>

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
  tune_allocators ();

  MspExitStatus status = command (arguments, &error);

  if (error == NULL && (fflush (stdout) != 0 || ferror (stdout)) && errno != EPIPE)
    msp_output_fail ("standard output", g_strerror (errno), &error);
  if (error != NULL)
    status = report_error (&error);
  msp_privacy_stop ();
  return status;
}
