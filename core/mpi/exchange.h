/* Whole messages of any size between process 0 and each of the others. A thread of its own drives
 * the transport, sleeps while there is nothing to do, and notices when a peer falls silent. */
#pragma once

#include "core/mpi/transport.h"

typedef struct MspExchange MspExchange;

/* Called on the exchange's thread. It must end the process. */
typedef void (*MspLostFunc) (guint peer, guint timeout_s);

MspExchange *msp_exchange_new (MspTransport *transport, guint timeout_s, MspLostFunc on_lost);

/* Says goodbye, and waits for that of each peer. */
void msp_exchange_free (MspExchange *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspExchange, msp_exchange_free)

/* Does not block. @message must not be empty. */
void msp_exchange_send (MspExchange *self, guint peer, GBytes *message);

/* Blocks. NULL once @peer has said goodbye. */
GBytes *msp_exchange_receive (MspExchange *self, guint peer);

/* Of all messages that were sent or received. */
guint64 msp_exchange_traffic_bytes (const MspExchange *self);
