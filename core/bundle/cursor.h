/* One pass of libarchive over the files of an archive. */
#pragma once

#include "core/bundle/walk.h"

typedef struct MspCursor MspCursor;

/* Reads @flow from start to end; if that is NULL, seeks in the descriptor of @item. */
MspCursor *msp_cursor_new (MspWalk *walk, const MspItem *item, MspPacking packing, MspFlow *flow);
void msp_cursor_free (MspCursor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspCursor, msp_cursor_free)

/* Moves to the next regular file. Links are counted and never followed. */
gboolean msp_cursor_next (MspCursor *self);

/* In UTF-8, starting with a slash, and without `..`. */
char *msp_cursor_dup_name (const MspCursor *self);

/* An MspPullFunc for the current file. */
gssize msp_cursor_pull (gpointer cursor, void *buffer, gsize size_bytes, GError **error);

typedef struct {
  guint64 header_count;
  guint64 link_count;
  GError *harm; /* the first that lay between files */
  guint64 harm_offset;
  gboolean is_dead; /* no later file can be reached */
} MspCursorState;

const MspCursorState *msp_cursor_state (const MspCursor *self);

/* How far into the archive it has come. */
guint64 msp_cursor_offset (const MspCursor *self);
