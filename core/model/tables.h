/* The schema of <msprof/schema.h> as row structs and as data to walk. */
#pragma once

#include <glib.h>
#include <math.h>
#include <msprof/schema.h>
#include <msprof/types.h>

/* clang-format off */

/* Analyzers reach these through file () alone, each seeing only those of its own patterns. */
#define MSP_FILES_COLUMNS(X) \
  X (TEXT, pattern, "", "The pattern that it fits; a file has a row for each") \
  X (TEXT, path, "", "Its path") \
  X (TEXT, text, "", "Its contents, if they are UTF-8 without a NUL") \
  X (TEXT, base64, "", "Its contents otherwise; both are null if it was left out")

/* All that a block holds: the public tables, and then those that no user sees. */
#define MSP_STORED_TABLES(T) \
  MSP_TABLES (T) \
  T (FILES, files, File, "Files of the input that analyzers asked for")

/* clang-format on */

#define MSP_TABLE_ID(ID, name, Type, description) MSP_TABLE_##ID,
typedef enum {
  MSP_STORED_TABLES (MSP_TABLE_ID) MSP_N_TABLES
} MspTableId;
#undef MSP_TABLE_ID

#define MSP_N_PUBLIC_TABLES MSP_TABLE_FILES

typedef guint64 MspTableSet;
#define MSP_TABLE_BIT(id) ((MspTableSet)1 << (id))
#define MSP_ALL_TABLES (MSP_TABLE_BIT (MSP_N_TABLES) - 1)

/* MspStepRow, MspKernelRow and so on: the form in which readers build a profile. */
#define MSP_ROW_FIELD(type, name, detail, description) MSP_CTYPE_##type name;
#define MSP_ROW_STRUCT(ID, name, Type, description)                                                \
  typedef struct {                                                                                 \
    MSP_##ID##_COLUMNS (MSP_ROW_FIELD)                                                             \
  } Msp##Type##Row;
MSP_STORED_TABLES (MSP_ROW_STRUCT)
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
int msp_table_find_public (const char *name);
int msp_table_find_column (MspTableId table, const char *name);

static inline gsize
msp_type_size (MspType type)
{
  if (type == MSP_TYPE_ENUM)
    return sizeof (guint8);
  return type == MSP_TYPE_I64 || type == MSP_TYPE_F64 ? sizeof (gint64) : sizeof (gint32);
}

static inline gboolean
msp_value_is_null (MspType type, const void *value)
{
  switch (type)
    {
    case MSP_TYPE_I32:
      return *(const gint32 *)value == MSP_NULL_I32;
    case MSP_TYPE_I64:
      return *(const gint64 *)value == MSP_NULL_I64;
    case MSP_TYPE_F64:
      return isnan (*(const double *)value);
    case MSP_TYPE_TEXT:
      return *(const MspTextId *)value == MSP_NULL_TEXT;
    case MSP_TYPE_ROW:
      return *(const gint32 *)value == MSP_NO_ROW;
    default:
      return *(const guint8 *)value == 0;
    }
}

void msp_value_set_null (MspType type, void *value);
