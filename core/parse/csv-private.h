/* The state that the parts of the CSV reader share. */
#pragma once

#include "core/parse/code-page.h"
#include "core/parse/csv-row.h"
#include "core/parse/csv.h"
#include "core/parse/local-number.h"
#include "core/parse/tally.h"
#include "core/parse/window.h"

typedef enum {
  MSP_CSV_CUT_SHORT,
  MSP_CSV_STRAY_QUOTE,
  MSP_CSV_BAD_NUMBER,
  MSP_CSV_AMBIGUOUS_NUMBER,
  MSP_CSV_POINT_ASSUMED,
  MSP_CSV_NOTE_ROW,
  MSP_CSV_TOTAL_ROW,
  MSP_CSV_CODE_PAGE,
  MSP_CSV_NO_CONVERTER,
  MSP_CSV_N_REMARKS,
} MspCsvRemarkKind;

typedef struct {
  MspTally tally;
  const char *column; /* of the first */
  char *text;
} MspCsvRemark;

typedef struct {
  char *name;
  char *key;      /* the name as it is compared */
  char *unit;     /* what the name ends with in brackets, or NULL */
  MspMarks marks; /* the decimal marks that its cells have proved */
} MspCsvColumn;

struct MspCsv {
  MspWindow window;
  MspLimits limits;
  MspCsvDialect dialect;
  MspCsvColumn *columns;
  MspCsvRow row;
  guint n_cells;      /* of the row, less empty ones that pad it */
  guint padded_width; /* cells in a row that ends in empty ones, as all of the file's do */
  guint64 n_rows;
  guint64 line;
  guint64 next_line;
  MspCodePage code_page;
  GString *decoded;
  MspMarks marks;
  MspLocalNumber number;
  MspCsvRemark remarks[MSP_CSV_N_REMARKS];
};

/* Counts a remark on the current row. @column may be -1. */
void msp_csv_remark (MspCsv *self, MspCsvRemarkKind kind, int column, MspSlice text);

/* Splits @text, a row, again as UTF-8 if it is in a code page. */
void msp_csv_decode_row (MspCsv *self, MspSlice text);

/* Reads up to and including the header, and sets the dialect and the columns. */
void msp_csv_read_header (MspCsv *self, const char *const *header_names);

/* Whether the current row is empty, a repeated header, or a line of units, totals or notes. */
gboolean msp_csv_is_filler_row (MspCsv *self);

/* Looks ahead at the first rows for numbers that prove the decimal mark. */
void msp_csv_sample_marks (MspCsv *self);
