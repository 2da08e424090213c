/* Sends 2.7 GB as one message over the real transport, which takes 6 GB of memory and so is no part
 * of the test suite: mpirun -np 2 build/tests/mpi/large-message */
#include "core/mpi/exchange.h"
#include "core/mpi/program.h"
#include "core/mpi/wire.h"

#define N_WORDS ((gsize)320 << 20)
#define TIMEOUT_S 60

static void
on_lost (guint peer, G_GNUC_UNUSED guint timeout_s)
{
  g_error ("process %u is lost", peer);
}

static GBytes *
make_message (void)
{
  guint64 *words = g_new (guint64, N_WORDS);

  for (gsize i = 0; i < N_WORDS; i++)
    words[i] = i;
  return msp_mpi_pack (MSP_REQUEST_TABLES,
                       g_variant_new_from_data (G_VARIANT_TYPE ("at"), words,
                                                N_WORDS * sizeof *words, TRUE, g_free, words));
}

static void
check_message (GBytes *message)
{
  MspRequest kind;
  g_autoptr (GVariant) body = msp_mpi_unpack (message, &kind);
  gsize count = 0;
  const guint64 *words = g_variant_get_fixed_array (body, &count, sizeof *words);

  g_assert_cmpuint (count, ==, N_WORDS);
  for (gsize i = 0; i < count; i++)
    g_assert_cmpuint (words[i], ==, i);
  g_print ("%" G_GSIZE_FORMAT " bytes arrived intact\n", g_bytes_get_size (message));
}

MspExitStatus
msp_mpi_program_run (MspTransport *transport, G_GNUC_UNUSED char **arguments)
{
  g_assert_cmpuint (transport->n_processes, ==, 2);

  g_autoptr (MspExchange) exchange = msp_exchange_new (transport, TIMEOUT_S, on_lost);
  g_autoptr (GBytes) message =
      transport->process == 0 ? msp_exchange_receive (exchange, 1) : make_message ();

  if (transport->process == 0)
    check_message (message);
  else
    msp_exchange_send (exchange, 0, message);
  return MSP_EXIT_OK;
}
