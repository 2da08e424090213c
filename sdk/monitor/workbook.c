#include "sdk/monitor/workbook.h"

#include "sdk/monitor/staged-file.h"
#include "sdk/monitor/utf8.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <xlsxwriter.h>

/* More than the XML around a cell's text. */
#define CELL_MARKUP_BYTES 80

typedef enum {
  NO_COLUMN,
  NAME,
  START,
  END,
  DURATION,
  DEVICE,
  STREAM,
  PROCESS,
  THREAD,
  CORRELATION,
  MARKER_ID,
  SOURCE,
  DOMAIN,
  TASK_TYPE,
  DATA_TYPE,
  COUNT,
  GROUP,
  ALGORITHM,
} Column;

static const char *const titles[] = {
  [NAME] = "Name",
  [START] = "Start(us)",
  [END] = "End(us)",
  [DURATION] = "Duration(us)",
  [DEVICE] = "Device ID",
  [STREAM] = "Stream ID",
  [PROCESS] = "Pid",
  [THREAD] = "Tid",
  [CORRELATION] = "Correlation ID",
  [MARKER_ID] = "ID",
  [SOURCE] = "SourceKind",
  [DOMAIN] = "Domain",
  [TASK_TYPE] = "Type",
  [DATA_TYPE] = "DataType",
  [COUNT] = "Count",
  [GROUP] = "CommName",
  [ALGORITHM] = "AlgType",
};

typedef struct {
  lxw_worksheet *sheet; /* the one being filled */
  unsigned sheet_count;
  uint32_t next_row;
} Series;

struct MspmonWorkbook {
  MspmonStagedFile file;
  lxw_workbook *book;
  locale_t c_locale; /* libxlsxwriter would write the decimal comma of the process's own */
  uint32_t sheet_rows;
  Series series[MSPMON_KIND_COUNT];
  uint64_t estimated_bytes;
  const char *cause;
  char text[32768]; /* a cell holds 32,767 characters */
};

static const Column *
columns_of (MspmonKind kind)
{
  static const Column kernel[] = { NAME,        START,     END,      DEVICE,   STREAM,
                                   CORRELATION, TASK_TYPE, DURATION, NO_COLUMN };
  static const Column communication[] = { NAME,      START,       END,       DEVICE,
                                          STREAM,    COUNT,       DATA_TYPE, GROUP,
                                          ALGORITHM, CORRELATION, DURATION,  NO_COLUMN };
  static const Column marker[] = { NAME,    SOURCE, DOMAIN, MARKER_ID, START,    END,
                                   PROCESS, THREAD, DEVICE, STREAM,    DURATION, NO_COLUMN };
  static const Column call[] = {
    NAME, START, END, PROCESS, THREAD, CORRELATION, DURATION, NO_COLUMN
  };

  switch (kind)
    {
    case MSPMON_KIND_KERNEL:
      return kernel;
    case MSPMON_KIND_COMMUNICATION:
      return communication;
    case MSPMON_KIND_MARKER:
      return marker;
    default:
      return call;
    }
}

static void
fail (MspmonWorkbook *self, const char *cause)
{
  if (self->cause == NULL)
    self->cause = cause;
}

static void
check (MspmonWorkbook *self, lxw_error error)
{
  if (error != LXW_NO_ERROR)
    fail (self, lxw_strerror (error));
}

/* libxlsxwriter does not look whether its rows reached the disk. */
static void
check_spool (MspmonWorkbook *self, const Series *series)
{
  FILE *spool = series->sheet != NULL ? series->sheet->optimize_tmpfile : NULL;

  if (spool != NULL && (fflush (spool) != 0 || ferror (spool)))
    fail (self, "its rows could not be written to the temporary folder");
}

static Series *
series_of (MspmonWorkbook *self, MspmonKind kind)
{
  return &self->series[__builtin_ctz (kind)];
}

static void
add_sheet (MspmonWorkbook *self, MspmonKind kind)
{
  Series *series = series_of (self, kind);
  const Column *columns = columns_of (kind);
  char name[32];

  check_spool (self, series);
  if (series->sheet_count++ == 0)
    snprintf (name, sizeof name, "%s", mspmon_kind_name (kind));
  else
    snprintf (name, sizeof name, "%s (%u)", mspmon_kind_name (kind), series->sheet_count);
  series->sheet = workbook_add_worksheet (self->book, name);
  series->next_row = 1;
  if (series->sheet == NULL)
    {
      fail (self, "no temporary file could be made for a sheet");
      return;
    }

  worksheet_freeze_panes (series->sheet, 1, 0);
  for (lxw_col_t i = 0; columns[i] != NO_COLUMN; i++)
    {
      check (self, worksheet_set_column (series->sheet, i, i, columns[i] <= END ? 24 : 14, NULL));
      check (self, worksheet_write_string (series->sheet, 0, i, titles[columns[i]], NULL));
    }
}

/* As text, since a spreadsheet's number cannot hold nanoseconds since the epoch. */
static const char *
time_text (MspmonWorkbook *self, int64_t time_ns)
{
  snprintf (self->text, sizeof self->text, "%" PRId64 ".%03d", time_ns / 1000,
            (int)(time_ns % 1000));
  return time_ns >= 0 ? self->text : "";
}

static const char *
number_text (MspmonWorkbook *self, int64_t number)
{
  snprintf (self->text, sizeof self->text, "%" PRId64, number);
  return number >= 0 ? self->text : "";
}

/* msMonitor puts 0 in the columns of a marker's other side. */
static const char *
place_text (MspmonWorkbook *self, const MspmonRecord *record, int64_t number, bool is_of_device)
{
  if (record->kind == MSPMON_KIND_MARKER && is_of_device != (record->device_id >= 0))
    return "0";
  return number_text (self, number);
}

static const char *
clean_text (MspmonWorkbook *self, const char *text)
{
  mspmon_utf8_copy (self->text, sizeof self->text, text);
  return self->text;
}

static const char *
cell_text (MspmonWorkbook *self, const MspmonRecord *record, Column column)
{
  switch (column)
    {
    case NAME:
      return clean_text (self, record->name);
    case START:
      return time_text (self, record->start_ns);
    case END:
      return time_text (self, record->end_ns);
    case DEVICE:
      return place_text (self, record, record->device_id, true);
    case STREAM:
      return place_text (self, record, record->stream_id, true);
    case PROCESS:
      return place_text (self, record, record->process_id, false);
    case THREAD:
      return place_text (self, record, record->thread_id, false);
    case CORRELATION:
    case MARKER_ID:
      snprintf (self->text, sizeof self->text, "%" PRIu64, record->id);
      return self->text;
    case SOURCE:
      return record->device_id >= 0 ? "Device" : "Host";
    case DOMAIN:
      return clean_text (self, record->domain);
    case TASK_TYPE:
    case DATA_TYPE:
      return clean_text (self, record->type);
    case COUNT:
      return number_text (self, record->element_count);
    case GROUP:
      return clean_text (self, record->group);
    case ALGORITHM:
      return clean_text (self, record->algorithm);
    default:
      return "";
    }
}

static void
add_row (MspmonWorkbook *self, Series *series, const MspmonRecord *record)
{
  const Column *columns = columns_of (record->kind);
  lxw_row_t row = series->next_row++;

  for (lxw_col_t i = 0; columns[i] != NO_COLUMN; i++)
    {
      const char *text = cell_text (self, record, columns[i]);

      self->estimated_bytes += strlen (text) + CELL_MARKUP_BYTES;
      if (*text != '\0')
        check (self, worksheet_write_string (series->sheet, row, i, text, NULL));
      else if (columns[i] == DURATION && record->start_ns >= 0
               && record->end_ns >= record->start_ns)
        check (self,
               worksheet_write_number (series->sheet, row, i,
                                       (double)(record->end_ns - record->start_ns) / 1000, NULL));
    }
}

static void
workbook_free (MspmonWorkbook *self)
{
  if (self->c_locale != (locale_t)0)
    freelocale (self->c_locale);
  free (self);
}

MspmonWorkbook *
mspmon_workbook_new (const char *path, MspmonKind kinds, uint32_t sheet_rows, const char **cause)
{
  MspmonWorkbook *self = calloc (1, sizeof *self);
  lxw_workbook_options options = { .constant_memory = LXW_TRUE, .tmpdir = getenv ("TMPDIR") };
  int failure = self != NULL ? mspmon_staged_file_create (&self->file, path) : ENOMEM;

  if (failure != 0)
    {
      *cause = strerror (failure);
      free (self);
      return NULL;
    }

  self->sheet_rows = sheet_rows;
  self->c_locale = newlocale (LC_ALL_MASK, "C", (locale_t)0);
  self->book = workbook_new_opt (self->file.temporary_path, &options);
  if (self->book == NULL || self->c_locale == (locale_t)0)
    fail (self, strerror (ENOMEM));
  for (unsigned i = 0; i < MSPMON_KIND_COUNT && self->cause == NULL; i++)
    if (kinds & 1U << i)
      add_sheet (self, 1U << i);
  if (self->cause == NULL)
    return self;

  *cause = self->cause;
  mspmon_workbook_discard (self);
  return NULL;
}

void
mspmon_workbook_add (MspmonWorkbook *self, const MspmonRecord *record)
{
  Series *series = series_of (self, record->kind);
  locale_t own_locale = uselocale (self->c_locale);

  if (self->cause == NULL && (series->sheet == NULL || series->next_row >= self->sheet_rows))
    add_sheet (self, record->kind);
  if (self->cause == NULL)
    add_row (self, series, record);
  uselocale (own_locale);
}

bool
mspmon_workbook_finish (MspmonWorkbook *self, const char **cause)
{
  for (unsigned i = 0; i < MSPMON_KIND_COUNT; i++)
    check_spool (self, &self->series[i]);
  if (self->cause != NULL)
    {
      *cause = self->cause;
      mspmon_workbook_discard (self);
      return false;
    }

  /* Not every spreadsheet opens ZIP64, so it is only for what may need it. */
  self->book->options.use_zip64 = self->estimated_bytes > INT32_MAX;

  locale_t own_locale = uselocale (self->c_locale);
  check (self, workbook_close (self->book));
  uselocale (own_locale);

  int failure = self->cause == NULL ? mspmon_staged_file_commit (&self->file) : 0;
  if (self->cause != NULL)
    mspmon_staged_file_discard (&self->file);
  else if (failure != 0)
    fail (self, strerror (failure));

  *cause = self->cause;
  workbook_free (self);
  return *cause == NULL;
}

void
mspmon_workbook_discard (MspmonWorkbook *self)
{
  lxw_sheet *entry = NULL;

  if (self->book != NULL)
    {
      /* Only writing the workbook would close these. */
      STAILQ_FOREACH (entry, self->book->sheets, list_pointers)
      fclose (entry->u.worksheet->optimize_tmpfile);
      lxw_workbook_free (self->book);
    }
  mspmon_staged_file_discard (&self->file);
  workbook_free (self);
}
