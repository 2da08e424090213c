/* The worker's end of its socket. All of it blocks, and the worker ends if the host is gone. */
#pragma once

#include "core/host/protocol.h"

/* Makes the calling thread the one worker of this process, on @socket_fd, which it takes over. */
void msp_link_run_on_thread (int socket_fd);

/* @body may be floating. */
void msp_link_send (MspMessageKind kind, GVariant *body);

/* The same for a serialised body. Safe in a signal handler. */
void msp_link_send_bytes (MspMessageKind kind, const void *body, gsize size_bytes);

/* Returns a full reference. */
GVariant *msp_link_receive (MspMessageKind *kind);

/* Waits for the next message. FALSE if the host has no more. */
gboolean msp_link_await (void);

G_GNUC_NORETURN void msp_link_end (void);

/* Ends the worker with one of its last words. */
G_GNUC_NORETURN void msp_link_quit (MspMessageKind kind, const char *format, ...)
    G_GNUC_PRINTF (2, 3);

/* Fails the analyzer, saying what its author has to mend. */
#define msp_misuse(...) msp_link_quit (MSP_MESSAGE_MISUSED, __VA_ARGS__)
