#include "core/host/result-table.h"

#include "core/base/error.h"

#include <string.h>

typedef struct {
  MspResultTable table;
  GVariant *message;
} Table;

static void
table_clear (gpointer data)
{
  Table *self = data;

  g_free ((gpointer)self->table.columns);
  g_free ((gpointer)self->table.values);
  g_variant_unref (self->message);
}

MspResultTable *
msp_result_table_ref (MspResultTable *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
msp_result_table_unref (MspResultTable *self)
{
  g_atomic_rc_box_release_full (self, table_clear);
}

GVariant *
msp_result_table_message (const MspResultTable *self)
{
  return ((const Table *)self)->message;
}

MspResultTable *
msp_result_tables_find (const GPtrArray *tables, const char *name)
{
  for (guint i = 0; i < tables->len; i++)
    {
      MspResultTable *table = tables->pdata[i];

      if (strcmp (table->name, name) == 0)
        return table;
    }
  return NULL;
}

/* The readers below return what is wrong, or NULL. */

static const char *
read_columns (MspResultTable *self, GVariant *list)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  MspColumnSpec *columns = g_new0 (MspColumnSpec, g_variant_n_children (list));

  self->columns = columns;
  self->n_columns = (guint)g_variant_n_children (list);
  for (guint i = 0; i < self->n_columns; i++)
    {
      MspColumnSpec *column = &columns[i];

      g_variant_get_child (list, i, "(&sum&sm&sm&sm&su)", &column->name, &column->type,
                           &column->unit, &column->header, &column->group, &column->null_text,
                           &column->style);
      if (*column->name == '\0')
        return "a column has no name";
      if (!g_hash_table_add (names, (gpointer)column->name))
        return "two columns have the same name";
      if (column->type != MSP_TYPE_I64 && column->type != MSP_TYPE_F64
          && column->type != MSP_TYPE_TEXT && column->type != MSP_TYPE_BOOL)
        return "a column's type is not I64, F64, TEXT or BOOL";
      if (column->style > MSP_STYLE_NUMERIC)
        column->style = MSP_STYLE_PLAIN;
    }
  return self->n_columns == 0 ? "it has no columns" : NULL;
}

static const char *
read_strings (MspResultTable *self, GVariant *offset_list, GVariant *byte_list)
{
  gsize count;
  gsize n_bytes;
  gsize position = 0;
  const guint32 *offsets = g_variant_get_fixed_array (offset_list, &count, sizeof (guint32));
  const char *bytes = g_variant_get_fixed_array (byte_list, &n_bytes, 1);

  if (count == 0 || n_bytes == 0 || n_bytes > G_MAXUINT32 || bytes[0] != '\0'
      || bytes[n_bytes - 1] != '\0')
    return "its texts are damaged";
  for (gsize i = 0; i < count; i++)
    {
      const char *end;

      if (offsets[i] != position || position >= n_bytes
          || !g_utf8_validate (bytes + position, -1, &end))
        return "its texts are damaged";
      position = (gsize)(end - bytes) + 1;
    }
  self->strings = (MspStrings){ sizeof (MspStrings), (guint32)count, offsets, bytes };
  return NULL;
}

static gboolean
are_known_texts (const MspResultTable *self, const MspTextId *ids)
{
  MspTextId highest = 0;

  for (guint64 row = 0; row < self->n_rows; row++)
    highest = MAX (highest, ids[row]);
  return highest < self->strings.count;
}

static const char *
read_values (MspResultTable *self, GVariant *lists)
{
  const void **values = g_new0 (const void *, self->n_columns);

  self->values = values;
  if (g_variant_n_children (lists) != self->n_columns)
    return "its values are damaged";
  for (guint i = 0; i < self->n_columns; i++)
    {
      g_autoptr (GVariant) list = g_variant_get_child_value (lists, i);
      MspType type = self->columns[i].type;
      gsize n_words;

      values[i] = g_variant_get_fixed_array (list, &n_words, sizeof (guint64));
      if (n_words * sizeof (guint64) / msp_result_value_size (type) < self->n_rows
          || (type == MSP_TYPE_TEXT && !are_known_texts (self, values[i])))
        return "its values are damaged";
    }
  return NULL;
}

MspResultTable *
msp_result_table_new (GVariant *message, GError **error)
{
  Table *box = g_atomic_rc_box_new0 (Table);
  g_autoptr (MspResultTable) self = &box->table;
  g_autoptr (GVariant) columns = NULL;
  g_autoptr (GVariant) values = NULL;
  g_autoptr (GVariant) offsets = NULL;
  g_autoptr (GVariant) bytes = NULL;

  /* Once it is serialised, pointers into its children live as long as it does. */
  box->message = g_variant_ref_sink (message);
  g_variant_get_data (message);
  g_variant_get (message, "(&su@*t@*@*@*)", &self->name, &self->flags, &columns, &self->n_rows,
                 &values, &offsets, &bytes);

  const char *fault = *self->name == '\0' ? "it has no name" : read_columns (self, columns);

  if (fault == NULL)
    fault = read_strings (self, offsets, bytes);
  if (fault == NULL)
    fault = read_values (self, values);
  if (fault != NULL)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN, "table '%s': %s", self->name, fault);
      return NULL;
    }
  return g_steal_pointer (&self);
}

int
msp_result_table_find_column (const MspResultTable *table, const char *name)
{
  for (guint i = 0; name != NULL && i < table->n_columns; i++)
    if (g_str_equal (table->columns[i].name, name))
      return (int)i;
  return -1;
}
