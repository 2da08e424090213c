/* Sheets as rows of texts: row 0 has the titles and row 1 the header. */
#pragma once

#include "results.h"

#define FIRST_ROW 2

typedef GPtrArray Sheet; /* of GPtrArray of char * */
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sheet, g_ptr_array_unref)

/* Runs the `compare` command with these arguments, which end in NULL, and also writes report.json.
 */
MspTestRun *run_command (const char *first_argument, ...) G_GNUC_NULL_TERMINATED;
MspTestRun *run_commandv (const char *const *arguments);

/* Of the workbook that @run wrote: its sheets' names joined by spaces, and one sheet. */
char *list_sheets (const MspTestRun *run);
Sheet *read_sheet (const MspTestRun *run, const char *name);

Sheet *read_csv_file (const char *path);

/* The empty text past a row's end. */
const char *text_at (const Sheet *sheet, guint row, guint column);
double value_at (const Sheet *sheet, guint row, guint column);
void set_text (Sheet *sheet, guint row, guint column, const char *text);
void set_value (Sheet *sheet, guint row, guint column, double value);
guint column_count (const Sheet *sheet);

/* The first row whose @column holds @text after any tabs; 0 if there is none. */
guint find_row (const Sheet *sheet, guint column, const char *text);

/* A number of that row, which must be there. */
double look_up (const Sheet *sheet, guint key_column, const char *key, guint column);
