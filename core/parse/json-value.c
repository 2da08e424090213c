/* The grammar. It is compiled twice: strict, which is the hot path, and with repairs, for the
 * values that the first rejects. The NULs after the window stand in for bounds checks. */
#include "core/parse/json-value.h"

#define HOT static inline __attribute__ ((always_inline))

#define INITIAL_NODES 256
#define NO_PARENT G_MAXUINT32

/* The scan_ functions return the byte after what they read, or NULL through this. */
static inline const char *
fail_at (MspJsonParser *self, const char *at)
{
  self->stop = at;
  return NULL;
}

HOT const char *
scan_string (MspJsonParser *self, const char *quote, MspJsonPlace place, gboolean repairs,
             MspSlice *text, guint8 *has_escapes)
{
  const char *start = quote + 1;
  const char *at;

  if (repairs)
    {
      at = msp_json_repair_string (self, start, place, has_escapes);
      if (at == NULL)
        return NULL;
    }
  else
    for (at = msp_json_find_special (start); G_UNLIKELY (*at != '"');)
      {
        gsize length = *at == '\\' ? msp_json_escape_length (at) : 0;

        if (length == 0)
          return fail_at (self, at);
        *has_escapes = TRUE;
        at = msp_json_find_special (at + length);
      }
  *text = (MspSlice){ start, (gsize)(at - start) };
  return at + 1;
}

HOT const char *
scan_digits (MspJsonParser *self, const char *at)
{
  if (G_UNLIKELY ((guchar)(*at - '0') > 9))
    return fail_at (self, at);
  while ((guchar)(*++at - '0') <= 9)
    ;
  return at;
}

HOT const char *
scan_number (MspJsonParser *self, const char *at)
{
  at = scan_digits (self, *at == '-' ? at + 1 : at);
  if (at != NULL && *at == '.')
    at = scan_digits (self, at + 1);
  if (at != NULL && G_UNLIKELY (*at == 'e' || *at == 'E'))
    at = scan_digits (self, at[1] == '-' || at[1] == '+' ? at + 2 : at + 1);
  return at;
}

gsize
msp_json_non_finite_length (const char *at)
{
  static const char *const words[] = { "infinity", "inf", "nan" };
  gsize sign = *at == '-' || *at == '+';

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (g_ascii_strncasecmp (at + sign, words[i], strlen (words[i])) == 0)
      return sign + strlen (words[i]);
  return 0;
}

static const char *
scan_word (MspJsonParser *self, const char *at, guint8 *type)
{
  *type = *at == 'n' ? MSP_JSON_NULL : MSP_JSON_BOOL;
  if (memcmp (at, "null", 4) == 0 || memcmp (at, "true", 4) == 0)
    return at + 4;
  if (memcmp (at, "false", 5) == 0)
    return at + 5;
  while (g_ascii_isalpha (*at))
    at++;
  return fail_at (self, at);
}

HOT const char *
scan_bare (MspJsonParser *self, const char *start, gboolean repairs, MspJsonNode *node)
{
  gsize non_finite_length = repairs ? msp_json_non_finite_length (start) : 0;
  const char *at;

  if (non_finite_length > 0)
    {
      msp_json_note_repair (self, MSP_JSON_NON_FINITE, start);
      node->type = MSP_JSON_NULL;
      at = start + non_finite_length;
    }
  else if (G_LIKELY (*start <= '9'))
    {
      node->type = MSP_JSON_NUMBER;
      at = scan_number (self, start);
    }
  else
    at = scan_word (self, start, &node->type);
  node->text = (MspSlice){ start, at != NULL ? (gsize)(at - start) : 0 };
  return at;
}

/* Reads `"key":` and the blanks after it. */
HOT const char *
scan_key (MspJsonParser *self, const char *at, gboolean repairs, MspJsonNode *node)
{
  guint8 has_escapes = FALSE;

  if (G_UNLIKELY (*at != '"'))
    return fail_at (self, at);
  at = scan_string (self, at, MSP_JSON_AS_KEY, repairs, &node->key, &has_escapes);
  if (G_UNLIKELY (at == NULL))
    return NULL;
  if (G_UNLIKELY (has_escapes))
    self->has_escaped_keys = node->key_had_escapes = TRUE;
  if (G_UNLIKELY (*at != ':') && *(at = msp_json_skip_space (at)) != ':')
    return fail_at (self, at);
  return msp_json_skip_space (at + 1);
}

static MspJsonNode *
grow_nodes (MspJsonParser *self)
{
  gsize count = self->node_capacity;

  if (count > 0 && count >= self->max_nodes)
    return NULL;
  self->node_capacity = MAX (2 * count, INITIAL_NODES);
  self->nodes = g_renew (MspJsonNode, self->nodes, self->node_capacity);
  return self->nodes + count;
}

/* The open containers. Until it closes, each keeps the index of its parent in its node_count. */
typedef struct {
  guint32 innermost;
  char closer;
  guint64 depth;
} Nesting;

HOT void
open_container (MspJsonParser *self, Nesting *nesting, MspJsonNode *node, char opener)
{
  node->type = opener == '{' ? MSP_JSON_OBJECT : MSP_JSON_ARRAY;
  node->text = (MspSlice){ "", 0 };
  node->node_count = nesting->innermost;
  *nesting =
      (Nesting){ (guint32)(node - self->nodes), opener == '{' ? '}' : ']', nesting->depth + 1 };
}

HOT void
close_container (MspJsonParser *self, Nesting *nesting, const MspJsonNode *last)
{
  MspJsonNode *container = self->nodes + nesting->innermost;

  nesting->innermost = container->node_count;
  container->node_count = (guint32)(last - container) + 1;
  if (--nesting->depth > 0)
    nesting->closer = self->nodes[nesting->innermost].type == MSP_JSON_OBJECT ? '}' : ']';
}

HOT MspJsonPlace
place_within (const Nesting *nesting, MspJsonPlace outermost)
{
  if (nesting->depth == 0)
    return outermost;
  return nesting->closer == '}' ? MSP_JSON_IN_OBJECT : MSP_JSON_IN_ARRAY;
}

/* Reads from the end of a value to the start of the next, or to the end of the outermost. */
HOT const char *
scan_separator (MspJsonParser *self, const char *at, gboolean repairs, Nesting *nesting,
                const MspJsonNode *last)
{
  while (nesting->depth > 0)
    if (G_LIKELY (*at == ','))
      {
        const char *comma = at;

        at = msp_json_skip_space (at + 1);
        if (!repairs || *at != nesting->closer)
          break;
        msp_json_note_repair (self, MSP_JSON_TRAILING_COMMA, comma);
      }
    else if (*at == nesting->closer)
      {
        close_container (self, nesting, last);
        at++;
      }
    else if (msp_json_is_space (*at))
      at = msp_json_skip_space (at);
    else
      return fail_at (self, at);
  return at;
}

HOT MspJsonOutcome
parse (MspJsonParser *self, const char *at, gsize first_node, MspJsonPlace place, guint64 max_depth,
       gboolean repairs)
{
  Nesting nesting = { .innermost = NO_PARENT };

  self->has_escaped_keys = FALSE;
  for (MspJsonNode *node = self->nodes + first_node;; node++)
    {
      if (G_UNLIKELY (node == self->nodes + self->node_capacity)
          && (node = grow_nodes (self)) == NULL)
        return MSP_JSON_TOO_BIG;
      node->node_count = 1;
      node->type = MSP_JSON_STRING;
      node->has_escapes = node->key_had_escapes = FALSE;
      if (nesting.closer != '}')
        node->key = (MspSlice){ "", 0 };
      else if (G_UNLIKELY ((at = scan_key (self, at, repairs, node)) == NULL))
        return MSP_JSON_BROKEN;

      if (*at == '"')
        at = scan_string (self, at, place_within (&nesting, place), repairs, &node->text,
                          &node->has_escapes);
      else if (*at == '{' || *at == '[')
        {
          if (G_UNLIKELY (nesting.depth >= max_depth))
            return MSP_JSON_TOO_DEEP;
          open_container (self, &nesting, node, *at);
          at = msp_json_skip_space (at + 1);
          if (*at != nesting.closer)
            continue;
        }
      else
        at = scan_bare (self, at, repairs, node);

      if (G_UNLIKELY (at == NULL
                      || (at = scan_separator (self, at, repairs, &nesting, node)) == NULL))
        return MSP_JSON_BROKEN;
      if (nesting.depth == 0)
        {
          self->stop = at;
          return MSP_JSON_PARSED;
        }
    }
}

/* Guessing where strings end can weld the halves of two records together. */
static gboolean
repeats_a_key (const MspJsonNode *record)
{
  g_autoptr (GHashTable) keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (record->type == MSP_JSON_OBJECT)
    MSP_JSON_FOREACH (member, record)
      if (!g_hash_table_add (keys, msp_slice_dup (member->key)))
        return TRUE;
  return FALSE;
}

static gboolean
may_be_cut_by_window (const MspJsonParser *self)
{
  return !self->window->at_end && (gsize)(self->window->end - self->stop) < MSP_JSON_LONGEST_WORD;
}

static __attribute__ ((noinline)) MspJsonOutcome
parse_with_repairs (MspJsonParser *self, MspJsonPlace place, guint64 max_depth)
{
  MspJsonOutcome outcome;
  gboolean has_guessed;

  self->was_repaired = TRUE;
  self->saw_end = FALSE;
  self->first_guess = NULL;
  memset (self->repairs, 0, sizeof self->repairs);
  outcome = parse (self, self->window->next, 0, place, max_depth, TRUE);
  has_guessed = self->first_guess != NULL;

  if (outcome != MSP_JSON_PARSED && outcome != MSP_JSON_BROKEN)
    return outcome;
  if (may_be_cut_by_window (self) || (self->saw_end && !self->window->at_end))
    return MSP_JSON_INCOMPLETE;
  if (outcome == MSP_JSON_PARSED)
    return has_guessed && repeats_a_key (self->nodes) ? MSP_JSON_BROKEN : MSP_JSON_PARSED;
  return self->stop == self->window->end && !has_guessed ? MSP_JSON_INCOMPLETE : MSP_JSON_BROKEN;
}

/* Nothing marks the end of a number, so one that touches the window's end may go on. */
static gboolean
is_open_number (const MspJsonParser *self, MspJsonPlace place)
{
  const MspWindow *window = self->window;

  return self->nodes->type == MSP_JSON_NUMBER && self->stop == window->end
         && (!window->at_end || window->error != NULL || place != MSP_JSON_AT_TOP);
}

MspJsonOutcome
msp_json_parse_value (MspJsonParser *self, MspJsonPlace place, guint64 max_depth)
{
  MspJsonOutcome outcome;

  if (G_UNLIKELY (self->nodes == NULL))
    grow_nodes (self);
  self->was_repaired = FALSE;
  outcome = parse (self, self->window->next, 0, place, max_depth, FALSE);
  if (G_LIKELY (outcome == MSP_JSON_PARSED))
    return is_open_number (self, place) ? MSP_JSON_INCOMPLETE : MSP_JSON_PARSED;
  if (outcome != MSP_JSON_BROKEN)
    return outcome;
  return may_be_cut_by_window (self) ? MSP_JSON_INCOMPLETE
                                     : parse_with_repairs (self, place, max_depth);
}

gboolean
msp_json_parse_flawless (MspJsonParser *self, const char *at, gsize first_node, guint64 max_depth)
{
  if (G_UNLIKELY (self->nodes == NULL))
    grow_nodes (self);
  return parse (self, at, first_node, MSP_JSON_IN_ARRAY, max_depth, FALSE) == MSP_JSON_PARSED
         && !self->has_escaped_keys;
}
