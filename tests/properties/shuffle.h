/* Puts what a profile holds in another order. */
#pragma once

#include <glib.h>

/* Rewrites each trace and kernel table below @dir, and returns how many there were. */
guint shuffle_events (const char *dir, GRand *random);

/* Packs the files below @dir; the ending of @path names the kind of archive. */
void pack_shuffled (const char *dir, const char *path, GRand *random);
