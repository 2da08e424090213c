/* Ends this process in the midst of its work, leaving no unfinished file. Its workers end with it,
 * and the other processes when their launcher or their exchange notices. */
#pragma once

#include <glib.h>

/* Call it first, on the main thread. */
void msp_stop_prepare (void);

/* From now on SIGTERM, with which a launcher ends what is left of a job, gets a line of its own. */
void msp_stop_explain_signal (void);

/* Prints @error and exits with MSP_EXIT_FAILURE. Any thread may call it. */
G_GNUC_NORETURN void msp_stop_with_error (GError *error);
