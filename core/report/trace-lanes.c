#include "core/report/trace-lanes.h"

#include "core/report/text.h"

#include <math.h>

/* Bounds the search on a damaged profile in which everything overlaps. */
#define MAX_THREADS_OF_A_LANE 64

typedef struct {
  guint id;
  GArray *open_ends_ns; /* of the slices around the latest, outermost first */
} Thread;

static void
thread_clear (gpointer thread)
{
  g_array_unref (((Thread *)thread)->open_ends_ns);
}

static void
put_string (FILE *stream, const char *text)
{
  const char *odd = text;

  while (g_ascii_isprint (*odd))
    odd++;

  g_autofree char *safe = *odd != '\0' ? msp_text_neutralize (text) : NULL;

  putc_unlocked ('"', stream);
  for (const char *p = safe != NULL ? safe : text; *p != '\0'; p++)
    {
      if (*p == '"' || *p == '\\')
        putc_unlocked ('\\', stream);
      putc_unlocked (*p, stream);
    }
  putc_unlocked ('"', stream);
}

void
msp_trace_put_object (FILE *stream, const MspField *fields, guint32 n_fields)
{
  char buffer[MSP_NUMBER_SIZE];
  guint n_written = 0;

  putc_unlocked ('{', stream);
  for (guint32 i = 0; i < n_fields; i++)
    {
      MspCell value = fields[i].value;

      if (value.type == MSP_TYPE_NULL || (value.type == MSP_TYPE_F64 && !isfinite (value.as.real)))
        continue;
      fputs_unlocked (n_written++ > 0 ? "," : "", stream);
      put_string (stream, fields[i].name);
      putc_unlocked (':', stream);
      if (value.type == MSP_TYPE_TEXT)
        put_string (stream, value.as.text);
      else
        fputs_unlocked (msp_number_to_text (value, buffer), stream);
    }
  putc_unlocked ('}', stream);
}

static void
open_event (MspTraceWriter *self, char phase, guint thread, const char *name)
{
  fprintf (self->stream,
           "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"name\":", self->n_events++ > 0 ? "," : "",
           phase, self->process, thread);
  put_string (self->stream, name);
}

static void
close_event (const MspTraceWriter *self, const MspField *arguments, guint32 n_arguments)
{
  fputs_unlocked (",\"args\":", self->stream);
  msp_trace_put_object (self->stream, arguments, n_arguments);
  putc_unlocked ('}', self->stream);
}

/* Microseconds, from the integer, so that every nanosecond is there. */
static void
put_time (const MspTraceWriter *self, const char *key, gint64 time_ns)
{
  fprintf (self->stream, ",\"%s\":%" G_GINT64_FORMAT ".%03d", key, time_ns / 1000,
           (int)ABS (time_ns % 1000));
}

void
msp_trace_begin_process (MspTraceWriter *self, const char *name, gint64 zero_ns)
{
  self->process = ++self->last_id;
  self->zero_ns = zero_ns;
  self->lanes =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
  open_event (self, 'M', self->process, "process_name");
  close_event (self, MSP_FIELDS ({ "name", msp_text (name) }));
  open_event (self, 'M', self->process, "process_sort_index");
  close_event (self, MSP_FIELDS ({ "sort_index", msp_int (self->process) }));
}

void
msp_trace_end_process (MspTraceWriter *self)
{
  g_clear_pointer (&self->lanes, g_hash_table_unref);
}

static gboolean
try_to_nest (Thread *thread, const MspTraceSlice *slice)
{
  GArray *ends = thread->open_ends_ns;
  gint64 end_ns = slice->start_ns + slice->dur_ns;

  while (ends->len > 0 && g_array_index (ends, gint64, ends->len - 1) <= slice->start_ns)
    g_array_set_size (ends, ends->len - 1);
  if (ends->len > 0 && g_array_index (ends, gint64, ends->len - 1) < end_ns)
    return FALSE;
  g_array_append_val (ends, end_ns);
  return TRUE;
}

static guint
choose_thread (MspTraceWriter *self, const MspTraceSlice *slice)
{
  GArray *threads = g_hash_table_lookup (self->lanes, slice->lane);

  if (threads == NULL)
    {
      threads = g_array_new (FALSE, FALSE, sizeof (Thread));
      g_array_set_clear_func (threads, thread_clear);
      g_hash_table_insert (self->lanes, g_strdup (slice->lane), threads);
    }
  for (guint i = 0; i < threads->len; i++)
    if (try_to_nest (&g_array_index (threads, Thread, i), slice) || i + 1 == MAX_THREADS_OF_A_LANE)
      return g_array_index (threads, Thread, i).id;

  Thread thread = { ++self->last_id, g_array_new (FALSE, FALSE, sizeof (gint64)) };

  try_to_nest (&thread, slice);
  g_array_append_val (threads, thread);
  open_event (self, 'M', thread.id, "thread_name");
  close_event (self, MSP_FIELDS ({ "name", msp_text (slice->lane) }));
  open_event (self, 'M', thread.id, "thread_sort_index");
  close_event (self, MSP_FIELDS ({ "sort_index", msp_int (slice->lane_order) }));
  return thread.id;
}

MspTracePlace
msp_trace_put_slice (MspTraceWriter *self, const MspTraceSlice *slice, const MspField *arguments,
                     guint32 n_arguments)
{
  guint thread = choose_thread (self, slice);

  open_event (self, 'X', thread, slice->name);
  fprintf (self->stream, ",\"cat\":\"%s\"", slice->category);
  put_time (self, "ts", slice->start_ns - self->zero_ns);
  put_time (self, "dur", slice->dur_ns);
  close_event (self, arguments, n_arguments);
  return (MspTracePlace){ thread, slice->start_ns };
}

void
msp_trace_put_arrow (MspTraceWriter *self, MspTracePlace from, MspTracePlace to)
{
  const MspTracePlace ends[] = { from, to };
  guint id = self->n_events;

  for (guint i = 0; i < G_N_ELEMENTS (ends) && from.thread != 0; i++)
    {
      open_event (self, "sf"[i], ends[i].thread, "launch");
      put_time (self, "ts", ends[i].start_ns - self->zero_ns);
      fprintf (self->stream, ",\"cat\":\"launch\",\"id\":%u,\"bp\":\"e\"}", id);
    }
}
