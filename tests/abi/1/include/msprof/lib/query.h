/* SQL over the model, read as cells, since a column's type can differ from profile to profile:
 *
 *   MspQueryRows rows = msp_query (run, "SELECT dur_ns FROM kernels WHERE name = :name",
 *                                  MSP_FIELDS ({ "name", msp_text ("Cast") }));
 *
 *   if (rows.result->error != NULL)
 *     ...
 *   for (size_t i = 0; i < rows.count; i++)
 *     total_ns += msp_rows_number (&rows, i, "dur_ns"); */
#ifndef MSPROF_LIB_QUERY_H
#define MSPROF_LIB_QUERY_H

#include <msprof/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A query that failed has no rows and no columns. */
typedef struct {
  const MspQueryResult *result;
  size_t count;
  const MspColumn *columns;
  uint32_t n_columns;
  const MspStrings *strings;
} MspQueryRows;

MspQueryRows msp_query (MspRun *run, const char *text, const MspField *parameters,
                        uint32_t n_parameters);

/* For a time limit. It sets the struct's size. */
MspQueryRows msp_query_with (MspRun *run, MspQuerySpec spec);

/* Null if there is no such column. */
MspCell msp_rows_cell (const MspQueryRows *rows, size_t row, const char *column);

/* NaN unless the cell is a number. Take times since the epoch as cells: a double rounds them. */
double msp_rows_number (const MspQueryRows *rows, size_t row, const char *column);

/* A row's @n_columns cells under their columns' names, as for a finding's evidence. */
MspField *msp_rows_fields (MspRun *run, const MspQueryRows *rows, size_t row);

#ifdef __cplusplus
}
#endif

#endif
