#include "core/base/error.h"
#include "core/base/temp-file.h"
#include "core/base/write-at.h"
#include "core/model/seal.h"
#include "core/model/store-private.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static gboolean
fail_with_errno (guint file, GError **error)
{
  const char *cause = g_strerror (errno);

  if (file == DISK_FILE)
    return msp_temp_fail (cause, error);
  g_set_error (error, MSP_ERROR, MSP_ERROR_OUTPUT, "cannot keep the profiles in memory: %s", cause);
  return FALSE;
}

static gboolean
claim_within (MspStore *self, guint64 memory_budget_bytes, guint64 size_bytes, MspExtent *extent,
              GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint64 page_bytes = (guint64)sysconf (_SC_PAGESIZE);
  guint64 extent_bytes = (size_bytes + page_bytes - 1) / page_bytes * page_bytes;
  gboolean fits = self->files[MEMORY_FILE].size_bytes + extent_bytes <= memory_budget_bytes;
  StoreFile *file = &self->files[fits ? MEMORY_FILE : DISK_FILE];

  *extent = (MspExtent){ fits ? MEMORY_FILE : DISK_FILE, file->size_bytes, size_bytes };
  if (file->descriptor < 0)
    file->descriptor = fits ? memfd_create ("msprof-model", MFD_CLOEXEC | MFD_ALLOW_SEALING)
                            : msp_temp_file_open ();
  if (file->descriptor < 0
      || ftruncate (file->descriptor, (off_t)(file->size_bytes + extent_bytes)) != 0)
    return fail_with_errno (extent->file, error);

  file->size_bytes += extent_bytes;
  return TRUE;
}

static gboolean
claim_extent (MspStore *self, guint64 size_bytes, MspExtent *extent, GError **error)
{
  return claim_within (self, self->memory_budget_bytes, size_bytes, extent, error);
}

gboolean
msp_store_reserve (MspStore *self, guint64 size_bytes, MspExtent *extent, GError **error)
{
  if (!claim_within (self, 0, size_bytes, extent, error))
    return FALSE;
  if (self->fill_descriptor < 0)
    self->fill_descriptor = fcntl (self->files[DISK_FILE].descriptor, F_DUPFD_CLOEXEC, 0);
  return self->fill_descriptor >= 0 || fail_with_errno (DISK_FILE, error);
}

/* Every mapping shows the new bytes: being read-only, none holds a copy of a page. */
gboolean
msp_store_fill (MspStore *self, MspExtent extent, guint64 offset, GBytes *bytes, GError **error)
{
  gsize size_bytes = 0;
  const char *data = g_bytes_get_data (bytes, &size_bytes);

  g_assert (offset <= extent.size_bytes && size_bytes <= extent.size_bytes - offset);
  return msp_write_at (self->fill_descriptor, extent.offset + offset, data, size_bytes)
         || fail_with_errno (DISK_FILE, error);
}

static MspBlockPlace
place_of (const MspStore *self, const MspExtent *extent)
{
  return (MspBlockPlace){ self->files[extent->file].descriptor, extent->offset,
                          extent->file == MEMORY_FILE };
}

gboolean
msp_store_add (MspStore *self, MspDraft *draft, MspExtent *extent, GError **error)
{
  MspBlock header;

  msp_seal_plan (draft, &header);
  if (!claim_extent (self, header.size_bytes, extent, error))
    return FALSE;

  MspBlockPlace place = place_of (self, extent);
  return msp_seal_write (draft, &header, &place) || fail_with_errno (extent->file, error);
}

gboolean
msp_store_add_written (MspStore *self, guint64 size_bytes, MspBlockWriteFunc write, gpointer data,
                       MspExtent *extent, GError **error)
{
  GError *cause = NULL;

  if (!claim_extent (self, size_bytes, extent, error))
    return FALSE;

  MspBlockPlace place = place_of (self, extent);
  if (write (&place, data, &cause))
    return TRUE;
  if (cause == NULL)
    return fail_with_errno (extent->file, error);
  g_propagate_error (error, cause);
  return FALSE;
}

/* A file on disk cannot be sealed, so its descriptor is traded for a read-only one. */
static gboolean
reopen_read_only (StoreFile *file)
{
  g_autofree char *path = msp_temp_file_path (file->descriptor);
  int read_only = open (path, O_RDONLY | O_CLOEXEC);

  if (read_only < 0)
    return FALSE;
  close (file->descriptor);
  file->descriptor = read_only;
  return TRUE;
}

gboolean
msp_store_freeze (MspStore *self, GError **error)
{
  int memory = self->files[MEMORY_FILE].descriptor;

  if (memory >= 0
      && fcntl (memory, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) != 0)
    return fail_with_errno (MEMORY_FILE, error);
  if (self->files[DISK_FILE].descriptor >= 0 && !reopen_read_only (&self->files[DISK_FILE]))
    return fail_with_errno (DISK_FILE, error);
  return msp_store_map_files (self, error);
}
