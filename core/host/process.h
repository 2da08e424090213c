/* A worker as the operating system sees it. GSubprocess forks where descriptors are passed on,
 * which is slow beside a large model, and cannot make a process group. */
#pragma once

#include "core/model/model.h"

#include <sys/types.h>

typedef struct {
  const char *plugin_path;
  const char *analyzer_name; /* NULL to have the file described */
  const MspModel *model;     /* NULL then too */
  gboolean is_verbose;
  gboolean is_in_process; /* for the pool, which then starts a thread instead */
  char **further_paths;   /* more files to describe, ending in NULL; may be NULL */
} MspProcessSpec;

/* The process id, or -1. @socket_fd becomes the host's end of the channel. */
pid_t msp_process_spawn (const MspProcessSpec *spec, int *socket_fd, GError **error);

gboolean msp_process_has_ended (pid_t pid);

/* With whatever it has started. One that is already ending keeps the status that it has. */
void msp_process_kill (pid_t pid);

/* Blocks, and returns its wait status. */
int msp_process_wait (pid_t pid);
