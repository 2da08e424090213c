#include "core/readers/registry.h"

#include "core/base/error.h"
#include "core/readers/ascend/ascend.h"
#include "core/readers/database-reader.h"
#include "core/readers/kineto/kineto.h"
#include "core/readers/mindspore/mindspore.h"
#include "core/readers/msmonitor/msmonitor.h"
#include "core/readers/nsight/nsight.h"
#include "core/readers/saved/inputs.h"
#include "core/readers/workbook.h"

enum {
  HEAD_BYTES = 32 << 10
};

/* For a file with an unknown name, the first reader that recognises its content wins. */
static const MspReader *const readers[] = {
  &msp_saved_reader,
  &msp_database_reader,
  &msp_database_log_reader,
  &msp_ascend_wrapped_trace_reader,
  &msp_kineto_reader,
  &msp_nsight_report_reader,
  &msp_mindspore_timeline_reader,
  &msp_mindspore_cpu_ops_reader,
  &msp_mindspore_op_totals_reader,
  &msp_mindspore_step_trace_reader,
  &msp_mindspore_clock_reader,
  &msp_mindspore_host_memory_reader,
  &msp_workbook_reader,
  &msp_monitor_lines_reader,
  &msp_ascend_trace_reader,
  &msp_ascend_marker_table_reader,
  &msp_ascend_kernel_table_reader,
  &msp_ascend_step_table_reader,
  &msp_ascend_communication_reader,
  &msp_ascend_matrix_reader,
  &msp_ascend_allocations_reader,
  &msp_ascend_memory_record_reader,
  &msp_ascend_module_memory_reader,
  &msp_ascend_static_memory_reader,
  &msp_ascend_op_totals_reader,
  &msp_ascend_l2_cache_reader,
  &msp_ascend_task_table_reader,
  &msp_ascend_iteration_table_reader,
  &msp_ascend_aicpu_table_reader,
  &msp_ascend_system_table_reader,
  &msp_ascend_graph_dump_reader,
  &msp_ascend_run_settings_reader,
  &msp_ascend_profiler_info_reader,
  &msp_ascend_profiler_metadata_reader,
  &msp_ascend_device_info_reader,
};

static const char *const ignored_names[] = {
  /* Sums of what the timeline holds event by event. */
  "operator_details.csv|api_statistic*.csv",
  (MSP_MINDSPORE_IGNORED_NAMES),
  /* The profiler's bookkeeping. */
  "*.done|*.complete|*.log|*.log.*|README.txt|prof_rule*.json|incompatible_features.json",
  /* Results of an earlier analysis, and SQLite's scratch files. */
  "cluster_analysis.db*|cluster_step_trace_time.csv|cluster_communication*.json|*-shm|*.db-journal",
  /* What desktops leave in folders and archives. */
  "._*|.DS_Store|Thumbs.db|desktop.ini|~$*",
};

static const MspReader *
find_by_name (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (readers); i++)
    if (msp_name_matches (name, readers[i]->file_names))
      return readers[i];
  return NULL;
}

const MspReader *
msp_registry_find_by_content (MspSlice head)
{
  for (gsize i = 0; i < G_N_ELEMENTS (readers); i++)
    {
      const MspReader *reader = readers[i];

      if (reader != NULL && reader->sniff != NULL && reader->sniff (head))
        return reader;
    }
  return NULL;
}

gboolean
msp_registry_wants (const char *path, MspTableSet tables)
{
  const char *slash = strrchr (path, '/');
  const char *name = slash != NULL ? slash + 1 : path;

  for (gsize i = 0; i < G_N_ELEMENTS (ignored_names); i++)
    if (msp_name_matches (name, ignored_names[i]))
      return FALSE;

  if (msp_layout_is_raw (path) || msp_database_is_working_file (path))
    return FALSE;

  const MspReader *reader = find_by_name (name);
  return reader == NULL || reader->tables == 0 || (reader->tables & tables) != 0;
}

GInputStream *
msp_registry_open (MspReading *reading, GInputStream *source, GError **error)
{
  GInputStream *stream = g_buffered_input_stream_new_sized (source, HEAD_BYTES);
  GBufferedInputStream *buffered = G_BUFFERED_INPUT_STREAM (stream);
  gssize added = 1;

  while (added > 0 && g_buffered_input_stream_get_available (buffered) < HEAD_BYTES)
    added = g_buffered_input_stream_fill (buffered, -1, NULL, error);
  reading->stream = stream;
  reading->head.data = g_buffered_input_stream_peek_buffer (buffered, &reading->head.length);
  return stream;
}

/* The name decides, unless the content is plainly another reader's. */
static const MspReader *
choose_reader (const MspReader *named, MspSlice head)
{
  if (named != NULL && (named->sniff == NULL || named->sniff (head)))
    return named;

  const MspReader *sniffed = msp_registry_find_by_content (head);
  return sniffed != NULL ? sniffed : named;
}

/* There an unknown name is a copy or a part of the profile's own data, not another profile. */
static gboolean
lies_in_export (const MspPlace *place)
{
  return (place->is_msprof || place->marks_framework)
         && msp_layout_rank_in_name (place->name) == MSP_NULL_I32;
}

static void
finish_fragments (MspReading *reading, gboolean is_renamed)
{
  for (guint i = 0; i < reading->fragments->len; i++)
    {
      MspFragment *fragment = reading->fragments->pdata[i];
      guint64 repair_count = msp_string_pool_repair_count (fragment->draft->strings);

      if (repair_count > 0)
        msp_reading_note_damage (reading, "text.invalid-utf8",
                                 MSP_FIELDS ({ "count", msp_int ((gint64)repair_count) }));
      if (fragment->device == MSP_NULL_I32)
        fragment->device = reading->place->device;
      fragment->is_renamed |= is_renamed;
      if (fragment->is_renamed && lies_in_export (reading->place))
        {
          fragment->is_renamed = FALSE;
          fragment->standing = MAX (fragment->standing, MSP_STANDING_COPY);
        }
    }
  for (guint i = 0; i < reading->fragments->len; i++)
    ((MspFragment *)reading->fragments->pdata[i])->damage_count =
        msp_diagnostics_count (reading->diagnostics, MSP_DIAGNOSTIC_DAMAGE);
}

gboolean
msp_registry_read (MspReading *reading, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GInputStream) stream = msp_registry_open (reading, reading->entry->stream, &failure);
  const MspReader *named = find_by_name (reading->place->name);

  if (failure != NULL)
    {
      if (g_error_matches (failure, MSP_ERROR, MSP_ERROR_LIMIT))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      msp_reading_note_damage (reading, "bundle.unreadable",
                               MSP_FIELDS ({ "cause", msp_text (failure->message) }));
    }
  else if (reading->head.length == 0 && named != NULL)
    msp_reading_note_damage (reading, "file.empty", NULL, 0);

  const MspReader *reader = reading->head.length > 0 ? choose_reader (named, reading->head) : NULL;
  if (reader != NULL && !reader->read (reading, error))
    return FALSE;
  if (reading->fragments->len > MSP_MAX_FILE_FRAGMENTS)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_LIMIT,
                   "%s: it names too many devices or processes for one file", reading->entry->path);
      return FALSE;
    }
  finish_fragments (reading, reader != named);
  return TRUE;
}
