#include "core/model/block-layout.h"

static const void *
at_offset (const MspBlock *self, guint64 offset)
{
  return (const char *)self + offset;
}

guint64
msp_block_row_count (const MspBlock *self, MspTableId table)
{
  return self->tables[table].row_count;
}

MspColumn
msp_block_column (const MspBlock *self, MspTableId table, guint column)
{
  const MspColumnSchema *schema = &msp_table_schema (table)->columns[column];

  return (MspColumn){
    .struct_size = sizeof (MspColumn),
    .type = schema->type,
    .name = schema->name,
    .values = at_offset (self, self->tables[table].column_offsets[column]),
    .has_values = self->tables[table].columns_with_values >> column & 1,
  };
}

const void *
msp_block_values (const MspBlock *self, MspTableId table, const char *column)
{
  int position = msp_table_find_column (table, column);

  g_assert (position >= 0);
  return msp_block_column (self, table, (guint)position).values;
}

MspStrings
msp_block_strings (const MspBlock *self)
{
  return (MspStrings){ sizeof (MspStrings), (guint32)self->string_count,
                       at_offset (self, self->string_offsets_offset),
                       at_offset (self, self->string_bytes_offset) };
}

const char *
msp_block_metadata (const MspBlock *self, const char *name)
{
  const MspTextId *names = msp_block_values (self, MSP_TABLE_METADATA, "name");
  const MspTextId *values = msp_block_values (self, MSP_TABLE_METADATA, "value");
  MspStrings strings = msp_block_strings (self);

  for (guint64 row = 0; row < msp_block_row_count (self, MSP_TABLE_METADATA); row++)
    if (g_str_equal (msp_string (&strings, names[row]), name))
      return msp_string (&strings, values[row]);
  return NULL;
}
