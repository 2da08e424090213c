/* A Unix socket that only its owner can use. */
#pragma once

#include <glib.h>

typedef struct MspListener MspListener;

/* Replaces a socket that nobody listens on, and nothing else. Call it before any thread starts.
 * Fails with MSP_ERROR_INPUT. */
MspListener *msp_listener_new (const char *path, GError **error);

/* Removes the socket. */
void msp_listener_free (MspListener *self);

int msp_listener_descriptor (const MspListener *self);

typedef enum {
  MSP_ACCEPT_NOBODY,
  MSP_ACCEPT_CLIENT,
  MSP_ACCEPT_REFUSED, /* another user's, or one too many */
} MspAcceptance;

/* Never waits. Sets @name unless nobody was there, and @descriptor for a client. */
MspAcceptance msp_listener_accept (MspListener *self, int *descriptor, char **name);
