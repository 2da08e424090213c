/* The folders that need not be read under --ranks, as far as the names of their files tell. */
#pragma once

#include "core/base/id-set.h"

/* The set of their roots. It is empty if a capture may lack all of @ranks, since only the times of
 * the other ranks could then show that it exists. */
GHashTable *msp_unchosen_find (const GPtrArray *paths, const MspIdSet *ranks);

gboolean msp_unchosen_holds (GHashTable *roots, const char *path);
