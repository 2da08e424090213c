#include "core/readers/database-names.h"

#include "core/model/row-map.h"

struct MspNames {
  GStringChunk *storage;
  GArray *texts; /* MspSlice */
  MspRowMap *numbers;
};

MspNames *
msp_names_read (MspDatabase *database, const char *table, const char *id_column,
                const char *text_column)
{
  MspNames *self = g_new (MspNames, 1);
  g_auto (MspScan) scan = MSP_SCAN (database, table, id_column, text_column);

  *self = (MspNames){ g_string_chunk_new (16 << 10), g_array_new (FALSE, FALSE, sizeof (MspSlice)),
                      msp_row_map_new () };
  while (msp_scan_next (&scan))
    {
      MspSlice text = msp_scan_text (&scan, 1);

      if (text.data == NULL)
        continue;
      text.data = g_string_chunk_insert_len (self->storage, text.data, (gssize)text.length);
      msp_row_map_set (self->numbers, msp_scan_integer (&scan, 0), (gint32)self->texts->len);
      g_array_append_val (self->texts, text);
    }
  return self;
}

void
msp_names_free (MspNames *self)
{
  g_string_chunk_free (self->storage);
  g_array_unref (self->texts);
  msp_row_map_free (self->numbers);
  g_free (self);
}

MspSlice
msp_names_get (const MspNames *self, gint64 id)
{
  return msp_names_at (self, msp_names_find (self, id));
}

gint32
msp_names_find (const MspNames *self, gint64 id)
{
  return msp_row_map_get (self->numbers, id);
}

gint32
msp_names_count (const MspNames *self)
{
  return (gint32)self->texts->len;
}

MspSlice
msp_names_at (const MspNames *self, gint32 number)
{
  return number != MSP_NO_ROW ? g_array_index (self->texts, MspSlice, number) : (MspSlice){ 0 };
}
