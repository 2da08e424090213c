/* msprof-host-mpi: the transport over MPI. No other file knows of MPI. */
#include "core/mpi/program.h"

#include <mpi.h>
#include <stdio.h>

enum {
  TAG = 1,
  /* MPI counts in int. Small pieces also show that a peer is alive during a long message. */
  MAX_PIECE_BYTES = 16 << 20,
};

typedef struct {
  MPI_Request request;
  guint peer;
  GBytes *piece;
} Transfer;

typedef struct {
  MspTransport transport;
  GQueue sends;
  GQueue receives;
} Mpi;

static Transfer *
add_transfer (GQueue *queue, guint peer, GBytes *piece)
{
  Transfer *transfer = g_new0 (Transfer, 1);

  *transfer = (Transfer){ MPI_REQUEST_NULL, peer, piece };
  g_queue_push_tail (queue, transfer);
  return transfer;
}

static gboolean
is_done (Transfer *transfer)
{
  int flag = 0;

  MPI_Test (&transfer->request, &flag, MPI_STATUS_IGNORE);
  return flag != 0;
}

static GBytes *
remove_transfer (GQueue *queue, GList *link)
{
  g_autofree Transfer *transfer = link->data;

  g_queue_delete_link (queue, link);
  return transfer->piece;
}

static void
send_piece (MspTransport *transport, guint peer, GBytes *piece)
{
  Transfer *transfer = add_transfer (&((Mpi *)transport)->sends, peer, g_bytes_ref (piece));

  MPI_Isend (g_bytes_get_data (piece, NULL), (int)g_bytes_get_size (piece), MPI_BYTE, (int)peer,
             TAG, MPI_COMM_WORLD, &transfer->request);
  /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): poll_pieces () completes it */
}

static void
start_receive (Mpi *self)
{
  MPI_Message message;
  MPI_Status status;
  int has_message = 0;
  int size_bytes = 0;

  MPI_Improbe (MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &has_message, &message, &status);
  if (!has_message)
    return;
  MPI_Get_count (&status, MPI_BYTE, &size_bytes);

  void *data = g_malloc ((gsize)size_bytes);
  Transfer *transfer = add_transfer (&self->receives, (guint)status.MPI_SOURCE,
                                     g_bytes_new_take (data, (gsize)size_bytes));

  MPI_Imrecv (data, size_bytes, MPI_BYTE, &message, &transfer->request);
}

static gboolean
is_first_from_peer (const GList *link)
{
  for (const GList *earlier = link->prev; earlier != NULL; earlier = earlier->prev)
    if (((const Transfer *)earlier->data)->peer == ((const Transfer *)link->data)->peer)
      return FALSE;
  return TRUE;
}

static GBytes *
poll_pieces (MspTransport *transport, guint *peer)
{
  Mpi *self = (Mpi *)transport;

  while (self->sends.head != NULL && is_done (self->sends.head->data))
    g_bytes_unref (remove_transfer (&self->sends, self->sends.head));
  start_receive (self);
  for (GList *link = self->receives.head; link != NULL; link = link->next)
    if (is_first_from_peer (link) && is_done (link->data))
      {
        *peer = ((const Transfer *)link->data)->peer;
        return remove_transfer (&self->receives, link);
      }
  return NULL;
}

static gboolean
is_busy (MspTransport *transport)
{
  return ((Mpi *)transport)->sends.length + ((Mpi *)transport)->receives.length > 0;
}

/* An error in an MPI call ends the job, which is MPI's default. */
int
main (int argc, char **argv)
{
  int thread_level = MPI_THREAD_SINGLE;
  int process = 0;
  int n_processes = 0;

  /* mpirun gives us a terminal even where its own output goes to a file. */
  g_setenv ("NO_COLOR", "1", FALSE);
  MPI_Init_thread (&argc, &argv, MPI_THREAD_SERIALIZED, &thread_level);
  MPI_Comm_rank (MPI_COMM_WORLD, &process);
  MPI_Comm_size (MPI_COMM_WORLD, &n_processes);

  Mpi self = { { (guint)process, (guint)n_processes, MAX_PIECE_BYTES, send_piece, poll_pieces,
                 is_busy } };
  MspExitStatus status = MSP_EXIT_FAILURE;

  if (thread_level >= MPI_THREAD_SERIALIZED)
    status = msp_mpi_program_run (&self.transport, argv);
  else
    fputs ("msprof-host: this MPI library lacks MPI_THREAD_SERIALIZED\n", stderr);
  MPI_Finalize ();
  return (int)status;
}
