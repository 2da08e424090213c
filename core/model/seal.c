#include "core/model/seal.h"

#include "core/base/huge-pages.h"
#include "core/base/threads.h"
#include "core/base/write-at.h"

#include <errno.h>
#include <string.h>

/* Rows are transposed a batch at a time, so that each is fetched from memory once. */
enum {
  BATCH_ROWS = 8192,
  SCANNED_ROWS = 128, /* these stay in the first cache while each empty column is looked at */
  N_COLUMN_TYPES = MSP_TYPE_ROW + 1,
};

typedef struct {
  const MspBlockPlace *place;
  gint64 *batch;
} Writer;

static guint64
claim_bytes (MspBlock *header, guint64 size_bytes)
{
  guint64 offset = header->size_bytes;

  header->size_bytes +=
      (size_bytes + MSP_BLOCK_ALIGNMENT - 1) & ~(guint64)(MSP_BLOCK_ALIGNMENT - 1);
  return offset;
}

static gboolean
has_value (MspType type, const char *values, gsize stride, gsize count)
{
  for (gsize row = 0; row < count; row++)
    if (!msp_value_is_null (type, values + row * stride))
      return TRUE;
  return FALSE;
}

static guint64
find_columns_with_values (const MspRows *rows, const MspTableSchema *schema)
{
  guint64 found = 0;

  g_assert (schema->n_columns <= MSP_BLOCK_MAX_COLUMNS);
  for (gsize first = 0; first < (gsize)rows->count; first += SCANNED_ROWS)
    for (guint i = 0; i < schema->n_columns; i++)
      if ((found >> i & 1) == 0
          && has_value (schema->columns[i].type,
                        (const char *)rows->data + first * schema->row_size
                            + schema->columns[i].row_offset,
                        schema->row_size, MIN (SCANNED_ROWS, (gsize)rows->count - first)))
        found |= (guint64)1 << i;
  return found;
}

typedef struct {
  guint64 row_counts[N_COLUMN_TYPES];
  guint64 offsets[N_COLUMN_TYPES];
} NullRuns;

static gboolean
lacks_values (const MspBlockTable *table, guint column)
{
  return (table->columns_with_values >> column & 1) == 0;
}

/* The longest column without values of each type, and where it lies. */
static NullRuns
find_null_runs (const MspBlock *header)
{
  NullRuns runs = { 0 };

  for (int id = 0; id < MSP_N_TABLES; id++)
    for (guint i = 0; i < msp_table_schema (id)->n_columns; i++)
      {
        const MspBlockTable *table = &header->tables[id];
        MspType type = msp_table_schema (id)->columns[i].type;

        if (lacks_values (table, i) && table->row_count > runs.row_counts[type])
          {
            runs.row_counts[type] = table->row_count;
            runs.offsets[type] = table->column_offsets[i];
          }
      }
  return runs;
}

static void
place_columns (MspBlock *header)
{
  NullRuns runs = find_null_runs (header);

  for (MspType type = MSP_TYPE_I32; type < N_COLUMN_TYPES; type++)
    runs.offsets[type] = claim_bytes (header, runs.row_counts[type] * msp_type_size (type));

  for (int id = 0; id < MSP_N_TABLES; id++)
    for (guint i = 0; i < msp_table_schema (id)->n_columns; i++)
      {
        MspBlockTable *table = &header->tables[id];
        MspType type = msp_table_schema (id)->columns[i].type;

        table->column_offsets[i] =
            lacks_values (table, i) ? runs.offsets[type]
                                    : claim_bytes (header, table->row_count * msp_type_size (type));
      }
}

void
msp_seal_lay_out (MspBlock *header, const MspStringPool *strings)
{
  header->size_bytes = sizeof *header;
  place_columns (header);

  header->string_count = msp_string_pool_view (strings).count;
  header->string_offsets_offset = claim_bytes (header, header->string_count * sizeof (guint32));
  header->string_bytes_offset = claim_bytes (header, msp_string_pool_size_bytes (strings));
}

void
msp_seal_plan (const MspDraft *draft, MspBlock *header)
{
  *header = (MspBlock){ 0 };
  for (int id = 0; id < MSP_N_TABLES; id++)
    {
      header->tables[id].row_count = (guint64)draft->tables[id].count;
      header->tables[id].columns_with_values =
          find_columns_with_values (&draft->tables[id], msp_table_schema (id));
    }
  msp_seal_lay_out (header, draft->strings);
}

gboolean
msp_seal_write_at (const MspBlockPlace *place, guint64 offset, const void *data, gsize size_bytes)
{
  return msp_write_at (place->file, place->offset + offset, data, size_bytes);
}

void
msp_seal_allocate (const MspBlockPlace *place, const MspBlock *header, guint64 offset,
                   guint64 end_offset)
{
  const guint64 reach_bytes = MSP_HUGE_PAGE_BYTES - 1; /* to the pages that hold the two ends */

  if (place->is_in_memory && end_offset - offset >= MSP_HUGE_PAGE_BYTES)
    msp_huge_allocate_in_file (place->file, place->offset + offset - MIN (offset, reach_bytes),
                               place->offset + MIN (end_offset + reach_bytes, header->size_bytes));
}

/* A table at a time, since the draft gives its memory back in the same way. */
static void
allocate_table (const MspBlockPlace *place, const MspBlock *header, MspTableId id)
{
  const MspBlockTable *table = &header->tables[id];
  guint64 offset = G_MAXUINT64;
  guint64 end_offset = 0;

  for (guint i = 0; i < msp_table_schema (id)->n_columns; i++)
    if (!lacks_values (table, i))
      {
        offset = MIN (offset, table->column_offsets[i]);
        end_offset = table->column_offsets[i]
                     + table->row_count * msp_type_size (msp_table_schema (id)->columns[i].type);
      }
  if (offset < end_offset)
    msp_seal_allocate (place, header, offset, end_offset);
}

/* One loop for each width, so that the compiler emits plain loads and stores. */
static void
gather (void *to, const char *from, gsize stride, gsize value_size, gsize count)
{
  if (value_size == sizeof (gint64))
    for (gsize i = 0; i < count; i++)
      memcpy ((gint64 *)to + i, from + i * stride, sizeof (gint64));
  else if (value_size == sizeof (gint32))
    for (gsize i = 0; i < count; i++)
      memcpy ((gint32 *)to + i, from + i * stride, sizeof (gint32));
  else
    for (gsize i = 0; i < count; i++)
      ((char *)to)[i] = from[i * stride];
}

static gboolean
write_table (const Writer *writer, const MspRows *rows, const MspTableSchema *schema,
             const MspBlockTable *table)
{
  for (gsize first = 0; first < table->row_count; first += BATCH_ROWS)
    for (guint i = 0; i < schema->n_columns; i++)
      {
        gsize count = MIN (BATCH_ROWS, table->row_count - first);
        gsize value_size = msp_type_size (schema->columns[i].type);
        const char *batch = (const char *)rows->data + first * schema->row_size;

        if (lacks_values (table, i))
          continue;
        gather (writer->batch, batch + schema->columns[i].row_offset, schema->row_size, value_size,
                count);
        if (!msp_seal_write_at (writer->place, table->column_offsets[i] + first * value_size,
                                writer->batch, count * value_size))
          return FALSE;
      }
  return TRUE;
}

static gboolean
write_null_runs (const Writer *writer, const MspBlock *header)
{
  NullRuns runs = find_null_runs (header);

  for (MspType type = MSP_TYPE_I32; type < N_COLUMN_TYPES; type++)
    {
      gsize value_size = msp_type_size (type);

      for (gsize i = 0; i < MIN (BATCH_ROWS, runs.row_counts[type]); i++)
        msp_value_set_null (type, (char *)writer->batch + i * value_size);
      for (gsize first = 0; first < runs.row_counts[type]; first += BATCH_ROWS)
        if (!msp_seal_write_at (writer->place, runs.offsets[type] + first * value_size,
                                writer->batch,
                                MIN (BATCH_ROWS, runs.row_counts[type] - first) * value_size))
          return FALSE;
    }
  return TRUE;
}

typedef struct {
  MspDraft *draft;
  const MspBlock *header;
  const MspBlockPlace *place;
  gint failure; /* an errno */
} Sealing;

static void
write_tables (gsize first, gsize end, gpointer sealing)
{
  Sealing *self = sealing;
  g_autofree gint64 *batch = g_new (gint64, BATCH_ROWS);
  Writer writer = { self->place, batch };

  for (gsize id = first; id < end && g_atomic_int_get (&self->failure) == 0; id++)
    {
      MspRows *rows = &self->draft->tables[id];

      allocate_table (self->place, self->header, id);
      if (!write_table (&writer, rows, msp_table_schema (id), &self->header->tables[id]))
        g_atomic_int_set (&self->failure, errno);
      g_free (rows->data);
      *rows = (MspRows){ 0 };
    }
}

gboolean
msp_seal_finish (const MspBlockPlace *place, const MspBlock *header, const MspStringPool *strings)
{
  g_autofree gint64 *batch = g_new (gint64, BATCH_ROWS);
  MspStrings view = msp_string_pool_view (strings);

  return write_null_runs (&(Writer){ place, batch }, header)
         && msp_seal_write_at (place, 0, header, sizeof *header)
         && msp_seal_write_at (place, header->string_offsets_offset, view.offsets,
                               view.count * sizeof (guint32))
         && msp_seal_write_at (place, header->string_bytes_offset, view.bytes,
                               msp_string_pool_size_bytes (strings));
}

gboolean
msp_seal_write (MspDraft *draft, const MspBlock *header, const MspBlockPlace *place)
{
  Sealing sealing = { draft, header, place };

  msp_share_range (MSP_N_TABLES, msp_draft_task_grain (draft), write_tables, &sealing);
  if (sealing.failure != 0)
    {
      errno = sealing.failure;
      return FALSE;
    }
  return msp_seal_finish (place, header, draft->strings);
}
