/* Writes msMonitor's workbook a record at a time, in constant memory: a sheet for each kind, which
 * goes on in "Kernel (2)" and so forth when it is full. One thread at a time may use it.
 *
 * A @cause is a static text that does not name the file. */
#pragma once

#include "sdk/monitor/kinds.h"

#include <stdbool.h>

/* Excel's limit, with the header. */
#define MSPMON_SHEET_ROWS 1048576

typedef struct MspmonWorkbook MspmonWorkbook;

/* Each of @kinds, which may be none, gets its sheet even if no record comes. @sheet_rows is
 * MSPMON_SHEET_ROWS but in tests. NULL if nothing can be written beside @path. */
MspmonWorkbook *mspmon_workbook_new (const char *path, MspmonKind kinds, uint32_t sheet_rows,
                                     const char **cause);

/* Kinds may come in any order. A NULL text or a negative number leaves its cell empty, and texts
 * need not be valid UTF-8. A failure is kept for mspmon_workbook_finish (). */
void mspmon_workbook_add (MspmonWorkbook *self, const MspmonRecord *record);

/* Frees @self. The file appears, whole, only now and only on success. */
bool mspmon_workbook_finish (MspmonWorkbook *self, const char **cause);

/* Frees @self and leaves no file. */
void mspmon_workbook_discard (MspmonWorkbook *self);
