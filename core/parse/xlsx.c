/* A workbook's table of contents and its shared strings. */
#include "core/parse/xlsx.h"

#include "core/base/error.h"
#include "core/parse/xlsx-part.h"

struct MspXlsx {
  MspXlsxBook *book;
  char *workbook_path;
  char *strings_path;
  GHashTable *sheet_paths_by_id;
  GPtrArray *sheet_names;
  GPtrArray *sheet_paths;
};

/* The name in the zip of what the part @source, or the package if NULL, calls @target. */
static char *
resolve (const char *source, const char *target)
{
  g_autofree char *rooted = g_strconcat ("/", source, NULL);
  g_autofree char *folder = g_path_get_dirname (rooted);
  g_autofree char *path = g_canonicalize_filename (target, folder);

  return g_strdup (path + strspn (path, "/"));
}

static void
on_relationship (gpointer data, const MspXmlElement *element, G_GNUC_UNUSED GError **error)
{
  MspXlsx *self = data;
  const char *id = msp_xml_attribute (element, "Id");
  const char *type = msp_xml_attribute (element, "Type");
  const char *target = msp_xml_attribute (element, "Target");

  if (id == NULL || type == NULL || target == NULL)
    return;
  if (g_str_has_suffix (type, "/officeDocument") && self->workbook_path == NULL)
    self->workbook_path = resolve (NULL, target);
  else if (g_str_has_suffix (type, "/sharedStrings") && self->strings_path == NULL)
    self->strings_path = resolve (self->workbook_path, target);
  else if (g_str_has_suffix (type, "/worksheet"))
    g_hash_table_insert (self->sheet_paths_by_id, g_strdup (id),
                         resolve (self->workbook_path, target));
}

static void
on_sheet (gpointer data, const MspXmlElement *element, G_GNUC_UNUSED GError **error)
{
  MspXlsx *self = data;
  const char *id = msp_xml_attribute (element, "id");
  const char *name = msp_xml_attribute (element, "name");
  gpointer key = NULL;
  gpointer path = NULL;

  if (g_str_equal (element->name, "sheet") && id != NULL && name != NULL
      && g_hash_table_steal_extended (self->sheet_paths_by_id, id, &key, &path))
    {
      g_ptr_array_add (self->sheet_names, g_strdup (name));
      g_ptr_array_add (self->sheet_paths, path);
      g_free (key);
    }
}

static void
on_string (gpointer data, const char *name, GString *text, G_GNUC_UNUSED GError **error)
{
  MspXlsxBook *book = ((MspXlsx *)data)->book;

  if (g_str_equal (name, "si"))
    {
      g_string_append_len (book->strings, text->str, (gssize)text->len);
      g_array_append_val (book->string_ends, book->strings->len);
    }
}

static gboolean
read_part (MspXlsx *self, const char *path, MspXmlHandler handler, GError **error)
{
  g_autoptr (MspXlsxPart) part = msp_xlsx_part_new (self->book, path, &handler, self);
  GError *cause = NULL;

  while (msp_xlsx_part_advance (part, &cause))
    ;
  if (cause == NULL)
    return TRUE;
  g_propagate_error (error, cause);
  return FALSE;
}

static gboolean
read_workbook (MspXlsx *self, GError **error)
{
  g_autofree char *name = g_path_get_basename (self->workbook_path);
  g_autofree char *target = g_strconcat ("_rels/", name, ".rels", NULL);
  g_autofree char *relationships = resolve (self->workbook_path, target);

  return read_part (self, relationships, (MspXmlHandler){ .start = on_relationship }, error)
         && read_part (self, self->workbook_path, (MspXmlHandler){ .start = on_sheet }, error)
         && (self->strings_path == NULL
             || read_part (self, self->strings_path, (MspXmlHandler){ .end = on_string }, error));
}

MspXlsx *
msp_xlsx_new (GBytes *file, const MspLimits *limits, GError **error)
{
  g_autoptr (MspXlsx) self = g_new0 (MspXlsx, 1);

  self->book = msp_xlsx_book_new (file, limits);
  self->sheet_paths_by_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->sheet_names = g_ptr_array_new_with_free_func (g_free);
  self->sheet_paths = g_ptr_array_new_with_free_func (g_free);

  if (!read_part (self, "_rels/.rels", (MspXmlHandler){ .start = on_relationship }, error)
      || (self->workbook_path != NULL && !read_workbook (self, error)))
    return NULL;
  if (self->sheet_names->len == 0)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "not a workbook: it has no worksheets");
      return NULL;
    }
  return g_steal_pointer (&self);
}

void
msp_xlsx_free (MspXlsx *self)
{
  if (self == NULL)
    return;
  g_free (self->workbook_path);
  g_free (self->strings_path);
  g_hash_table_unref (self->sheet_paths_by_id);
  g_ptr_array_unref (self->sheet_names);
  g_ptr_array_unref (self->sheet_paths);
  msp_xlsx_book_release (self->book);
  g_free (self);
}

guint
msp_xlsx_sheet_count (const MspXlsx *self)
{
  return self->sheet_names->len;
}

const char *
msp_xlsx_sheet_name (const MspXlsx *self, guint sheet)
{
  g_return_val_if_fail (sheet < self->sheet_names->len, NULL);
  return self->sheet_names->pdata[sheet];
}

GInputStream *
msp_xlsx_open_sheet (MspXlsx *self, guint sheet)
{
  g_return_val_if_fail (sheet < self->sheet_paths->len, NULL);
  return msp_sheet_stream_new (self->book, self->sheet_paths->pdata[sheet]);
}
