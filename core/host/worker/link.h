/* The worker's end of its socket. All of it blocks, and the worker ends if the host is gone. */
#pragma once

#include "core/host/protocol.h"

/* @body may be floating. With NULL, this is safe in a signal handler. */
void msp_link_send (MspMessageKind kind, GVariant *body);

/* Returns a full reference. */
GVariant *msp_link_receive (MspMessageKind *kind);

/* Ends the worker with one of its last words. */
G_GNUC_NORETURN void msp_link_quit (MspMessageKind kind, const char *format, ...)
    G_GNUC_PRINTF (2, 3);

/* Fails the analyzer, saying what its author has to mend. */
#define msp_misuse(...) msp_link_quit (MSP_MESSAGE_MISUSED, __VA_ARGS__)
