/* What lies in the folders of the search path, and which of it may be opened. */
#pragma once

#include "core/host/results.h"

typedef enum {
  MSP_ENTRY_PLUGIN,
  MSP_ENTRY_REFUSED,     /* named like a plugin, but unsafe or unreadable */
  MSP_ENTRY_PASSED_OVER, /* resembles a plugin, and is none or was met before */
  MSP_ENTRY_UNRELATED,
} MspEntryKind;

typedef struct {
  char *path;
  MspEntryKind kind;
  MspReason reason; /* its id is NULL for a plugin */
} MspSearchEntry;

/* An MspSearchEntry for @first_file, unless that is NULL, then for the files of each of @folders by
 * name. A folder that cannot be listed is an entry itself. */
GPtrArray *msp_search_folders (const char *first_file, const char *const *folders);
