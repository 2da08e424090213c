/* Workbooks. Each sheet can be had as CSV text, so whatever reads a table reads them too. */
#pragma once

#include "core/base/input-limits.h"

#include <gio/gio.h>

typedef struct MspXlsx MspXlsx;

/* @file is the whole workbook, since a zip's parts refer to each other in any order. Fails with
 * MSP_ERROR_INPUT, also for a zip that is no workbook, or MSP_ERROR_LIMIT. The caller adds the
 * file's name. It and its sheets are for one thread at a time. */
MspXlsx *msp_xlsx_new (GBytes *file, const MspLimits *limits, GError **error);
void msp_xlsx_free (MspXlsx *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspXlsx, msp_xlsx_free)

/* Worksheets in the order of their tabs. */
guint msp_xlsx_sheet_count (const MspXlsx *self);
const char *msp_xlsx_sheet_name (const MspXlsx *self, guint sheet);

/* Text for msp_csv_new (), converted as it is read. The stream may outlive @self. Cells come as
 * stored: a formula as its last result, a date as its serial number. Damage and limits show as
 * errors of the stream, after the rows that were whole. */
GInputStream *msp_xlsx_open_sheet (MspXlsx *self, guint sheet);
