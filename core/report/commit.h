/* Gives several finished files their names: all of them, or none. */
#pragma once

#include <glib.h>

/* All paths lie on one file system, in folders that exist. */
typedef struct {
  const char *path;
  const char *nameless_path; /* the new content, if it has yet to be linked at @hidden_path */
  const char *hidden_path;   /* the new content; NULL if @path is only to be removed */
  const char *backup_path;   /* unused; keeps the old content until all moves are made */
  gboolean was_absent;       /* set by the commit */
} MspMove;

/* Once begun, it is carried through even if this process is killed. @stale_dirs are then removed
 * in their order, if empty. Returns 0; or an errno value, with all as it was before and
 * @failed_path set if the culprit is known. */
int msp_commit (MspMove *moves, guint n_moves, const GPtrArray *stale_dirs,
                const char **failed_path);
