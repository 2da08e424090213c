/* Small files that ask for endless work or memory. */
#pragma once

#include <glib.h>

/* A text that is @head, then @unit over and over, for about @size_bytes. */
typedef struct {
  const char *name;
  const char *head;
  const char *unit;
} Filling;

/* The ending of @path names the kind of archive. */
void bomb_fill (const char *path, Filling filling, guint64 size_bytes);

/* A workbook whose @sheet_count sheets all name one part, which is the filling. */
void bomb_fill_sheets (const char *path, Filling filling, guint64 size_bytes, guint sheet_count);

/* A kernel table, and the filling in each of @count folders beside it. */
void bomb_surround (const char *path, Filling filling, guint64 size_bytes, guint count);

/* @depth zips in each other, each holding @width copies of the next; the innermost holds the
 * filling. */
void bomb_nest (const char *path, Filling filling, guint64 size_bytes, int depth, int width);

/* A zip whose @count entries all end in the same packed megabyte. */
void bomb_overlap (const char *path, guint count);

/* An archive of @count empty files. */
void bomb_scatter (const char *path, guint64 count);
