#include "tests/report/fixture.h"

#include "core/base/locations.h"
#include "core/base/string-pool.h"
#include "tests/support/support.h"

#include <math.h>

static gpointer
keep (gpointer data, GDestroyNotify destroy)
{
  g_test_queue_destroy (destroy, data);
  return data;
}

static GPtrArray *
kept_array (void)
{
  return keep (g_ptr_array_new (), (GDestroyNotify)g_ptr_array_unref);
}

Fixture *
fixture_new (const char *language)
{
  const char *dirs[] = { msp_locations_config_dirs ()[0], NULL };
  Fixture *self = keep (g_new0 (Fixture, 1), g_free);
  g_autoptr (GError) error = NULL;

  self->catalogue =
      keep (msp_catalogue_load (dirs, language, &error), (GDestroyNotify)msp_catalogue_free);
  g_assert_no_error (error);
  self->diagnostics = keep (msp_diagnostics_new (), (GDestroyNotify)msp_diagnostics_free);
  self->outcome = (MspOutcome){ .name = "demo",
                                .version = "1",
                                .findings = kept_array (),
                                .notes = kept_array (),
                                .tables = kept_array (),
                                .exports = kept_array (),
                                .charts = kept_array () };
  self->outcomes = kept_array ();
  g_ptr_array_add (self->outcomes, &self->outcome);
  self->dir = msp_test_scratch_dir ();
  return self;
}

void
fixture_add_finding (Fixture *self, MspFinding finding)
{
  g_ptr_array_add (self->outcome.findings, keep (g_memdup2 (&finding, sizeof finding), g_free));
}

void
fixture_add_note (Fixture *self, gint32 rank, MspNote note)
{
  MspResultNote item = { note, rank };

  g_ptr_array_add (self->outcome.notes, keep (g_memdup2 (&item, sizeof item), g_free));
}

void
fixture_add_export (Fixture *self, MspExportKind kind, const char *path,
                    MspResultTable *const *tables, guint n_tables)
{
  MspResultExport file = { .kind = kind, .path = path, .tables = kept_array () };

  for (guint i = 0; i < n_tables; i++)
    g_ptr_array_add (file.tables, tables[i]);
  if (kind == MSP_EXPORT_BYTES)
    file.bytes = keep (g_bytes_new_static ("bytes", 5), (GDestroyNotify)g_bytes_unref);
  g_ptr_array_add (self->outcome.exports, keep (g_memdup2 (&file, sizeof file), g_free));
}

static void
store_cell (void *values, guint row, MspType type, MspCell cell, MspStringPool *pool)
{
  gboolean is_null = cell.type == MSP_TYPE_NULL;

  if (type == MSP_TYPE_TEXT)
    ((MspTextId *)values)[row] = msp_string_pool_add_string (pool, is_null ? NULL : cell.as.text);
  else if (type == MSP_TYPE_F64)
    ((double *)values)[row] = is_null ? NAN : cell.as.real;
  else
    ((gint64 *)values)[row] = is_null ? MSP_NULL_I64 : cell.as.integer;
}

MspResultTable *
fixture_table (const char *name, const MspColumnSpec *columns, guint n_columns,
               const MspCell *cells, guint n_rows)
{
  MspStringPool *pool = keep (msp_string_pool_new (), (GDestroyNotify)msp_string_pool_free);
  void **values = keep (g_new0 (void *, n_columns), g_free);

  for (guint i = 0; i < n_columns; i++)
    {
      values[i] = keep (g_new0 (gint64, n_rows + 1), g_free);
      for (guint row = 0; row < n_rows; row++)
        store_cell (values[i], row, columns[i].type, cells[row * n_columns + i], pool);
    }

  MspResultTable table = { .name = name,
                           .columns = columns,
                           .n_columns = n_columns,
                           .n_rows = n_rows,
                           .values = (const void *const *)values,
                           .strings = msp_string_pool_view (pool) };

  return keep (g_memdup2 (&table, sizeof table), g_free);
}

const MspReport *
fixture_report (Fixture *self)
{
  return keep (msp_report_new (self->catalogue, NULL, self->diagnostics, self->outcomes),
               (GDestroyNotify)msp_report_free);
}

gboolean
fixture_write (Fixture *self, const char *formats, GError **error)
{
  g_autoptr (MspOutput) output = msp_output_new (self->dir, (const char *[]){ NULL }, NULL);
  MspFormatSet set = 0;

  g_assert_true (msp_formats_parse (formats, &set, NULL));
  return msp_report_write (fixture_report (self), set, output, error);
}

char *
fixture_read (const Fixture *self, const char *relative_path)
{
  g_autofree char *path = g_build_filename (self->dir, relative_path, NULL);
  g_autoptr (GError) error = NULL;
  char *contents = NULL;

  g_file_get_contents (path, &contents, NULL, &error);
  g_assert_no_error (error);
  return contents;
}
