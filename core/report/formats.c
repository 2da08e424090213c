#include "core/report/formats.h"

#include "core/base/error.h"
#include "core/report/documents.h"
#include "core/report/grid.h"
#include "core/report/tabular.h"

#include <string.h>

static gboolean
write_database (MspOutput *output, const char *path, const GPtrArray *grids, GError **error)
{
  return msp_write_sqlite (output, path, grids, FALSE, error);
}

static void
write_csv_index (FILE *stream, gconstpointer data)
{
  const GPtrArray *grids = data;

  for (guint i = 0; i < grids->len; i++)
    fprintf (stream, "%s.csv\n", ((const MspGrid *)grids->pdata[i])->name);
}

/* The folder may hold the user's files too, so only those that the earlier index lists go. */
static gboolean
renew_csv_index (MspOutput *output, const char *path, const GPtrArray *grids, GError **error)
{
  g_autofree char *index = g_build_filename (path, "index.txt", NULL);
  g_autofree char *earlier_path = msp_output_hold (output, index, error);
  g_autofree char *earlier = NULL;

  if (earlier_path == NULL)
    return FALSE;
  if (g_file_test (earlier_path, G_FILE_TEST_IS_REGULAR))
    g_file_get_contents (earlier_path, &earlier, NULL, NULL);

  g_auto (GStrv) names = g_strsplit (earlier != NULL ? earlier : "", "\n", -1);

  for (char **name = names; *name != NULL; name++)
    {
      g_autofree char *file = g_build_filename (path, *name, NULL);

      if (g_str_has_suffix (*name, ".csv") && strchr (*name, '/') == NULL)
        msp_output_retire (output, file);
    }
  return msp_output_write (output, index, write_csv_index, grids, error);
}

static gboolean
write_csv_folder (MspOutput *output, const char *path, const GPtrArray *grids, GError **error)
{
  for (guint i = 0; i < grids->len; i++)
    {
      const MspGrid *grid = grids->pdata[i];
      g_autofree char *file = g_strdup_printf ("%s/%s.csv", path, grid->name);

      if (!msp_output_write (output, file, msp_write_csv, grid, error))
        return FALSE;
    }
  return renew_csv_index (output, path, grids, error);
}

/* A format has one of the two writers. */
typedef struct {
  const char *name;
  const char *path;
  MspWriteFunc write_document;
  gboolean (*write_grids) (MspOutput *, const char *path, const GPtrArray *grids, GError **);
} Format;

/* Those that people read come first. A format's position is its bit in an MspFormatSet. */
static const Format known_formats[] = {
  { "html", "report.html", .write_document = msp_write_html },
  { "markdown", "report.md", .write_document = msp_write_markdown },
  { "xlsx", "report.xlsx", .write_grids = msp_write_xlsx },
  { "json", "report.json", .write_document = msp_write_json },
  { "sqlite", "report.db", .write_grids = write_database },
  { "csv", "csv", .write_grids = write_csv_folder },
};

static gboolean
add_format (const char *name, MspFormatSet *formats, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (known_formats); i++)
    {
      if (g_str_equal (name, known_formats[i].name))
        {
          *formats |= 1u << i;
          return TRUE;
        }
      g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", known_formats[i].name);
    }
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "unknown format '%s'; the formats are %s", name,
               names->str);
  return FALSE;
}

gboolean
msp_formats_parse (const char *list, MspFormatSet *formats, GError **error)
{
  g_auto (GStrv) names = g_strsplit (list, ",", -1);

  *formats = 0;
  if (names[0] == NULL)
    return add_format ("", formats, error);
  for (guint i = 0; names[i] != NULL; i++)
    if (!add_format (g_strstrip (names[i]), formats, error))
      return FALSE;
  return TRUE;
}

const char *
msp_formats_main_path (MspFormatSet formats)
{
  return formats != 0 ? known_formats[g_bit_nth_lsf (formats, -1)].path : NULL;
}

static gboolean
write_format (const MspReport *report, const Format *format, MspOutput *output, GError **error)
{
  if (format->write_document != NULL)
    return msp_output_write (output, format->path, format->write_document, report, error);

  g_autoptr (GPtrArray) grids = msp_grids_of_report (report);

  return format->write_grids (output, format->path, grids, error);
}

static void
write_bytes (FILE *stream, gconstpointer bytes)
{
  gsize size = 0;
  gconstpointer data = g_bytes_get_data ((GBytes *)bytes, &size);

  if (size > 0)
    fwrite (data, 1, size, stream);
}

static gboolean
write_export (const MspResultExport *file, MspOutput *output, GError **error)
{
  if (file->kind == MSP_EXPORT_FRESH_FOLDER)
    return msp_output_renew_dir (output, file->path, error);
  if (file->kind == MSP_EXPORT_BYTES)
    return msp_output_write (output, file->path, write_bytes, file->bytes, error);

  g_autoptr (GPtrArray) grids = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_grid_free);

  for (guint i = 0; i < file->tables->len; i++)
    g_ptr_array_add (grids, msp_grid_for_export (file->tables->pdata[i]));
  if (file->kind == MSP_EXPORT_CSV)
    return msp_output_write (output, file->path, msp_write_csv, grids->pdata[0], error);
  if (file->kind == MSP_EXPORT_SQLITE)
    return msp_write_sqlite (output, file->path, grids, TRUE, error);
  if (file->kind == MSP_EXPORT_DATABASE_COPY)
    return msp_edit_sqlite_copy (output, file, grids, error);
  return msp_write_xlsx (output, file->path, grids, error);
}

gboolean
msp_report_write (const MspReport *report, MspFormatSet formats, MspOutput *output, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (known_formats); i++)
    if ((formats & 1u << i) != 0 && !write_format (report, &known_formats[i], output, error))
      return FALSE;

  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspOutcome *outcome = ((const MspReportPlugin *)report->plugins->pdata[i])->outcome;

      for (guint k = 0; k < outcome->exports->len; k++)
        if (!write_export (outcome->exports->pdata[k], output, error))
          {
            g_prefix_error (error, "%s: ", outcome->name);
            return FALSE;
          }
    }
  return msp_output_commit (output, error);
}
