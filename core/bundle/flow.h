/* Bytes on their way through the layers of a bundle: a file, a decoder or an entry. Unlike a
 * GInputStream it can be looked into, and remembers why it ended. */
#pragma once

#include "core/bundle/pull-stream.h"

#define MSP_FLOW_HEAD_BYTES 512

#define MSP_HARM (msp_harm_quark ())

/* What is wrong with a container. The message is the cause. */
typedef enum {
  MSP_HARM_CUT, /* what came before is sound */
  MSP_HARM_CORRUPT,
  MSP_HARM_UNREADABLE, /* the system failed us; what came before is sound */
  MSP_HARM_UNSUPPORTED,
  MSP_HARM_LOCKED,
} MspHarm;

GQuark msp_harm_quark (void);

typedef struct {
  MspPullFunc pull;
  gpointer data;
  guint64 position; /* bytes handed out */
  gboolean has_ended;
  GError *error; /* why it ended, unless it was whole */

  char head[MSP_FLOW_HEAD_BYTES];
  gsize head_length;
} MspFlow;

void msp_flow_clear (MspFlow *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspFlow, msp_flow_clear)

/* Fills the head, before the first read. */
void msp_flow_peek (MspFlow *self);

/* 0 at the end, good or bad. Every byte before a failure is handed out. */
gsize msp_flow_read (MspFlow *self, void *buffer, gsize size_bytes);

/* Checksums come last, so only this shows whether the data was sound. */
void msp_flow_drain (MspFlow *self);

/* For a layer above: if this one has failed, that is the true cause, and @error gets it. */
gboolean msp_flow_pass_error (const MspFlow *self, GError **error);

/* Borrows @self. */
GInputStream *msp_flow_open_stream (MspFlow *self);
