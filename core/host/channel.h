/* The host's end of a worker's socket. Nothing here blocks, whatever the worker does. */
#pragma once

#include "core/host/protocol.h"

typedef struct {
  int fd;
  GQueue outgoing; /* GBytes */
  gsize sent_bytes;
  MspFrame frame;
  char *body;
  guint64 received_bytes;  /* of the frame and its body */
  guint64 allowance_bytes; /* what the worker may still send */
} MspChannel;

typedef enum {
  MSP_CHANNEL_WAITING,
  MSP_CHANNEL_MESSAGE,
  MSP_CHANNEL_CLOSED,
  MSP_CHANNEL_GARBLED,
  MSP_CHANNEL_OVER_ALLOWANCE,
} MspChannelState;

void msp_channel_clear (MspChannel *self);

/* Queues a message and sends what the socket takes. @body may be floating or NULL. */
void msp_channel_send (MspChannel *self, MspMessageKind kind, GVariant *body);
void msp_channel_flush (MspChannel *self);

/* Sets @kind and @body, a full reference, once a message is whole. */
MspChannelState msp_channel_receive (MspChannel *self, MspMessageKind *kind, GVariant **body);
