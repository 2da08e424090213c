#include "core/mpi/exchange.h"

#include <string.h>

/* A message is a piece that holds its size, then its bytes in further pieces. */
#define SIZE_OF_HEARTBEAT 0
#define SIZE_OF_GOODBYE G_MAXUINT64

/* MPI has no way to sleep until something arrives. The pause between two looks grows with the time
 * since anything happened, so it adds a bounded share to any wait. */
enum {
  LEAST_PAUSE_US = 20,
  MOST_BUSY_PAUSE_US = 500,
  MOST_PAUSE_US = 20000,
  PAUSES_PER_IDLE_TIME = 8,
  /* Silence is counted in beats and not in seconds, so a job that was suspended goes on. */
  BEATS_PER_TIMEOUT = 20,
};

typedef struct {
  GQueue inbox; /* GBytes; this and the next are under the lock */
  gboolean has_left;
  char *message;
  guint64 size_bytes;
  guint64 filled_bytes;
  guint silent_beats;
} Peer;

typedef struct {
  guint peer;
  GBytes *message;
} Letter;

struct MspExchange {
  MspTransport *transport;
  guint timeout_s;
  MspLostFunc on_lost;
  guint first_peer; /* up to, and without, the end */
  guint end_peer;
  Peer *peers;
  guint n_present;
  guint64 traffic_bytes;
  GThread *thread;

  GMutex lock;
  GCond has_work;
  GCond has_mail;
  GQueue outbox; /* Letter */
  gboolean is_leaving;
};

static void
send_size (MspExchange *self, guint peer, guint64 size_bytes)
{
  guint64 word = GUINT64_TO_LE (size_bytes);
  g_autoptr (GBytes) piece = g_bytes_new (&word, sizeof word);

  self->transport->send (self->transport, peer, piece);
}

static void
send_letter (MspExchange *self, const Letter *letter)
{
  gsize size_bytes = g_bytes_get_size (letter->message);
  gsize step_bytes = self->transport->max_piece_bytes;

  send_size (self, letter->peer, size_bytes);
  for (gsize offset = 0; offset < size_bytes; offset += step_bytes)
    {
      g_autoptr (GBytes) piece =
          g_bytes_new_from_bytes (letter->message, offset, MIN (step_bytes, size_bytes - offset));

      self->transport->send (self->transport, letter->peer, piece);
    }
}

/* Returns whether there was any. */
static gboolean
send_letters (MspExchange *self, gboolean *is_leaving)
{
  g_mutex_lock (&self->lock);
  GQueue letters = self->outbox;
  g_queue_init (&self->outbox);
  *is_leaving = self->is_leaving;
  g_mutex_unlock (&self->lock);

  gboolean has_sent = letters.length > 0;

  for (Letter *letter; (letter = g_queue_pop_head (&letters)) != NULL; g_free (letter))
    {
      send_letter (self, letter);
      g_bytes_unref (letter->message);
    }
  return has_sent;
}

/* A NULL @message is the goodbye. */
static void
deliver (MspExchange *self, Peer *peer, GBytes *message)
{
  g_mutex_lock (&self->lock);
  if (message != NULL)
    g_queue_push_tail (&peer->inbox, message);
  peer->has_left = message == NULL;
  g_cond_signal (&self->has_mail);
  g_mutex_unlock (&self->lock);
  self->n_present -= message == NULL;
}

/* Returns FALSE for a mere heartbeat. */
static gboolean
take_piece (MspExchange *self, Peer *peer, GBytes *piece)
{
  gsize size_bytes = 0;
  const char *data = g_bytes_get_data (piece, &size_bytes);

  peer->silent_beats = 0;
  if (peer->message == NULL)
    {
      g_assert (size_bytes == sizeof peer->size_bytes);
      memcpy (&peer->size_bytes, data, size_bytes);
      peer->size_bytes = GUINT64_FROM_LE (peer->size_bytes);
      peer->filled_bytes = 0;
      if (peer->size_bytes == SIZE_OF_GOODBYE)
        deliver (self, peer, NULL);
      else if (peer->size_bytes != SIZE_OF_HEARTBEAT)
        peer->message = g_malloc (peer->size_bytes);
      return peer->size_bytes != SIZE_OF_HEARTBEAT;
    }
  g_assert (size_bytes <= peer->size_bytes - peer->filled_bytes);
  memcpy (peer->message + peer->filled_bytes, data, size_bytes);
  peer->filled_bytes += size_bytes;
  if (peer->filled_bytes == peer->size_bytes)
    deliver (self, peer, g_bytes_new_take (g_steal_pointer (&peer->message), peer->size_bytes));
  return TRUE;
}

static void
tell_all (MspExchange *self, guint64 size_bytes)
{
  for (guint i = self->first_peer; i < self->end_peer; i++)
    send_size (self, i, size_bytes);
}

static void
beat (MspExchange *self, gboolean has_said_goodbye)
{
  if (!has_said_goodbye)
    tell_all (self, SIZE_OF_HEARTBEAT);
  for (guint i = self->first_peer; i < self->end_peer; i++)
    if (!self->peers[i].has_left && ++self->peers[i].silent_beats > BEATS_PER_TIMEOUT)
      self->on_lost (i, self->timeout_s);
}

static void
pause_for (MspExchange *self, gint64 idle_us)
{
  gint64 most_us = self->transport->is_busy (self->transport) ? MOST_BUSY_PAUSE_US : MOST_PAUSE_US;
  gint64 pause_us = CLAMP (idle_us / PAUSES_PER_IDLE_TIME, LEAST_PAUSE_US, most_us);

  g_mutex_lock (&self->lock);
  if (self->outbox.length == 0)
    g_cond_wait_until (&self->has_work, &self->lock, g_get_monotonic_time () + pause_us);
  g_mutex_unlock (&self->lock);
}

static gpointer
drive (gpointer data)
{
  MspExchange *self = data;
  gint64 beat_us = (gint64)self->timeout_s * G_USEC_PER_SEC / BEATS_PER_TIMEOUT;
  gint64 active_at_us = g_get_monotonic_time ();
  gint64 beaten_at_us = active_at_us;
  gboolean has_said_goodbye = FALSE;

  while (!has_said_goodbye || self->n_present > 0 || self->transport->is_busy (self->transport))
    {
      gboolean is_leaving = FALSE;
      gboolean is_active = send_letters (self, &is_leaving);
      guint peer = 0;

      if (is_leaving && !has_said_goodbye)
        {
          tell_all (self, SIZE_OF_GOODBYE);
          has_said_goodbye = is_active = TRUE;
        }

      g_autoptr (GBytes) piece = self->transport->poll (self->transport, &peer);
      gint64 now_us = g_get_monotonic_time ();

      if ((piece != NULL && take_piece (self, &self->peers[peer], piece)) || is_active)
        active_at_us = now_us;
      if (now_us - beaten_at_us >= beat_us)
        {
          beat (self, has_said_goodbye);
          beaten_at_us = now_us;
        }
      if (piece == NULL)
        pause_for (self, now_us - active_at_us);
    }
  return NULL;
}

MspExchange *
msp_exchange_new (MspTransport *transport, guint timeout_s, MspLostFunc on_lost)
{
  MspExchange *self = g_new (MspExchange, 1);
  gboolean is_first = transport->process == 0;

  *self = (MspExchange){ transport, timeout_s, on_lost, is_first ? 1 : 0,
                         is_first ? transport->n_processes : 1 };
  self->peers = g_new0 (Peer, self->end_peer);
  self->n_present = self->end_peer - self->first_peer;
  g_mutex_init (&self->lock);
  g_cond_init (&self->has_work);
  g_cond_init (&self->has_mail);
  self->thread = g_thread_new ("exchange", drive, self);
  return self;
}

void
msp_exchange_free (MspExchange *self)
{
  g_mutex_lock (&self->lock);
  self->is_leaving = TRUE;
  g_cond_signal (&self->has_work);
  g_mutex_unlock (&self->lock);
  g_thread_join (self->thread);

  for (guint i = self->first_peer; i < self->end_peer; i++)
    g_queue_clear_full (&self->peers[i].inbox, (GDestroyNotify)g_bytes_unref);
  g_cond_clear (&self->has_mail);
  g_cond_clear (&self->has_work);
  g_mutex_clear (&self->lock);
  g_free (self->peers);
  g_free (self);
}

void
msp_exchange_send (MspExchange *self, guint peer, GBytes *message)
{
  Letter letter = { peer, g_bytes_ref (message) };

  g_assert (peer >= self->first_peer && peer < self->end_peer && g_bytes_get_size (message) > 0);
  self->traffic_bytes += g_bytes_get_size (message);
  g_mutex_lock (&self->lock);
  g_queue_push_tail (&self->outbox, g_memdup2 (&letter, sizeof letter));
  g_cond_signal (&self->has_work);
  g_mutex_unlock (&self->lock);
}

GBytes *
msp_exchange_receive (MspExchange *self, guint peer)
{
  Peer *from = &self->peers[peer];

  g_mutex_lock (&self->lock);
  while (from->inbox.length == 0 && !from->has_left)
    g_cond_wait (&self->has_mail, &self->lock);

  GBytes *message = g_queue_pop_head (&from->inbox);

  g_mutex_unlock (&self->lock);
  self->traffic_bytes += message != NULL ? g_bytes_get_size (message) : 0;
  return message;
}

guint64
msp_exchange_traffic_bytes (const MspExchange *self)
{
  return self->traffic_bytes;
}
