/* For --in-process: a worker as a thread of the host, where gdb and valgrind see it without
 * following children. There is at most one at a time. */
#pragma once

#include "core/host/process.h"

typedef struct MspInProcess MspInProcess;

/* @socket_fd becomes the host's end of the channel. Until the end, stdout leads to stderr. */
MspInProcess *msp_in_process_start (const MspProcessSpec *spec, int *socket_fd, GError **error);

/* Close the channel first. Waits for the thread, and frees @self. */
void msp_in_process_end (MspInProcess *self);
