#include "core/model/draft.h"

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
  rows->data = g_realloc_n (rows->data, (gsize)rows->capacity, row_size);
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
  return new_ids;
}

/* Rewrites the texts and links of @rows to what they will be once behind those of @self. */
static void
translate_rows (const MspDraft *self, MspRows *rows, const MspTableSchema *schema,
                const MspTextId *new_ids)
{
  for (guint i = 0; i < schema->n_columns; i++)
    {
      const MspColumnSchema *column = &schema->columns[i];
      gboolean is_link = column->type == MSP_TYPE_ROW;
      gint32 shift = is_link ? self->tables[msp_table_find (column->detail)].count : 0;

      if (shift == 0 && column->type != MSP_TYPE_TEXT)
        continue;
      for (gint32 row = 0; row < rows->count; row++)
        {
          void *value = row_at (rows, schema->row_size, row) + column->row_offset;

          if (!is_link)
            *(MspTextId *)value = new_ids[*(MspTextId *)value];
          else if (*(gint32 *)value != MSP_NO_ROW)
            *(gint32 *)value += shift;
        }
    }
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

/* A NULL @new_rows cuts every link to @target. */
static void
redirect_links (MspDraft *self, MspTableId target, const gint32 *new_rows)
{
  for (int table = 0; table < MSP_N_TABLES; table++)
    {
      const MspTableSchema *schema = msp_table_schema (table);

      for (guint i = 0; i < schema->n_columns; i++)
        {
          const MspColumnSchema *column = &schema->columns[i];

          if (column->type != MSP_TYPE_ROW
              || !g_str_equal (column->detail, msp_table_schema (target)->name))
            continue;
          for (gint32 row = 0; row < self->tables[table].count; row++)
            {
              gint32 *link = (void *)(row_at (&self->tables[table], schema->row_size, row)
                                      + column->row_offset);

              if (*link != MSP_NO_ROW)
                *link = new_rows != NULL ? new_rows[*link] : MSP_NO_ROW;
            }
        }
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

/* Follows each cycle of the permutation, so that a large table is never held twice. */
static void
permute_in_place (MspRows *rows, gsize row_size, const gint32 *new_rows)
{
  g_autofree gint32 *old_rows = g_new (gint32, rows->count);
  g_autofree char *held = g_malloc (row_size);

  for (gint32 row = 0; row < rows->count; row++)
    old_rows[new_rows[row]] = row;

  for (gint32 first = 0; first < rows->count; first++)
    {
      gint32 hole = first;

      if (old_rows[first] == first)
        continue;
      memcpy (held, row_at (rows, row_size, first), row_size);
      while (old_rows[hole] != first)
        {
          gint32 source = old_rows[hole];

          memcpy (row_at (rows, row_size, hole), row_at (rows, row_size, source), row_size);
          old_rows[hole] = hole;
          hole = source;
        }
      memcpy (row_at (rows, row_size, hole), held, row_size);
      old_rows[hole] = hole;
    }
}

void
msp_draft_reorder (MspDraft *self, MspTableId table, const gint32 *new_rows)
{
  permute_in_place (&self->tables[table], msp_table_schema (table)->row_size, new_rows);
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
  g_autofree gint32 *targets = msp_draft_row_numbers (self, table);

  for (gint32 row = 0; links.first != NULL && row < self->tables[table].count; row++)
    if (MSP_STRIDED (links, gint32, row) == MSP_NO_ROW)
      targets[row] = MSP_NO_ROW;
  msp_draft_merge_rows (self, table, targets);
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
