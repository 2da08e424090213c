/* Learns a piece's rank, steps and times with the readers that will analyse it. */
#pragma once

#include "core/live/watch/piece.h"
#include "core/readers/load.h"

/* Sets the facts of @pieces (MspPiece), each read in a process of its own. Fails only if no
 * process can be started. After a stop request, the facts mean nothing. */
gboolean msp_pieces_probe (const GPtrArray *pieces, const char *dir, const MspLoadOptions *load,
                           GError **error);
