#include "core/mpi/parts.h"

#include "core/model/block-layout.h"

static void
add_part (GVariantBuilder *parts, const MspBlock *block, guint32 index, guint64 offset,
          guint64 size_bytes)
{
  if (size_bytes > 0)
    g_variant_builder_add (parts, "(ut@ay)", index, offset,
                           g_variant_new_from_data (G_VARIANT_TYPE_BYTESTRING,
                                                    (const char *)block + offset, size_bytes, TRUE,
                                                    NULL, NULL));
}

static guint64
offset_of_table (MspTableId table)
{
  return offsetof (MspBlock, tables) + table * sizeof (MspBlockTable);
}

static void
add_table (GVariantBuilder *parts, const MspBlock *block, guint32 index, MspTableId id)
{
  const MspBlockTable *table = &block->tables[id];
  const MspTableSchema *schema = msp_table_schema (id);

  add_part (parts, block, index, offset_of_table (id), sizeof *table);
  for (guint i = 0; i < schema->n_columns; i++)
    {
      gboolean is_repeat = FALSE;

      /* Columns without values share their nulls. */
      for (guint k = 0; k < i; k++)
        is_repeat |= table->column_offsets[k] == table->column_offsets[i]
                     && schema->columns[k].type == schema->columns[i].type;
      if (!is_repeat)
        add_part (parts, block, index, table->column_offsets[i],
                  table->row_count * msp_type_size (schema->columns[i].type));
    }
}

void
msp_parts_add_tables (GVariantBuilder *parts, const MspModel *model, guint32 index,
                      MspTableSet tables)
{
  for (MspTableId table = 0; table < MSP_N_TABLES; table++)
    if (tables & MSP_TABLE_BIT (table))
      add_table (parts, msp_model_block (model, index), index, table);
}

void
msp_parts_add_outline (GVariantBuilder *parts, const MspModel *model, guint32 index)
{
  const MspBlock *block = msp_model_block (model, index);

  for (MspTableId table = 0; table < MSP_N_TABLES; table++)
    if (block->tables[table].row_count > 0)
      add_part (parts, block, index, offset_of_table (table) + offsetof (MspBlockTable, row_count),
                sizeof (guint64));
  add_table (parts, block, index, MSP_TABLE_STEPS);
}

/* The bytes of the texts end the block. */
void
msp_parts_add_texts (GVariantBuilder *parts, const MspModel *model, guint32 index)
{
  const MspBlock *block = msp_model_block (model, index);

  add_part (parts, block, index, 0, offsetof (MspBlock, tables));
  add_part (parts, block, index, block->string_offsets_offset,
            block->string_count * sizeof (guint32));
  add_part (parts, block, index, block->string_bytes_offset,
            block->size_bytes - block->string_bytes_offset);
}

gboolean
msp_parts_fill (GVariant *parts, MspModel *model, GError **error)
{
  for (gsize i = 0; i < g_variant_n_children (parts); i++)
    {
      g_autoptr (GVariant) content = NULL;
      guint32 index = 0;
      guint64 offset = 0;

      g_variant_get_child (parts, i, "(ut@ay)", &index, &offset, &content);

      g_autoptr (GBytes) bytes = g_variant_get_data_as_bytes (content);
      if (!msp_model_fill (model, index, offset, bytes, error))
        return FALSE;
    }
  return TRUE;
}
