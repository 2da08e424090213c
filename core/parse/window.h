/* The part of a stream that a parser is working on. A byte order mark is dropped and UTF-16 becomes
 * UTF-8. GCharsetConverter would give up at a lone surrogate or an odd last byte. */
#pragma once

#include "core/base/diagnostics.h"

#include <gio/gio.h>

/* NULs after the last byte: they stop every scanning loop, and let a block load overshoot. */
#define MSP_WINDOW_PADDING 32

typedef enum {
  MSP_UNICODE_UNMARKED,
  MSP_UNICODE_UTF8,
  MSP_UNICODE_UTF16_LE,
  MSP_UNICODE_UTF16_BE,
} MspUnicodeForm;

typedef struct {
  char *next; /* the first unread byte; the parser advances it */
  char *end;
  gboolean at_end; /* nothing follows @end */
  MspUnicodeForm form;
  GError *error; /* why the input ended early */

  GInputStream *stream;
  char *buffer;
  gsize capacity;
  guint64 dropped_bytes; /* before @buffer */
  guint mark_bytes;
  gboolean has_started;
  gboolean is_refused; /* @error is ours; one from the stream already names its file */
  GByteArray *undecoded;
} MspWindow;

void msp_window_init (MspWindow *self, GInputStream *stream);
void msp_window_clear (MspWindow *self);

/* Reads on, which may move the unread bytes. It at least doubles them, so parsing a big record
 * afresh after each call takes linear time. FALSE if the end had been reached before. */
gboolean msp_window_extend (MspWindow *self);

static inline gsize
msp_window_unread (const MspWindow *self)
{
  return (gsize)(self->end - self->next);
}

/* Whether @length unread bytes are there, after reading on as needed. */
static inline gboolean
msp_window_require (MspWindow *self, gsize length)
{
  while (msp_window_unread (self) < length)
    if (!msp_window_extend (self))
      return FALSE;
  return TRUE;
}

/* Reads until @length bytes are unread or the input ends, and little more. */
void msp_window_fill (MspWindow *self, gsize length);

/* Makes the first @length unread bytes the whole of @piece, by trading buffers with it. @piece is
 * all zeros or an earlier piece, and has no stream. */
void msp_window_split (MspWindow *self, gsize length, MspWindow *piece);

/* Makes the last @length bytes that were split off unread again. */
void msp_window_put_back (MspWindow *self, const char *bytes, gsize length);

/* How many bytes of UTF-8 come before the unread ones. */
static inline guint64
msp_window_position (const MspWindow *self)
{
  return self->dropped_bytes + (guint64)(self->next - self->buffer);
}

/* Where @at lies in the file. In UTF-16 it is exact as long as the text before is ASCII. */
guint64 msp_window_offset (const MspWindow *self, const char *at);

/* Ends the input here with an MSP_ERROR_LIMIT: @what passes the limit called @limit_name. */
void msp_window_refuse (MspWindow *self, const char *what, const char *limit_name, guint64 limit);

/* Propagates a passed limit, and reports any other failure of the stream. */
gboolean msp_window_finish (MspWindow *self, MspDiagnostics *diagnostics, const char *path,
                            GError **error);
