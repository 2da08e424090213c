/* Threads work in a relay. Each cuts a chunk off the input and scans it while the others scan
 * theirs. Whichever finds the oldest chunk scanned hands its records over, so none waits for
 * another. But of just two threads each prefers its own chunks: records from another core's cache
 * take longer, so one of them could end up doing nothing else, and still not keep up.
 *
 * A cut is only a guess at the end of a record. It is proved when the chunk before it, whose own
 * start has been proved, parses strictly and ends there. At the first byte that is in any doubt the
 * relay stops and puts back all that follows, so only the plain scanner ever meets damage. */
#include "core/parse/json-records.h"

#include "core/base/threads.h"
#include "core/parse/json-private.h"

#include <pthread.h>

/* Large against the cost of a lock, and small enough to stay in the cache with its nodes. */
#define CHUNK_BYTES ((gsize)64 << 10)

enum {
  MAX_HELPERS = 3, /* reading and handing over are serial, and more would only wait */
  MAX_CHUNKS = 32, /* scanning goes on while the thread that hands over waits for fresh pages */
  MAX_SPIN_US = 5000,
  MAX_PAUSE_CHUNKS = 256,
  WORTHWHILE_CHUNKS = 2 * MAX_CHUNKS,
};

/* What a record may take. Scanning threads must not look these up in the scanner, whose cache lines
 * the thread that hands over keeps writing to. */
typedef struct {
  guint64 depth;
  guint64 size_bytes;
  guint64 node_count;
} Allowance;

/* Aligned, so that no two threads write to one cache line. */
typedef struct __attribute__ ((aligned (128))) {
  guint64 number;
  GThread *scanner;
  char *start;      /* right after a record */
  MspWindow window; /* its unread part is what could not be scanned */
  MspJsonParser parser;
  guint record_count;
  GArray *records; /* MspSlice */
  GArray *digests;
} Chunk;

/* The locks are POSIX's because ThreadSanitizer cannot see GLib's. */
typedef struct {
  MspJson *json;
  const MspJsonRecordReader *reader;
  gpointer data;
  gsize chunk_bytes;
  Allowance allowance;
  gint has_stopped;

  pthread_mutex_t input_lock; /* for the scanner's window, and these */
  guint64 chunk_count;
  gboolean is_input_spent;

  pthread_mutex_t lock; /* for these */
  pthread_cond_t has_idle_chunk;
  Chunk *idle[MAX_CHUNKS]; /* the last is the likeliest to be in the cache */
  guint idle_count;
  Chunk *scanned[MAX_CHUNKS]; /* by number */
  guint64 turn;               /* the number of the chunk to hand over next */
  guint thread_count;

  /* These and the scanner's texts are for the thread that took the chunk whose turn it is. */
  guint64 record_count;
  GString *unproved;
} Relay;

static gsize
chunk_bytes_of (const MspJsonRecordReader *reader)
{
  return reader->chunk_bytes > 0 ? reader->chunk_bytes : CHUNK_BYTES;
}

static const char *
skip_space_backwards (const char *start, const char *at)
{
  while (at > start && msp_json_is_space (at[-1]))
    at--;
  return at;
}

/* The length up to the last `}` that `,{"` follows, blanks aside, or 0. */
static gsize
guess_cut (const char *start, gsize length)
{
  for (const char *brace; (brace = memrchr (start, '{', length)) != NULL;)
    {
      const char *at = skip_space_backwards (start, brace);

      length = (gsize)(brace - start);
      if (at == start || at[-1] != ',' || *msp_json_skip_space (brace + 1) != '"')
        continue;
      at = skip_space_backwards (start, at - 1);
      if (at > start && at[-1] == '}')
        return (gsize)(at - start);
    }
  return 0;
}

/* The waits here are short, and a sleep is dear: in a virtual machine, Linux shuns a core that has
 * gone idle, and may wake the thread beside its partner, and leave it there for a long time. */
static gboolean
yield_until (gint64 end_us)
{
  g_thread_yield ();
  return g_get_monotonic_time () < end_us;
}

static void
lock_without_sleeping (pthread_mutex_t *lock)
{
  gint64 end_us = g_get_monotonic_time () + MAX_SPIN_US;

  while (pthread_mutex_trylock (lock) != 0)
    if (!yield_until (end_us))
      {
        pthread_mutex_lock (lock);
        return;
      }
}

/* Called with the lock. More than two threads mostly wait, and should do so asleep. */
static gboolean
should_stay_awake (const Relay *self)
{
  return self->thread_count <= 2;
}

static gboolean
cut_chunk (Relay *self, Chunk *chunk, gboolean stays_awake)
{
  MspWindow *input = &self->json->window;
  gsize length = 0;

  if (stays_awake)
    lock_without_sleeping (&self->input_lock);
  else
    pthread_mutex_lock (&self->input_lock);
  if (!self->is_input_spent && !g_atomic_int_get (&self->has_stopped))
    {
      msp_window_fill (input, self->chunk_bytes);
      length = guess_cut (input->next, MIN (msp_window_unread (input), self->chunk_bytes));
    }
  self->is_input_spent = length == 0;
  if (length > 0)
    {
      msp_window_split (input, length, &chunk->window);
      chunk->start = chunk->window.next;
      chunk->number = self->chunk_count++;
    }
  pthread_mutex_unlock (&self->input_lock);
  return length > 0;
}

/* Takes a comma and a flawless object, if they come next. Its nodes start at @first_node. */
static inline gboolean
scan_record (Allowance allowance, Chunk *chunk, gsize first_node, MspSlice *record)
{
  MspJsonParser *parser = &chunk->parser;
  const char *comma = msp_json_skip_space (chunk->window.next);
  const char *start = *comma == ',' ? msp_json_skip_space (comma + 1) : "";

  if (*start != '{' || !msp_json_parse_flawless (parser, start, first_node, allowance.depth))
    return FALSE;

  *record = (MspSlice){ start, (gsize)(parser->stop - start) };
  if (record->length > allowance.size_bytes
      || parser->nodes[first_node].node_count > allowance.node_count)
    return FALSE;
  chunk->window.next += parser->stop - chunk->window.next;
  return TRUE;
}

/* FALSE if the nodes have outgrown their place, which leaves the digests pointing nowhere. */
static gboolean
scan_chunk (const Relay *self, Chunk *chunk)
{
  const MspJsonRecordReader *reader = self->reader;
  Allowance allowance = self->allowance;
  gsize node_capacity = chunk->parser.node_capacity;
  gsize node_count = 0;
  MspSlice record;
  guint count = 0;

  for (; scan_record (allowance, chunk, node_count, &record); count++)
    {
      const MspJsonNode *node = chunk->parser.nodes + node_count;

      if (count == chunk->records->len)
        {
          g_array_set_size (chunk->records, 2 * count + 1);
          g_array_set_size (chunk->digests, 2 * count + 1);
        }
      g_array_index (chunk->records, MspSlice, count) = record;
      reader->digest (node, chunk->digests->data + count * reader->digest_bytes);
      node_count += node->node_count;
    }
  chunk->record_count = count;
  return chunk->parser.node_capacity == node_capacity;
}

static void
hand_over (Relay *self, const Chunk *chunk)
{
  const MspJsonRecordReader *reader = self->reader;
  const char *rest = chunk->window.next;
  guint record_count = chunk->record_count;

  if (g_atomic_int_get (&self->has_stopped))
    {
      record_count = 0;
      rest = chunk->start;
    }
  for (guint i = 0; i < record_count; i++)
    {
      self->json->record = g_array_index (chunk->records, MspSlice, i);
      reader->consume (self->json, chunk->digests->data + i * reader->digest_bytes, self->data);
    }
  self->record_count += record_count;
  if (rest == chunk->window.end)
    return;
  g_string_append_len (self->unproved, rest, chunk->window.end - rest);
  g_atomic_int_set (&self->has_stopped, TRUE);
}

static void
make_idle (Relay *self, Chunk *chunk)
{
  self->idle[self->idle_count++] = chunk;
  pthread_cond_broadcast (&self->has_idle_chunk);
}

/* Called with the lock, which it lets go while it works. */
static void
hand_over_scanned (Relay *self, gboolean has_other_work)
{
  for (Chunk *chunk; (chunk = self->scanned[self->turn % MAX_CHUNKS]) != NULL;)
    {
      if (has_other_work && self->idle_count > 0 && self->thread_count == 2
          && chunk->scanner != g_thread_self ())
        return;
      self->scanned[self->turn % MAX_CHUNKS] = NULL;
      pthread_mutex_unlock (&self->lock);
      hand_over (self, chunk);
      lock_without_sleeping (&self->lock);
      self->turn++;
      make_idle (self, chunk);
    }
}

/* Called with the lock. */
static Chunk *
await_idle_chunk (Relay *self)
{
  gint64 end_us = g_get_monotonic_time () + MAX_SPIN_US;

  for (gboolean is_patient = should_stay_awake (self); self->idle_count == 0 && is_patient;)
    {
      pthread_mutex_unlock (&self->lock);
      is_patient = yield_until (end_us);
      lock_without_sleeping (&self->lock);
    }
  while (self->idle_count == 0)
    pthread_cond_wait (&self->has_idle_chunk, &self->lock);
  return self->idle[--self->idle_count];
}

/* @helpers is NULL for a helper, which leaves when its core is wanted back. */
static void
run_legs (Relay *self, MspHelpers *helpers)
{
  gboolean is_cut = TRUE;

  lock_without_sleeping (&self->lock);
  self->thread_count++;
  while (is_cut && (helpers != NULL || msp_cores_count_spare () >= 0))
    {
      Chunk *chunk = await_idle_chunk (self);
      gboolean stays_awake = should_stay_awake (self);

      pthread_mutex_unlock (&self->lock);
      is_cut = cut_chunk (self, chunk, stays_awake);
      if (is_cut && helpers != NULL)
        msp_helpers_recruit (helpers, MAX_HELPERS);
      while (is_cut && !scan_chunk (self, chunk))
        chunk->window.next = chunk->start;

      lock_without_sleeping (&self->lock);
      chunk->scanner = g_thread_self ();
      if (is_cut)
        self->scanned[chunk->number % MAX_CHUNKS] = chunk;
      else
        make_idle (self, chunk);
      hand_over_scanned (self, TRUE);
    }
  self->thread_count--;
  hand_over_scanned (self, FALSE);
  pthread_mutex_unlock (&self->lock);
}

static Chunk
chunk_new (const MspJsonRecordReader *reader)
{
  return (Chunk){ .parser.max_nodes = G_MAXINT32,
                  .records = g_array_new (FALSE, FALSE, sizeof (MspSlice)),
                  .digests = g_array_new (FALSE, FALSE, (guint)reader->digest_bytes) };
}

static void
chunk_clear (Chunk *self)
{
  msp_window_clear (&self->window);
  g_free (self->parser.nodes);
  g_array_unref (self->records);
  g_array_unref (self->digests);
}

static void
help_with_relay (gpointer relay)
{
  run_legs (relay, NULL);
}

/* Adds to @record_count, and returns whether it came far enough to have paid. */
static gboolean
run_relay (MspJson *json, const MspJsonRecordReader *reader, gpointer data, guint64 *record_count)
{
  g_autoptr (GString) unproved = g_string_new (NULL);
  Relay self = {
    .json = json,
    .reader = reader,
    .data = data,
    .chunk_bytes = chunk_bytes_of (reader),
    .allowance = { json->limits.json_depth - json->closers->len, json->limits.string_bytes,
                   json->parser.max_nodes },
    .input_lock = PTHREAD_MUTEX_INITIALIZER,
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .has_idle_chunk = PTHREAD_COND_INITIALIZER,
    .unproved = unproved,
  };
  MspHelpers helpers = { help_with_relay, &self };
  Chunk chunks[MAX_CHUNKS];

  for (gsize i = 0; i < MAX_CHUNKS; i++)
    {
      chunks[i] = chunk_new (reader);
      make_idle (&self, &chunks[i]);
    }
  run_legs (&self, &helpers);
  msp_helpers_join (&helpers);
  for (gsize i = 0; i < MAX_CHUNKS; i++)
    chunk_clear (&chunks[i]);
  pthread_mutex_destroy (&self.input_lock);
  pthread_mutex_destroy (&self.lock);
  pthread_cond_destroy (&self.has_idle_chunk);

  msp_window_put_back (&json->window, unproved->str, unproved->len);
  *record_count += self.record_count;
  return self.chunk_count >= WORTHWHILE_CHUNKS;
}

guint64
msp_json_read_records (MspJson *self, const MspJsonRecordReader *reader, gpointer data)
{
  g_autofree gpointer digest = g_malloc (reader->digest_bytes);
  gsize chunk_bytes = chunk_bytes_of (reader);
  guint64 pause_chunks = 1; /* grows while damage keeps stopping the relay */
  guint64 pause_end = msp_window_position (&self->window) + chunk_bytes;
  guint64 relayed_count = 0;
  const MspJsonNode *record;

  self->may_read_ahead = TRUE;
  while (msp_json_next (self, NULL) && (record = msp_json_take (self)) != NULL)
    {
      reader->digest (record, digest);
      reader->consume (self, digest, data);
      if (G_LIKELY (msp_window_position (&self->window) < pause_end) || self->is_resynchronised)
        continue;
      if (msp_cores_count_spare () > 0)
        pause_chunks = run_relay (self, reader, data, &relayed_count)
                           ? 1
                           : MIN (2 * pause_chunks, MAX_PAUSE_CHUNKS);
      pause_end = msp_window_position (&self->window) + pause_chunks * chunk_bytes;
    }
  return relayed_count;
}
