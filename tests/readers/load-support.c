#include "tests/readers/load-support.h"

#include <archive.h>
#include <archive_entry.h>
#include <fts.h>

MspLoaded *
msp_test_try_load (const char *path, const MspLoadOptions *options)
{
  MspLoaded *self = g_new0 (MspLoaded, 1);
  MspLoadOptions defaults = msp_load_options_default ();
  const char *inputs[] = { path, NULL };

  self->diagnostics = msp_diagnostics_new ();
  self->model = msp_load (inputs, NULL, options != NULL ? options : &defaults, self->diagnostics,
                          &self->error);
  return self;
}

MspLoaded *
msp_test_load (const char *path)
{
  MspLoaded *self = msp_test_try_load (path, NULL);

  g_assert_no_error (self->error);
  return self;
}

char *
msp_test_find_set (const char *set)
{
  g_autofree char *relative = g_build_filename ("profiles", set, NULL);

  return msp_test_shared_path (relative);
}

MspLoaded *
msp_test_load_set (const char *set)
{
  g_autofree char *path = msp_test_find_set (set);

  return path != NULL ? msp_test_load (path) : NULL;
}

void
msp_loaded_free (MspLoaded *self)
{
  g_clear_pointer (&self->model, msp_model_free);
  msp_diagnostics_free (self->diagnostics);
  g_clear_error (&self->error);
  g_free (self);
}

static void
pack_file (struct archive *archive, const char *path, const char *name)
{
  g_autofree char *contents = NULL;
  struct archive_entry *entry = archive_entry_new ();
  gsize size_bytes = 0;

  g_assert_true (g_file_get_contents (path, &contents, &size_bytes, NULL));
  archive_entry_set_pathname (entry, name);
  archive_entry_set_mode (entry, AE_IFREG | 0644);
  archive_entry_set_size (entry, (la_int64_t)size_bytes);
  g_assert_cmpint (archive_write_header (archive, entry), >=, ARCHIVE_WARN);
  g_assert_cmpint (archive_write_data (archive, contents, size_bytes), ==, (gssize)size_bytes);
  archive_entry_free (entry);
}

static int
rising (const FTSENT **a, const FTSENT **b)
{
  return strcmp ((*a)->fts_name, (*b)->fts_name);
}

static int
falling (const FTSENT **a, const FTSENT **b)
{
  return -rising (a, b);
}

char *
msp_test_pack (const char *folder, const char *archive_name, gboolean is_reversed)
{
  char *path = g_build_filename (msp_test_scratch_dir (), archive_name, NULL);
  char *roots[] = { (char *)folder, NULL };
  struct archive *archive = archive_write_new ();
  FTS *tree = fts_open (roots, FTS_LOGICAL | FTS_NOCHDIR, is_reversed ? falling : rising);

  g_assert_cmpint (archive_write_set_format_filter_by_ext (archive, path), ==, ARCHIVE_OK);
  archive_write_set_options (archive, "compression-level=1");
  g_assert_cmpint (archive_write_open_filename (archive, path), ==, ARCHIVE_OK);
  for (const FTSENT *node = fts_read (tree); node != NULL; node = fts_read (tree))
    if (node->fts_info == FTS_F)
      pack_file (archive, node->fts_path,
                 node->fts_level > 0 ? node->fts_path + strlen (folder) + 1 : node->fts_name);
  fts_close (tree);
  g_assert_cmpint (archive_write_free (archive), ==, ARCHIVE_OK);
  return path;
}

static MspColumn
column_of (const MspLoaded *self, guint profile, MspTableId table, const char *column)
{
  int position = msp_table_find_column (table, column);

  g_assert_cmpuint (profile, <, msp_model_total_count (self->model));
  g_assert_cmpint (position, >=, 0);
  return msp_block_column (msp_model_block (self->model, profile), table, (guint)position);
}

static const void *
value_at (const MspColumn *column, gint64 row)
{
  return (const char *)column->values + (gsize)row * msp_type_size (column->type);
}

/* A real comes back as its bits. */
static gint64
integer_at (const MspColumn *column, gint64 row)
{
  const void *value = value_at (column, row);

  if (msp_value_is_null (column->type, value))
    return MSP_NULL_I64;
  if (column->type == MSP_TYPE_ENUM)
    return *(const guint8 *)value;
  return msp_type_size (column->type) == sizeof (gint64) ? *(const gint64 *)value
                                                         : *(const gint32 *)value;
}

gint64
msp_loaded_rows (const MspLoaded *self, guint profile, MspTableId table)
{
  g_assert_cmpuint (profile, <, msp_model_total_count (self->model));
  return (gint64)msp_block_row_count (msp_model_block (self->model, profile), table);
}

gint64
msp_loaded_integer (const MspLoaded *self, guint profile, MspTableId table, const char *column,
                    gint64 row)
{
  MspColumn values = column_of (self, profile, table, column);

  g_assert_cmpint (row, >=, 0);
  g_assert_cmpint (row, <, msp_loaded_rows (self, profile, table));
  return integer_at (&values, row);
}

const char *
msp_loaded_text (const MspLoaded *self, guint profile, MspTableId table, const char *column,
                 gint64 row)
{
  gint64 id = msp_loaded_integer (self, profile, table, column, row);
  MspStrings strings = msp_block_strings (msp_model_block (self->model, profile));

  return id != MSP_NULL_I64 ? msp_string (&strings, (MspTextId)id) : NULL;
}

MspTotal
msp_loaded_total (const MspLoaded *self, guint profile, MspTableId table, const char *column,
                  const char *filter, gint64 value)
{
  MspColumn values = column_of (self, profile, table, column);
  MspColumn keys = column_of (self, profile, table, filter != NULL ? filter : column);
  MspTotal total = { 0 };

  for (gint64 row = 0; row < msp_loaded_rows (self, profile, table); row++)
    if (filter == NULL || integer_at (&keys, row) == value)
      {
        total.count++;
        total.sum += integer_at (&values, row) != MSP_NULL_I64 ? integer_at (&values, row) : 0;
      }
  return total;
}

MspTotal
msp_loaded_kernels (const MspLoaded *self, guint profile, int kind)
{
  return msp_loaded_total (self, profile, MSP_TABLE_KERNELS, "dur_ns", "kind", kind);
}

gint64
msp_loaded_host_events (const MspLoaded *self, int kind)
{
  return msp_loaded_total (self, 0, MSP_TABLE_HOST_EVENTS, "dur_ns", "kind", kind).count;
}

gint64
msp_loaded_known (const MspLoaded *self, guint profile, MspTableId table, const char *column)
{
  return msp_loaded_rows (self, profile, table)
         - msp_loaded_total (self, profile, table, column, column, MSP_NULL_I64).count;
}

/* It differs between a folder and its archive. */
static gboolean
is_database_path (const MspLoaded *self, guint profile, MspTableId table, gint64 row)
{
  if (table != MSP_TABLE_METADATA)
    return FALSE;

  MspColumn names = column_of (self, profile, table, "name");
  MspStrings strings = msp_block_strings (msp_model_block (self->model, profile));

  return g_str_equal (msp_string (&strings, *(const MspTextId *)value_at (&names, row)),
                      "database");
}

static void
assert_same_column (const MspLoaded *a, const MspLoaded *b, guint profile, MspTableId table,
                    const char *column)
{
  MspColumn in_a = column_of (a, profile, table, column);
  MspColumn in_b = column_of (b, profile, table, column);
  MspStrings strings_a = msp_block_strings (msp_model_block (a->model, profile));
  MspStrings strings_b = msp_block_strings (msp_model_block (b->model, profile));

  for (gint64 row = 0; row < msp_loaded_rows (a, profile, table); row++)
    if (is_database_path (a, profile, table, row) && is_database_path (b, profile, table, row))
      continue;
    else if (in_a.type == MSP_TYPE_TEXT)
      g_assert_cmpstr (msp_string (&strings_a, *(const MspTextId *)value_at (&in_a, row)), ==,
                       msp_string (&strings_b, *(const MspTextId *)value_at (&in_b, row)));
    else if (integer_at (&in_a, row) != integer_at (&in_b, row))
      g_error ("%s.%s differs in row %" G_GINT64_FORMAT, msp_table_schema (table)->name, column,
               row);
}

void
msp_test_assert_same_table (const MspLoaded *a, const MspLoaded *b, MspTableId table)
{
  const MspTableSchema *schema = msp_table_schema (table);

  g_assert_cmpuint (msp_model_total_count (a->model), ==, msp_model_total_count (b->model));
  for (guint profile = 0; profile < msp_model_total_count (a->model); profile++)
    {
      g_assert_cmpint (msp_loaded_rows (a, profile, table), ==,
                       msp_loaded_rows (b, profile, table));
      for (guint i = 0; i < schema->n_columns; i++)
        assert_same_column (a, b, profile, table, schema->columns[i].name);
    }
}

gboolean
msp_loaded_says (const MspLoaded *self, const char *code)
{
  return msp_diagnostics_find (self->diagnostics, code) != NULL;
}

guint
msp_loaded_damage_count (const MspLoaded *self)
{
  return msp_diagnostics_count (self->diagnostics, MSP_DIAGNOSTIC_DAMAGE);
}
