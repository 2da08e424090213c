#include "core/live/monitor/sources.h"

#include "core/base/error.h"
#include "core/live/monitor/folder.h"
#include "core/live/monitor/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define SOCKET_PREFIX "unix:"
#define SCAN_INTERVAL_US 100000
/* A folder that takes long to list is listed less often. */
#define SCAN_PAUSE_FACTOR 10
#define FINISHING_BYTES (64 << 20)

/* A pipe or a connection. Once ended it has no descriptor, and stays for a while for its clock. */
typedef struct {
  MspFeed feed;
  MspLines lines;
  gboolean is_client;
  gboolean is_ready;
} Stream;

struct MspSources {
  MspInlet *inlet;
  gboolean follows_files;
  GPtrArray *series;
  MspFolderScan *scan;
  gint64 next_scan_us;
  GPtrArray *listeners;
  GPtrArray *streams;
  GArray *polled;
};

static void
stream_free (gpointer data)
{
  Stream *self = data;

  msp_feed_clear (&self->feed);
  msp_lines_clear (&self->lines);
  g_free (self);
}

static void
add_stream (MspSources *self, const char *name, int descriptor, gboolean is_client)
{
  Stream *stream = g_new0 (Stream, 1);

  msp_feed_init (&stream->feed, self->inlet, name, MSP_NULL_I32);
  msp_lines_init (&stream->lines, name, descriptor);
  stream->is_client = stream->is_ready = is_client;
  g_ptr_array_add (self->streams, stream);
}

static gboolean
add_source (MspSources *self, const char *name, gboolean follows, GError **error)
{
  struct stat status = { 0 };
  gboolean is_stdin = g_str_equal (name, "-");
  gboolean has_prefix = g_str_has_prefix (name, SOCKET_PREFIX);

  if (!is_stdin && stat (name, &status) != 0)
    status.st_mode = 0;
  if (has_prefix || S_ISSOCK (status.st_mode))
    {
      MspListener *listener =
          msp_listener_new (name + (has_prefix ? strlen (SOCKET_PREFIX) : 0), error);

      if (listener != NULL)
        g_ptr_array_add (self->listeners, listener);
      return listener != NULL;
    }
  if (!is_stdin && !S_ISFIFO (status.st_mode) && !S_ISCHR (status.st_mode))
    {
      self->follows_files = follows;
      return msp_folder_scan_add (self->scan, name, error);
    }

  int descriptor = is_stdin ? fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                            : open (name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

  if (descriptor < 0)
    g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s: %s", name, g_strerror (errno));
  else
    add_stream (self, is_stdin ? "stdin" : name, descriptor, FALSE);
  return descriptor >= 0;
}

static void
scan_files (MspSources *self)
{
  gint64 start_us = g_get_monotonic_time ();

  msp_folder_scan_run (self->scan);
  for (guint i = 0; i < self->series->len; i++)
    msp_series_refresh (self->series->pdata[i]);

  gint64 end_us = g_get_monotonic_time ();

  self->next_scan_us = end_us + MAX (SCAN_INTERVAL_US, SCAN_PAUSE_FACTOR * (end_us - start_us));
}

MspSources *
msp_sources_open (const char *const *names, gboolean follows, MspInlet *inlet, GError **error)
{
  MspSources *self = g_new0 (MspSources, 1);

  self->inlet = inlet;
  self->series = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_series_free);
  self->scan = msp_folder_scan_new (inlet, self->series);
  self->listeners = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_listener_free);
  self->streams = g_ptr_array_new_with_free_func (stream_free);
  self->polled = g_array_new (FALSE, FALSE, sizeof (struct pollfd));
  for (guint i = 0; names[i] != NULL; i++)
    if (!add_source (self, names[i], follows, error))
      {
        msp_sources_free (self);
        return NULL;
      }
  scan_files (self);
  return self;
}

void
msp_sources_free (MspSources *self)
{
  msp_folder_scan_free (self->scan);
  g_ptr_array_unref (self->series);
  g_ptr_array_unref (self->listeners);
  g_ptr_array_unref (self->streams);
  g_array_unref (self->polled);
  g_free (self);
}

static void
accept_clients (MspSources *self, MspListener *listener)
{
  for (guint i = 0; i < 64; i++)
    {
      g_autofree char *name = NULL;
      int descriptor = -1;
      MspAcceptance acceptance = msp_listener_accept (listener, &descriptor, &name);

      if (acceptance == MSP_ACCEPT_NOBODY)
        return;
      if (acceptance == MSP_ACCEPT_CLIENT)
        add_stream (self, name, descriptor, TRUE);
      else
        msp_followed_job_lose (self->inlet->job, MSP_LOSS_CLIENTS, 1, name);
    }
}

/* Only time in which there was nothing to read counts as silence: a slow analysis, or a stopped
 * process, leaves records waiting that were sent on time. */
static void
poll_streams (MspSources *self, int wait_ms)
{
  guint stream_count = self->streams->len;
  gint64 start_us = g_get_monotonic_time ();

  g_array_set_size (self->polled, stream_count + self->listeners->len);

  struct pollfd *polled = (struct pollfd *)(gpointer)self->polled->data;

  for (guint i = 0; i < self->polled->len; i++)
    polled[i] = (struct pollfd){
      i < stream_count ? ((const Stream *)self->streams->pdata[i])->lines.descriptor
                       : msp_listener_descriptor (self->listeners->pdata[i - stream_count]),
      POLLIN,
    };
  poll (polled, self->polled->len, wait_ms);
  self->inlet->clock.waited_ns +=
      1000 * MIN (g_get_monotonic_time () - start_us, (gint64)wait_ms * 1000);

  for (guint i = 0; i < self->polled->len; i++)
    if (i < stream_count)
      ((Stream *)self->streams->pdata[i])->is_ready = polled[i].revents != 0;
    else if (polled[i].revents != 0)
      accept_clients (self, self->listeners->pdata[i - stream_count]);
}

/* The latest is kept in any case, so that time goes on after the last client has left. */
static void
forget_ended_streams (MspSources *self, const Stream *latest)
{
  for (guint i = self->streams->len; i-- > 0;)
    {
      const Stream *stream = self->streams->pdata[i];
      const MspFeedClock *clock = &stream->feed.clock;

      if (stream->lines.descriptor < 0 && stream != latest
          && (clock->front_ns == 0
              || (clock->front_ns <= latest->feed.clock.front_ns
                  && msp_feed_clock_is_dormant (clock, &self->inlet->clock))))
        g_ptr_array_remove_index (self->streams, i);
    }
}

static void
read_stream (MspSources *self, Stream *stream)
{
  gssize size = msp_feed_read (&stream->feed, &stream->lines);

  if (size > 0 || (size < 0 && (errno == EINTR || errno == EAGAIN)))
    return;

  gboolean is_whole = msp_feed_end_lines (&stream->feed, &stream->lines);

  if (size < 0 || (!is_whole && stream->is_client))
    msp_followed_job_lose (self->inlet->job, stream->is_client ? MSP_LOSS_CLIENTS : MSP_LOSS_FILES,
                           1, stream->lines.name);
  close (stream->lines.descriptor);
  stream->lines.descriptor = -1;
  stream->is_ready = FALSE;
  forget_ended_streams (self, stream);
}

static MspSeries *
find_last_series (const MspSources *self)
{
  MspSeries *last = NULL;

  for (guint i = 0; i < self->series->len; i++)
    {
      MspSeries *series = self->series->pdata[i];

      if (series->unread.length > 0
          && (last == NULL || series->feed.clock.front_ns < last->feed.clock.front_ns))
        last = series;
    }
  return last;
}

static Stream *
find_last_stream (const MspSources *self)
{
  Stream *last = NULL;

  for (guint i = 0; i < self->streams->len; i++)
    {
      Stream *stream = self->streams->pdata[i];

      if (stream->is_ready
          && (last == NULL || stream->feed.clock.front_ns < last->feed.clock.front_ns))
        last = stream;
    }
  return last;
}

gboolean
msp_sources_read (MspSources *self, int wait_ms)
{
  if (self->follows_files && g_get_monotonic_time () >= self->next_scan_us)
    scan_files (self);

  MspSeries *series = find_last_series (self);

  poll_streams (self, series != NULL ? 0 : wait_ms);

  Stream *stream = find_last_stream (self);

  if (stream != NULL
      && (series == NULL || stream->feed.clock.front_ns < series->feed.clock.front_ns))
    read_stream (self, stream);
  else if (series != NULL)
    msp_series_read (series);
  return stream != NULL || series != NULL;
}

typedef struct {
  gint64 awake_ns;   /* the earliest among the feeds that are not dormant */
  gint64 dormant_ns; /* the latest among the others */
} Times;

/* A feed with something to read is not silent, and one that has sent nothing holds up nobody. */
static void
add_feed_time (Times *times, const MspFeed *feed, gboolean has_more)
{
  const MspFeedClock *clock = &feed->clock;
  gint64 now_ns = msp_feed_clock_now_ns (clock, &feed->inlet->clock);

  if (has_more)
    times->awake_ns = MIN (times->awake_ns, clock->front_ns);
  else if (clock->front_ns > 0 && msp_feed_clock_is_dormant (clock, &feed->inlet->clock))
    times->dormant_ns = MAX (times->dormant_ns, now_ns);
  else if (clock->front_ns > 0)
    times->awake_ns = MIN (times->awake_ns, now_ns);
}

gint64
msp_sources_now_ns (const MspSources *self)
{
  Times times = { G_MAXINT64, 0 };

  for (guint i = 0; i < self->series->len; i++)
    {
      const MspSeries *series = self->series->pdata[i];

      add_feed_time (&times, &series->feed, series->unread.length > 0);
    }
  for (guint i = 0; i < self->streams->len; i++)
    {
      const Stream *stream = self->streams->pdata[i];

      add_feed_time (&times, &stream->feed, stream->is_ready);
    }
  return times.awake_ns != G_MAXINT64 ? times.awake_ns : times.dormant_ns;
}

static guint
count_open_streams (const MspSources *self, gboolean are_clients)
{
  guint count = 0;

  for (guint i = 0; i < self->streams->len; i++)
    {
      const Stream *stream = self->streams->pdata[i];

      count += stream->lines.descriptor >= 0 && stream->is_client == are_clients;
    }
  return count;
}

gboolean
msp_sources_have_ended (const MspSources *self)
{
  return !self->follows_files && self->listeners->len == 0 && find_last_series (self) == NULL
         && count_open_streams (self, FALSE) == 0;
}

guint
msp_sources_client_count (const MspSources *self)
{
  return count_open_streams (self, TRUE);
}

void
msp_sources_finish (MspSources *self)
{
  guint64 limit_bytes = self->inlet->read_bytes + FINISHING_BYTES;

  if (self->follows_files)
    scan_files (self);
  self->follows_files = FALSE;
  while (msp_sources_read (self, 0))
    if (self->inlet->read_bytes > limit_bytes)
      {
        msp_followed_job_note (self->inlet->job, MSP_DIAGNOSTIC_WARNING, "monitor.unread", NULL,
                               NULL, 0);
        break;
      }
  for (guint i = 0; i < self->series->len; i++)
    msp_series_finish (self->series->pdata[i]);
}
