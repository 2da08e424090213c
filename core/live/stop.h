/* Lets a command that runs until it is told to stop finish what it is doing. */
#pragma once

#include <glib.h>

/* From here on SIGINT, SIGTERM and SIGHUP only request a stop, though a second Ctrl-C ends the
 * process at once, and a closed pipe is an error of the write. With @interrupts_waits, a request
 * makes blocking calls fail with EINTR. */
void msp_stop_catch_signals (gboolean interrupts_waits);

/* For a forked child: those signals end it again. */
void msp_stop_release_signals (void);

gboolean msp_stop_is_requested (void);

/* Returns early on a stop request. */
void msp_stop_sleep (gint64 duration_us);
