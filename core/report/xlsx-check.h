/* libxlsxwriter builds each part of a workbook in a temporary file and does not check those writes,
 * so a full disk gives a sound zip of cut parts. */
#pragma once

#include <glib.h>

/* Whether each part ends with its root element, and sheet i holds at least @row_bytes[i], a
 * gint64. */
gboolean msp_xlsx_is_whole (const char *path, const GArray *row_bytes);
