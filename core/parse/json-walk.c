/* The outer levels of the JSON scanner, which stream; json-value.c parses each record. */
#include "core/parse/json-private.h"

/* msp_json_skip () steps into containers that are longer than this. */
#define SKIP_WHOLE_BYTES ((gsize)128 << 10)

static guint64
offset (const MspJson *self)
{
  return msp_window_offset (&self->window, self->window.next);
}

static inline MspJsonPlace
current_place (const MspJson *self)
{
  if (self->closers->len == 0)
    return MSP_JSON_AT_TOP;
  return self->closers->str[self->closers->len - 1] == ']' ? MSP_JSON_IN_ARRAY : MSP_JSON_IN_OBJECT;
}

/* Gives up the rest of the input, which holds nothing whole after @at. */
static void
cut_short (MspJson *self, guint64 at)
{
  if (self->damage[MSP_JSON_CUT_SHORT].count == 0)
    msp_tally_add (&self->damage[MSP_JSON_CUT_SHORT], 1, at);
  self->window.next = self->window.end;
}

/* Passes over blanks; FALSE at the input's end. */
static inline gboolean
find_token (MspJson *self)
{
  MspWindow *window = &self->window;

  do
    window->next += msp_json_skip_space (window->next) - window->next;
  while (G_UNLIKELY (window->next == window->end) && msp_window_extend (window));
  return window->next < window->end;
}

/* Counts and passes over what cannot be read; FALSE if nothing follows it. */
static gboolean
resynchronise (MspJson *self, MspJsonDamage damage)
{
  guint64 at = offset (self);
  MspJsonPlace place = current_place (self);
  gsize sound_bytes = damage == MSP_JSON_BAD_RECORD ? msp_json_sound_bytes (&self->parser) : 0;
  gboolean goes_on = place == MSP_JSON_AT_TOP ? msp_json_resync_top (&self->window)
                     : place == MSP_JSON_IN_ARRAY
                         ? msp_json_resync_array (&self->window, sound_bytes)
                         : msp_json_resync_object (&self->window);

  if (goes_on || place == MSP_JSON_AT_TOP)
    msp_tally_add (&self->damage[damage], 1, at);
  else
    cut_short (self, at);
  self->is_resynchronised = TRUE;
  return goes_on;
}

static MspJsonType
bare_type (MspWindow *window)
{
  const char *at;

  msp_window_require (window, MSP_JSON_LONGEST_WORD);
  at = window->next;
  if (g_ascii_isdigit (at[*at == '-']))
    return MSP_JSON_NUMBER;
  if (g_str_has_prefix (at, "true") || g_str_has_prefix (at, "false"))
    return MSP_JSON_BOOL;
  if (g_str_has_prefix (at, "null") || msp_json_non_finite_length (at) > 0)
    return MSP_JSON_NULL;
  return MSP_JSON_NONE;
}

/* MSP_JSON_NONE if no value starts at the token. */
static inline MspJsonType
token_type (MspWindow *window)
{
  switch (*window->next)
    {
    case '{':
      return MSP_JSON_OBJECT;
    case '[':
      return MSP_JSON_ARRAY;
    case '"':
      return MSP_JSON_STRING;
    default:
      return bare_type (window);
    }
}

/* Between documents, a log line that starts with a digit or a quote is garbage, not a value. */
static gboolean
is_lone_scalar (MspJson *self)
{
  MspWindow *window = &self->window;
  const char *at;

  msp_window_require (window, SKIP_WHOLE_BYTES);
  if (msp_json_parse_value (&self->parser, MSP_JSON_AT_TOP, 0) == MSP_JSON_BROKEN)
    return FALSE;
  for (at = self->parser.stop; *at == ' ' || *at == '\t';)
    at++;
  return at == window->end || *at == '\n' || *at == '\r';
}

static MspJsonType
peek_at_top (MspJson *self)
{
  while (find_token (self))
    {
      MspJsonType type = token_type (&self->window);

      if (type >= MSP_JSON_ARRAY || (type != MSP_JSON_NONE && is_lone_scalar (self)))
        return type;
      if (*self->window.next == ',' && self->has_read_value)
        self->window.next++;
      else
        resynchronise (self, MSP_JSON_GARBAGE);
    }
  return MSP_JSON_NONE;
}

MspJsonType
msp_json_peek (MspJson *self)
{
  MspJsonType type;

  if (self->closers->len == 0)
    return peek_at_top (self);
  if (!find_token (self))
    return MSP_JSON_NONE;
  type = token_type (&self->window);
  return type != MSP_JSON_NONE ? type : MSP_JSON_NULL;
}

static void
refuse (MspJson *self, MspJsonOutcome outcome)
{
  if (outcome == MSP_JSON_TOO_DEEP)
    msp_window_refuse (&self->window, "JSON nesting", "json-depth", self->limits.json_depth);
  else
    msp_window_refuse (&self->window, "a JSON value", "string-bytes", self->limits.string_bytes);
}

/* Extends the window until it holds the whole value, or is past @max_bytes. */
static inline MspJsonOutcome
parse_value (MspJson *self, MspJsonPlace place, guint64 max_bytes)
{
  MspWindow *window = &self->window;

  for (;;)
    {
      MspJsonOutcome outcome =
          msp_json_parse_value (&self->parser, place, self->limits.json_depth - self->closers->len);

      if (G_LIKELY (outcome == MSP_JSON_PARSED) || outcome == MSP_JSON_BROKEN)
        return (guint64)(self->parser.stop - window->next) > max_bytes ? MSP_JSON_TOO_BIG : outcome;
      if (outcome != MSP_JSON_INCOMPLETE)
        return outcome;
      if (msp_window_unread (window) > max_bytes + MSP_JSON_LONGEST_WORD)
        return MSP_JSON_TOO_BIG;
      if (!msp_window_extend (window))
        return outcome;
    }
}

static inline const MspJsonNode *
accept_value (MspJson *self)
{
  MspJsonParser *parser = &self->parser;

  self->record = (MspSlice){ self->window.next, (gsize)(parser->stop - self->window.next) };
  self->window.next += self->record.length;
  if (G_UNLIKELY (parser->was_repaired))
    for (int i = 0; i < MSP_JSON_N_DAMAGES; i++)
      msp_tally_add (&self->damage[i], parser->repairs[i].count, parser->repairs[i].first);
  if (G_UNLIKELY (parser->has_escaped_keys))
    for (guint32 i = 0; i < parser->nodes->node_count; i++)
      if (parser->nodes[i].key_had_escapes)
        parser->nodes[i].key = msp_json_unescape_in_record (self, parser->nodes[i].key);
  return parser->nodes;
}

/* Moves past a value, whatever came of parsing it. */
static inline const MspJsonNode *
settle_value (MspJson *self, MspJsonOutcome outcome)
{
  static const MspJsonNode lost = { { "", 0 }, { "", 0 }, 1, MSP_JSON_NULL };

  self->is_value_due = FALSE;
  self->has_read_value = TRUE;
  if (G_LIKELY (outcome == MSP_JSON_PARSED))
    return accept_value (self);
  if (outcome == MSP_JSON_BROKEN)
    return resynchronise (self, MSP_JSON_BAD_RECORD) ? &lost : NULL;
  if (outcome == MSP_JSON_INCOMPLETE)
    cut_short (self, offset (self));
  else
    refuse (self, outcome);
  return NULL;
}

static inline gboolean
find_value (MspJson *self)
{
  if (self->closers->len == 0)
    return peek_at_top (self) != MSP_JSON_NONE;
  if (G_LIKELY (find_token (self)))
    return TRUE;
  self->is_value_due = FALSE;
  cut_short (self, offset (self));
  return FALSE;
}

const MspJsonNode *
msp_json_take (MspJson *self)
{
  if (!find_value (self))
    return NULL;
  return settle_value (self, parse_value (self, current_place (self), self->limits.string_bytes));
}

MspJsonType
msp_json_enter (MspJson *self)
{
  MspJsonType type = msp_json_peek (self);

  if (type != MSP_JSON_ARRAY && type != MSP_JSON_OBJECT)
    return msp_json_take (self) != NULL ? type : MSP_JSON_NONE;
  self->is_value_due = self->is_resynchronised = FALSE;
  if (self->closers->len >= self->limits.json_depth)
    {
      refuse (self, MSP_JSON_TOO_DEEP);
      return MSP_JSON_NONE;
    }
  g_string_append_c (self->closers, type == MSP_JSON_ARRAY ? ']' : '}');
  self->window.next++;
  self->is_first = self->has_read_value = TRUE;
  return type;
}

/* Reads `"key":` into self->key, or passes over the member and returns FALSE. */
static gboolean
read_key (MspJson *self)
{
  MspJsonOutcome outcome = parse_value (self, MSP_JSON_AS_KEY, self->limits.string_bytes);
  const MspJsonNode *node = settle_value (self, outcome);
  MspSlice text;

  if (outcome != MSP_JSON_PARSED)
    return FALSE;
  text = msp_json_text (self, node);
  g_string_append_len (g_string_truncate (self->key, 0), text.data, (gssize)text.length);
  if (!find_token (self))
    return FALSE;
  if (*self->window.next != ':')
    {
      resynchronise (self, MSP_JSON_GARBAGE);
      return FALSE;
    }
  self->window.next++;
  return TRUE;
}

/* Checks the token at which a value or member should start, and reads a member's key. */
static inline gboolean
start_item (MspJson *self, char closer, gboolean is_separated)
{
  char token = *self->window.next;
  gboolean is_sound = closer == '}'  ? token == '"'
                      : is_separated ? token_type (&self->window) != MSP_JSON_NONE
                                     : token == '{';

  if (G_UNLIKELY (!is_sound))
    {
      resynchronise (self, MSP_JSON_GARBAGE);
      return FALSE;
    }
  if (G_UNLIKELY (!is_separated))
    msp_tally_add (&self->damage[MSP_JSON_MISSING_COMMA], 1, offset (self));
  self->is_resynchronised = FALSE;
  return closer == ']' || read_key (self);
}

/* Reads up to the next value; FALSE after the container's last. */
static inline gboolean
find_item (MspJson *self, char closer)
{
  gboolean has_comma = FALSE;

  while (find_token (self))
    {
      char token = *self->window.next;

      if (token != ',' && token != closer)
        {
          if (start_item (self, closer, has_comma || self->is_first || self->is_resynchronised))
            return TRUE;
          has_comma = self->is_first = FALSE;
          continue;
        }
      if (G_UNLIKELY (has_comma || (token == ',' && self->is_first)))
        msp_tally_add (&self->damage[MSP_JSON_TRAILING_COMMA], 1, offset (self));
      self->window.next++;
      if (token == closer)
        return FALSE;
      has_comma = TRUE;
    }
  cut_short (self, offset (self));
  return FALSE;
}

/* msp_json_next () once the previous value is out of the way. */
static inline gboolean
advance (MspJson *self)
{
  self->is_value_due = find_item (self, self->closers->str[self->closers->len - 1]);
  self->is_first = self->is_resynchronised = FALSE;
  if (!self->is_value_due)
    g_string_truncate (self->closers, self->closers->len - 1);
  return self->is_value_due;
}

gboolean
msp_json_next (MspJson *self, MspSlice *key)
{
  if (G_UNLIKELY (self->is_value_due))
    msp_json_skip (self);
  if (self->closers->len == 0 || !advance (self))
    return FALSE;
  if (key != NULL)
    *key = current_place (self) == MSP_JSON_IN_OBJECT ? (MspSlice){ self->key->str, self->key->len }
                                                      : msp_slice ("");
  return TRUE;
}

/* A short value is parsed whole, since only that can repair its strings. */
static void
skip_or_enter (MspJson *self)
{
  MspJsonPlace place = current_place (self);
  MspJsonOutcome outcome;

  if (msp_json_peek (self) < MSP_JSON_ARRAY)
    {
      msp_json_take (self);
      return;
    }
  outcome = parse_value (self, place, SKIP_WHOLE_BYTES);
  if (outcome == MSP_JSON_TOO_BIG || (outcome == MSP_JSON_BROKEN && place != MSP_JSON_IN_ARRAY))
    msp_json_enter (self);
  else
    settle_value (self, outcome);
}

void
msp_json_skip (MspJson *self)
{
  gsize depth = self->closers->len;

  skip_or_enter (self);
  while (self->closers->len > depth)
    if (advance (self))
      skip_or_enter (self);
}
