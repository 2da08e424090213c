#include "core/host/in-process.h"

#include "core/base/error.h"
#include "core/host/worker/link.h"
#include "core/host/worker/session.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

struct MspInProcess {
  MspProcessSpec spec;
  int socket_fd;
  int saved_stdout_fd;
  GThread *thread;
};

static int
copy_fd (int fd)
{
  return fd >= 0 ? fcntl (fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
}

static gpointer
serve (gpointer data)
{
  MspInProcess *self = data;
  int files[MSP_MODEL_MAX_FILES];

  msp_model_get_files (self->spec.model, files);
  for (int i = 0; i < MSP_MODEL_MAX_FILES; i++)
    files[i] = copy_fd (files[i]);
  msp_link_run_on_thread (self->socket_fd);
  msp_session_serve (self->spec.plugin_path, self->spec.analyzer_name, files, TRUE);
  close (self->socket_fd);
  return NULL;
}

MspInProcess *
msp_in_process_start (const MspProcessSpec *spec, int *socket_fd, GError **error)
{
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_PLUGIN, g_strerror (errno));
      return NULL;
    }

  MspInProcess *self = g_new (MspInProcess, 1);

  (void)fflush (stdout);
  *self = (MspInProcess){ *spec, ends[1], copy_fd (STDOUT_FILENO) };
  dup2 (STDERR_FILENO, STDOUT_FILENO);
  *socket_fd = ends[0];
  self->thread = g_thread_new ("plugin", serve, self);
  return self;
}

void
msp_in_process_end (MspInProcess *self)
{
  g_thread_join (self->thread);
  (void)fflush (stdout);
  if (self->saved_stdout_fd >= 0)
    {
      dup2 (self->saved_stdout_fd, STDOUT_FILENO);
      close (self->saved_stdout_fd);
    }
  g_free (self);
}
