#include "core/model/store.h"

#include "core/base/error.h"
#include "core/base/temp-file.h"
#include "core/model/seal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  MEMORY_FILE,
  DISK_FILE,
};

typedef struct {
  int descriptor;
  guint64 size_bytes;
  const char *mapping;
} StoreFile;

struct MspStore {
  GMutex lock;
  guint64 memory_budget_bytes;
  StoreFile files[MSP_STORE_N_FILES];
  int fill_descriptor; /* keeps the file on disk writable if it has holes; else -1 */
};

static gboolean
fail_with_errno (guint file, GError **error)
{
  const char *cause = g_strerror (errno);

  if (file == DISK_FILE)
    return msp_temp_fail (cause, error);
  g_set_error (error, MSP_ERROR, MSP_ERROR_OUTPUT, "cannot keep the profiles in memory: %s", cause);
  return FALSE;
}

MspStore *
msp_store_new (guint64 memory_budget_bytes)
{
  MspStore *self = g_new0 (MspStore, 1);

  g_mutex_init (&self->lock);
  self->memory_budget_bytes = memory_budget_bytes;
  self->fill_descriptor = -1;
  for (guint i = 0; i < MSP_STORE_N_FILES; i++)
    self->files[i].descriptor = -1;
  return self;
}

void
msp_store_free (MspStore *self)
{
  for (guint i = 0; i < MSP_STORE_N_FILES; i++)
    {
      if (self->files[i].mapping != NULL)
        munmap ((void *)self->files[i].mapping, self->files[i].size_bytes);
      if (self->files[i].descriptor >= 0)
        close (self->files[i].descriptor);
    }
  if (self->fill_descriptor >= 0)
    close (self->fill_descriptor);
  g_mutex_clear (&self->lock);
  g_free (self);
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
  for (gsize done = 0; done < size_bytes;)
    {
      gssize count = pwrite (self->fill_descriptor, data + done, size_bytes - done,
                             (off_t)(extent.offset + offset + done));

      if (count < 0 && errno != EINTR)
        return fail_with_errno (DISK_FILE, error);
      done += (gsize)MAX (count, 0);
    }
  return TRUE;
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

static gboolean
map_files (MspStore *self, GError **error)
{
  for (guint i = 0; i < MSP_STORE_N_FILES; i++)
    {
      StoreFile *file = &self->files[i];

      if (file->descriptor < 0)
        continue;
      file->size_bytes = (guint64)lseek (file->descriptor, 0, SEEK_END);

      /* Private, since older kernels refuse to share even a read-only map of a sealed file. */
      void *mapping = mmap (NULL, file->size_bytes, PROT_READ, MAP_PRIVATE | MAP_NORESERVE,
                            file->descriptor, 0);
      if (mapping == MAP_FAILED)
        return fail_with_errno (i, error);
      file->mapping = mapping;
    }
  return TRUE;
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
  return map_files (self, error);
}

MspStore *
msp_store_attach (const int files[MSP_STORE_N_FILES], GError **error)
{
  MspStore *self = msp_store_new (0);

  for (guint i = 0; i < MSP_STORE_N_FILES; i++)
    self->files[i].descriptor = files[i];
  if (map_files (self, error))
    return self;

  msp_store_free (self);
  return NULL;
}

int
msp_store_get_file (const MspStore *self, guint file)
{
  return self->files[file].descriptor;
}

const MspBlock *
msp_store_get_block (const MspStore *self, MspExtent extent)
{
  return (const void *)(self->files[extent.file].mapping + extent.offset);
}
