#include "sdk/monitor/save.h"

#include "sdk/monitor/error.h"
#include "sdk/monitor/jsonl.h"
#include "sdk/monitor/staged-file.h"
#include "sdk/monitor/workbook.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHUNK_BYTES 65536

static bool
has_suffix (const char *text, const char *suffix)
{
  return strlen (text) >= strlen (suffix)
         && strcmp (text + strlen (text) - strlen (suffix), suffix) == 0;
}

/* Not through stdio: a child forked meanwhile would write the buffer again when it exits. */
static int
write_all (int fd, const char *start, const char *end)
{
  while (start < end)
    {
      ssize_t length = write (fd, start, (size_t)(end - start));

      if (length < 0 && errno != EINTR)
        return errno;
      start += length > 0 ? length : 0;
    }
  return 0;
}

/* Returns 0 or an errno. */
static int
write_lines (MspmonSnapshot *snapshot, int fd, int64_t rank)
{
  char *chunk = malloc (CHUNK_BYTES + 2 * MSPMON_MAX_LINE_BYTES);
  char *end = chunk;
  MspmonRecord record;
  int cause = chunk != NULL ? 0 : ENOMEM;

  while (cause == 0 && mspmon_snapshot_next (snapshot, &record))
    {
      end = mspmon_jsonl_record (end, &record);
      if (end - chunk < CHUNK_BYTES)
        continue;
      cause = write_all (fd, chunk, end);
      end = chunk;
    }
  if (cause == 0 && snapshot->counts.dropped > 0)
    end = mspmon_jsonl_dropped (end, snapshot->counts.dropped);
  if (cause == 0)
    cause = write_all (fd, chunk, mspmon_jsonl_rank (end, rank, snapshot->device_bits));
  free (chunk);
  return cause;
}

static int
save_lines (MspmonSnapshot *snapshot, const char *path, int64_t rank)
{
  MspmonStagedFile file;
  int cause = mspmon_staged_file_create (&file, path);

  if (cause != 0)
    return cause;

  int fd = open (file.temporary_path, O_WRONLY | O_CLOEXEC);
  cause = fd >= 0 ? write_lines (snapshot, fd, rank) : errno;
  if (fd >= 0 && close (fd) != 0 && cause == 0)
    cause = errno;
  if (cause == 0)
    return mspmon_staged_file_commit (&file);
  mspmon_staged_file_discard (&file);
  return cause;
}

/* Returns NULL or the cause of failure. */
static const char *
save_workbook (MspmonSnapshot *snapshot, const char *path, MspmonKind kinds)
{
  const char *cause = NULL;
  MspmonWorkbook *workbook = mspmon_workbook_new (path, kinds, MSPMON_SHEET_ROWS, &cause);
  MspmonRecord record;

  if (workbook == NULL)
    return cause;
  while (mspmon_snapshot_next (snapshot, &record))
    mspmon_workbook_add (workbook, &record);
  return mspmon_workbook_finish (workbook, &cause) ? NULL : cause;
}

MspmonStatus
mspmon_save_snapshot (MspmonSnapshot *snapshot, const char *path, MspmonKind kinds, int64_t rank)
{
  bool is_lines = has_suffix (path, ".jsonl");
  char full_path[PATH_MAX];
  const char *cause = NULL;

  /* One that is cut here is too long to be staged, and fails there. */
  snprintf (full_path, sizeof full_path, "%s%s", path,
            is_lines || has_suffix (path, ".xlsx") ? "" : ".xlsx");
  if (is_lines)
    {
      int number = save_lines (snapshot, full_path, rank);

      cause = number != 0 ? strerror (number) : NULL;
    }
  else
    cause = save_workbook (snapshot, full_path, kinds);
  if (cause != NULL)
    return mspmon_fail (MSPMON_ERROR_SYSTEM, "%s could not be written: %s", full_path, cause);
  return MSPMON_OK;
}
