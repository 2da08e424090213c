#include "tests/benchmark/inputs.h"

#include <archive.h>
#include <archive_entry.h>

#define READ_BLOCK_BYTES 65536

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Archive, archive_read_free)

/* Opens @path at its first entry. A file that is no archive reads as one entry. */
static Archive *
open_at_first_entry (const char *path)
{
  g_autoptr (Archive) archive = archive_read_new ();
  struct archive_entry *entry = NULL;

  archive_read_support_filter_all (archive);
  archive_read_support_format_zip (archive);
  archive_read_support_format_tar (archive);
  archive_read_support_format_raw (archive);
  if (archive_read_open_filename (archive, path, READ_BLOCK_BYTES) != ARCHIVE_OK
      || archive_read_next_header (archive, &entry) < ARCHIVE_WARN)
    return NULL;
  return g_steal_pointer (&archive);
}

MspPacking
msp_input_packing (const char *path)
{
  g_autoptr (Archive) archive = open_at_first_entry (path);

  switch (archive != NULL ? archive_format (archive) & ARCHIVE_FORMAT_BASE_MASK : 0)
    {
    case ARCHIVE_FORMAT_ZIP:
      return MSP_PACKING_ZIP;
    case ARCHIVE_FORMAT_TAR:
      return MSP_PACKING_TAR;
    default:
      return MSP_PACKING_NONE;
    }
}

static void
collect_files (const char *path, GPtrArray *files)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);

  if (dir == NULL)
    g_ptr_array_add (files, g_strdup (path));
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      collect_files (child, files);
    }
}

GPtrArray *
msp_input_files (const char *path)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (g_free);

  collect_files (path, files);
  return files;
}

/* By reading, since a compressed stream does not state its size. */
static guint64
unpacked_bytes (const char *path)
{
  g_autoptr (Archive) archive = open_at_first_entry (path);
  struct archive_entry *entry = NULL;
  guint64 bytes = 0;

  if (archive == NULL)
    return 0;
  for (int status = ARCHIVE_OK; status == ARCHIVE_OK || status == ARCHIVE_WARN;
       status = archive_read_next_header (archive, &entry))
    {
      const void *block = NULL;
      size_t size = 0;
      la_int64_t offset = 0;

      while (archive_read_data_block (archive, &block, &size, &offset) == ARCHIVE_OK)
        bytes += size;
    }
  return bytes;
}

guint64
msp_input_bytes (const char *path)
{
  g_autoptr (GPtrArray) files = msp_input_files (path);
  guint64 bytes = 0;

  for (guint i = 0; i < files->len; i++)
    bytes += unpacked_bytes (files->pdata[i]);
  return bytes;
}
