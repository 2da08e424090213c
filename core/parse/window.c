#include "core/parse/window.h"

#include "core/base/error-text.h"
#include "core/base/input-limits.h"

#include <string.h>

/* Small enough to stay in the second-level cache between the read and the scan. */
#define INITIAL_CAPACITY ((gsize)64 << 10)
#define UTF16_READ_BYTES 16384
#define FORM_SAMPLE_BYTES 4

static void
set_end (MspWindow *self, char *end)
{
  self->end = end;
  memset (end, 0, MSP_WINDOW_PADDING);
}

void
msp_window_init (MspWindow *self, GInputStream *stream)
{
  *self = (MspWindow){ .stream = g_object_ref (stream), .capacity = INITIAL_CAPACITY };
  self->next = self->buffer = g_malloc (self->capacity + MSP_WINDOW_PADDING);
  set_end (self, self->buffer);
}

void
msp_window_clear (MspWindow *self)
{
  g_clear_object (&self->stream);
  g_clear_error (&self->error);
  g_clear_pointer (&self->buffer, g_free);
  g_clear_pointer (&self->undecoded, g_byte_array_unref);
}

static gboolean
is_utf16 (const MspWindow *self)
{
  return self->form == MSP_UNICODE_UTF16_LE || self->form == MSP_UNICODE_UTF16_BE;
}

/* Moves the unread bytes to the front, and leaves at least @room after them. */
static void
make_room (MspWindow *self, gsize room)
{
  gsize unread = msp_window_unread (self);

  self->dropped_bytes += (guint64)(self->next - self->buffer);
  if (self->next != self->buffer)
    memmove (self->buffer, self->next, unread);
  if (unread + room > self->capacity)
    {
      self->capacity = MAX (unread + room, 2 * self->capacity);
      self->buffer = g_realloc (self->buffer, self->capacity + MSP_WINDOW_PADDING);
    }
  self->next = self->buffer;
  self->end = self->buffer + unread;
}

static gsize
read_some (MspWindow *self, void *into, gsize room)
{
  gssize length = g_input_stream_read (self->stream, into, room, NULL, &self->error);

  self->at_end = length <= 0;
  return self->at_end ? 0 : (gsize)length;
}

static gunichar
utf16_unit (const MspWindow *self, gsize index)
{
  const guint8 *bytes = self->undecoded->data + index;

  return self->form == MSP_UNICODE_UTF16_LE ? bytes[0] | bytes[1] << 8 : bytes[0] << 8 | bytes[1];
}

static void
decode_utf16 (MspWindow *self)
{
  gsize length = self->undecoded->len;
  gsize i = 0;

  make_room (self, 2 * length);
  for (; i + 2 <= length; i += 2)
    {
      gunichar character = utf16_unit (self, i);

      if ((character & 0xfc00) == 0xd800)
        {
          if (i + 4 > length)
            break;
          if ((utf16_unit (self, i + 2) & 0xfc00) == 0xdc00)
            {
              i += 2;
              character = 0x10000 + ((character & 0x3ff) << 10) + (utf16_unit (self, i) & 0x3ff);
            }
        }
      self->end +=
          g_unichar_to_utf8 (g_unichar_validate (character) ? character : 0xfffd, self->end);
    }
  g_byte_array_remove_range (self->undecoded, 0, (guint)i);
}

static void
read_once (MspWindow *self, gsize max_bytes)
{
  if (is_utf16 (self))
    {
      guint8 bytes[UTF16_READ_BYTES];

      g_byte_array_append (self->undecoded, bytes, (guint)read_some (self, bytes, sizeof bytes));
      decode_utf16 (self);
    }
  else
    self->end += read_some (self, self->end,
                            MIN (max_bytes, self->capacity - (gsize)(self->end - self->buffer)));
}

/* Both formats start with ASCII, so the NULs give away UTF-16 that has no mark. */
static void
detect_form (MspWindow *self)
{
  static const struct {
    const char *mark;
    MspUnicodeForm form;
  } marks[] = {
    { "\xef\xbb\xbf", MSP_UNICODE_UTF8 },
    { "\xff\xfe", MSP_UNICODE_UTF16_LE },
    { "\xfe\xff", MSP_UNICODE_UTF16_BE },
  };
  const char *head = self->next;

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (g_str_has_prefix (head, marks[i].mark))
      {
        self->form = marks[i].form;
        self->mark_bytes = (guint)strlen (marks[i].mark);
        return;
      }
  if (msp_window_unread (self) < FORM_SAMPLE_BYTES)
    return;
  if (head[0] && !head[1] && head[2] && !head[3])
    self->form = MSP_UNICODE_UTF16_LE;
  else if (!head[0] && head[1] && !head[2] && head[3])
    self->form = MSP_UNICODE_UTF16_BE;
}

static void
start (MspWindow *self)
{
  self->has_started = TRUE;
  while (!self->at_end && msp_window_unread (self) < FORM_SAMPLE_BYTES)
    read_once (self, G_MAXSIZE);
  set_end (self, self->end);
  detect_form (self);
  self->end -= self->mark_bytes;
  if (self->mark_bytes > 0)
    memmove (self->next, self->next + self->mark_bytes, msp_window_unread (self));
  if (is_utf16 (self))
    {
      self->undecoded = g_byte_array_new ();
      g_byte_array_append (self->undecoded, (guint8 *)self->next, (guint)msp_window_unread (self));
      self->end = self->next;
      decode_utf16 (self);
    }
}

gboolean
msp_window_extend (MspWindow *self)
{
  gsize unread = msp_window_unread (self);
  gsize wanted = MAX (2 * unread, 1);

  if (self->at_end)
    return FALSE;
  make_room (self, wanted - unread);
  if (!self->has_started)
    start (self);
  while (!self->at_end && msp_window_unread (self) < wanted)
    read_once (self, G_MAXSIZE);
  set_end (self, self->end);
  return TRUE;
}

void
msp_window_fill (MspWindow *self, gsize length)
{
  if (self->at_end || msp_window_unread (self) >= length)
    return;
  make_room (self, length - msp_window_unread (self));
  if (!self->has_started)
    start (self);
  while (!self->at_end && msp_window_unread (self) < length)
    read_once (self, length - msp_window_unread (self));
  set_end (self, self->end);
}

void
msp_window_split (MspWindow *self, gsize length, MspWindow *piece)
{
  char *cut = self->next + length;
  gsize rest = (gsize)(self->end - cut);
  char *buffer = piece->buffer;
  gsize capacity = piece->capacity;

  if (capacity < self->capacity)
    {
      g_free (buffer);
      capacity = self->capacity;
      buffer = g_malloc (capacity + MSP_WINDOW_PADDING);
    }
  memcpy (buffer, cut, rest);
  *piece = (MspWindow){
    .next = self->next, .at_end = TRUE, .buffer = self->buffer, .capacity = self->capacity
  };
  set_end (piece, cut);

  self->dropped_bytes += (guint64)(cut - self->buffer);
  self->next = self->buffer = buffer;
  self->capacity = capacity;
  set_end (self, buffer + rest);
}

void
msp_window_put_back (MspWindow *self, const char *bytes, gsize length)
{
  make_room (self, length);
  memmove (self->next + length, self->next, msp_window_unread (self));
  memcpy (self->next, bytes, length);
  self->dropped_bytes -= length;
  set_end (self, self->end + length);
}

guint64
msp_window_offset (const MspWindow *self, const char *at)
{
  guint64 decoded = self->dropped_bytes + (guint64)(at - self->buffer);

  return self->mark_bytes + (is_utf16 (self) ? 2 * decoded : decoded);
}

void
msp_window_refuse (MspWindow *self, const char *what, const char *limit_name, guint64 limit)
{
  g_autofree char *place =
      g_strdup_printf ("%s at byte %" G_GUINT64_FORMAT, what, msp_window_offset (self, self->next));

  g_clear_error (&self->error);
  msp_error_say_limit (&self->error, place, limit_name, limit);
  self->at_end = TRUE;
  self->is_refused = TRUE;
  set_end (self, self->next);
}

gboolean
msp_window_finish (MspWindow *self, MspDiagnostics *diagnostics, const char *path, GError **error)
{
  if (self->error == NULL)
    return TRUE;
  if (g_error_matches (self->error, MSP_ERROR, MSP_ERROR_LIMIT))
    {
      g_propagate_error (error, g_error_copy (self->error));
      if (self->is_refused && path != NULL)
        g_prefix_error (error, "%s: ", path);
      return FALSE;
    }
  msp_diagnostics_add (
      diagnostics, MSP_DIAGNOSTIC_DAMAGE, "stream.failed", path,
      MSP_FIELDS ({ "offset", msp_int ((gint64)msp_window_offset (self, self->end)) },
                  { "cause", msp_text (self->error->message) }));
  return TRUE;
}
