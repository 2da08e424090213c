#include "sheet.h"

#include <math.h>

static const char *const side_names[] = { [BASE] = "Base", [NEW] = "Comparison" };

typedef struct {
  MspRun *run;
  MspColumnSpec items[MAX_SHEET_COLUMNS];
  size_t count;
} Columns;

static void
add_columns (Columns *self, const SheetColumn *list, const char *group, const char *prefix)
{
  for (; list != NULL && list->header != NULL; list++, self->count++)
    self->items[self->count] = (MspColumnSpec){
      .name = msp_format (self->run, "column_%zu", self->count),
      .type = list->type,
      .header =
          prefix != NULL ? msp_format (self->run, "%s %s", prefix, list->header) : list->header,
      .group = group,
      .null_text = list->null_text,
      .style = list->style,
    };
}

static MspTableWriter *
add_table (Book *book, const SheetLayout *layout)
{
  Columns columns = { book->run };

  add_columns (&columns, SHEET_COLUMNS ({ layout->counter, MSP_TYPE_I64 }), NULL, NULL);
  add_columns (&columns, layout->leading, NULL, NULL);
  for (Side side = BASE; side < SIDE_COUNT; side++)
    add_columns (
        &columns, layout->of_each_side,
        msp_format (book->run, "%s Profiling: %s", side_names[side], book->profiles[side]->source),
        layout->headers_name_the_side ? side_names[side] : NULL);
  add_columns (&columns, layout->trailing, NULL, NULL);

  MSP_PUSH (book->run, &book->sheet_names, layout->name);
  return msp_add_table (book->run, layout->name, 0, columns.items, columns.count);
}

void
put (Sheet *self, MspCell cell)
{
  if (self->cell_count == 0 && self->layout->counter != NULL)
    self->cells[self->cell_count++] = msp_int (self->row_count + 1);
  self->cells[self->cell_count++] = cell;
}

void
put_blanks (Sheet *self, int count)
{
  for (int i = 0; i < count; i++)
    put (self, msp_null ());
}

void
end_row (Sheet *self)
{
  if (self->table == NULL)
    self->table = add_table (self->book, self->layout);
  self->book->run->host->add_row (self->table, self->cells, self->cell_count);
  self->cell_count = 0;
  self->row_count++;
}

double
rounded (double value, int decimals)
{
  double scale = pow (10, decimals);

  /* Adding 0 turns -0 into 0. */
  return round (value * scale) / scale + 0.0;
}

void
warn_of_zeros (Book *book, Side side, const char *what)
{
  msp_add_note (book->run, MSP_NOTE_WARNING, msp_format (book->run, "compare.zero-%s", what),
                MSP_FIELDS ({ "source", msp_text (book->profiles[side]->source) }));
}

MspCell
take_text (MspBuffer *buffer)
{
  MspCell cell = msp_text (buffer->length > 0 ? buffer->text : NULL);

  buffer->length = 0;
  return cell;
}
