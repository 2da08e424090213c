/* The schema of <msprof/schema.h> as row structs and as data to walk. */
#pragma once

#include <glib.h>
#include <msprof/schema.h>
#include <msprof/types.h>

#define MSP_TABLE_ID(ID, name, Type, description) MSP_TABLE_##ID,
typedef enum {
  MSP_TABLES (MSP_TABLE_ID) MSP_N_TABLES
} MspTableId;
#undef MSP_TABLE_ID

typedef guint64 MspTableSet;
#define MSP_TABLE_BIT(id) ((MspTableSet)1 << (id))
#define MSP_ALL_TABLES (MSP_TABLE_BIT (MSP_N_TABLES) - 1)

/* MspStepRow, MspKernelRow and so on: the form in which readers build a profile. */
#define MSP_ROW_FIELD(type, name, detail, description) MSP_CTYPE_##type name;
#define MSP_ROW_STRUCT(ID, name, Type, description)                                                \
  typedef struct {                                                                                 \
    MSP_##ID##_COLUMNS (MSP_ROW_FIELD)                                                             \
  } Msp##Type##Row;
MSP_TABLES (MSP_ROW_STRUCT)
#undef MSP_ROW_STRUCT
#undef MSP_ROW_FIELD

typedef struct {
  const char *name;
  MspType type;
  const char *detail; /* unit, comma-separated labels, or the table that a row points into */
  const char *description;
  gsize row_offset;
} MspColumnSchema;

typedef struct {
  const char *name;
  const char *description;
  const MspColumnSchema *columns;
  guint n_columns;
  gsize row_size;
} MspTableSchema;

const MspTableSchema *msp_table_schema (MspTableId table);

/* These return -1 for an unknown name. */
int msp_table_find (const char *name);
int msp_table_find_column (MspTableId table, const char *name);

gsize msp_type_size (MspType type);
gboolean msp_value_is_null (MspType type, const void *value);
void msp_value_set_null (MspType type, void *value);
