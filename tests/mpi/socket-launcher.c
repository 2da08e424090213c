/* mpirun and msprof-host-mpi in one, over sockets and without MPI. It takes mpirun's
 * `-np N [-wdir DIR] PROGRAM ARGS... : ...` and ignores PROGRAM. Unlike mpirun, it leaves the other
 * processes alone when one dies. It exits as process 0 does. */
#include "core/mpi/program.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MAX_PROCESSES = 16,
  MAX_PIECE_BYTES = 16 << 10, /* so that most messages take several */
};

typedef struct {
  const char *dir;
  char **arguments;
} Process;

typedef struct {
  MspTransport transport;
  int sockets[MAX_PROCESSES]; /* -1 where there is no link */
  GQueue unsent[MAX_PROCESSES];
} Sockets;

static void
send_piece (MspTransport *transport, guint peer, GBytes *piece)
{
  g_assert_cmpuint (g_bytes_get_size (piece), <=, MAX_PIECE_BYTES);
  g_queue_push_tail (&((Sockets *)transport)->unsent[peer], g_bytes_ref (piece));
}

static void
flush (Sockets *self, guint peer)
{
  for (GBytes *piece; (piece = g_queue_peek_head (&self->unsent[peer])) != NULL;)
    {
      if (send (self->sockets[peer], g_bytes_get_data (piece, NULL), g_bytes_get_size (piece),
                MSG_DONTWAIT | MSG_NOSIGNAL)
              < 0
          && errno == EAGAIN)
        return;
      g_bytes_unref (g_queue_pop_head (&self->unsent[peer]));
    }
}

static GBytes *
poll_pieces (MspTransport *transport, guint *peer)
{
  Sockets *self = (Sockets *)transport;
  char buffer[MAX_PIECE_BYTES];

  for (guint i = 0; i < transport->n_processes; i++)
    flush (self, i);
  for (*peer = 0; *peer < transport->n_processes; ++*peer)
    {
      int socket = self->sockets[*peer];
      gssize count = socket >= 0 ? recv (socket, buffer, sizeof buffer, MSG_DONTWAIT) : 0;

      if (count > 0)
        return g_bytes_new (buffer, (gsize)count);
    }
  return NULL;
}

static gboolean
is_busy (MspTransport *transport)
{
  for (guint i = 0; i < transport->n_processes; i++)
    if (((Sockets *)transport)->unsent[i].length > 0)
      return TRUE;
  return FALSE;
}

/* Each `:` becomes the NULL that ends a command line. */
static guint
parse (char **words, Process *processes)
{
  guint n_processes = 0;

  while (*words != NULL)
    {
      guint64 count = g_ascii_strtoull (words[1], NULL, 10);
      gboolean has_dir = g_str_equal (words[2], "-wdir");
      Process process = { has_dir ? words[3] : ".", words + (has_dir ? 4 : 2) };

      g_assert_cmpuint (n_processes + count, <=, MAX_PROCESSES);
      while (count-- > 0)
        processes[n_processes++] = process;
      while (*words != NULL && !g_str_equal (*words, ":"))
        words++;
      if (*words != NULL)
        *words++ = NULL;
    }
  return n_processes;
}

/* The sockets are not closed on exec, just as some of MPI's are not. */
static int
become (const Process *process, guint number, guint n_processes, int links[][2])
{
  Sockets self = { { number, n_processes, MAX_PIECE_BYTES, send_piece, poll_pieces, is_busy } };

  for (guint i = 0; i < n_processes; i++)
    self.sockets[i] = number == 0 && i > 0 ? links[i][0] : -1;
  if (number > 0)
    self.sockets[0] = links[number][1];
  g_assert_cmpint (chdir (process->dir), ==, 0);
  g_setenv ("PMIX_RANK", "0", TRUE);
  return (int)msp_mpi_program_run (&self.transport, process->arguments);
}

int
main (G_GNUC_UNUSED int argc, char **argv)
{
  Process processes[MAX_PROCESSES];
  int links[MAX_PROCESSES][2];
  guint n_processes = parse (argv + 1, processes);
  pid_t first = -1;
  int exit_status = EXIT_FAILURE;
  int status = 0;
  gboolean has_member_failed = FALSE;

  for (guint i = 1; i < n_processes; i++)
    g_assert_cmpint (socketpair (AF_UNIX, SOCK_SEQPACKET, 0, links[i]), ==, 0);
  for (guint i = 0; i < n_processes; i++)
    {
      pid_t pid = fork ();

      if (pid == 0)
        return become (&processes[i], i, n_processes, links);
      first = i == 0 ? pid : first;
    }
  for (pid_t pid; (pid = wait (&status)) > 0;)
    if (pid == first)
      exit_status = WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
    else
      has_member_failed |= status != 0;
  /* So that a sanitizer's verdict on any process is seen. */
  return exit_status == 0 && has_member_failed ? EXIT_FAILURE : exit_status;
}
