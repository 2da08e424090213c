#include "core/live/monitor/feed.h"

#include "core/model/resolve.h"
#include "core/parse/number.h"

#include <unistd.h>

#define READ_BYTES (128 << 10)
#define MAX_LINE_BYTES (1 << 20)

void
msp_inlet_init (MspInlet *self, MspFollowedJob *job, MspWindowQueue *windows)
{
  g_autoptr (GInputStream) nothing = g_memory_input_stream_new ();

  *self = (MspInlet){
    job,
    windows,
    .clock.patience_ns = job->options.lateness_ns + job->options.window_ns,
    .json = msp_json_new (nothing, &MSP_DEFAULT_LIMITS),
    .buffer = g_malloc0 (READ_BYTES + MSP_JSON_LINE_PADDING),
  };
}

void
msp_inlet_clear (MspInlet *self)
{
  g_clear_pointer (&self->json, msp_json_free);
  g_clear_pointer (&self->buffer, g_free);
}

void
msp_lines_init (MspLines *self, const char *name, int descriptor)
{
  *self = (MspLines){ g_strdup (name), descriptor, g_string_new (NULL) };
}

void
msp_lines_clear (MspLines *self)
{
  if (self->descriptor >= 0)
    close (self->descriptor);
  g_free (self->name);
  g_string_free (self->partial, TRUE);
}

void
msp_feed_init (MspFeed *self, MspInlet *inlet, const char *name, gint32 rank)
{
  *self = (MspFeed){ inlet, g_strdup (name), rank };
}

void
msp_feed_clear (MspFeed *self)
{
  g_free (self->name);
}

static MspSender *
sender_of (MspFeed *self)
{
  if (G_UNLIKELY (self->sender == NULL))
    self->sender = msp_followed_job_sender (self->inlet->job, self->rank, self->name);
  return self->sender;
}

/* The first rank that a feed tells also holds for its earlier lines. Another takes over from here,
 * so that one stream can carry several. */
static void
take_rank (MspFeed *self, gint64 rank)
{
  if (rank < 0 || rank > G_MAXINT32 || rank == self->rank)
    return;
  self->rank = (gint32)rank;
  if (self->sender != NULL
      && !msp_followed_job_give_rank (self->inlet->job, self->sender, self->rank))
    self->sender = NULL;
}

static gboolean
take_dropped (MspFeed *self, gint64 count)
{
  if (count < 0 || count > G_MAXUINT32)
    return FALSE;

  MspSender *sender = sender_of (self);

  sender->dropped_count += count;
  msp_followed_job_lose (self->inlet->job, MSP_LOSS_DROPPED, count, sender->name);
  msp_feed_clock_settle (&self->clock, &self->inlet->clock);
  if (self->clock.front_ns > 0)
    msp_window_queue_add_gap (self->inlet->windows, sender, self->clock.front_ns, count);
  return TRUE;
}

static gboolean
take_activity (MspFeed *self, const MspMonitorRecord *record)
{
  MspInlet *inlet = self->inlet;

  if (record->dur_ns < 0 || record->dur_ns > MSP_LONGEST_DUR_NS
      || record->start_ns > MSP_LATEST_START_NS)
    return FALSE;
  msp_feed_clock_see (&self->clock, &inlet->clock, record->start_ns);
  if ((inlet->job->options.kinds & 1u << record->kind) == 0)
    return TRUE;

  MspSender *sender = sender_of (self);
  gint64 *time_ns = &sender->record_time_ns[record->kind];

  if (record->device != MSP_NULL_I32 && !msp_sender_add_device (sender, record->device))
    return FALSE;
  inlet->job->record_count++;
  sender->record_counts[record->kind]++;
  *time_ns = MIN (*time_ns, G_MAXINT64 - MSP_LONGEST_DUR_NS) + record->dur_ns;
  if (inlet->tap != NULL)
    inlet->tap (record, inlet->tap_data);
  msp_window_queue_add (inlet->windows, sender, record);
  return TRUE;
}

static gboolean
take_value (MspFeed *self, const MspJsonNode *value)
{
  MspJson *json = self->inlet->json;
  MspMonitorRecord record = msp_monitor_record_from_json (json, value);

  switch (record.kind)
    {
    case MSP_RECORD_RANK_MAP:
      take_rank (self, msp_parse_integer (msp_json_text (json, msp_json_member (value, "rank"))));
      return TRUE;
    case MSP_RECORD_GROUPS:
      g_free (sender_of (self)->groups);
      self->sender->groups = msp_slice_dup (msp_json_text (json, msp_json_member (value, "value")));
      return TRUE;
    case MSP_RECORD_DROPPED:
      return take_dropped (self, record.element_count);
    case MSP_RECORD_UNKNOWN:
      return FALSE;
    default:
      return take_activity (self, &record);
    }
}

static void
count_bad_line (MspFeed *self, const MspLines *lines)
{
  MspFollowedJob *job = self->inlet->job;
  g_autofree char *place =
      job->losses[MSP_LOSS_BAD] == 0
          ? g_strdup_printf ("%s:%" G_GINT64_FORMAT, lines->name, lines->line_count)
          : NULL;

  msp_followed_job_lose (job, MSP_LOSS_BAD, 1, place);
}

/* MSP_JSON_LINE_PADDING bytes follow @line. */
static gboolean
take_line (MspFeed *self, MspLines *lines, char *line, gsize length)
{
  gboolean was_skipping = lines->is_skipping;

  lines->line_count++;
  lines->is_skipping = FALSE;
  while (length > 0 && g_ascii_isspace (line[length - 1]))
    length--;
  if (length == 0 && !was_skipping)
    return TRUE;

  const MspJsonNode *value =
      was_skipping ? NULL : msp_json_take_line (self->inlet->json, line, length);

  if (value != NULL && take_value (self, value))
    return TRUE;
  count_bad_line (self, lines);
  return FALSE;
}

static gboolean
take_partial (MspFeed *self, MspLines *lines)
{
  static const char padding[MSP_JSON_LINE_PADDING];
  gsize length = lines->partial->len;

  g_string_append_len (lines->partial, padding, sizeof padding);

  gboolean is_good = take_line (self, lines, lines->partial->str, length);

  g_string_truncate (lines->partial, 0);
  return is_good;
}

static void
keep_partial (MspLines *lines, const char *start, const char *end)
{
  lines->is_skipping |= lines->partial->len + (gsize)(end - start) > MAX_LINE_BYTES;
  if (!lines->is_skipping)
    g_string_append_len (lines->partial, start, end - start);
}

static void
end_batch (MspFeed *self)
{
  msp_feed_clock_settle (&self->clock, &self->inlet->clock);
  if (self->sender != NULL)
    self->sender->heard_us = g_get_real_time ();
}

gssize
msp_feed_read (MspFeed *self, MspLines *lines)
{
  char *at = self->inlet->buffer;
  gssize size = read (lines->descriptor, at, READ_BYTES);

  if (size <= 0)
    return size;

  char *end = at + size;

  self->inlet->read_bytes += (gsize)size;
  for (char *stop; (stop = memchr (at, '\n', (gsize)(end - at))) != NULL; at = stop + 1)
    if (G_LIKELY (lines->partial->len == 0))
      take_line (self, lines, at, (gsize)(stop - at));
    else
      {
        keep_partial (lines, at, stop);
        take_partial (self, lines);
      }
  keep_partial (lines, at, end);
  end_batch (self);
  return size;
}

gboolean
msp_feed_end_lines (MspFeed *self, MspLines *lines)
{
  if (lines->partial->len == 0 && !lines->is_skipping)
    return TRUE;

  gboolean is_whole = take_partial (self, lines);

  end_batch (self);
  return is_whole;
}
