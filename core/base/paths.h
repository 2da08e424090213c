/* Where a path leads, and which folders hold it. */
#pragma once

#include <glib.h>

/* As realpath (), for a path whose end need not exist. */
char *msp_path_resolve (const char *path);

/* These two take resolved paths. */
gboolean msp_path_is_within (const char *path, const char *dir);

/* The member of the set @dirs that is @path or lies above it, or NULL. */
const char *msp_path_find_holder (GHashTable *dirs, const char *path);
