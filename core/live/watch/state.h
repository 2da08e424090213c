/* What a watcher has done, in an SQLite file. It is not held in memory, and changes one whole
 * capture at a time. Captures count from 1, and 0 is none. */
#pragma once

#include "core/live/watch/piece.h"

#include <json-glib/json-glib.h>

typedef struct MspWatchState MspWatchState;

/* Makes @output_dir if need be, and keeps other watchers out of it until this is freed. Without
 * @output_dir, nothing is stored. */
MspWatchState *msp_watch_state_open (const char *output_dir, const char *watched_dir,
                                     GError **error);
void msp_watch_state_free (MspWatchState *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspWatchState, msp_watch_state_free)

/* Calls that fail give empty answers, and after the first nothing more is stored. This tells. */
gboolean msp_watch_state_check (const MspWatchState *self, GError **error);

gint64 msp_watch_state_last_number (MspWatchState *self);

/* The piece as it was when it was analysed, and its capture; NULL for a new one. */
MspPiece *msp_watch_state_find_piece (MspWatchState *self, const char *path, gint64 *number);

/* MspPiece, by seat. */
GPtrArray *msp_watch_state_pieces (MspWatchState *self, gint64 number);

/* The numbers (gint64) of the few captures that began nearest to @start_ns, on either side. */
GArray *msp_watch_state_neighbours (MspWatchState *self, gint64 start_ns);

/* The last capture before @start_ns that has a report, other than @number. */
gint64 msp_watch_state_previous (MspWatchState *self, gint64 start_ns, gint64 number);

/* Its entry of index.json; NULL if there is no such capture. */
JsonObject *msp_watch_state_entry (MspWatchState *self, gint64 number);

/* Calls @function with the JSON of the newest @limit entries (-1 for all), oldest first. */
void msp_watch_state_foreach_entry (MspWatchState *self, int limit, GFunc function, gpointer data);

/* Adds or replaces a capture. Its pieces leave the captures that they were in, and one without a
 * report is forgotten with its last piece. */
void msp_watch_state_put (MspWatchState *self, gint64 number, const GPtrArray *pieces,
                          JsonObject *entry);

/* For a piece of a rank that was not chosen. The next watcher looks at it anew. */
void msp_watch_state_pass_over (MspWatchState *self, const MspPiece *piece);

/* For a piece that was touched or copied, but holds the same. */
void msp_watch_state_restamp (MspWatchState *self, const MspPiece *piece);
