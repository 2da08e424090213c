/* The columns of the SQL tables: the profile's, then `id`, then those of <msprof/schema.h>. */
#pragma once

#include "core/model/model.h"

/* A table of SQL alone, with one row for each profile. */
#define MSP_SQL_PROFILES MSP_N_PUBLIC_TABLES
#define MSP_SQL_N_TABLES (MSP_N_PUBLIC_TABLES + 1)

typedef enum {
  MSP_SQL_PROFILE,
  MSP_SQL_RANK,
  MSP_SQL_DEVICE,
  MSP_SQL_CAPTURE,
  MSP_SQL_ROLE,
  MSP_SQL_N_PROFILE_COLUMNS,
  MSP_SQL_ID = MSP_SQL_N_PROFILE_COLUMNS,
  MSP_SQL_FIRST_OWN_COLUMN,
} MspSqlColumn;

const char *msp_sql_table_name (guint table);
guint msp_sql_column_count (guint table);
const MspColumnSchema *msp_sql_column (guint table, guint column);

/* Where a table has a column of its own with the same name, the profile's gets `profile_`. */
char *msp_sql_column_name (guint table, guint column);

/* INTEGER, REAL or TEXT. */
const char *msp_sql_type_name (MspType type);

/* @column is a position in the table `profiles`. */
MspCell msp_sql_profile_cell (const MspProfile *profile, guint column);
