/* The block holds the files of all selected analyzers. Each sees only those of its own patterns, so
 * its results do not depend on what runs beside it. */
#include "core/host/worker/call.h"

#include <string.h>

typedef struct {
  MspFile file;
  char *decoded;
} File;

static void
file_free (gpointer data)
{
  g_free (((File *)data)->decoded);
  g_free (data);
}

static File *
file_new (const char *path, const char *text, const char *base64)
{
  File *self = g_new0 (File, 1);

  self->file = (MspFile){ sizeof (MspFile), path, text, text != NULL ? strlen (text) : 0 };
  if (base64 != NULL && *base64 != '\0')
    {
      gsize size_bytes = 0;

      self->decoded = (char *)g_base64_decode (base64, &size_bytes);
      self->decoded[size_bytes] = '\0';
      self->file.bytes = self->decoded;
      self->file.size_bytes = size_bytes;
    }
  return self;
}

static const char *
text_at (const MspBlock *block, const char *column, guint64 row)
{
  MspStrings strings = msp_block_strings (block);
  MspTextId id = ((const MspTextId *)msp_block_values (block, MSP_TABLE_FILES, column))[row];

  return id != MSP_NULL_TEXT ? msp_string (&strings, id) : NULL;
}

/* The rows are in order of path, so those of one file are neighbours. */
static GPtrArray *
list_files (const MspBlock *block, const char *const *patterns)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (file_free);
  const char *last_path = NULL;

  for (guint64 row = 0; patterns != NULL && row < msp_block_row_count (block, MSP_TABLE_FILES);
       row++)
    {
      const char *pattern = text_at (block, "pattern", row);
      const char *path = text_at (block, "path", row);

      if (path == NULL || *path == '\0' || path == last_path || pattern == NULL
          || !g_strv_contains (patterns, pattern))
        continue;
      g_ptr_array_add (
          files, file_new (path, text_at (block, "text", row), text_at (block, "base64", row)));
      last_path = path;
    }
  return files;
}

static const MspFile *
file_at (MspRun *run, const MspProfile *profile, uint32_t index)
{
  MspCall *call = msp_call_of (run);
  const MspBlock *block =
      msp_reading_open_block (call, profile, MSP_TABLE_BIT (MSP_TABLE_FILES), "file");
  GPtrArray *files = g_hash_table_lookup (call->files, GUINT_TO_POINTER (profile->index));

  if (files == NULL)
    {
      files = list_files (block, call->session->analyzer.file_patterns);
      g_hash_table_insert (call->files, GUINT_TO_POINTER (profile->index), files);
    }
  return index < files->len ? files->pdata[index] : NULL;
}

void
msp_files_install (MspHost *host)
{
  host->file = file_at;
}

void
msp_files_begin (MspCall *call)
{
  call->files = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

void
msp_files_end (MspCall *call)
{
  g_hash_table_unref (call->files);
}
