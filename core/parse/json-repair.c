/* The guesswork for text that is not quite JSON: where a string ends, and where to go on. */
#include "core/parse/json-value.h"

/* Bounds the search for a closing quote, which keeps a file full of broken records linear. */
#define MAX_RAW_QUOTES 64
#define MAX_LOOKAHEAD_BYTES 256

/* A record that begins inside a cut string is noticed only at its first key's quote. */
#define RECORD_OPENING_BYTES 16

/* The byte after the blanks at *@at, passed over; NUL at the window's end. */
static char
take_token (MspJsonParser *self, const char **at)
{
  *at = msp_json_skip_space (*at);
  if (*at < self->window->end)
    return *(*at)++;
  self->saw_end = TRUE;
  return '\0';
}

/* Whether the rest of a key and its colon follow. The input's end fits anything. */
static gboolean
continues_key (MspJsonParser *self, const char *at)
{
  char token;

  at = msp_json_find_special (at);
  while (*at == '\\')
    at = msp_json_find_special (at + (at[1] != '\0' ? 2 : 1));
  token = take_token (self, &at);
  if (token == '"')
    token = take_token (self, &at);
  else if (token != '\0')
    return FALSE;
  return token == ':' || token == '\0';
}

static gboolean
is_one_of (char token, const char *tokens)
{
  /* This finds NUL too, so the input's end fits anything. */
  return strchr (tokens, token) != NULL;
}

/* Whether the text after a quote reads like what follows a string at @place. */
static gboolean
ends_string (MspJsonParser *self, const char *at, MspJsonPlace place)
{
  static const char value_starts[] = "\"{[-0123456789tfniIN";
  char closer = place == MSP_JSON_IN_OBJECT ? '}' : ']';
  char token;

  if (place == MSP_JSON_AS_KEY || place == MSP_JSON_AT_TOP)
    return TRUE;
  token = take_token (self, &at);
  if (token == closer)
    return is_one_of (take_token (self, &at), ",}]{[");
  if (token != ',')
    return token == '\0';
  token = take_token (self, &at);
  if (token == closer || token == '\0')
    return TRUE;
  if (place == MSP_JSON_IN_ARRAY)
    return is_one_of (token, value_starts);
  return token == '"' && continues_key (self, at);
}

typedef struct {
  const char *start;
  const char *first[MSP_JSON_N_DAMAGES];
  guint n_raw_quotes;
  const char *previous_quote;
  guint open_braces; /* of a dictionary such as {"a": 1} that the string spells out */
} StringRepair;

static void
note (StringRepair *repair, MspJsonDamage damage, const char *at)
{
  if (repair->first[damage] == NULL)
    repair->first[damage] = at;
}

static void
close_braces (StringRepair *repair, const char *quote)
{
  for (const char *at = repair->previous_quote; repair->open_braces > 0 && at < quote; at++)
    repair->open_braces -= *at == '}';
  repair->previous_quote = quote;
}

/* FALSE if the quote shows that the string has swallowed members of the record. */
static gboolean
accept_raw_quote (StringRepair *repair, const char *quote)
{
  note (repair, MSP_JSON_RAW_QUOTE, quote);
  repair->open_braces += quote[-1] == '{';
  if (quote[1] == ':' && repair->open_braces == 0 && is_one_of (quote[2], " \"{[-0123456789"))
    return FALSE;
  return ++repair->n_raw_quotes <= MAX_RAW_QUOTES;
}

/* Sets *@stop to the closing quote, or to where the search was given up. */
static gboolean
find_closing_quote (MspJsonParser *self, StringRepair *repair, MspJsonPlace place,
                    guint8 *has_escapes, const char **stop)
{
  for (const char *at = repair->start;; at++)
    {
      *stop = at = msp_json_find_special (at);
      if (*at == '"')
        {
          close_braces (repair, at);
          if (repair->open_braces == 0 && ends_string (self, at + 1, place))
            return TRUE;
          if (!accept_raw_quote (repair, at))
            return FALSE;
        }
      else if (*at == '\\')
        {
          gsize length = msp_json_escape_length (at);

          /* In a Windows path, a backslash before a quote is the path's last. */
          if (length == 0 || (at[1] == '"' && repair->first[MSP_JSON_BAD_ESCAPE] != NULL))
            note (repair, MSP_JSON_BAD_ESCAPE, at);
          else
            at += length - 1;
          *has_escapes = repair->first[MSP_JSON_BAD_ESCAPE] == NULL;
        }
      else if (at[0] == '\0' && at[1] == '\0')
        return FALSE; /* the window's end, or a block that was never written */
      else
        note (repair, MSP_JSON_RAW_CONTROL, at);
    }
}

const char *
msp_json_repair_string (MspJsonParser *self, const char *at, MspJsonPlace place,
                        guint8 *has_escapes)
{
  StringRepair repair = { .start = at, .previous_quote = at };
  gboolean is_closed = find_closing_quote (self, &repair, place, has_escapes, &self->stop);

  for (MspJsonDamage damage = 0; damage < MSP_JSON_N_DAMAGES; damage++)
    if (repair.first[damage] != NULL)
      msp_json_note_repair (self, damage, repair.first[damage]);
  if (self->first_guess == NULL)
    self->first_guess = repair.first[MSP_JSON_RAW_QUOTE];
  return is_closed ? self->stop : NULL;
}

gsize
msp_json_sound_bytes (const MspJsonParser *self)
{
  const char *doubt = self->first_guess != NULL ? self->first_guess : self->stop;
  gsize length = (gsize)(doubt - self->window->next);

  return length - MIN (length, RECORD_OPENING_BYTES);
}

/* The next byte from *@distance on that is no blank, without consuming it; NUL if there is none. */
static char
look_ahead (MspWindow *window, gsize *distance)
{
  while (*distance < MAX_LOOKAHEAD_BYTES && msp_window_require (window, *distance + 1))
    if (!msp_json_is_space (window->next[(*distance)++]))
      return window->next[*distance - 1];
  return '\0';
}

static gboolean
opens_record (MspWindow *window)
{
  gsize distance = 1;

  return *window->next == '{' && look_ahead (window, &distance) == '"'
         && g_ascii_isalpha (look_ahead (window, &distance));
}

static gboolean
closes_array (MspWindow *window)
{
  gsize distance = 1;
  char token = look_ahead (window, &distance);

  return token == ',' ? look_ahead (window, &distance) == '"' : is_one_of (token, "}[");
}

/* Quotes cannot be trusted here, so brackets count wherever they stand. */
gboolean
msp_json_resync_array (MspWindow *window, gsize sound_bytes)
{
  guint64 open_brackets = 0;
  gboolean is_in_record = *window->next == '{';
  char previous = ':';

  for (gsize passed = 0; msp_window_require (window, 1); window->next++, passed++)
    {
      char c = *window->next;
      gboolean is_nested =
          passed < sound_bytes || previous == ':' || (previous == '[' && is_in_record);

      if (!is_nested && opens_record (window))
        return TRUE;
      if (c == '[')
        open_brackets++;
      else if (c == ']' && open_brackets > 0)
        open_brackets--;
      else if (c == ']' && passed >= sound_bytes && (previous == '}' || !is_in_record)
               && closes_array (window))
        return TRUE;
      if (!msp_json_is_space (c))
        previous = c;
    }
  return FALSE;
}

gboolean
msp_json_resync_object (MspWindow *window)
{
  guint64 depth = 0;
  gboolean is_in_string = FALSE;
  gboolean is_escaped = FALSE;

  for (; msp_window_require (window, 1); window->next++)
    {
      char c = *window->next;

      if (is_in_string)
        {
          is_in_string = c != '\n' && (is_escaped || c != '"');
          is_escaped = !is_escaped && c == '\\';
        }
      else if (c == '"')
        is_in_string = TRUE;
      else if (depth == 0 && (c == ',' || c == '}'))
        return TRUE;
      else if (c == '{' || c == '[')
        depth++;
      else if ((c == '}' || c == ']') && depth > 0)
        depth--;
    }
  return FALSE;
}

gboolean
msp_json_resync_top (MspWindow *window)
{
  for (char previous = ' '; msp_window_require (window, 1); previous = *window->next++)
    if ((previous == '\n' || previous == '\r' || previous == '\0')
        && (*window->next == '{' || *window->next == '['))
      return TRUE;
  return FALSE;
}
