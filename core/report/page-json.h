/* The JSON that report.html carries: compact, rounded for display, and safe inside a <script>.
 * Commas are put in as needed. */
#pragma once

#include "core/report/report.h"

/* A row of a table, or a finding, holds no text longer than this many characters. */
#define MSP_PAGE_CELL_CHARS 400
#define MSP_PAGE_TEXT_CHARS 2000

/* @key is NULL within a list. @bracket is '{' or '['. */
void msp_page_open (GString *json, const char *key, char bracket);
void msp_page_close (GString *json, char bracket);

/* Infinity, and an integer that a double would round, become texts. */
void msp_page_put (GString *json, const char *key, MspCell cell, guint max_chars);
void msp_page_put_fields (GString *json, const MspField *fields, guint32 n_fields);

/* A column's name and the unit that its numbers are shown in; null for NULL. */
void msp_page_put_column (GString *json, const char *key, const MspColumnSpec *column);

/* The members `tables` and `charts`. Each holds to a size, and says how many rows it left out. */
void msp_page_put_tables (GString *json, const MspReport *report);
void msp_page_put_charts (GString *json, const MspReport *report);

/* Everything that the page shows; see page/scripts/report.js. */
GString *msp_page_data (const MspReport *report);
