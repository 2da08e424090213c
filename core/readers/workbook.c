#include "core/readers/workbook.h"

#include "core/base/error.h"
#include "core/parse/xlsx.h"
#include "core/readers/msmonitor/msmonitor.h"
#include "core/readers/registry.h"

/* A passed limit ends the run; any other failure costs this file only. */
static gboolean
give_up (MspReading *reading, GError *failure, GError **error)
{
  if (g_error_matches (failure, MSP_ERROR, MSP_ERROR_LIMIT))
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_LIMIT, "%s: %s", reading->entry->path,
                   failure->message);
      return FALSE;
    }
  msp_reading_note_damage (reading, "bundle.unreadable",
                           MSP_FIELDS ({ "cause", msp_text (failure->message) }));
  return TRUE;
}

/* A zip's parts refer to each other in any order, so the whole file is needed at once. */
static GBytes *
read_whole (MspReading *reading, GError **error)
{
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();

  if (g_output_stream_splice (memory, reading->stream, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL,
                              error)
      < 0)
    return NULL;
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
}

/* Analysts' sheets often borrow a column's name, so one that gives nothing is not reported. */
static gboolean
read_table (MspReading *sheet, GError **error)
{
  const MspReader *reader = msp_registry_find_by_content (sheet->head);
  g_autoptr (MspDiagnostics) own = msp_diagnostics_new ();
  MspDiagnostics *of_file = sheet->diagnostics;
  guint earlier_count = sheet->fragments->len;

  if (reader == NULL || reader == &msp_workbook_reader)
    return TRUE;

  /* A second sheet of one kind is a filtered or sorted copy of the first. */
  g_autoptr (GPtrArray) fragments = g_ptr_array_new_with_free_func (msp_fragment_free);
  MspReading alone = *sheet;
  alone.diagnostics = own;
  alone.fragments = fragments;
  if (!reader->read (&alone, error))
    return FALSE;
  if (fragments->len == 0)
    return TRUE;

  const MspFragment *first = fragments->pdata[0];
  for (guint i = 0; i < earlier_count; i++)
    {
      const MspFragment *earlier = sheet->fragments->pdata[i];

      if (earlier->topics == first->topics && earlier->device == first->device)
        {
          msp_diagnostics_add (of_file, MSP_DIAGNOSTIC_WARNING, "workbook.sheet-skipped",
                               sheet->entry->path,
                               MSP_FIELDS ({ "sheet", msp_text (sheet->sheet_name) }));
          return TRUE;
        }
    }
  msp_diagnostics_take (of_file, own);
  g_ptr_array_extend_and_steal (sheet->fragments, g_steal_pointer (&fragments));
  return TRUE;
}

static gboolean
read_sheet (MspReading *reading, MspXlsx *workbook, guint position, GError **error)
{
  g_autoptr (GInputStream) text = msp_xlsx_open_sheet (workbook, position);
  g_autoptr (GError) failure = NULL;
  MspReading sheet = *reading;
  g_autoptr (GInputStream) stream = msp_registry_open (&sheet, text, &failure);

  sheet.sheet_name = msp_xlsx_sheet_name (workbook, position);
  if (failure != NULL && !give_up (reading, failure, error))
    return FALSE;
  if (msp_monitor_sniff_sheet (sheet.head))
    return msp_monitor_read_sheet (&sheet, sheet.sheet_name, error);
  return read_table (&sheet, error);
}

static gboolean
read_workbook (MspReading *reading, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GBytes) file = read_whole (reading, &failure);
  g_autoptr (MspXlsx) workbook =
      file != NULL ? msp_xlsx_new (file, reading->limits, &failure) : NULL;

  if (workbook == NULL)
    return give_up (reading, failure, error);
  for (guint i = 0; i < msp_xlsx_sheet_count (workbook); i++)
    if (!read_sheet (reading, workbook, i, error))
      return FALSE;

  /* The profiler's own file goes before a copy that a spreadsheet saved. */
  for (guint i = 0; i < reading->fragments->len; i++)
    {
      MspFragment *fragment = reading->fragments->pdata[i];

      fragment->standing = MAX (fragment->standing, MSP_STANDING_COPY);
      fragment->is_renamed =
          !msp_name_matches (reading->place->name, "kernel_details*|op_summary*|op_statistic*");
    }
  return TRUE;
}

static gboolean
sniff_workbook (MspSlice head)
{
  return msp_slice_has_prefix (head, "PK\x03\x04")
         && (msp_slice_contains (head, "xl/workbook")
             || msp_slice_contains (head, "xl/worksheets"));
}

const MspReader msp_workbook_reader = {
  .file_names = "*.xlsx|*.xlsm",
  .sniff = sniff_workbook,
  .read = read_workbook,
};
