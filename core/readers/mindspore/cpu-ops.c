/* cpu_op_execute_timestamp_*.txt: a line for each operator, with all of its runs.
 *
 *   Default/MatMul-op1;HostCpuOps;<start in ns>,<duration in ms>[,<thread>] <the next run> ... */
#include "core/parse/number.h"
#include "core/parse/window.h"
#include "core/readers/mindspore/folder.h"

/* The text up to @separator, which is taken off @rest with it. */
static MspSlice
take_field (MspSlice *rest, char separator)
{
  const char *end = memchr (rest->data, separator, rest->length);
  MspSlice field = { rest->data, end != NULL ? (gsize)(end - rest->data) : rest->length };
  gsize taken = field.length + (end != NULL);

  *rest = (MspSlice){ rest->data + taken, rest->length - taken };
  return field;
}

/* Returns how many runs could not be read. */
static gint64
add_runs (MspDraft *draft, MspSlice line)
{
  MspSlice name = take_field (&line, ';');
  MspTextId name_id = msp_string_pool_add (draft->strings, name.data, name.length);
  gint64 bad_count = 0;

  take_field (&line, ';');
  if (line.length == 0)
    return name.length > 0;
  while (line.length > 0)
    {
      MspSlice run = take_field (&line, ' ');
      gint64 start_ns = msp_parse_integer (take_field (&run, ','));
      gint64 dur_ns = msp_parse_ms_as_ns (take_field (&run, ','));

      if (start_ns == MSP_NULL_I64 || dur_ns == MSP_NULL_I64)
        {
          bad_count++;
          continue;
        }

      MspHostEventRow *op = msp_draft_add_to_host_events (draft);
      op->kind = MSP_HOST_OP;
      op->name = name_id;
      op->start_ns = start_ns;
      op->dur_ns = dur_ns;
      op->thread = msp_parse_integer (run);
    }
  return bad_count;
}

/* Valid until the next call. FALSE at the end, and for a line that a failure has cut. */
static gboolean
take_line (MspWindow *window, guint64 max_bytes, MspSlice *line)
{
  MspSlice rest;

  do
    {
      rest = (MspSlice){ window->next, msp_window_unread (window) };
      *line = take_field (&rest, '\n');
      if (line->length > max_bytes)
        {
          msp_window_refuse (window, "a line", "string-bytes", max_bytes);
          return FALSE;
        }
    }
  while (line->length == msp_window_unread (window) && msp_window_extend (window));

  if (line->length == msp_window_unread (window) && (line->length == 0 || window->error != NULL))
    return FALSE;
  window->next = window->end - rest.length;
  while (line->length > 0 && g_ascii_isspace (line->data[line->length - 1]))
    line->length--;
  return TRUE;
}

static gboolean
read_cpu_ops (MspReading *reading, GError **error)
{
  MspDraft *draft =
      msp_mindspore_fragment (reading, &msp_mindspore_spare_format, MSP_TOPIC_HOST_TIMELINE)->draft;
  MspWindow window;
  MspSlice line;
  gint64 bad_count = 0;

  msp_window_init (&window, reading->stream);
  while (take_line (&window, reading->limits->string_bytes, &line))
    bad_count += add_runs (draft, line);

  gboolean is_read = msp_window_finish (&window, reading->diagnostics, reading->entry->path, error);
  msp_window_clear (&window);
  if (bad_count > 0)
    msp_reading_note_damage (reading, "mindspore.bad-runs",
                             MSP_FIELDS ({ "count", msp_int (bad_count) }));
  return is_read;
}

const MspReader msp_mindspore_cpu_ops_reader = {
  .file_names = "cpu_op_execute_timestamp_*.txt",
  .read = read_cpu_ops,
};
