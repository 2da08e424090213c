#include "core/model/thaw.h"

#include <string.h>

static void
copy_table (MspDraft *draft, const MspBlock *block, MspTableId table, const MspTextId *new_ids)
{
  const MspTableSchema *schema = msp_table_schema (table);
  guint64 n_rows = msp_block_row_count (block, table);

  for (guint64 row = 0; row < n_rows; row++)
    msp_draft_add_row (draft, table);
  for (guint i = 0; i < schema->n_columns; i++)
    {
      MspColumn from = msp_block_column (block, table, i);
      MspStridedColumn to = msp_draft_column (draft, table, schema->columns[i].name);
      gsize size = msp_type_size (from.type);

      for (guint64 row = 0; from.has_values && row < n_rows; row++)
        if (from.type == MSP_TYPE_TEXT)
          MSP_STRIDED (to, MspTextId, row) = new_ids[((const MspTextId *)from.values)[row]];
        else
          memcpy (&MSP_STRIDED (to, char, row), (const char *)from.values + row * size, size);
    }
}

MspDraft *
msp_draft_from_block (const MspBlock *block, MspRewriteFunc rewrite, gconstpointer data)
{
  MspDraft *draft = msp_draft_new ();
  MspStrings strings = msp_block_strings (block);
  g_autofree MspTextId *new_ids = g_new0 (MspTextId, strings.count);

  for (MspTextId id = MSP_NULL_TEXT + 1; id < strings.count; id++)
    {
      const char *text = msp_string (&strings, id);

      new_ids[id] = msp_draft_intern (draft, rewrite != NULL ? rewrite (data, text) : text);
    }
  for (MspTableId table = 0; table < MSP_N_TABLES; table++)
    copy_table (draft, block, table, new_ids);
  return draft;
}
