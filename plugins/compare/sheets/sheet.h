/* The workbook's sheets, in msprof-analyze's layout: leading columns, the base's, the new side's,
 * and those that set the two against each other. Figures are sums over the capture or one step. */
#pragma once

#include "figures.h"

#define MAX_SHEET_COLUMNS 20

typedef struct {
  MspRun *run;
  const MspValue *options;
  const MspProfile *profiles[SIDE_COUNT];
  int32_t step_rows[SIDE_COUNT]; /* MSP_NO_ROW for the whole capture */
  bool has_step_marks[SIDE_COUNT];
  bool has_details;
  MSP_VEC (const char *) sheet_names;
} Book;

typedef struct {
  const char *header;
  MspType type;
  MspColumnStyle style;
  const char *null_text;
} SheetColumn;

#define SHEET_COLUMNS(...)                                                                         \
  (const SheetColumn[])                                                                            \
  {                                                                                                \
    __VA_ARGS__, { NULL }                                                                          \
  }

#define RATIO MSP_TYPE_F64, MSP_STYLE_RATIO

typedef struct {
  const char *name;
  const char *counter; /* the header of a first column that counts the rows; may be NULL */
  const SheetColumn *leading;
  const SheetColumn *of_each_side;
  const SheetColumn *trailing;
  bool headers_name_the_side;
} SheetLayout;

/* Start from `{ book, layout }`. A sheet that gets no row is left out. */
typedef struct {
  Book *book;
  const SheetLayout *layout;
  MspTableWriter *table;
  int64_t row_count;
  MspCell cells[MAX_SHEET_COLUMNS];
  uint32_t cell_count;
} Sheet;

/* Texts must live until the row ends. */
void put (Sheet *self, MspCell cell);
void put_blanks (Sheet *self, int count);
void end_row (Sheet *self);

double rounded (double value, int decimals);

static inline void
put_real (Sheet *self, double value)
{
  put (self, msp_real (value));
}

static inline void
put_diff (Sheet *self, double base, double target)
{
  put_real (self, rounded (target - base, 2));
}

static inline void
put_ratio (Sheet *self, double base, double target)
{
  put_real (self, rounded (ratio (base, target), 4));
}

/* Scripts that read these sheets expect 0 for what a side did not record. This warns of it. */
void warn_of_zeros (Book *book, Side side, const char *what);

/* The buffer's text, or null if it is empty; the buffer is then free for the next row. */
MspCell take_text (MspBuffer *buffer);

static inline bool
is_on_ascend (const MspProfile *profile)
{
  return msp_equals (profile->platform, "ascend");
}

static inline bool
is_database (const MspProfile *profile)
{
  return msp_equals (profile->format, "ascend-db") || msp_equals (profile->format, "msprof-db");
}

static inline bool
is_in_scope (const Book *book, Side side, int32_t step_row)
{
  return book->step_rows[side] == MSP_NO_ROW || book->step_rows[side] == step_row;
}

/* No sheet counts the memsets of a GPU as its work. */
static inline bool
is_memset (const MspKernelView *kernels, int32_t row)
{
  return kernels->kind[row] == MSP_KERNEL_COPY
         && msp_starts_with (msp_string (kernels->strings, kernels->name[row]), "Memset");
}
