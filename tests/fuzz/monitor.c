/* Records that arrive as streams, from the pipes to the sealed model of each window. A form feed
 * in the input turns to the next pipe. */
#include "core/live/monitor/sources.h"
#include "tests/fuzz/targets.h"

#include <unistd.h>

enum {
  N_PIPES = 2,
  /* One long record can span any number of windows. */
  MAX_WINDOWS = 64,
};

typedef struct {
  MspWindowQueue *windows;
  MspSources *sources;
  guint window_count;
} Monitor;

static void
close_until (Monitor *self, gint64 now_ns)
{
  for (; self->window_count < MAX_WINDOWS; self->window_count++)
    {
      gint64 due_ns = msp_window_queue_due_ns (self->windows);

      if (due_ns == G_MAXINT64 || due_ns > now_ns)
        return;

      g_autoptr (GError) error = NULL;
      g_autoptr (MspLiveWindow) window = msp_window_queue_close (self->windows, now_ns, &error);

      g_assert_no_error (error);
      if (window != NULL)
        g_free (msp_time_to_text (window->end_ns));
    }
}

static void
send_in_pieces (Monitor *self, MspSlice input, const int *writers)
{
  gsize piece_bytes = 64 + input.length % 512;
  guint turn = 0;

  for (gsize at = 0; at < input.length;)
    {
      gsize length = MIN (piece_bytes, input.length - at);
      const char *form_feed = memchr (input.data + at, '\f', length);

      if (form_feed != NULL)
        length = (gsize)(form_feed - input.data) - at;
      g_assert_cmpint (write (writers[turn % N_PIPES], input.data + at, length), ==, length);
      at += length + (form_feed != NULL);
      turn += form_feed != NULL;
      while (msp_sources_read (self->sources, 0))
        close_until (self, msp_sources_now_ns (self->sources));
    }
}

static MspSources *
open_pipes (MspInlet *inlet, int *writers)
{
  g_auto (GStrv) names = g_new0 (char *, N_PIPES + 1);
  int readers[N_PIPES];

  for (guint i = 0; i < N_PIPES; i++)
    {
      int ends[2];

      g_assert_cmpint (pipe (ends), ==, 0);
      readers[i] = ends[0];
      writers[i] = ends[1];
      names[i] = g_strdup_printf ("/proc/self/fd/%d", readers[i]);
    }

  MspSources *sources = msp_sources_open ((const char *const *)names, FALSE, inlet, NULL);

  g_assert_nonnull (sources);
  for (guint i = 0; i < N_PIPES; i++)
    close (readers[i]);
  return sources;
}

void
fuzz_monitor (MspSlice input)
{
  MspFollowedJob *job = msp_followed_job_new (&(MspFollowOptions){
      .window_ns = MSP_NS_PER_S,
      .lateness_ns = MSP_NS_PER_S / 10,
      .kinds = G_MAXUINT,
      .memory_budget_bytes = 64 << 20,
  });
  Monitor self = { msp_window_queue_new (job) };
  MspInlet inlet;
  int writers[N_PIPES];

  msp_inlet_init (&inlet, job, self.windows);
  self.sources = open_pipes (&inlet, writers);
  send_in_pieces (&self, input, writers);
  for (guint i = 0; i < N_PIPES; i++)
    close (writers[i]);
  msp_sources_finish (self.sources);
  g_assert_true (msp_sources_have_ended (self.sources));
  close_until (&self, G_MAXINT64);

  msp_sources_free (self.sources);
  msp_inlet_clear (&inlet);
  msp_window_queue_free (self.windows);
  msp_followed_job_free (job);
}
