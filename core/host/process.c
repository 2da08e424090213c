#include "core/host/process.h"

#include "core/base/error.h"
#include "core/base/locations.h"
#include "core/host/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  N_PASSED_FDS = 1 + MSP_MODEL_MAX_FILES,
  FIRST_FREE_FD = MSP_WORKER_SOCKET_FD + N_PASSED_FDS,
};

/* A group of its own lets the host end a plugin's children too, and keeps a plugin's
 * `kill (0, ...)` from the host. */
static void
init_attributes (posix_spawnattr_t *attributes)
{
  sigset_t signals;

  posix_spawnattr_init (attributes);
  sigemptyset (&signals);
  posix_spawnattr_setsigmask (attributes, &signals);
  sigfillset (&signals);
  posix_spawnattr_setsigdefault (attributes, &signals);
  posix_spawnattr_setflags (attributes,
                            POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static void
init_actions (posix_spawn_file_actions_t *actions, const int fds[N_PASSED_FDS], gboolean is_verbose)
{
  posix_spawn_file_actions_init (actions);
  for (int i = 0; i < N_PASSED_FDS; i++)
    if (fds[i] >= 0)
      posix_spawn_file_actions_adddup2 (actions, fds[i], MSP_WORKER_SOCKET_FD + i);
    else
      posix_spawn_file_actions_addclose (actions, MSP_WORKER_SOCKET_FD + i);
  posix_spawn_file_actions_addopen (actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!is_verbose)
    posix_spawn_file_actions_addopen (actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2 (actions, STDERR_FILENO, STDOUT_FILENO);
#if __GLIBC_PREREQ(2, 34)
  /* Libraries such as MPI open descriptors that would outlive exec. */
  posix_spawn_file_actions_addclosefrom_np (actions, FIRST_FREE_FD);
#endif
}

/* With a launcher's variables, a plugin that uses MPI would try to join the job as this process. */
static char **
borrow_environment (void)
{
  GPtrArray *kept = g_ptr_array_new ();

  for (char **item = environ; *item != NULL; item++)
    if (!g_str_has_prefix (*item, "OMPI_") && !g_str_has_prefix (*item, "PMIX_")
        && !g_str_has_prefix (*item, "PMI_"))
      g_ptr_array_add (kept, *item);
  g_ptr_array_add (kept, NULL);
  return (char **)g_ptr_array_free (kept, FALSE);
}

static char **
build_command (const MspProcessSpec *spec)
{
  g_autofree char *host_pid = g_strdup_printf ("%d", (int)getpid ());
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  g_strv_builder_add (words, msp_locations_worker ());
  g_strv_builder_add (words, host_pid);
  g_strv_builder_add (words, spec->analyzer_name != NULL ? spec->analyzer_name : "");
  g_strv_builder_add (words, spec->plugin_path);
  for (char **path = spec->further_paths; path != NULL && *path != NULL; path++)
    g_strv_builder_add (words, *path);
  return g_strv_builder_end (words);
}

/* Returns an errno value. */
static int
spawn_with_fds (const MspProcessSpec *spec, const int fds[N_PASSED_FDS], pid_t *pid)
{
  g_auto (GStrv) argv = build_command (spec);
  g_autofree char **environment = borrow_environment ();
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;

  init_actions (&actions, fds, spec->is_verbose);
  init_attributes (&attributes);

  int code = posix_spawn (pid, argv[0], &actions, &attributes, argv, environment);

  posix_spawnattr_destroy (&attributes);
  posix_spawn_file_actions_destroy (&actions);
  return code;
}

/* The descriptors are first copied above their targets, so that none overwrites another. */
static int
spawn_on_socket (const MspProcessSpec *spec, int socket_fd, pid_t *pid)
{
  int fds[N_PASSED_FDS] = { socket_fd };
  int code = 0;

  for (int i = 1; i < N_PASSED_FDS; i++)
    fds[i] = -1;
  if (spec->model != NULL)
    msp_model_get_files (spec->model, &fds[1]);
  for (int i = 0; i < N_PASSED_FDS; i++)
    if (fds[i] >= 0 && (fds[i] = fcntl (fds[i], F_DUPFD_CLOEXEC, FIRST_FREE_FD)) < 0)
      code = errno;
  if (code == 0)
    code = spawn_with_fds (spec, fds, pid);
  for (int i = 0; i < N_PASSED_FDS; i++)
    if (fds[i] >= 0)
      close (fds[i]);
  return code;
}

/* An ignored SIGCHLD is inherited from whatever started the host, and discards wait statuses. */
static void
keep_wait_statuses (void)
{
  struct sigaction action;

  if (sigaction (SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
    (void)signal (SIGCHLD, SIG_DFL);
}

pid_t
msp_process_spawn (const MspProcessSpec *spec, int *socket_fd, GError **error)
{
  int ends[2];
  pid_t pid = -1;
  int code = socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;

  if (code == 0)
    {
      keep_wait_statuses ();
      code = spawn_on_socket (spec, ends[1], &pid);
      close (ends[1]);
      if (code == 0)
        {
          *socket_fd = ends[0];
          return pid;
        }
      close (ends[0]);
    }
  g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN, "%s: %s", msp_locations_worker (),
               g_strerror (code));
  return -1;
}

gboolean
msp_process_has_ended (pid_t pid)
{
  siginfo_t info = { 0 };

  return waitid (P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void
msp_process_kill (pid_t pid)
{
  kill (-pid, SIGKILL);
  kill (pid, SIGKILL);
}

int
msp_process_wait (pid_t pid)
{
  int status = 0;

  while (waitpid (pid, &status, 0) < 0 && errno == EINTR)
    continue;
  return status;
}
