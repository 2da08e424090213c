#include "partial.h"

#include <msprof/lib/memory.h>
#include <msprof/lib/views.h>

Partial
partial_open (MspRun *run, uint32_t profile_index, const char *name, size_t n_columns)
{
  const MspTable *table = run->host->result_table (run, NULL, profile_index, name);

  if (table == NULL)
    return (Partial){ 0 };

  Partial self = { msp_row_count (run, table), run->host->strings (table),
                   MSP_NEW (run, MspColumn, n_columns) };
  for (size_t i = 0; i < n_columns; i++)
    {
      self.columns[i].struct_size = sizeof (MspColumn);
      run->host->column_at (table, (uint32_t)i, &self.columns[i]);
    }
  return self;
}

double
partial_real (const Partial *self, size_t row, size_t column)
{
  return ((const double *)self->columns[column].values)[row];
}

const char *
partial_text (const Partial *self, size_t row, size_t column)
{
  return msp_string (self->strings, ((const MspTextId *)self->columns[column].values)[row]);
}

MspCell
partial_cell (const Partial *self, size_t row, size_t column)
{
  const void *values = self->columns[column].values;

  switch (self->columns[column].type)
    {
    case MSP_TYPE_TEXT:
      return msp_pooled_text (self->strings, ((const MspTextId *)values)[row]);
    case MSP_TYPE_F64:
      return msp_real (partial_real (self, row, column));
    default:
      return msp_int (((const int64_t *)values)[row]);
    }
}
