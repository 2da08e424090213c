/* A saved model taken apart as docs/saved-models.md describes it, to be changed and put together
 * again with checksums that fit, as a stranger could. */
#pragma once

#include <glib.h>

#define SAMPLE_PATH SAMPLE_DIR "/job.msprof"

typedef struct {
  char *name; /* `table.column`; `texts` for a profile's texts */
  const char *type;
  guint profile;
  char *values; /* not aligned */
  gsize row_count;
  gsize size_bytes;
  guint64 *checksum; /* in the directory */
} Piece;

typedef struct {
  char *contents; /* the head and all pieces */
  gsize content_bytes;
  char *directory;
  gsize directory_bytes;
  GArray *pieces;
} Dissection;

Dissection *dissect (const char *path);
void dissection_free (Dissection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Dissection, dissection_free)

/* That of the first profile. */
Piece *find_piece (const Dissection *self, const char *name);

/* Stores as many of the low bytes of @value as the column is wide. */
void set_value (const Piece *piece, gsize row, gint64 value);

/* Replaces the first run of these bytes in the directory by another of the same length. */
#define EDIT_DIRECTORY(self, from, to) edit_directory (self, from, to, sizeof (from) - 1)
void edit_directory (Dissection *self, const char *from, const char *to, gsize length);

GBytes *assemble (Dissection *self);

/* Tries @count changes to values, and keeps those that the validator lets through. Returns how
 * many it kept. */
guint mutate_within_rules (Dissection *self, GRand *rand, guint count);

/* Writes @bytes to a new scratch file, and returns its path. */
char *write_scratch (GBytes *bytes);
