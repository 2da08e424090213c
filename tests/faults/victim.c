#include "tests/faults/victim.h"

#include "tests/support/run.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_CPU_S 60

static char **
set_number (char **environment, const char *variable, int number)
{
  g_autofree char *text = g_strdup_printf ("%d", number);

  return g_environ_setenv (environment, variable, text, TRUE);
}

static char **
make_environment (const Trap *trap)
{
  char **environment = msp_test_environment ();
  g_autofree char *sanitizer =
      g_strconcat ("verify_asan_link_order=0:", trap->may_leak ? "detect_leaks=0:" : "",
                   g_getenv ("ASAN_OPTIONS"), NULL);

  environment = g_environ_setenv (environment, "ASAN_OPTIONS", sanitizer, TRUE);
  environment = g_environ_setenv (environment, "LD_PRELOAD", MSP_SHIM_PATH, TRUE);
  environment = set_number (environment, SHIM_KIND_VARIABLE, (int)trap->kind);
  environment = set_number (environment, SHIM_AT_VARIABLE, trap->at);
  environment = set_number (environment, SHIM_NO_TMPFILE_VARIABLE, trap->lacks_tmpfile);
  if (trap->under != NULL)
    environment = g_environ_setenv (environment, SHIM_UNDER_VARIABLE, trap->under, TRUE);
  if (trap->temp_dir != NULL)
    environment = g_environ_setenv (environment, "TMPDIR", trap->temp_dir, TRUE);
  return environment;
}

static void
arrange_streams (Streams streams, int err_pipe)
{
  const char *sink = streams == STREAMS_STDOUT_FULL ? "/dev/full" : "/dev/null";
  int out = open (sink, O_WRONLY | O_CLOEXEC);
  int ends[2];

  dup2 (err_pipe, STDERR_FILENO);
  if (out >= 0)
    dup2 (out, STDOUT_FILENO);
  if (streams == STREAMS_TO_CLOSED_PIPE && pipe2 (ends, O_CLOEXEC) == 0)
    {
      dup2 (ends[1], STDOUT_FILENO);
      dup2 (ends[1], STDERR_FILENO);
    }
  for (int descriptor = 0; streams == STREAMS_CLOSED && descriptor <= STDERR_FILENO; descriptor++)
    close (descriptor);
}

/* As a shell would start it, whatever the test itself has inherited. */
static void
prepare_child (const Trap *trap, int socket, int err_pipe)
{
  static const int signals[] = { SIGHUP, SIGINT, SIGTERM, SIGPIPE };

  setpgid (0, 0);
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    (void)signal (signals[i], SIG_DFL);
  arrange_streams (trap->streams, err_pipe);
  dup2 (socket, SHIM_SOCKET_FD);
  fcntl (SHIM_SOCKET_FD, F_SETFD, 0);
  if (trap->is_unprivileged)
    prctl (PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
  if (trap->max_descriptors > 0)
    setrlimit (RLIMIT_NOFILE, &(struct rlimit){ trap->max_descriptors, trap->max_descriptors });
  if (trap->max_memory_bytes > 0)
    setrlimit (RLIMIT_CPU, &(struct rlimit){ MAX_CPU_S, MAX_CPU_S });
  if (trap->max_memory_bytes > 0 && !MSP_IS_SANITIZED)
    setrlimit (RLIMIT_AS, &(struct rlimit){ trap->max_memory_bytes, trap->max_memory_bytes });
}

Victim *
victim_start (const char *const *arguments, Trap trap)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) environment = make_environment (&trap);
  Victim *self = g_new0 (Victim, 1);
  int sockets[2];
  int err_ends[2];

  g_strv_builder_add (builder, msp_test_program ());
  for (gsize i = 0; arguments[i] != NULL; i++)
    g_strv_builder_add (builder, arguments[i]);

  g_auto (GStrv) command = g_strv_builder_end (builder);

  g_assert_no_errno (prctl (PR_SET_CHILD_SUBREAPER, 1));
  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets));
  g_assert_no_errno (pipe2 (err_ends, O_CLOEXEC));
  *self = (Victim){ fork (), sockets[0], err_ends[0], g_string_new (NULL) };
  g_assert_cmpint (self->pid, >=, 0);
  if (self->pid == 0)
    {
      prepare_child (&trap, sockets[1], err_ends[1]);
      execve (command[0], command, environment);
      _exit (127);
    }
  close (sockets[1]);
  close (err_ends[1]);
  return self;
}

void
victim_free (Victim *self)
{
  close (self->socket);
  close (self->err_pipe);
  g_string_free (self->err, TRUE);
  g_free (self);
}

static gboolean
read_err (Victim *self)
{
  char text[1024];
  gssize length = read (self->err_pipe, text, sizeof text);

  g_string_append_len (self->err, text, MAX (length, 0));
  return length > 0;
}

/* FALSE at its end. */
static gboolean
count_until_stop (Victim *self)
{
  char news[256];

  for (gssize length; (length = read (self->socket, news, sizeof news)) > 0;)
    {
      self->call_count += (int)length;
      if (memchr (news, SHIM_STOPPED, (gsize)length) != NULL)
        return TRUE;
    }
  return FALSE;
}

void
victim_await_call (Victim *self)
{
  if (count_until_stop (self))
    return;
  victim_finish (self, -1);
  g_error ("it ended after %d calls, and said: %s", self->call_count, self->err->str);
}

void
victim_await_text (Victim *self, const char *text)
{
  while (strstr (self->err->str, text) == NULL)
    if (!read_err (self))
      g_error ("it ended without saying '%s', but said: %s", text, self->err->str);
}

void
victim_resume (Victim *self, ShimOrder order)
{
  send (self->socket, &order, sizeof order, MSG_NOSIGNAL);
}

void
victim_finish (Victim *self, int exit_status)
{
  struct rusage usage;
  int status = 0;

  g_assert_false (count_until_stop (self));
  while (read_err (self))
    continue;
  g_assert_cmpint (wait4 (self->pid, &status, 0, &usage), ==, self->pid);
  self->cpu_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec)
                + (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC;
  self->peak_kib = usage.ru_maxrss;
  self->exit_status = WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
  if (exit_status >= 0 && self->exit_status != exit_status)
    g_error ("exit status %d instead of %d: %s", self->exit_status, exit_status, self->err->str);
}

guint
reap_orphans (void)
{
  guint count = 0;

  while (wait (NULL) > 0)
    count++;
  return count;
}
