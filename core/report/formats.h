/* The report's files, by the names that --format takes, and the analyzers' exports. */
#pragma once

#include "core/report/output.h"
#include "core/report/report.h"

typedef guint MspFormatSet;

#define MSP_DEFAULT_FORMATS "json,html"

/* From a comma-separated list. Fails with MSP_ERROR_USAGE. */
gboolean msp_formats_parse (const char *list, MspFormatSet *formats, GError **error);

/* The file or folder to show a person first; NULL for an empty set. */
const char *msp_formats_main_path (MspFormatSet formats);

/* Writes @formats and every export, and commits @output. Fails with MSP_ERROR_OUTPUT. */
gboolean msp_report_write (const MspReport *report, MspFormatSet formats, MspOutput *output,
                           GError **error);
