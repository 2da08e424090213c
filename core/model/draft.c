#include "core/model/draft.h"

#include "core/base/huge-pages.h"
#include "core/base/threads.h"
#include "core/model/block-layout.h"
#include "core/model/permute.h"

#include <string.h>

static inline char *
row_at (const MspRows *rows, gsize row_size, gint32 row)
{
  return (char *)rows->data + (gsize)row * row_size;
}

/* Adding a row copies its table's template, which is faster than setting each column. */
static const void *
null_row (MspTableId table)
{
  static void *templates[MSP_N_TABLES];

  if (g_once_init_enter (&templates[table]))
    {
      const MspTableSchema *schema = msp_table_schema (table);
      char *row = g_malloc0 (schema->row_size);

      for (guint i = 0; i < schema->n_columns; i++)
        msp_value_set_null (schema->columns[i].type, row + schema->columns[i].row_offset);
      g_once_init_leave (&templates[table], row);
    }
  return templates[table];
}

MspDraft *
msp_draft_new (void)
{
  MspDraft *self = g_new0 (MspDraft, 1);

  self->strings = msp_string_pool_new ();
  return self;
}

void
msp_draft_free (MspDraft *self)
{
  for (int table = 0; table < MSP_N_TABLES; table++)
    g_free (self->tables[table].data);
  msp_string_pool_free (self->strings);
  g_free (self);
}

static void
reserve_rows (MspRows *rows, gsize row_size, gint64 count)
{
  if (count <= rows->capacity)
    return;
  if (count > G_MAXINT32)
    g_error ("a table of one profile has more than %d rows", G_MAXINT32);

  rows->capacity = (gint32)MIN (MAX (count, (gint64)rows->capacity * 2 + 4), G_MAXINT32);
  rows->data = msp_huge_realloc (rows->data, (gsize)rows->capacity, row_size);
}

void *
msp_draft_add_row (MspDraft *self, MspTableId table)
{
  MspRows *rows = &self->tables[table];
  gsize row_size = msp_table_schema (table)->row_size;

  reserve_rows (rows, row_size, (gint64)rows->count + 1);
  return memcpy (row_at (rows, row_size, rows->count++), null_row (table), row_size);
}

const char *
msp_draft_get_metadata (const MspDraft *self, const char *name)
{
  MspTextId wanted = msp_string_pool_find (self->strings, name);

  for (gint32 i = 0; i < self->metadata.count; i++)
    if (self->metadata.rows[i].name == wanted)
      return msp_draft_text (self, self->metadata.rows[i].value);
  return NULL;
}

void
msp_draft_set_metadata (MspDraft *self, const char *name, const char *value)
{
  if (value == NULL || msp_draft_get_metadata (self, name) != NULL)
    return;

  MspMetadataRow *row = msp_draft_add_to_metadata (self);
  row->name = msp_draft_intern (self, name);
  row->value = msp_draft_intern (self, value);
}

static MspTextId *
adopt_texts (MspDraft *self, const MspDraft *other)
{
  MspStrings strings = msp_string_pool_view (other->strings);
  MspTextId *new_ids = g_new0 (MspTextId, strings.count);

  for (MspTextId id = 1; id < strings.count; id++)
    new_ids[id] = msp_draft_intern (self, msp_string (&strings, id));
  msp_string_pool_inherit_overflow (self->strings, other->strings);
  return new_ids;
}

typedef struct {
  gsize row_offset;
  gboolean is_text;
  gint32 shift; /* of a link */
} RewrittenColumn;

/* A pass that rewrites some 32-bit columns of a table, and so fetches each row once. */
typedef struct {
  const MspRows *rows;
  gsize row_size;
  RewrittenColumn columns[MSP_BLOCK_MAX_COLUMNS];
  guint n_columns;
  const MspTextId *new_ids;
  const gint32 *new_rows;
} Rewrite;

static void
translate_some (gsize first, gsize end, gpointer rewrite)
{
  const Rewrite *self = rewrite;

  for (gsize row = first; row < end; row++)
    for (guint i = 0; i < self->n_columns; i++)
      {
        void *value =
            row_at (self->rows, self->row_size, (gint32)row) + self->columns[i].row_offset;

        if (self->columns[i].is_text)
          *(MspTextId *)value = self->new_ids[*(MspTextId *)value];
        else if (*(gint32 *)value != MSP_NO_ROW)
          *(gint32 *)value += self->columns[i].shift;
      }
}

/* Rewrites the texts and links of @rows to what they will be once behind those of @self. */
static void
translate_rows (const MspDraft *self, MspRows *rows, const MspTableSchema *schema,
                const MspTextId *new_ids)
{
  if (rows->count == 0)
    return;

  Rewrite rewrite = { rows, schema->row_size, .new_ids = new_ids };
  for (guint i = 0; i < schema->n_columns; i++)
    {
      const MspColumnSchema *column = &schema->columns[i];
      gboolean is_link = column->type == MSP_TYPE_ROW;
      gint32 shift = is_link ? self->tables[msp_table_find (column->detail)].count : 0;

      if (shift != 0 || column->type == MSP_TYPE_TEXT)
        rewrite.columns[rewrite.n_columns++] =
            (RewrittenColumn){ column->row_offset, !is_link, shift };
    }
  if (rewrite.n_columns > 0)
    msp_share_range ((gsize)rows->count, MSP_SHARED_ROWS, translate_some, &rewrite);
}

static void
move_rows (MspRows *to, MspRows *from, gsize row_size)
{
  if (to->count == 0)
    {
      g_free (to->data);
      *to = *from;
    }
  else
    {
      reserve_rows (to, row_size, (gint64)to->count + from->count);
      if (from->count > 0)
        memcpy (row_at (to, row_size, to->count), from->data, (gsize)from->count * row_size);
      to->count += from->count;
      g_free (from->data);
    }
  *from = (MspRows){ 0 };
}

void
msp_draft_absorb (MspDraft *self, MspDraft *other)
{
  for (gint32 i = 0; i < other->metadata.count; i++)
    msp_draft_set_metadata (self, msp_draft_text (other, other->metadata.rows[i].name),
                            msp_draft_text (other, other->metadata.rows[i].value));
  other->metadata.count = 0;

  g_autofree MspTextId *new_ids = adopt_texts (self, other);
  for (int table = 0; table < MSP_N_TABLES; table++)
    translate_rows (self, &other->tables[table], msp_table_schema (table), new_ids);
  for (int table = 0; table < MSP_N_TABLES; table++)
    move_rows (&self->tables[table], &other->tables[table], msp_table_schema (table)->row_size);
}

static void
redirect_some (gsize first, gsize end, gpointer rewrite)
{
  const Rewrite *self = rewrite;

  for (gsize row = first; row < end; row++)
    for (guint i = 0; i < self->n_columns; i++)
      {
        gint32 *link = (void *)(row_at (self->rows, self->row_size, (gint32)row)
                                + self->columns[i].row_offset);

        if (*link != MSP_NO_ROW)
          *link = self->new_rows != NULL ? self->new_rows[*link] : MSP_NO_ROW;
      }
}

/* A NULL @new_rows cuts every link to @target. */
static void
redirect_links (MspDraft *self, MspTableId target, const gint32 *new_rows)
{
  Rewrite rewrite = { .new_rows = new_rows };

  for (int table = 0; table < MSP_N_TABLES; table++)
    {
      const MspTableSchema *schema = msp_table_schema (table);

      rewrite.rows = &self->tables[table];
      rewrite.row_size = schema->row_size;
      rewrite.n_columns = 0;
      for (guint i = 0; i < schema->n_columns; i++)
        if (schema->columns[i].type == MSP_TYPE_ROW
            && g_str_equal (schema->columns[i].detail, msp_table_schema (target)->name))
          rewrite.columns[rewrite.n_columns++].row_offset = schema->columns[i].row_offset;
      if (rewrite.n_columns > 0)
        msp_share_range ((gsize)rewrite.rows->count, MSP_SHARED_ROWS, redirect_some, &rewrite);
    }
}

static void
fill_nulls (const MspTableSchema *schema, char *row, const char *other)
{
  for (guint i = 0; i < schema->n_columns; i++)
    {
      const MspColumnSchema *column = &schema->columns[i];

      if (msp_value_is_null (column->type, row + column->row_offset))
        memcpy (row + column->row_offset, other + column->row_offset, msp_type_size (column->type));
    }
}

void
msp_draft_reorder (MspDraft *self, MspTableId table, const gint32 *new_rows)
{
  msp_rows_permute (&self->tables[table], msp_table_schema (table)->row_size, new_rows);
  redirect_links (self, table, new_rows);
}

void
msp_draft_merge_rows (MspDraft *self, MspTableId table, const gint32 *targets)
{
  const MspTableSchema *schema = msp_table_schema (table);
  MspRows *rows = &self->tables[table];
  g_autofree gint32 *new_rows = g_new0 (gint32, rows->count);
  gint32 old_count = rows->count;

  for (gint32 row = 0; row < old_count; row++)
    if (targets[row] != row && targets[row] != MSP_NO_ROW)
      fill_nulls (schema, row_at (rows, schema->row_size, targets[row]),
                  row_at (rows, schema->row_size, row));

  rows->count = 0;
  for (gint32 row = 0; row < old_count; row++)
    if (targets[row] == row)
      {
        if (rows->count != row)
          memcpy (row_at (rows, schema->row_size, rows->count),
                  row_at (rows, schema->row_size, row), schema->row_size);
        new_rows[row] = rows->count++;
      }

  for (gint32 row = 0; row < old_count; row++)
    if (targets[row] != row)
      new_rows[row] = targets[row] != MSP_NO_ROW ? new_rows[targets[row]] : MSP_NO_ROW;
  if (rows->count < old_count)
    redirect_links (self, table, new_rows);
}

void
msp_draft_clear_table (MspDraft *self, MspTableId table)
{
  gboolean had_rows = self->tables[table].count > 0;

  g_free (self->tables[table].data);
  self->tables[table] = (MspRows){ 0 };
  if (had_rows)
    redirect_links (self, table, NULL);
}

gint32 *
msp_draft_row_numbers (const MspDraft *self, MspTableId table)
{
  gint32 *numbers = g_new0 (gint32, self->tables[table].count + 1);

  for (gint32 row = 0; row < self->tables[table].count; row++)
    numbers[row] = row;
  return numbers;
}

MspStridedColumn
msp_draft_column (const MspDraft *self, MspTableId table, const char *name)
{
  const MspTableSchema *schema = msp_table_schema (table);
  int position = msp_table_find_column (table, name);

  if (position < 0 || self->tables[table].count == 0)
    return (MspStridedColumn){ 0 };
  return (MspStridedColumn){
    (char *)self->tables[table].data + schema->columns[position].row_offset, schema->row_size
  };
}

void
msp_draft_drop_orphans (MspDraft *self, MspTableId table, const char *column)
{
  MspStridedColumn links = msp_draft_column (self, table, column);
  g_autofree gint32 *targets = NULL;

  for (gint32 row = 0; links.first != NULL && row < self->tables[table].count; row++)
    if (MSP_STRIDED (links, gint32, row) == MSP_NO_ROW)
      {
        if (targets == NULL)
          targets = msp_draft_row_numbers (self, table);
        targets[row] = MSP_NO_ROW;
      }
  if (targets != NULL)
    msp_draft_merge_rows (self, table, targets);
}

gsize
msp_draft_task_grain (const MspDraft *self)
{
  gint64 row_count = 0;

  for (int table = 0; table < MSP_N_TABLES; table++)
    row_count += self->tables[table].count;
  return row_count > (gint64)2 * MSP_SHARED_ROWS ? 1 : G_MAXINT32;
}

MspDraft *
msp_draft_copy (const MspDraft *self)
{
  MspDraft *copy = msp_draft_new ();

  /* Interning in id order gives every text the id that it has here. */
  g_free (adopt_texts (copy, self));
  for (int table = 0; table < MSP_N_TABLES; table++)
    {
      const MspRows *rows = &self->tables[table];
      gsize size_bytes = (gsize)rows->count * msp_table_schema (table)->row_size;

      copy->tables[table] =
          (MspRows){ g_memdup2 (rows->data, size_bytes), rows->count, rows->count };
    }
  return copy;
}
