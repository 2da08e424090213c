/* Carries pieces of bytes between the processes of a job, in order between any two. No function
 * blocks, and one thread at a time calls them. */
#pragma once

#include <glib.h>

typedef struct MspTransport MspTransport;

struct MspTransport {
  guint process; /* this one's number, from 0 */
  guint n_processes;
  gsize max_piece_bytes;

  /* Keeps a reference to @piece, which is not empty, until it has left. */
  void (*send) (MspTransport *self, guint peer, GBytes *piece);
  /* Moves things along, and returns a piece if one has arrived. */
  GBytes *(*poll) (MspTransport *self, guint *peer);
  /* Whether a piece is on its way out or in. */
  gboolean (*is_busy) (MspTransport *self);
};
