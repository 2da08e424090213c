/* The one way to read an SQLite input. It is untrusted, so there is no SQL here: only plain scans
 * of real tables, which are bounded by the file's size. Joins are done in C.
 *
 *   enum { START, END };
 *   g_auto (MspScan) scan = MSP_SCAN (database, "TASK", [START] = "startNs", [END] = "endNs|end");
 *
 *   while (msp_scan_next (&scan))
 *     use (msp_scan_integer (&scan, START));
 */
#pragma once

#include "core/readers/reader.h"

#include <sqlite3.h>

typedef struct MspDatabase MspDatabase;

/* What a database can be. The kinds are listed in database-reader.c. */
typedef struct {
  gboolean (*probe) (MspDatabase *database);
  /* As MspReader's. */
  gboolean (*read) (MspReading *reading, MspDatabase *database, GError **error);
} MspDatabaseKind;

/* NULL once the reason has been reported. The write-ahead log at @log_path need not exist. */
MspDatabase *msp_database_open (MspReading *reading, const char *path, const char *log_path);
void msp_database_free (MspDatabase *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspDatabase, msp_database_free)

/* Names are compared without regard to case. Views and virtual tables do not count. */
gboolean msp_database_has_table (MspDatabase *self, const char *table);
gboolean msp_database_has_column (MspDatabase *self, const char *table, const char *column);

/* Whether the table is there, and no scan has found damage in it. */
gboolean msp_database_is_whole (MspDatabase *self, const char *table);

/* One pass over a table, in the order of its rows. Its members are private. */
typedef struct {
  MspDatabase *database;
  const char *table;
  char *selection;
  sqlite3_stmt *statement;
  gint64 first_rowid; /* of the present run of sound rows */
  gint64 run_count;
  gint64 row_count;
  guint break_count;
} MspScan;

/* Each of @columns is a name, or several joined by `|` of which the first that exists is taken.
 * A column that is missing is null in every row, and a table that is missing has no rows.
 * @table must outlive the scan. */
MspScan msp_scan_open (MspDatabase *database, const char *table, const char *const *columns,
                       gsize n_columns);
void msp_scan_clear (MspScan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspScan, msp_scan_clear)

#define MSP_SCAN(database, table, ...)                                                             \
  msp_scan_open (database, table, (const char *const[]){ __VA_ARGS__ },                            \
                 sizeof ((const char *const[]){ __VA_ARGS__ }) / sizeof (const char *))

/* Passes over what cannot be read, and reports that as damage. */
gboolean msp_scan_next (MspScan *self);

/* Numbers may be stored as text. Anything else is null: MSP_NULL_I64, or NaN. */
gint64 msp_scan_integer (const MspScan *self, int column);
double msp_scan_real (const MspScan *self, int column);

/* Valid until the next row, and followed by a NUL. Null has no data and no length. */
MspSlice msp_scan_text (const MspScan *self, int column);
