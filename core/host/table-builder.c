#include "core/base/error.h"
#include "core/base/string-pool.h"
#include "core/host/protocol.h"
#include "core/host/result-table.h"

#include <math.h>
#include <string.h>

enum {
  FIRST_CAPACITY_ROWS = 16 /* stays even, so that a text column can be padded to 8 bytes */
};

typedef struct {
  char *name;
  MspType type;
  void *values;
} Column;

struct MspTableBuilder {
  char *name;
  guint32 flags;
  GVariant *specs;
  Column *columns;
  guint n_columns;
  guint64 n_rows;
  guint64 capacity_rows;
  MspStringPool *strings;
};

static void
reserve_rows (MspTableBuilder *self, guint64 n_rows)
{
  self->capacity_rows = n_rows + n_rows % 2;
  for (guint i = 0; i < self->n_columns; i++)
    {
      Column *column = &self->columns[i];

      column->values =
          g_realloc_n (column->values, self->capacity_rows, msp_result_value_size (column->type));
    }
}

MspTableBuilder *
msp_table_builder_new (const char *name, guint32 flags, const MspColumnSpec *columns,
                       guint n_columns)
{
  MspTableBuilder *self = g_new0 (MspTableBuilder, 1);
  GVariantBuilder specs;

  self->name = g_strdup (name != NULL ? name : "");
  self->flags = flags;
  self->columns = g_new0 (Column, n_columns);
  self->n_columns = n_columns;
  self->strings = msp_string_pool_new ();
  g_variant_builder_init (&specs, G_VARIANT_TYPE ("a" MSP_WIRE_COLUMN));
  for (guint i = 0; i < n_columns; i++)
    {
      const MspColumnSpec *spec = &columns[i];

      self->columns[i] = (Column){ g_strdup (spec->name != NULL ? spec->name : ""), spec->type };
      g_variant_builder_add (&specs, "(@su@*@*@*@*u)", msp_wire_text (spec->name), spec->type,
                             msp_wire_optional_text (spec->unit),
                             msp_wire_optional_text (spec->header),
                             msp_wire_optional_text (spec->group),
                             msp_wire_optional_text (spec->null_text), spec->style);
    }
  self->specs = g_variant_ref_sink (g_variant_builder_end (&specs));
  reserve_rows (self, FIRST_CAPACITY_ROWS);
  return self;
}

void
msp_table_builder_free (MspTableBuilder *self)
{
  for (guint i = 0; i < self->n_columns; i++)
    {
      g_free (self->columns[i].name);
      g_free (self->columns[i].values);
    }
  g_free (self->columns);
  g_free (self->name);
  g_variant_unref (self->specs);
  g_clear_pointer (&self->strings, msp_string_pool_free);
  g_free (self);
}

static inline gboolean
store_cell (MspTableBuilder *self, const Column *column, MspCell cell)
{
  if (column->type == MSP_TYPE_F64 && cell.type == MSP_TYPE_I64)
    cell = cell.as.integer == MSP_NULL_I64 ? msp_null () : msp_real ((double)cell.as.integer);

  gboolean is_null = cell.type == MSP_TYPE_NULL;

  if (!is_null && cell.type != column->type)
    return FALSE;
  if (column->type == MSP_TYPE_F64)
    ((double *)column->values)[self->n_rows] = is_null ? NAN : cell.as.real;
  else if (column->type == MSP_TYPE_TEXT)
    ((MspTextId *)column->values)[self->n_rows] =
        msp_string_pool_add_string (self->strings, is_null ? NULL : cell.as.text);
  else
    ((gint64 *)column->values)[self->n_rows] = is_null ? MSP_NULL_I64 : cell.as.integer;
  return TRUE;
}

static const char *
name_type (MspType type)
{
  switch (type)
    {
    case MSP_TYPE_I64:
      return "MSP_TYPE_I64";
    case MSP_TYPE_F64:
      return "MSP_TYPE_F64";
    case MSP_TYPE_TEXT:
      return "MSP_TYPE_TEXT";
    case MSP_TYPE_BOOL:
      return "MSP_TYPE_BOOL";
    default:
      return "none of I64, F64, TEXT and BOOL";
    }
}

gboolean
msp_table_builder_add_row (MspTableBuilder *self, const MspCell *cells, guint n_cells,
                           GError **error)
{
  if (n_cells != self->n_columns)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN,
                   "table '%s' has %u columns, but a row has %u cells", self->name, self->n_columns,
                   n_cells);
      return FALSE;
    }
  if (self->n_rows == self->capacity_rows)
    reserve_rows (self, self->n_rows + self->n_rows / 2);
  for (guint i = 0; i < n_cells; i++)
    if (!store_cell (self, &self->columns[i], cells[i]))
      {
        g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN,
                     "table '%s': the column '%s' is %s, but its cell is %s", self->name,
                     self->columns[i].name, name_type (self->columns[i].type),
                     name_type (cells[i].type));
        return FALSE;
      }
  self->n_rows++;
  return TRUE;
}

static GVariant *
take_values (MspTableBuilder *self, Column *column)
{
  gsize size_bytes = self->n_rows * msp_result_value_size (column->type);
  gsize padding_bytes = size_bytes % sizeof (guint64);
  char *values = g_steal_pointer (&column->values);

  memset (values + size_bytes, 0, padding_bytes);
  return g_variant_new_from_data (G_VARIANT_TYPE ("at"), values, size_bytes + padding_bytes, TRUE,
                                  g_free, values);
}

GVariant *
msp_table_builder_end (MspTableBuilder *self, GError **error)
{
  GVariantBuilder values;

  if (msp_string_pool_has_overflowed (self->strings))
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN, "table '%s' has over 4 GiB of text",
                   self->name);
      return NULL;
    }
  g_variant_builder_init (&values, G_VARIANT_TYPE ("aat"));
  for (guint i = 0; i < self->n_columns; i++)
    g_variant_builder_add_value (&values, take_values (self, &self->columns[i]));

  MspStringPool *pool = g_steal_pointer (&self->strings);
  MspStrings strings = msp_string_pool_view (pool);

  return g_variant_ref_sink (
      g_variant_new ("(@su@*t@*@*@*)", msp_wire_text (self->name), self->flags, self->specs,
                     self->n_rows, g_variant_builder_end (&values),
                     g_variant_new_fixed_array (G_VARIANT_TYPE_UINT32, strings.offsets,
                                                strings.count, sizeof (guint32)),
                     g_variant_new_from_data (G_VARIANT_TYPE_BYTESTRING, strings.bytes,
                                              msp_string_pool_size_bytes (pool), TRUE,
                                              (GDestroyNotify)msp_string_pool_free, pool)));
}

static gboolean
have_same_columns (const MspResultTable *a, const MspResultTable *b)
{
  if (a->n_columns != b->n_columns)
    return FALSE;
  for (guint i = 0; i < a->n_columns; i++)
    if (a->columns[i].type != b->columns[i].type
        || strcmp (a->columns[i].name, b->columns[i].name) != 0
        || g_strcmp0 (a->columns[i].unit, b->columns[i].unit) != 0)
      return FALSE;
  return TRUE;
}

static void
append_part (MspTableBuilder *self, const MspResultTable *part)
{
  g_autofree MspTextId *new_ids = g_new0 (MspTextId, part->strings.count);

  for (MspTextId id = 1; id < part->strings.count; id++)
    new_ids[id] = msp_string_pool_add_string (self->strings, msp_string (&part->strings, id));
  for (guint i = 0; i < self->n_columns && part->n_rows > 0; i++)
    {
      const Column *column = &self->columns[i];
      const MspTextId *old_ids = part->values[i];

      if (column->type == MSP_TYPE_TEXT)
        for (guint64 row = 0; row < part->n_rows; row++)
          ((MspTextId *)column->values)[self->n_rows + row] = new_ids[old_ids[row]];
      else
        memcpy ((gint64 *)column->values + self->n_rows, part->values[i],
                part->n_rows * sizeof (gint64));
    }
  self->n_rows += part->n_rows;
}

MspResultTable *
msp_result_tables_join (const GPtrArray *parts, GError **error)
{
  MspResultTable *first = parts->pdata[0];
  guint64 n_rows = 0;

  if (parts->len == 1)
    return msp_result_table_ref (first);

  g_autoptr (MspTableBuilder) builder =
      msp_table_builder_new (first->name, first->flags, first->columns, first->n_columns);

  for (guint i = 0; i < parts->len; i++)
    {
      const MspResultTable *part = parts->pdata[i];

      if (!have_same_columns (first, part))
        {
          g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN,
                       "the parts of report table '%s' have different columns", first->name);
          return NULL;
        }
      n_rows += part->n_rows;
    }
  reserve_rows (builder, MAX (n_rows, 1));
  for (guint i = 0; i < parts->len; i++)
    append_part (builder, parts->pdata[i]);

  g_autoptr (GVariant) message = msp_table_builder_end (builder, error);

  return message != NULL ? msp_result_table_new (message, error) : NULL;
}
