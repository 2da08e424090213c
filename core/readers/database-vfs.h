/* SQLite's view of the file system while it reads an input: one database and its write-ahead log,
 * neither of which it can change. Its own ways fall short: `immutable` ignores the log, without
 * that it creates files beside the input, and it cannot open a file that has no name. For the last
 * two reasons, outputs are written through it too. */
#pragma once

#include <glib.h>
#include <sqlite3.h>

typedef struct {
  int descriptor;     /* -1 for a file that is not there, which reads as empty */
  gint64 size_bytes;  /* as it is */
  gint64 whole_bytes; /* as it would be had it not been cut short */
} MspDatabaseFile;

typedef struct {
  sqlite3_vfs vfs;
  char name[32];
  MspDatabaseFile main;
  MspDatabaseFile log;
  gboolean is_writable;
} MspDatabaseVfs;

/* Registers @self under `self->name`. Returns FALSE with errno set if @path cannot be opened;
 * @log_path need not exist. Clear it in either case. */
gboolean msp_database_vfs_init (MspDatabaseVfs *self, const char *path, const char *log_path);

/* The same for files of our own, which SQLite may change. Its journals have no names, and nothing
 * is synced or locked. The connection needs `PRAGMA locking_mode = EXCLUSIVE`. */
gboolean msp_database_vfs_init_writable (MspDatabaseVfs *self, const char *path,
                                         const char *log_path);

/* FALSE with errno set if a write turns out to have failed. */
gboolean msp_database_vfs_clear (MspDatabaseVfs *self);
