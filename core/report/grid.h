/* A named table as the tabular writers see it: an analyzer's, or a list of the report's own. */
#pragma once

#include "core/report/report.h"

typedef struct {
  char *name;
  MspColumnSpec *columns;
  guint n_columns;
  guint64 n_rows;
  const MspResultTable *table; /* if NULL, the rows are in @cells */
  GArray *cells;
  GStringChunk *texts;
  gboolean has_byte_order_mark; /* without one, Excel garbles a Chinese CSV file */
} MspGrid;

/* Borrows @table. The columns keep their headers and groups, as exports show them. */
MspGrid *msp_grid_for_export (const MspResultTable *table);

/* Borrows @table. It is named `<plugin>_<table>`, and its columns go by their own names. */
MspGrid *msp_grid_for_report (const char *plugin, const MspResultTable *table);

MspGrid *msp_grid_of_profiles (const MspReport *report);

/* MspGrid: findings, evidence, profiles, plugins, diagnostics, then the analyzers' tables. */
GPtrArray *msp_grids_of_report (const MspReport *report);

void msp_grid_free (MspGrid *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspGrid, msp_grid_free)

static inline MspCell
msp_grid_cell (const MspGrid *self, guint64 row, guint column)
{
  return self->table != NULL ? msp_result_table_cell (self->table, row, column)
                             : g_array_index (self->cells, MspCell, row * self->n_columns + column);
}

static inline const char *
msp_grid_header (const MspGrid *self, guint column)
{
  const MspColumnSpec *spec = &self->columns[column];

  return spec->header != NULL ? spec->header : spec->name;
}
