/* A thread that sends the store's records to a Unix socket. The job's threads never touch that. */
#pragma once

#include <msprof/monitor.h>

/* @options has its defaults filled in, and a socket_path that fits a socket address. */
MspmonStatus mspmon_stream_start (const MspmonOptions *options);

/* Sends what is left of the closed store, for at most stop_wait_ms, and drops the rest. */
void mspmon_stream_stop (void);

void mspmon_stream_prepare_fork (void);
void mspmon_stream_resume_in_parent (void);

/* Closes the child's copy of the socket, so that the listener sees the end when the job does. */
void mspmon_stream_reset_in_child (void);
