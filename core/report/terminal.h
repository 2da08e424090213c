/* The report as a terminal shows it. */
#pragma once

#include "core/report/report.h"

#include <stdio.h>

typedef struct {
  FILE *stream;
  guint width;
  gboolean has_colour;
} MspTerminal;

/* Follows the stream's own width, COLUMNS, NO_COLOR and TERM. */
MspTerminal msp_terminal_detect (FILE *stream);

/* Neutralises and wraps @text, with @lead before its first line and spaces before the others. */
void msp_terminal_write_paragraph (const MspTerminal *self, const char *lead, gboolean is_bold,
                                   const char *text);

/* Leads with the top findings. @written names the report's files, and may be NULL. */
void msp_terminal_write_summary (const MspTerminal *self, const MspReport *report,
                                 const char *written);

/* Every finding in full, then the report tables of @plugin, which may be NULL, as may @written. */
void msp_terminal_write_brief (const MspTerminal *self, const MspReport *report,
                               const MspReportPlugin *plugin, const char *written);

/* A line for each warning and note; unless @shows_all, only the first few of each code.
 * What to collect is part of the summary instead. */
void msp_terminal_write_remarks (const MspTerminal *self, const MspReport *report,
                                 gboolean shows_all);
