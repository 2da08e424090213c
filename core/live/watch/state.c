#include "core/live/watch/state.h"

#include "core/base/error-text.h"
#include "core/report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STATE_VERSION 1
/* In place of a capture's number. */
#define PASSED_OVER (-1)

#define PIECE_COLUMNS                                                                              \
  "path, capture, is_folder, stamp, size_bytes, modified_ns, is_usable, rank, last_rank, "         \
  "world_size, first_step, last_step, seat, start_ns, end_ns"

static const char schema[] =
    "BEGIN;"
    "CREATE TABLE watched (dir TEXT NOT NULL);"
    "CREATE TABLE captures (number INTEGER PRIMARY KEY, start_ns INTEGER NOT NULL,"
    " has_report INTEGER NOT NULL, entry TEXT NOT NULL);"
    "CREATE INDEX captures_by_time ON captures (start_ns);"
    "CREATE TABLE pieces (path TEXT PRIMARY KEY, capture INTEGER, is_folder INTEGER,"
    " stamp INTEGER, size_bytes INTEGER, modified_ns INTEGER, is_usable INTEGER, rank INTEGER,"
    " last_rank INTEGER, world_size INTEGER, first_step INTEGER, last_step INTEGER, seat INTEGER,"
    " start_ns INTEGER, end_ns INTEGER) WITHOUT ROWID;"
    "CREATE INDEX pieces_by_capture ON pieces (capture);"
    "INSERT INTO watched VALUES ('');"
    "PRAGMA user_version = " G_STRINGIFY (STATE_VERSION) "; COMMIT;";

struct MspWatchState {
  char *path;
  int lock;
  sqlite3 *database;
  char *failure;
};

typedef sqlite3_stmt Statement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Statement, sqlite3_finalize)

static void
note_result (MspWatchState *self, int code)
{
  if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && self->failure == NULL)
    self->failure = g_strdup (sqlite3_errmsg (self->database));
}

/* @values are borrowed until the statement is finalised. NULL after any failure. */
static Statement *
prepare (MspWatchState *self, const char *sql, const MspCell *values, guint n_values)
{
  Statement *statement = NULL;

  if (self->failure == NULL)
    note_result (self, sqlite3_prepare_v2 (self->database, sql, -1, &statement, NULL));
  for (guint i = 0; statement != NULL && i < n_values; i++)
    if (values[i].type == MSP_TYPE_TEXT)
      sqlite3_bind_text (statement, (int)i + 1, values[i].as.text, -1, SQLITE_STATIC);
    else if (values[i].type != MSP_TYPE_NULL)
      sqlite3_bind_int64 (statement, (int)i + 1, values[i].as.integer);
  return statement;
}

#define VALUES(...)                                                                                \
  (const MspCell[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const MspCell[]){ __VA_ARGS__ }))

static gboolean
next_row (MspWatchState *self, Statement *statement)
{
  int code = statement != NULL ? sqlite3_step (statement) : SQLITE_DONE;

  note_result (self, code);
  return code == SQLITE_ROW;
}

/* Runs any statement. Returns its first value, or 0. */
static gint64
run (MspWatchState *self, const char *sql, const MspCell *values, guint n_values)
{
  g_autoptr (Statement) statement = prepare (self, sql, values, n_values);

  return next_row (self, statement) ? sqlite3_column_int64 (statement, 0) : 0;
}

static const char *
text_at (Statement *statement, int column)
{
  const char *text = (const char *)sqlite3_column_text (statement, column);

  return text != NULL ? text : "";
}

gboolean
msp_watch_state_check (const MspWatchState *self, GError **error)
{
  if (self->failure != NULL)
    msp_error_say (
        error, MSP_ERROR_OUTPUT, "watch.state-failed",
        MSP_FIELDS ({ "path", msp_text (self->path) }, { "cause", msp_text (self->failure) }));
  return self->failure == NULL;
}

/* The first lock ends with the watcher. Its children inherit the second, so that what is left of a
 * killed watcher is gone before the next one writes. */
static gboolean
take_lock (MspWatchState *self, const char *output_dir, GError **error)
{
  g_autofree char *path = g_build_filename (output_dir, ".lock", NULL);
  struct flock own = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 1 };
  struct flock inherited = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 1, .l_len = 1 };

  if (g_mkdir_with_parents (output_dir, 0777) != 0)
    return msp_output_fail (output_dir, g_strerror (errno), error);
  self->lock = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (self->lock < 0)
    return msp_output_fail (path, g_strerror (errno), error);
  if (fcntl (self->lock, F_SETLK, &own) == 0 && fcntl (self->lock, F_OFD_SETLKW, &inherited) == 0)
    return TRUE;
  if (errno == EAGAIN || errno == EACCES)
    msp_error_say (error, MSP_ERROR_OUTPUT, "watch.locked",
                   MSP_FIELDS ({ "path", msp_text (output_dir) }));
  else
    msp_error_say (
        error, MSP_ERROR_OUTPUT, "watch.no-locks",
        MSP_FIELDS ({ "path", msp_text (path) }, { "cause", msp_text (g_strerror (errno)) }));
  return FALSE;
}

static gboolean
check_version (MspWatchState *self, GError **error)
{
  gint64 version = run (self, "PRAGMA user_version", NULL, 0);

  if (version == 0 && self->failure == NULL)
    note_result (self, sqlite3_exec (self->database, schema, NULL, NULL, NULL));
  if (version > STATE_VERSION)
    msp_error_say (
        error, MSP_ERROR_OUTPUT, "watch.state-newer",
        MSP_FIELDS ({ "path", msp_text (self->path) }, { "version", msp_int (version) }));
  return version <= STATE_VERSION;
}

/* Paths are stored relative to the folder, which may therefore be moved or mounted elsewhere. */
static gboolean
claim_folder (MspWatchState *self, const char *watched_dir, GError **error)
{
  g_autoptr (Statement) statement = prepare (self, "SELECT dir FROM watched", NULL, 0);
  g_autofree char *earlier = g_strdup (next_row (self, statement) ? text_at (statement, 0) : "");
  g_autofree char *absolute = g_canonicalize_filename (watched_dir, NULL);
  g_autofree char *real_earlier = realpath (earlier, NULL);
  g_autofree char *real = realpath (absolute, NULL);

  sqlite3_reset (statement);
  if (real_earlier != NULL && g_strcmp0 (real, real_earlier) != 0
      && msp_watch_state_last_number (self) > 0)
    {
      msp_error_say (error, MSP_ERROR_USAGE, "watch.other-folder",
                     MSP_FIELDS ({ "path", msp_text (self->path) }, { "dir", msp_text (earlier) }));
      return FALSE;
    }
  run (self, "UPDATE watched SET dir = ?1 WHERE dir != ?1", VALUES (msp_text (absolute)));
  return TRUE;
}

MspWatchState *
msp_watch_state_open (const char *output_dir, const char *watched_dir, GError **error)
{
  g_autoptr (MspWatchState) self = g_new0 (MspWatchState, 1);
  g_autofree char *absolute = output_dir ? g_canonicalize_filename (output_dir, NULL) : NULL;

  self->lock = -1;
  self->path = absolute ? g_build_filename (absolute, "state.db", NULL) : g_strdup (":memory:");
  if (output_dir != NULL && !take_lock (self, output_dir, error))
    return NULL;

  /* Our lock stands in for SQLite's own, which network file systems often get wrong. */
  note_result (self, sqlite3_open_v2 (self->path, &self->database,
                                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, "unix-none"));
  run (self, "PRAGMA cache_size = -256", NULL, 0);
  if (!check_version (self, error) || !claim_folder (self, watched_dir, error))
    return NULL;
  run (self, "DELETE FROM pieces WHERE capture = ?", VALUES (msp_int (PASSED_OVER)));
  return msp_watch_state_check (self, error) ? g_steal_pointer (&self) : NULL;
}

void
msp_watch_state_free (MspWatchState *self)
{
  sqlite3_close (self->database);
  if (self->lock >= 0)
    close (self->lock);
  g_free (self->failure);
  g_free (self->path);
  g_free (self);
}

gint64
msp_watch_state_last_number (MspWatchState *self)
{
  return run (self, "SELECT max(number) FROM captures", NULL, 0);
}

static gint32
number_at (Statement *statement, int column)
{
  return sqlite3_column_type (statement, column) == SQLITE_NULL
             ? MSP_NULL_I32
             : sqlite3_column_int (statement, column);
}

static MspPiece *
read_piece (Statement *row)
{
  MspPiece *piece = g_new (MspPiece, 1);

  *piece = (MspPiece){
    g_strdup (text_at (row, 0)),
    { sqlite3_column_int (row, 2) ? MSP_PIECE_UNMARKED : MSP_PIECE_TRACE,
      sqlite3_column_int64 (row, 3), sqlite3_column_int64 (row, 4), sqlite3_column_int64 (row, 5) },
    { sqlite3_column_int (row, 6), FALSE, number_at (row, 7), number_at (row, 8),
      number_at (row, 9), number_at (row, 10), number_at (row, 11), sqlite3_column_int64 (row, 12),
      sqlite3_column_int64 (row, 13), sqlite3_column_int64 (row, 14) },
  };
  return piece;
}

MspPiece *
msp_watch_state_find_piece (MspWatchState *self, const char *path, gint64 *number)
{
  g_autoptr (Statement) statement = prepare (
      self, "SELECT " PIECE_COLUMNS " FROM pieces WHERE path = ?", VALUES (msp_text (path)));
  gboolean is_found = next_row (self, statement);

  *number = is_found ? sqlite3_column_int64 (statement, 1) : 0;
  return is_found ? read_piece (statement) : NULL;
}

GPtrArray *
msp_watch_state_pieces (MspWatchState *self, gint64 number)
{
  GPtrArray *pieces = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_piece_free);
  g_autoptr (Statement) statement =
      prepare (self, "SELECT " PIECE_COLUMNS " FROM pieces WHERE capture = ? ORDER BY seat",
               VALUES (msp_int (number)));

  while (next_row (self, statement))
    g_ptr_array_add (pieces, read_piece (statement));
  return pieces;
}

GArray *
msp_watch_state_neighbours (MspWatchState *self, gint64 start_ns)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (Statement) statement = prepare (
      self,
      "SELECT * FROM (SELECT number FROM captures WHERE start_ns <= ?1 ORDER BY start_ns DESC"
      " LIMIT 3) UNION ALL SELECT * FROM (SELECT number FROM captures WHERE start_ns > ?1"
      " ORDER BY start_ns LIMIT 3)",
      VALUES (msp_int (start_ns)));

  while (next_row (self, statement))
    {
      gint64 number = sqlite3_column_int64 (statement, 0);

      g_array_append_val (numbers, number);
    }
  return numbers;
}

gint64
msp_watch_state_previous (MspWatchState *self, gint64 start_ns, gint64 number)
{
  return run (self,
              "SELECT number FROM captures WHERE start_ns < ? AND number != ? AND has_report"
              " ORDER BY start_ns DESC LIMIT 1",
              VALUES (msp_int (start_ns), msp_int (number)));
}

JsonObject *
msp_watch_state_entry (MspWatchState *self, gint64 number)
{
  g_autoptr (Statement) statement =
      prepare (self, "SELECT entry FROM captures WHERE number = ?", VALUES (msp_int (number)));
  g_autoptr (JsonNode) node =
      next_row (self, statement) ? json_from_string (text_at (statement, 0), NULL) : NULL;

  return node != NULL && JSON_NODE_HOLDS_OBJECT (node) ? json_node_dup_object (node) : NULL;
}

void
msp_watch_state_foreach_entry (MspWatchState *self, int limit, GFunc function, gpointer data)
{
  g_autoptr (Statement) statement =
      prepare (self,
               "SELECT entry FROM captures ORDER BY start_ns, number LIMIT -1 OFFSET"
               " CASE WHEN ?1 < 0 THEN 0 ELSE (SELECT count(*) FROM captures) - ?1 END",
               VALUES (msp_int (limit)));

  while (next_row (self, statement))
    function ((gpointer)text_at (statement, 0), data);
}

static void
put_piece (MspWatchState *self, gint64 number, const MspPiece *piece)
{
  const MspPieceFacts *facts = &piece->facts;

  run (self, "REPLACE INTO pieces (" PIECE_COLUMNS ") VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
       VALUES (msp_text (piece->path), msp_int (number),
               msp_int (piece->look.stage != MSP_PIECE_TRACE), msp_int (piece->look.stamp),
               msp_int (piece->look.size_bytes), msp_int (piece->look.modified_ns),
               msp_int (facts->is_usable), msp_int32 (facts->rank), msp_int32 (facts->last_rank),
               msp_int32 (facts->world_size), msp_int32 (facts->first_step),
               msp_int32 (facts->last_step), msp_int (facts->seat), msp_int (facts->start_ns),
               msp_int (facts->end_ns)));
}

void
msp_watch_state_put (MspWatchState *self, gint64 number, const GPtrArray *pieces, JsonObject *entry)
{
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), entry);
  g_autofree char *text = json_to_string (node, FALSE);

  run (self, "BEGIN", NULL, 0);
  for (guint i = 0; i < pieces->len; i++)
    put_piece (self, number, pieces->pdata[i]);
  run (self,
       "REPLACE INTO captures (number, start_ns, has_report, entry)"
       " SELECT ?1, min(start_ns), ?2, ?3 FROM pieces WHERE capture = ?1",
       VALUES (msp_int (number), msp_int (!json_object_get_null_member (entry, "report")),
               msp_text (text)));
  run (self,
       "DELETE FROM captures WHERE NOT has_report"
       " AND NOT EXISTS (SELECT 1 FROM pieces WHERE capture = number)",
       NULL, 0);
  run (self, "COMMIT", NULL, 0);
}

void
msp_watch_state_pass_over (MspWatchState *self, const MspPiece *piece)
{
  put_piece (self, PASSED_OVER, piece);
}

void
msp_watch_state_restamp (MspWatchState *self, const MspPiece *piece)
{
  run (self, "UPDATE pieces SET stamp = ? WHERE path = ?",
       VALUES (msp_int (piece->look.stamp), msp_text (piece->path)));
}
