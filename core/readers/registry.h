/* Which reader takes which file. */
#pragma once

#include "core/readers/reader.h"

/* FALSE for a file whose name shows that it holds nothing for @tables. */
gboolean msp_registry_wants (const char *path, MspTableSet tables);

/* Reads the entry of @reading with the reader that its name or content calls for, if any. */
gboolean msp_registry_read (MspReading *reading, GError **error);

/* For files that hold others. Makes @source the reading's stream and fills its head; the caller
 * frees the result after reading. With @error set, the head is what came before the failure. */
GInputStream *msp_registry_open (MspReading *reading, GInputStream *source, GError **error);

/* NULL if no reader knows it. */
const MspReader *msp_registry_find_by_content (MspSlice head);
