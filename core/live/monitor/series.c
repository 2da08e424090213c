#include "core/live/monitor/series.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A network file system can show the end of a file after it has shown the next file. */
#define KEPT_READ_FILES 2
/* A file that is open can still be read once the writer has deleted it. */
#define OPENED_AHEAD 8

typedef struct {
  MspLines lines;
  gboolean is_rotated;
  off_t offset;
} File;

static void
file_free (gpointer data)
{
  msp_lines_clear (&((File *)data)->lines);
  g_free (data);
}

MspSeries *
msp_series_new (MspInlet *inlet, const char *name, gint32 rank)
{
  MspSeries *self = g_new0 (MspSeries, 1);

  msp_feed_init (&self->feed, inlet, name, rank);
  return self;
}

void
msp_series_free (MspSeries *self)
{
  g_queue_clear_full (&self->unread, file_free);
  g_queue_clear_full (&self->read, file_free);
  msp_feed_clear (&self->feed);
  g_free (self);
}

static gboolean
ensure_open (File *file)
{
  if (file->lines.descriptor < 0)
    file->lines.descriptor = open (file->lines.name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  return file->lines.descriptor >= 0;
}

static void
open_ahead (MspSeries *self)
{
  GList *link = self->unread.head;

  for (guint i = 0; i < OPENED_AHEAD && link != NULL; i++, link = link->next)
    ensure_open (link->data);
}

/* The names of a series differ only in their times, and most files are newer than all others. */
static void
queue_unread (MspSeries *self, File *file)
{
  GList *before = self->unread.tail;

  while (before != NULL && strcmp (((File *)before->data)->lines.name, file->lines.name) > 0)
    before = before->prev;
  g_queue_insert_after (&self->unread, before, file);
  open_ahead (self);
}

void
msp_series_add (MspSeries *self, const char *path, gboolean is_rotated)
{
  File *file = g_new0 (File, 1);

  msp_lines_init (&file->lines, path, -1);
  file->is_rotated = is_rotated;
  queue_unread (self, file);
}

static void
start_over (MspSeries *self, File *file)
{
  msp_feed_end_lines (&self->feed, &file->lines);
  file->lines.line_count = 0;
  file->offset = 0;
}

static gboolean
has_more (MspSeries *self, File *file)
{
  struct stat own;
  struct stat named;

  if (fstat (file->lines.descriptor, &own) != 0 || own.st_size > file->offset)
    return TRUE;

  gboolean is_replaced = stat (file->lines.name, &named) == 0 && named.st_ino != own.st_ino;

  if (file->is_rotated ? !is_replaced : !is_replaced && own.st_size == file->offset)
    return FALSE;
  if (!file->is_rotated)
    start_over (self, file);
  close (file->lines.descriptor);
  file->lines.descriptor = -1;
  if (ensure_open (file))
    lseek (file->lines.descriptor, file->offset, SEEK_SET);
  return TRUE;
}

void
msp_series_refresh (MspSeries *self)
{
  for (guint count = self->read.length; count > 0; count--)
    {
      File *file = g_queue_pop_head (&self->read);

      if (has_more (self, file))
        queue_unread (self, file);
      else
        g_queue_push_tail (&self->read, file);
    }
}

static void
lose_file (MspSeries *self, File *file, int error_number)
{
  g_autofree char *place = g_strdup_printf ("%s (%s)", file->lines.name, g_strerror (error_number));

  msp_followed_job_lose (self->feed.inlet->job, MSP_LOSS_FILES, 1, place);
  file_free (file);
}

void
msp_series_read (MspSeries *self)
{
  File *file = g_queue_peek_head (&self->unread);
  gssize size = ensure_open (file) ? msp_feed_read (&self->feed, &file->lines) : -1;
  int error_number = errno;

  file->offset += MAX (size, 0);
  if (size > 0 || (size < 0 && error_number == EINTR))
    return;

  g_queue_pop_head (&self->unread);
  if (size < 0)
    lose_file (self, file, error_number);
  else
    g_queue_push_tail (&self->read, file);
  open_ahead (self);
  if (self->read.length <= KEPT_READ_FILES)
    return;

  File *oldest = g_queue_pop_head (&self->read);

  if (has_more (self, oldest))
    {
      queue_unread (self, oldest);
      return;
    }
  msp_feed_end_lines (&self->feed, &oldest->lines);
  file_free (oldest);
}

void
msp_series_finish (MspSeries *self)
{
  for (GList *link = self->read.head; link != NULL; link = link->next)
    msp_feed_end_lines (&self->feed, &((File *)link->data)->lines);
}
