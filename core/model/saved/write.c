#include "core/model/saved/format.h"

#include <string.h>

static GVariant *
describe_columns (void)
{
  GVariantBuilder columns;

  g_variant_builder_init (&columns, G_VARIANT_TYPE ("a(ssss)"));
  for (MspTableId table = 0; table < MSP_N_TABLES; table++)
    for (guint i = 0; i < msp_table_schema (table)->n_columns; i++)
      {
        const MspColumnSchema *column = &msp_table_schema (table)->columns[i];

        g_variant_builder_add (&columns, "(ssss)", msp_table_schema (table)->name, column->name,
                               msp_saved_type_name (column->type), column->detail);
      }
  return g_variant_builder_end (&columns);
}

/* Returns their checksum. */
static guint64
write_bytes (FILE *stream, const void *data, gsize size_bytes)
{
  fwrite (data, 1, size_bytes, stream);
  return msp_saved_checksum (0, data, size_bytes);
}

static void
write_table (FILE *stream, const MspBlock *block, MspTableId table, guint first_column,
             GArray *pieces)
{
  guint64 row_count = msp_block_row_count (block, table);
  guint n_columns = msp_table_schema (table)->n_columns;
  guint earlier_count = pieces->len;

  for (guint i = 0; i < n_columns && row_count > 0; i++)
    {
      MspColumn column = msp_block_column (block, table, i);
      MspSavedPiece piece = { first_column + i, row_count,
                              row_count * msp_type_size (column.type) };

      /* Only a piece tells the number of rows, so rows of nothing but nulls get one too. */
      if (!column.has_values && (i + 1 < n_columns || pieces->len > earlier_count))
        continue;
      piece.checksum = write_bytes (stream, column.values, piece.size_bytes);
      g_array_append_val (pieces, piece);
    }
}

static GVariant *
write_profile (FILE *stream, const MspSavedProfile *profile)
{
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (MspSavedPiece));
  MspStrings strings = msp_block_strings (profile->block);
  guint64 text_bytes =
      strings.offsets[strings.count - 1] + strlen (msp_string (&strings, strings.count - 1)) + 1;
  guint64 text_checksum = write_bytes (stream, strings.bytes, text_bytes);
  guint first_column = 0;

  for (MspTableId table = 0; table < MSP_N_TABLES; table++)
    {
      write_table (stream, profile->block, table, first_column, pieces);
      first_column += msp_table_schema (table)->n_columns;
    }
  return g_variant_new ("(@a{sv}tt@a(tttt))", profile->facts, text_bytes, text_checksum,
                        g_variant_new_fixed_array (G_VARIANT_TYPE ("(tttt)"), pieces->data,
                                                   pieces->len, sizeof (MspSavedPiece)));
}

void
msp_saved_write (FILE *stream, GVariant *about, const MspSavedProfile *profiles, guint count)
{
  MspSavedHead head = { .version = MSP_SAVED_VERSION };
  GVariantBuilder entries;

  memcpy (head.magic, MSP_SAVED_MAGIC, sizeof head.magic);
  fwrite (&head, sizeof head, 1, stream);

  g_variant_builder_init (&entries, G_VARIANT_TYPE ("a(a{sv}tta(tttt))"));
  for (guint i = 0; i < count; i++)
    g_variant_builder_add_value (&entries, write_profile (stream, &profiles[i]));

  g_autoptr (GVariant) directory = g_variant_ref_sink (g_variant_new (
      "(@a{sv}@a(ssss)@*)", about, describe_columns (), g_variant_builder_end (&entries)));
  MspSavedTail tail = { g_variant_get_size (directory) };

  tail.directory_checksum =
      write_bytes (stream, g_variant_get_data (directory), tail.directory_bytes);
  fwrite (&tail, sizeof tail, 1, stream);
}
