/* A streaming reader of tables as profilers write them and spreadsheets save them again. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/base/input-limits.h"
#include "core/parse/slice.h"

#include <gio/gio.h>

/* Declared by a `sep=` line, this delimiter marks the text of a worksheet (xlsx.h): its cells
 * cannot have shifted, and its lines are the sheet's rows. */
#define MSP_CSV_SHEET_DELIMITER '\x1f'

/* How far the header and the decimal mark are looked for, however the stream is chunked. */
#define MSP_CSV_SAMPLE_BYTES ((gsize)48 << 10)

typedef struct MspCsv MspCsv;

/* Finds the encoding, the delimiter and the header: the first row that holds one of the
 * NULL-terminated @header_names. Without such a row there are no columns and no rows. */
MspCsv *msp_csv_new (GInputStream *stream, const char *const *header_names,
                     const MspLimits *limits);
void msp_csv_free (MspCsv *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspCsv, msp_csv_free)

guint msp_csv_column_count (const MspCsv *self);
const char *msp_csv_column_name (const MspCsv *self, guint column);

/* The position of the first of the `|`-separated @names that the header has, or -1.
 * Case, blanks and underscores are ignored. */
int msp_csv_find_column (const MspCsv *self, const char *names);

/* Moves to the next row, passing over empty ones, repeats of the header, and lines of units,
 * totals or notes. A last row that was cut short is dropped and counted. */
gboolean msp_csv_next (MspCsv *self);

/* The line on which the current row starts, from 1. */
guint64 msp_csv_line (const MspCsv *self);

/* Cells in the current row. A count unlike the header's means that the cells may have shifted. */
guint msp_csv_cell_count (const MspCsv *self);

/* UTF-8 text, unquoted and trimmed, valid until the next row. Empty for -1 or a missing cell. */
MspSlice msp_csv_cell (MspCsv *self, int column);

/* As in number.h, allowing for the file's decimal mark. `N/A` and empty cells are null; any other
 * cell that is no number is null too, and counted. */
gint64 msp_csv_scaled (MspCsv *self, int column, int exponent);
gint64 msp_csv_integer (MspCsv *self, int column);
double msp_csv_real (MspCsv *self, int column);

/* Whether a spreadsheet has rounded the cell to the likes of `1.69512E+15` or `1,69512E+15`. */
gboolean msp_csv_is_rounded (MspCsv *self, int column);

/* Reports what was cut or unreadable, with its line, and a stream that failed.
 * FALSE only if a limit was passed. */
gboolean msp_csv_finish (MspCsv *self, MspDiagnostics *diagnostics, const char *path,
                         GError **error);

/* Whether the start of a file holds a header row with one of @header_names. */
gboolean msp_csv_sniff (MspSlice head, const char *const *header_names);
