#include "sdk/monitor/stream.h"

#include "sdk/monitor/error.h"
#include "sdk/monitor/jsonl.h"
#include "sdk/monitor/mspti.h"
#include "sdk/monitor/system.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The thread looks for work this often; waking it would cost the job a system call. */
#define TICK_MS 20
#define RECONNECT_MS 200
#define BATCH_BYTES 65536
#define BATCH_RECORDS 512

/* Lines on their way. A record leaves the store only once its whole line is written, so that one
 * cut off with its connection goes to the next listener. */
typedef struct {
  size_t length;
  size_t written_length;
  size_t notices_length;  /* of the lines before the records */
  uint64_t dropped_count; /* the total that those tell of */
  size_t record_count;
  size_t released_count;
  size_t line_ends[BATCH_RECORDS];
  uint64_t store_positions[BATCH_RECORDS];
  char text[BATCH_BYTES + MSPMON_MAX_LINE_BYTES];
} Batch;

static struct {
  pthread_t thread;
  MspmonOptions options;
  struct sockaddr_un address;
  bool has_greeted;
  uint64_t told_dropped_count;
  Batch batch;
} stream;

static _Atomic int64_t deadline_ms; /* 0 until it is to stop */

/* Held across a fork, so that the child knows which descriptor is ours. */
static pthread_mutex_t socket_lock = PTHREAD_MUTEX_INITIALIZER;
static int socket_fd = -1;

static int64_t
now_ms (void)
{
  return mspmon_clock_ns (CLOCK_MONOTONIC) / 1000000;
}

static void
hang_up (void)
{
  pthread_mutex_lock (&socket_lock);
  if (socket_fd >= 0)
    close (socket_fd);
  socket_fd = -1;
  pthread_mutex_unlock (&socket_lock);
  stream.has_greeted = false;
  stream.batch.length = stream.batch.written_length = 0;
}

static void
call_listener (void)
{
  pthread_mutex_lock (&socket_lock);
  socket_fd = socket (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  pthread_mutex_unlock (&socket_lock);
  if (socket_fd >= 0
      && connect (socket_fd, (const struct sockaddr *)&stream.address, sizeof stream.address) != 0)
    hang_up ();
}

static void
fill (Batch *batch)
{
  MspmonSnapshot snapshot = mspmon_store_snapshot ();
  MspmonRecord record;
  char *end = batch->text;

  if (!stream.has_greeted)
    end = mspmon_jsonl_rank (end, stream.options.rank, snapshot.device_bits);
  stream.has_greeted = true;
  batch->dropped_count = snapshot.counts.dropped;
  if (batch->dropped_count > stream.told_dropped_count)
    end = mspmon_jsonl_dropped (end, batch->dropped_count - stream.told_dropped_count);
  batch->notices_length = (size_t)(end - batch->text);

  batch->record_count = batch->released_count = batch->written_length = 0;
  while (batch->record_count < BATCH_RECORDS && end - batch->text < BATCH_BYTES
         && mspmon_snapshot_next (&snapshot, &record))
    {
      end = mspmon_jsonl_record (end, &record);
      batch->line_ends[batch->record_count] = (size_t)(end - batch->text);
      batch->store_positions[batch->record_count++] = snapshot.position;
    }
  batch->length = (size_t)(end - batch->text);
}

static void
settle (Batch *batch)
{
  size_t count = batch->released_count;

  if (batch->written_length >= batch->notices_length)
    stream.told_dropped_count = batch->dropped_count;
  while (count < batch->record_count && batch->line_ends[count] <= batch->written_length)
    count++;
  if (count > batch->released_count)
    mspmon_store_release (batch->store_positions[count - 1], count - batch->released_count);
  batch->released_count = count;
}

/* False if there is nothing to send. Waits a tick at most. */
static bool
send_some (Batch *batch)
{
  if (batch->written_length == batch->length)
    fill (batch);
  if (batch->length == 0)
    return false;

  ssize_t length = send (socket_fd, batch->text + batch->written_length,
                         batch->length - batch->written_length, MSG_NOSIGNAL);
  if (length >= 0)
    {
      batch->written_length += (size_t)length;
      settle (batch);
    }
  else if (errno == EAGAIN)
    poll (&(struct pollfd){ .fd = socket_fd, .events = POLLOUT }, 1, TICK_MS);
  else if (errno != EINTR)
    hang_up ();
  return true;
}

static void *
run (void *unused)
{
  int64_t next_call_ms = 0;
  int64_t next_flush_ms = now_ms () + stream.options.flush_interval_ms;

  while (deadline_ms == 0)
    {
      if (now_ms () >= next_flush_ms)
        {
          /* What a failed flush leaves comes with the next, or stopping reports it. */
          mspmon_mspti_flush ();
          next_flush_ms = now_ms () + stream.options.flush_interval_ms;
        }
      if (socket_fd < 0 && now_ms () >= next_call_ms)
        {
          call_listener ();
          next_call_ms = now_ms () + RECONNECT_MS;
        }
      if (socket_fd < 0 || !send_some (&stream.batch))
        poll (NULL, 0, TICK_MS);
    }

  /* One more call, also if the listener turns out to have been replaced. */
  for (bool may_call = true; socket_fd >= 0 || may_call;)
    if (socket_fd < 0)
      {
        call_listener ();
        may_call = false;
      }
    else if (!send_some (&stream.batch) || now_ms () >= deadline_ms)
      break;
  hang_up ();
  return unused;
}

MspmonStatus
mspmon_stream_start (const MspmonOptions *options)
{
  sigset_t all_signals;
  sigset_t own_signals;

  memset (&stream, 0, sizeof stream);
  stream.options = *options;
  stream.address.sun_family = AF_UNIX;
  snprintf (stream.address.sun_path, sizeof stream.address.sun_path, "%s", options->socket_path);
  deadline_ms = 0;

  /* The job's signals are for the job's threads. */
  sigfillset (&all_signals);
  pthread_sigmask (SIG_SETMASK, &all_signals, &own_signals);
  int cause = pthread_create (&stream.thread, NULL, run, NULL);
  pthread_sigmask (SIG_SETMASK, &own_signals, NULL);
  if (cause != 0)
    return mspmon_fail (MSPMON_ERROR_SYSTEM, "no thread could be started for sending: %s",
                        strerror (cause));
  pthread_setname_np (stream.thread, "msprof-monitor");
  return MSPMON_OK;
}

void
mspmon_stream_stop (void)
{
  deadline_ms = now_ms () + stream.options.stop_wait_ms;
  pthread_join (stream.thread, NULL);
  mspmon_store_drop_held ();
}

void
mspmon_stream_prepare_fork (void)
{
  pthread_mutex_lock (&socket_lock);
}

void
mspmon_stream_resume_in_parent (void)
{
  pthread_mutex_unlock (&socket_lock);
}

void
mspmon_stream_reset_in_child (void)
{
  if (socket_fd >= 0)
    close (socket_fd);
  socket_fd = -1;
  pthread_mutex_unlock (&socket_lock);
}
