/* A piece of a parser's buffer. It does not end in NUL. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  const char *data;
  gsize length;
} MspSlice;

static inline MspSlice
msp_slice (const char *text)
{
  return (MspSlice){ text, strlen (text) };
}

/* With a literal, the compiler turns these into a length test and a word comparison. */
static inline gboolean
msp_slice_is (MspSlice slice, const char *text)
{
  return slice.length == strlen (text) && memcmp (slice.data, text, strlen (text)) == 0;
}

static inline gboolean
msp_slice_has_prefix (MspSlice slice, const char *prefix)
{
  return slice.length >= strlen (prefix) && memcmp (slice.data, prefix, strlen (prefix)) == 0;
}

static inline char *
msp_slice_dup (MspSlice slice)
{
  return slice.length > 0 ? g_strndup (slice.data, slice.length) : g_strdup ("");
}

static inline gboolean
msp_slice_equal (MspSlice a, MspSlice b)
{
  return a.length == b.length && (a.length == 0 || memcmp (a.data, b.data, a.length) == 0);
}

/* Without the blanks and tabs at both ends. */
static inline MspSlice
msp_slice_trim (MspSlice slice)
{
  while (slice.length > 0
         && (slice.data[slice.length - 1] == ' ' || slice.data[slice.length - 1] == '\t'))
    slice.length--;
  while (slice.length > 0 && (slice.data[0] == ' ' || slice.data[0] == '\t'))
    slice = (MspSlice){ slice.data + 1, slice.length - 1 };
  return slice;
}
