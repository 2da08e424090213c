/* What the parts of the virtual table module share. */
#pragma once

#include "core/sql/columns.h"
#include "core/sql/sql.h"

#include <sqlite3.h>

typedef enum {
  MSP_SCHEMA_MAIN,
  MSP_SCHEMA_BASELINE,
  MSP_SCHEMA_ALL,
  MSP_N_SCHEMAS,
} MspSqlSchema;

/* Profiles or rows from @first to before @end. */
typedef struct {
  guint first;
  guint end;
} MspSqlRange;

struct MspSql {
  sqlite3 *db;
  const MspModel *model;
  MspSqlRange profiles[MSP_N_SCHEMAS];
  GHashTable *indexes;        /* MspValueIndex by the address of a column's values */
  MspTableSet planned_tables; /* of the statement being prepared */
  MspTableSet linked_tables;  /* likewise */
};

typedef struct {
  sqlite3_vtab base;
  MspSql *sql;
  MspSqlSchema schema;
  guint id;         /* an MspTableId, or MSP_SQL_PROFILES */
  int start_column; /* the position of `start_ns` in SQL, or -1 */
  GStrv *labels;    /* by position in SQL; NULL unless the column is an ENUM of the model */
  guint64 compared; /* bits by position in SQL: a scan has looked for a value in that column */
  guint label_scan_count;
} MspSqlTable;

/* A column of one profile, ready to be read. */
typedef struct {
  MspType type;
  const void *values;
  GStrv labels;
  MspStrings strings;
  gint64 first_id; /* of the profile's rows */
} MspSqlValues;

/* Takes the arguments SCHEMA and TABLE as numbers, and the MspSql as its client data. */
extern const sqlite3_module msp_sql_module;

guint msp_sql_table_row_count (const MspSqlTable *self, guint profile);

/* @column is a position in SQL, MSP_SQL_FIRST_OWN_COLUMN or later. */
MspSqlValues msp_sql_table_values (const MspSqlTable *self, guint profile, guint column);

static inline MspCell
msp_sql_values_cell (const MspSqlValues *self, guint row)
{
  switch (self->type)
    {
    case MSP_TYPE_I32:
      return msp_int32 (((const gint32 *)self->values)[row]);
    case MSP_TYPE_I64:
      return msp_int (((const gint64 *)self->values)[row]);
    case MSP_TYPE_F64:
      return msp_real (((const double *)self->values)[row]);
    case MSP_TYPE_TEXT:
      return msp_pooled_text (&self->strings, ((const MspTextId *)self->values)[row]);
    case MSP_TYPE_ENUM:
      {
        guint8 label = ((const guint8 *)self->values)[row];

        return msp_text (label > 0 ? self->labels[label - 1] : NULL);
      }
    default:
      {
        gint32 target = ((const gint32 *)self->values)[row];

        return target == MSP_NO_ROW ? msp_null () : msp_int (self->first_id + target);
      }
    }
}
