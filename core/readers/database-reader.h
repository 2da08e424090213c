/* The reader of every SQLite file, which tells the kinds apart by their tables. */
#pragma once

#include "core/readers/reader.h"

extern const MspReader msp_database_reader;
extern const MspReader msp_database_log_reader;

/* Whether @path is one of msprof's working databases, which repeat its exports. */
gboolean msp_database_is_working_file (const char *path);

/* An archive gives a database and its write-ahead log in any order, so both are parked among the
 * folder's fragments until that is complete. This takes them out and has each database read. */
typedef gboolean (*MspUnparkFunc) (const MspEntry *entry, const char *log_path,
                                   GPtrArray *fragments, gpointer data, GError **error);
gboolean msp_database_unpark (GPtrArray *fragments, MspUnparkFunc func, gpointer data,
                              GError **error);
