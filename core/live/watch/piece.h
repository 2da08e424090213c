/* What one process writes for one capture: a profiler's folder, or a trace file. */
#pragma once

#include <glib.h>

typedef enum {
  MSP_PIECE_COLLECTING, /* there is no whole profiler_info.json yet */
  MSP_PIECE_RAW,        /* collected, and its parser has not started, if it ever will */
  MSP_PIECE_PARSING,    /* files that its settings promise are missing */
  MSP_PIECE_UNMARKED,   /* nothing is missing, but nothing says that the parser has ended */
  MSP_PIECE_MARKED,     /* the parser has ended, well or badly */
  MSP_PIECE_TRACE,      /* one file, whose own ending shows whether it is whole */
} MspPieceStage;

/* What listing it shows. */
typedef struct {
  MspPieceStage stage;
  gint64 stamp; /* changes with any name, size or time of the files that matter */
  gint64 size_bytes;
  gint64 modified_ns;
} MspPieceLook;

/* What reading it shows. Numbers that are unknown are null. */
typedef struct {
  gboolean is_usable;
  gboolean is_cut;
  gint32 rank;
  gint32 last_rank; /* the same, unless it holds several */
  gint32 world_size;
  gint32 first_step;
  gint32 last_step;
  gint64 seat;     /* two pieces of one capture never have the same */
  gint64 start_ns; /* this and the next are the files' time if the profile has none */
  gint64 end_ns;
} MspPieceFacts;

typedef struct {
  char *path; /* relative to the watched folder */
  MspPieceLook look;
  MspPieceFacts facts;
} MspPiece;

void msp_piece_free (MspPiece *self);

/* Calls @found with the relative path of each piece below @dir. FALSE, with errno, if @dir itself
 * cannot be listed. */
typedef void (*MspPieceFunc) (const char *path, gpointer data);
gboolean msp_pieces_find (const char *dir, MspPieceFunc found, gpointer data);

/* FALSE if it is gone. */
gboolean msp_piece_look (const char *dir, const char *path, MspPieceLook *look);

/* Equal for the pieces that one process writes, as far as their paths tell. */
guint msp_piece_writer (const char *path);

/* The paths of @pieces (MspPiece) under @dir. */
char **msp_pieces_paths (const GPtrArray *pieces, const char *dir);

/* The word for it in index.json. */
const char *msp_piece_stage_name (MspPieceStage stage);
