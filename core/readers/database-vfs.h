/* SQLite's view of the file system while it reads an input: one database and its write-ahead log,
 * neither of which it can change. Its own ways fall short: `immutable` ignores the log, without
 * that it creates files beside the input, and it cannot open a file that has no name. */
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
} MspDatabaseVfs;

/* Registers @self under `self->name`. Returns FALSE with errno set if @path cannot be opened;
 * @log_path need not exist. Clear it in either case. */
gboolean msp_database_vfs_init (MspDatabaseVfs *self, const char *path, const char *log_path);
void msp_database_vfs_clear (MspDatabaseVfs *self);
