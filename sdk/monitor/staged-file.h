/* A file that is written beside its place and then takes it, so it is never seen half done. */
#pragma once

#include <limits.h>

typedef struct {
  char path[PATH_MAX];
  char temporary_path[PATH_MAX];
} MspmonStagedFile;

/* Creates the empty temporary file. These two return 0 or an errno. */
int mspmon_staged_file_create (MspmonStagedFile *self, const char *path);

/* The temporary file is gone afterwards, also on failure. */
int mspmon_staged_file_commit (const MspmonStagedFile *self);

void mspmon_staged_file_discard (const MspmonStagedFile *self);
