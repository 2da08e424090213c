#include "core/model/tables.h"

#include <math.h>
#include <string.h>

/* Each table's columns live in a function, where `Row` can name its struct for offsetof. */
#define DESCRIBE_COLUMN(type, name, detail, description)                                           \
  { #name, MSP_TYPE_##type, detail, description, offsetof (Row, name) },
#define DESCRIBE_TABLE(ID, name, Type, description)                                                \
  static const MspTableSchema *describe_##name (void)                                              \
  {                                                                                                \
    typedef Msp##Type##Row Row;                                                                    \
    static const MspColumnSchema columns[] = { MSP_##ID##_COLUMNS (DESCRIBE_COLUMN) };             \
    static const MspTableSchema table = { #name, description, columns, G_N_ELEMENTS (columns),     \
                                          sizeof (Row) };                                          \
    return &table;                                                                                 \
  }
MSP_STORED_TABLES (DESCRIBE_TABLE)

#define LIST_TABLE(ID, name, Type, description) describe_##name,
static const MspTableSchema *(*const describers[]) (void) = { MSP_STORED_TABLES (LIST_TABLE) };

const MspTableSchema *
msp_table_schema (MspTableId table)
{
  return describers[table]();
}

int
msp_table_find (const char *name)
{
  for (int table = 0; table < MSP_N_TABLES; table++)
    if (g_str_equal (msp_table_schema (table)->name, name))
      return table;
  return -1;
}

int
msp_table_find_public (const char *name)
{
  int table = msp_table_find (name);

  return table < MSP_N_PUBLIC_TABLES ? table : -1;
}

int
msp_table_find_column (MspTableId table, const char *name)
{
  const MspTableSchema *schema = msp_table_schema (table);

  for (guint column = 0; column < schema->n_columns; column++)
    if (g_str_equal (schema->columns[column].name, name))
      return (int)column;
  return -1;
}

void
msp_value_set_null (MspType type, void *value)
{
  switch (type)
    {
    case MSP_TYPE_I32:
      *(gint32 *)value = MSP_NULL_I32;
      break;
    case MSP_TYPE_I64:
      *(gint64 *)value = MSP_NULL_I64;
      break;
    case MSP_TYPE_F64:
      *(double *)value = NAN;
      break;
    case MSP_TYPE_ROW:
      *(gint32 *)value = MSP_NO_ROW;
      break;
    default:
      memset (value, 0, msp_type_size (type));
    }
}
