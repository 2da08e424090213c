/* JSON for callers that cut a stream into lines themselves, because they must not wait for more. */
#include "core/parse/json-private.h"

G_STATIC_ASSERT (MSP_JSON_LINE_PADDING >= MSP_WINDOW_PADDING);

const MspJsonNode *
msp_json_take_line (MspJson *self, char *line, gsize length)
{
  MspWindow window = { .next = line, .end = line + length, .at_end = TRUE, .buffer = line };
  char following[MSP_WINDOW_PADDING];

  memcpy (following, window.end, sizeof following);
  memset (window.end, 0, sizeof following);
  window.next += msp_json_skip_space (line) - line;
  self->parser.window = &window;
  self->record = (MspSlice){ line, length };

  gboolean is_one_value =
      msp_json_parse_value (&self->parser, MSP_JSON_AT_TOP, self->limits.json_depth)
          == MSP_JSON_PARSED
      && msp_json_skip_space (self->parser.stop) == window.end;

  self->parser.window = &self->window;
  memcpy (window.end, following, sizeof following);
  return is_one_value ? self->parser.nodes : NULL;
}
