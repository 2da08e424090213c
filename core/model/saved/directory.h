/* An open saved model, with its columns matched by name to those of this release. */
#pragma once

#include "core/model/saved/format.h"

typedef struct {
  int table;          /* -1 if this release lacks it */
  int position;       /* in the table; -1 if this release lacks the table or the column */
  guint8 *labels;     /* of an enum: ours for each of theirs, and 0 for one that we lack */
  guint label_count;  /* counting the null */
  gboolean is_stored; /* some profile has a piece of it */
  char *name;         /* `table.column` */
} MspSavedColumn;

typedef struct {
  GVariant *facts;
  guint64 offset; /* of its texts, which its pieces follow */
  guint64 text_bytes;
  guint64 text_checksum;
  GVariant *piece_list;
  const MspSavedPiece *pieces;
  gsize piece_count;
} MspSavedEntry;

struct MspSaved {
  char *name;
  int descriptor; /* -1 if it is in @bytes */
  GBytes *bytes;
  guint64 size_bytes;
  gboolean ignores_checksums;
  GVariant *about;
  GArray *columns; /* MspSavedColumn */
  GArray *entries; /* MspSavedEntry */
};

/* The file is never mapped: one that shrinks is then an error here, and not a SIGBUS anywhere. */
gboolean msp_saved_read (const MspSaved *self, guint64 offset, void *to, gsize size_bytes,
                         GError **error);

gboolean msp_saved_compare_checksums (const MspSaved *self, const char *part, guint64 found,
                                      guint64 stated, GError **error);
