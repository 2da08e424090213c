#include <msprof/lib/settings.h>
#include <msprof/lib/source.h>
#include <msprof/lib/text.h>

#include <string.h>

/* Links of cause come from the profile, and a damaged one could lead in a circle. */
#define MAX_HOPS 256

static const char *
first_own_frame (MspRun *run, const char *stack)
{
  const MspValue *libraries = msp_value_at (run->host->config (run, "source"), "library_frames");

  while (*stack != '\0')
    {
      size_t length = strcspn (stack, "\n");
      char *frame = msp_format (run, "%.*s", (int)length, stack);

      if (strstr (frame, "): ") != NULL && !msp_matches_pattern (libraries, frame))
        return frame;
      msp_free (run, frame);
      stack += length + (stack[length] == '\n');
    }
  return NULL;
}

/* @text is a stack, or the name of one frame. */
static const char *
own_frame_in (MspSourceFinder *self, MspTextId text)
{
  size_t number = msp_index_add (self->run, &self->texts, &text, sizeof text);

  if (number == self->own_frames.count)
    MSP_PUSH (self->run, &self->own_frames,
              first_own_frame (self->run, msp_string (self->events->strings, text)));
  return self->own_frames.items[number];
}

static const char *
own_open_frame (MspSourceFinder *self, int32_t row)
{
  const MspHostEventView *events = self->events;

  for (int32_t frame = events->frame[row]; frame != MSP_NO_ROW; frame = events->parent[frame])
    {
      const char *name = own_frame_in (self, events->name[frame]);

      if (name != NULL)
        return name;
    }
  return NULL;
}

/* A runtime call leads through the task queue to its operator, and a backward operator to its
 * forward one. A stack has the very line, so it wins over a frame, which names the function. */
const char *
msp_find_source (MspSourceFinder *finder, int32_t event_row)
{
  const MspHostEventView *events = finder->events;
  const char *open_frame = NULL;

  for (int32_t row = event_row, hops = 0; row != MSP_NO_ROW && hops < MAX_HOPS; hops++)
    {
      const char *line = own_frame_in (finder, events->stack[row]);

      if (line != NULL)
        return line;
      if (open_frame == NULL)
        open_frame = own_open_frame (finder, row);
      row = events->cause[row] != MSP_NO_ROW ? events->cause[row] : events->parent[row];
    }
  return open_frame;
}
