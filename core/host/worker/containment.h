/* Prepares the process for a plugin that goes wrong. */
#pragma once

#include "core/host/worker/call.h"

#include <sys/types.h>

/* From here on the worker ends with @host_pid. FALSE if that is not its parent (any more). */
gboolean msp_containment_start (pid_t host_pid);

/* The call whose writes to the model are to be reported as such; NULL between calls. */
void msp_containment_watch (const MspCall *call);
