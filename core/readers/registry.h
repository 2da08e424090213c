/* Which reader takes which file. */
#pragma once

#include "core/readers/reader.h"

/* FALSE for a file whose name shows that it holds nothing for @tables. */
gboolean msp_registry_wants (const char *path, MspTableSet tables);

/* Reads the entry of @reading with the reader that its name or content calls for, if any. */
gboolean msp_registry_read (MspReading *reading, GError **error);
