/* Inside the JSON scanner: one value, from bytes in memory to nodes. */
#pragma once

#include "core/parse/json.h"
#include "core/parse/simd.h"
#include "core/parse/tally.h"
#include "core/parse/window.h"

/* A token that fails this near the window's end may only have been cut by it. */
#define MSP_JSON_LONGEST_WORD sizeof "-Infinity"

typedef enum {
  MSP_JSON_CUT_SHORT,
  MSP_JSON_BAD_RECORD,
  MSP_JSON_GARBAGE,
  MSP_JSON_RAW_QUOTE,
  MSP_JSON_RAW_CONTROL,
  MSP_JSON_BAD_ESCAPE,
  MSP_JSON_NON_FINITE,
  MSP_JSON_TRAILING_COMMA,
  MSP_JSON_MISSING_COMMA,
  MSP_JSON_UNREAD,
  MSP_JSON_N_DAMAGES,
} MspJsonDamage;

typedef enum {
  MSP_JSON_PARSED,
  MSP_JSON_INCOMPLETE, /* the window ends inside the value */
  MSP_JSON_BROKEN,
  MSP_JSON_TOO_DEEP,
  MSP_JSON_TOO_BIG,
} MspJsonOutcome;

/* Where a string stands, which says what may follow its closing quote. */
typedef enum {
  MSP_JSON_AT_TOP,
  MSP_JSON_IN_ARRAY,
  MSP_JSON_IN_OBJECT,
  MSP_JSON_AS_KEY,
} MspJsonPlace;

typedef struct {
  MspWindow *window;
  MspJsonNode *nodes;
  gsize node_capacity;
  guint64 max_nodes;

  /* Of the last value. */
  const char *stop;        /* its end, or where parsing failed */
  const char *first_guess; /* the first quote that was taken for part of a string, or NULL */
  gboolean has_escaped_keys;
  gboolean was_repaired;
  gboolean saw_end; /* a repair looked ahead as far as the window's end */
  MspTally repairs[MSP_JSON_N_DAMAGES];
} MspJsonParser;

/* Parses the value at the start of the window, which it neither advances nor extends. */
MspJsonOutcome msp_json_parse_value (MspJsonParser *self, MspJsonPlace place, guint64 max_depth);

/* Whether the container at @at is strict JSON with no escapes in its keys. It needs no window, only
 * the padding of one. The nodes before @first_node are kept, but may move. */
gboolean msp_json_parse_flawless (MspJsonParser *self, const char *at, gsize first_node,
                                  guint64 max_depth);

/* How much of a broken value parsed beyond doubt. What is nested there is no record. */
gsize msp_json_sound_bytes (const MspJsonParser *self);

/* The length of the bare `inf` or `NaN` at @at, in any spelling, or 0. */
gsize msp_json_non_finite_length (const char *at);

/* Finds the closing quote of a string that may hold raw quotes, line breaks or backslashes.
 * @at is its first byte. NULL, with @self->stop set, if there is none to be trusted. */
const char *msp_json_repair_string (MspJsonParser *self, const char *at, MspJsonPlace place,
                                    guint8 *has_escapes);

/* Resolves the escapes of @text, which are valid, into @out: @text.length bytes apart from it. */
gsize msp_json_unescape (MspSlice text, char *out);

/* These pass over damage at the start of @window, and return FALSE if the input ends first.
 * They stop before the next record or the array's `]`, before the next `,` or `}` of the object,
 * and before the next line that opens a value. No record starts within the first @sound_bytes. */
gboolean msp_json_resync_array (MspWindow *window, gsize sound_bytes);
gboolean msp_json_resync_object (MspWindow *window);
gboolean msp_json_resync_top (MspWindow *window);

static inline void
msp_json_note_repair (MspJsonParser *self, MspJsonDamage damage, const char *at)
{
  msp_tally_add (&self->repairs[damage], 1, msp_window_offset (self->window, at));
}

static inline gboolean
msp_json_is_space (char c)
{
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline const char *
msp_json_skip_space (const char *at)
{
  /* Writers put one blank after a comma or colon, or none. */
  if (*at == ' ')
    at++;
  while (G_UNLIKELY ((guchar)*at <= ' ') && msp_json_is_space (*at))
    at++;
  return at;
}

/* The first quote, backslash or control character from @at on. */
static inline const char *
msp_json_find_special (const char *at)
{
  for (;; at += MSP_BLOCK_BYTES)
    {
      MspBlock block = msp_block_load (at);
      guint64 mask = msp_block_mask (msp_block_equal (block, '"') | msp_block_equal (block, '\\')
                                     | msp_block_control (block));

      if (mask != 0)
        return at + msp_mask_first (mask);
    }
}

/* What each one-letter escape stands for; 0 for other bytes. */
extern const char msp_json_escapes[256];

/* The length of the escape whose backslash is at @at, or 0 if it is none. */
static inline gsize
msp_json_escape_length (const char *at)
{
  if (G_LIKELY (msp_json_escapes[(guchar)at[1]] != 0))
    return 2;
  return at[1] == 'u' && g_ascii_isxdigit (at[2]) && g_ascii_isxdigit (at[3])
                 && g_ascii_isxdigit (at[4]) && g_ascii_isxdigit (at[5])
             ? 6
             : 0;
}
