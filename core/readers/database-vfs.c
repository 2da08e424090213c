#include "core/readers/database-vfs.h"

#include "core/base/temp-file.h"
#include "core/base/write-at.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Places in a database's header. */
enum {
  PAGE_SIZE_AT = 16,
  CHANGE_COUNT_AT = 24,
  PAGE_COUNT_AT = 28,
  PAGE_COUNT_VALID_FOR_AT = 92,
  HEADER_BYTES = 100,
};

typedef struct {
  sqlite3_file base;
  const MspDatabaseFile *file; /* if it is only read */
  int descriptor;              /* if it is written */
  gboolean is_temporary;
} Handle;

static int
read_bytes (sqlite3_file *handle, void *buffer, int size_bytes, sqlite3_int64 offset)
{
  const MspDatabaseFile *file = ((Handle *)handle)->file;

  /* SQLite would take zeros for the lost bytes, and those can pass for rows. */
  if (TEMP_FAILURE_RETRY (pread (file->descriptor, buffer, (size_t)size_bytes, offset))
      != size_bytes)
    return SQLITE_CORRUPT;
  return SQLITE_OK;
}

/* SQLite refuses a file that is shorter than its header says, however much of it is sound. */
static int
tell_size (sqlite3_file *handle, sqlite3_int64 *size_bytes)
{
  *size_bytes = ((Handle *)handle)->file->whole_bytes;
  return SQLITE_OK;
}

static int
refuse_write (G_GNUC_UNUSED sqlite3_file *handle, G_GNUC_UNUSED const void *buffer,
              G_GNUC_UNUSED int size_bytes, G_GNUC_UNUSED sqlite3_int64 offset)
{
  return SQLITE_READONLY;
}

static int
refuse_truncate (G_GNUC_UNUSED sqlite3_file *handle, G_GNUC_UNUSED sqlite3_int64 size_bytes)
{
  return SQLITE_READONLY;
}

static int
give_zero (G_GNUC_UNUSED sqlite3_file *handle)
{
  return 0;
}

static int
grant (G_GNUC_UNUSED sqlite3_file *handle, G_GNUC_UNUSED int level)
{
  return SQLITE_OK;
}

static int
deny_reservation (G_GNUC_UNUSED sqlite3_file *handle, int *is_reserved)
{
  *is_reserved = FALSE;
  return SQLITE_OK;
}

static int
know_no_control (G_GNUC_UNUSED sqlite3_file *handle, G_GNUC_UNUSED int operation,
                 G_GNUC_UNUSED void *argument)
{
  return SQLITE_NOTFOUND;
}

/* Nothing is synced or locked. */
#define COMMON_METHODS                                                                             \
  .iVersion = 1, .xSync = grant, .xLock = grant, .xUnlock = grant,                                 \
  .xCheckReservedLock = deny_reservation, .xFileControl = know_no_control,                         \
  .xSectorSize = give_zero, .xDeviceCharacteristics = give_zero

static const sqlite3_io_methods input_methods = {
  COMMON_METHODS,         .xClose = give_zero,          .xRead = read_bytes,
  .xWrite = refuse_write, .xTruncate = refuse_truncate, .xFileSize = tell_size,
};

static int
open_input (sqlite3_vfs *vfs, G_GNUC_UNUSED const char *name, sqlite3_file *handle, int flags,
            int *granted_flags)
{
  MspDatabaseVfs *self = (MspDatabaseVfs *)vfs;

  handle->pMethods = NULL;
  if ((flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL)) == 0)
    return SQLITE_CANTOPEN;

  *(Handle *)handle =
      (Handle){ { &input_methods }, flags & SQLITE_OPEN_WAL ? &self->log : &self->main };
  if (granted_flags != NULL)
    *granted_flags = SQLITE_OPEN_READONLY;
  return SQLITE_OK;
}

static int
close_own (sqlite3_file *handle)
{
  if (((Handle *)handle)->is_temporary)
    close (((Handle *)handle)->descriptor);
  return SQLITE_OK;
}

static int
read_own (sqlite3_file *handle, void *buffer, int size_bytes, sqlite3_int64 offset)
{
  gssize length = TEMP_FAILURE_RETRY (
      pread (((Handle *)handle)->descriptor, buffer, (size_t)size_bytes, offset));

  if (length < 0)
    return SQLITE_IOERR_READ;
  memset ((char *)buffer + length, 0, (size_t)(size_bytes - length));
  return length < size_bytes ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int
write_own (sqlite3_file *handle, const void *buffer, int size_bytes, sqlite3_int64 offset)
{
  if (msp_write_at (((Handle *)handle)->descriptor, (guint64)offset, buffer, (gsize)size_bytes))
    return SQLITE_OK;
  return errno == ENOSPC || errno == EDQUOT ? SQLITE_FULL : SQLITE_IOERR_WRITE;
}

static int
truncate_own (sqlite3_file *handle, sqlite3_int64 size_bytes)
{
  return ftruncate (((Handle *)handle)->descriptor, size_bytes) == 0 ? SQLITE_OK
                                                                     : SQLITE_IOERR_TRUNCATE;
}

static int
measure_own (sqlite3_file *handle, sqlite3_int64 *size_bytes)
{
  *size_bytes = lseek (((Handle *)handle)->descriptor, 0, SEEK_END);
  return *size_bytes >= 0 ? SQLITE_OK : SQLITE_IOERR_FSTAT;
}

static const sqlite3_io_methods own_methods = {
  COMMON_METHODS,      .xClose = close_own,       .xRead = read_own,
  .xWrite = write_own, .xTruncate = truncate_own, .xFileSize = measure_own,
};

static int
open_own (sqlite3_vfs *vfs, G_GNUC_UNUSED const char *name, sqlite3_file *handle, int flags,
          int *granted_flags)
{
  const MspDatabaseVfs *self = (MspDatabaseVfs *)vfs;
  int given = flags & SQLITE_OPEN_WAL ? self->log.descriptor : -1;

  if (flags & SQLITE_OPEN_MAIN_DB)
    given = self->main.descriptor;

  int descriptor = given >= 0 ? given : msp_temp_file_open ();

  *(Handle *)handle =
      (Handle){ { descriptor >= 0 ? &own_methods : NULL }, NULL, descriptor, given < 0 };
  if (granted_flags != NULL)
    *granted_flags = flags;
  return descriptor >= 0 ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int
keep_file (G_GNUC_UNUSED sqlite3_vfs *vfs, G_GNUC_UNUSED const char *name,
           G_GNUC_UNUSED int sync_folder)
{
  return SQLITE_OK;
}

/* A database that has a log says so in its header, and SQLite then opens it without asking. */
static int
find_no_file (G_GNUC_UNUSED sqlite3_vfs *vfs, G_GNUC_UNUSED const char *name,
              G_GNUC_UNUSED int flags, int *exists)
{
  *exists = FALSE;
  return SQLITE_OK;
}

static int
keep_name (G_GNUC_UNUSED sqlite3_vfs *vfs, const char *name, int size_bytes, char *full_name)
{
  g_strlcpy (full_name, name, (gsize)size_bytes);
  return SQLITE_OK;
}

static MspDatabaseFile
open_file (const char *path)
{
  /* Opening a pipe would wait for its writer. */
  MspDatabaseFile file = { open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
  struct stat status;

  if (file.descriptor >= 0 && fstat (file.descriptor, &status) == 0 && S_ISREG (status.st_mode))
    file.size_bytes = file.whole_bytes = status.st_size;
  return file;
}

static gint64
big_endian (const guint8 *bytes, int count)
{
  gint64 value = 0;

  for (int i = 0; i < count; i++)
    value = value << 8 | bytes[i];
  return value;
}

static gint64
size_in_header (int descriptor)
{
  guint8 header[HEADER_BYTES];

  if (pread (descriptor, header, sizeof header, 0) != sizeof header
      || memcmp (header + CHANGE_COUNT_AT, header + PAGE_COUNT_VALID_FOR_AT, 4) != 0)
    return 0;

  gint64 page_bytes = big_endian (header + PAGE_SIZE_AT, 2);
  return (page_bytes == 1 ? 1 << 16 : page_bytes) * big_endian (header + PAGE_COUNT_AT, 4);
}

static void
enrol (MspDatabaseVfs *self)
{
  /* The clock and the source of randomness stay the system's. */
  const sqlite3_vfs *system = sqlite3_vfs_find (NULL);

  g_snprintf (self->name, sizeof self->name, "msprof-%p", (void *)self);
  self->vfs = (sqlite3_vfs){
    .iVersion = 1,
    .szOsFile = sizeof (Handle),
    .mxPathname = system->mxPathname,
    .zName = self->name,
    .xOpen = self->is_writable ? open_own : open_input,
    .xDelete = keep_file,
    .xAccess = find_no_file,
    .xFullPathname = keep_name,
    .xRandomness = system->xRandomness,
    .xSleep = system->xSleep,
    .xCurrentTime = system->xCurrentTime,
  };
  sqlite3_vfs_register (&self->vfs, FALSE);
}

gboolean
msp_database_vfs_init_writable (MspDatabaseVfs *self, const char *path, const char *log_path)
{
  self->is_writable = TRUE;
  enrol (self);
  self->log.descriptor = open (log_path, O_RDWR | O_CLOEXEC);
  self->main.descriptor = open (path, O_RDWR | O_CLOEXEC);
  return self->main.descriptor >= 0;
}

gboolean
msp_database_vfs_init (MspDatabaseVfs *self, const char *path, const char *log_path)
{
  self->is_writable = FALSE;
  enrol (self);
  self->log = open_file (log_path);
  self->main = open_file (path);
  if (self->main.descriptor < 0)
    return FALSE;
  self->main.whole_bytes = MAX (self->main.size_bytes, size_in_header (self->main.descriptor));
  return TRUE;
}

gboolean
msp_database_vfs_clear (MspDatabaseVfs *self)
{
  sqlite3_vfs_unregister (&self->vfs);
  if (self->log.descriptor >= 0)
    close (self->log.descriptor);
  /* NFS tells of a full disk only now. */
  return self->main.descriptor < 0 || close (self->main.descriptor) == 0;
}
