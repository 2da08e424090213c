/* cpu_op_execute_timestamp_*.txt: a line for each operator, with all of its runs.
 *
 *   Default/MatMul-op1;HostCpuOps;<start in ns>,<duration in ms>[,<thread>] <the next run> ... */
#include "core/base/error.h"
#include "core/parse/number.h"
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

static gboolean
read_cpu_ops (MspReading *reading, GError **error)
{
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (reading->stream);
  MspDraft *draft =
      msp_mindspore_fragment (reading, &msp_mindspore_spare_format, MSP_TOPIC_HOST_TIMELINE)->draft;
  g_autoptr (GError) failure = NULL;
  gint64 bad_count = 0;

  g_filter_input_stream_set_close_base_stream (G_FILTER_INPUT_STREAM (lines), FALSE);
  for (;;)
    {
      g_autofree char *line = g_data_input_stream_read_line (lines, NULL, NULL, &failure);

      if (line == NULL)
        break;
      bad_count += add_runs (draft, msp_slice (g_strchomp (line)));
    }

  if (g_error_matches (failure, MSP_ERROR, MSP_ERROR_LIMIT))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (failure != NULL)
    msp_reading_note_damage (reading, "bundle.unreadable",
                             MSP_FIELDS ({ "cause", msp_text (failure->message) }));
  if (bad_count > 0)
    msp_reading_note_damage (reading, "mindspore.bad-runs",
                             MSP_FIELDS ({ "count", msp_int (bad_count) }));
  return TRUE;
}

const MspReader msp_mindspore_cpu_ops_reader = {
  .file_names = "cpu_op_execute_timestamp_*.txt",
  .read = read_cpu_ops,
};
