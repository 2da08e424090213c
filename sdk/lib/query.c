#include <msprof/lib/query.h>

#include <math.h>
#include <msprof/lib/memory.h>
#include <msprof/lib/text.h>

MspQueryRows
msp_query_with (MspRun *run, MspQuerySpec spec)
{
  spec.struct_size = sizeof spec;

  MspQueryRows rows = { .result = run->host->query (run, &spec) };
  const MspTable *table = rows.result->table;
  MspColumn column = { .struct_size = sizeof column };
  MspColumn *columns = NULL;

  if (table == NULL)
    return rows;
  while (run->host->column_at (table, rows.n_columns, &column))
    {
      columns = run->host->resize (run, columns, (rows.n_columns + 1) * sizeof column);
      columns[rows.n_columns++] = column;
    }
  rows.columns = columns;
  rows.count = (size_t)run->host->row_count (table);
  rows.strings = run->host->strings (table);
  return rows;
}

MspQueryRows
msp_query (MspRun *run, const char *text, const MspField *parameters, uint32_t n_parameters)
{
  return msp_query_with (
      run, (MspQuerySpec){ .text = text, .parameters = parameters, .n_parameters = n_parameters });
}

static MspCell
cell_of (const MspQueryRows *rows, size_t row, const MspColumn *column)
{
  if (column->type == MSP_TYPE_TEXT)
    return msp_pooled_text (rows->strings, ((const MspTextId *)column->values)[row]);
  if (column->type == MSP_TYPE_F64)
    return msp_real (((const double *)column->values)[row]);
  return msp_int (((const int64_t *)column->values)[row]);
}

MspCell
msp_rows_cell (const MspQueryRows *rows, size_t row, const char *column)
{
  for (uint32_t i = 0; i < rows->n_columns; i++)
    if (msp_equals (rows->columns[i].name, column))
      return cell_of (rows, row, &rows->columns[i]);
  return msp_null ();
}

double
msp_rows_number (const MspQueryRows *rows, size_t row, const char *column)
{
  MspCell cell = msp_rows_cell (rows, row, column);

  if (cell.type == MSP_TYPE_I64)
    return (double)cell.as.integer;
  return cell.type == MSP_TYPE_F64 ? cell.as.real : NAN;
}

MspField *
msp_rows_fields (MspRun *run, const MspQueryRows *rows, size_t row)
{
  MspField *fields = MSP_NEW (run, MspField, rows->n_columns);

  for (uint32_t i = 0; i < rows->n_columns; i++)
    fields[i] = (MspField){ rows->columns[i].name, cell_of (rows, row, &rows->columns[i]) };
  return fields;
}
