/* Writers of MspGrid tables, for the report's formats and for analyzers' exports alike. */
#pragma once

#include "core/host/results.h"
#include "core/report/output.h"

/* An MspWriteFunc for one MspGrid. Text that a spreadsheet would evaluate gets a leading `'`. */
void msp_write_csv (FILE *stream, gconstpointer data);

/* A sheet for each of @grids, and further ones where it passes the row limit of a sheet. */
gboolean msp_write_xlsx (MspOutput *output, const char *relative_path, const GPtrArray *grids,
                         GError **error);

/* With @keeps_others, the other tables of a database already at that path stay in it. */
gboolean msp_write_sqlite (MspOutput *output, const char *relative_path, const GPtrArray *grids,
                           gboolean keeps_others, GError **error);

/* Makes one file of a staged database and its write-ahead log, a private file that need not exist.
 */
gboolean msp_fold_sqlite_log (const MspStagedFile *file, const char *log_path, GError **error);

/* Carries out an MSP_EXPORT_DATABASE_COPY. If it has a source, copies.h must have staged that. */
gboolean msp_edit_sqlite_copy (MspOutput *output, const MspResultExport *export,
                               const GPtrArray *grids, GError **error);

/* One cell of CSV, quoted if need be, and kept from being read as a formula. */
void msp_write_csv_text (FILE *stream, const char *text);
