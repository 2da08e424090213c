/* What a worker needs of a store. It does not link the writing side. */
#include "core/base/error.h"
#include "core/model/store-private.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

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

gboolean
msp_store_map_files (MspStore *self, GError **error)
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
        {
          g_set_error (error, MSP_ERROR, MSP_ERROR_OUTPUT, "cannot map the profiles: %s",
                       g_strerror (errno));
          return FALSE;
        }
      file->mapping = mapping;
    }
  return TRUE;
}

MspStore *
msp_store_attach (const int files[MSP_STORE_N_FILES], GError **error)
{
  MspStore *self = msp_store_new (0);

  for (guint i = 0; i < MSP_STORE_N_FILES; i++)
    self->files[i].descriptor = files[i];
  if (msp_store_map_files (self, error))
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
