/* A streaming JSON scanner for files of any size, which also reads what is cut short or not quite
 * JSON. Walk the outer levels with enter and next, and take each record whole:
 *
 *   if (msp_json_enter (json) == MSP_JSON_ARRAY)
 *     while (msp_json_next (json, NULL) && (event = msp_json_take (json)) != NULL)
 *       ...
 *   return msp_json_finish (json, diagnostics, path, error);
 *
 * A file may hold several top-level values, as JSONL does: go on until peek gives MSP_JSON_NONE.
 * Finishing at the top level with some of them unread is reported.
 */
#pragma once

#include "core/base/diagnostics.h"
#include "core/base/input-limits.h"
#include "core/parse/slice.h"

#include <gio/gio.h>

typedef enum {
  MSP_JSON_NONE, /* the input has ended, or cannot be read further */
  MSP_JSON_NULL, /* also bare `inf` and `NaN` */
  MSP_JSON_BOOL,
  MSP_JSON_NUMBER,
  MSP_JSON_STRING,
  MSP_JSON_ARRAY,
  MSP_JSON_OBJECT,
} MspJsonType;

/* A value is a run of nodes in document order: the node itself, then all that it contains. */
typedef struct {
  MspSlice key;  /* within an object; unescaped */
  MspSlice text; /* a scalar as written, a string without its quotes; see msp_json_text () */
  guint32 node_count;
  guint8 type; /* an MspJsonType */
  guint8 has_escapes;
  guint8 key_had_escapes;
} MspJsonNode;

/* NOLINTBEGIN(bugprone-macro-parentheses): @child is being declared */
#define MSP_JSON_FOREACH(child, parent)                                                            \
  for (const MspJsonNode *child = (parent) + 1; (child) < (parent) + (parent)->node_count;         \
       (child) += (child)->node_count)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct MspJson MspJson;

MspJson *msp_json_new (GInputStream *stream, const MspLimits *limits);
void msp_json_free (MspJson *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspJson, msp_json_free)

/* The type of the value that comes next. */
MspJsonType msp_json_peek (MspJson *self);

/* Steps into the next value if it is an array or object, else skips it. Returns its type. */
MspJsonType msp_json_enter (MspJson *self);

/* Moves to the next value of the innermost entered container; FALSE, and leaves it, at its end.
 * A value that was not read is skipped. @key, which may be NULL, is valid until the next call of
 * this or msp_json_skip (). */
gboolean msp_json_next (MspJson *self, MspSlice *key);

/* The next value, whole, valid until the scanner moves on. NULL if the input ends inside it.
 * A record of an array that cannot be repaired is counted and comes back as MSP_JSON_NULL. */
const MspJsonNode *msp_json_take (MspJson *self);

/* The one value of @line, in place of the stream's next; NULL if it holds anything else. The
 * bytes that follow it, as many as this, are overwritten during the call and then put back. */
#define MSP_JSON_LINE_PADDING 32
const MspJsonNode *msp_json_take_line (MspJson *self, char *line, gsize length);

/* Passes over the next value, whatever its size. */
void msp_json_skip (MspJson *self);

/* A scalar's text with escapes resolved, valid as long as @node. Empty for NULL and containers. */
MspSlice msp_json_text (MspJson *self, const MspJsonNode *node);

/* NULL if @object is NULL, no object, or lacks @key. */
const MspJsonNode *msp_json_member (const MspJsonNode *object, const char *key);

/* Reports what was cut, repaired or dropped, with its position, and a stream that failed.
 * FALSE only if a limit was passed. */
gboolean msp_json_finish (MspJson *self, MspDiagnostics *diagnostics, const char *path,
                          GError **error);
