#include "source.h"

#include "names.h"

#include <string.h>

/* Links of cause come from the profile, and a damaged one could lead in a circle. */
#define MAX_HOPS 256

static bool
is_own_frame (const Study *study, const char *frame)
{
  return strstr (frame, "): ") != NULL
         && !matches_pattern (msp_value_at (study->settings, "library_frames"), frame);
}

static const char *
own_frame_of_stack (const Study *study, const char *stack)
{
  while (*stack != '\0')
    {
      size_t length = strcspn (stack, "\n");
      char *frame = msp_format (study->run, "%.*s", (int)length, stack);

      if (is_own_frame (study, frame))
        return frame;
      msp_free (study->run, frame);
      stack += length + (stack[length] == '\n');
    }
  return NULL;
}

static const char *
own_open_frame (const Study *study, int32_t row)
{
  const MspHostEventView *events = &study->events;

  for (int32_t frame = events->frame[row]; frame != MSP_NO_ROW; frame = events->parent[frame])
    {
      const char *name = msp_string (events->strings, events->name[frame]);

      if (is_own_frame (study, name))
        return name;
    }
  return NULL;
}

/* A runtime call leads through the task queue to its operator, and a backward operator to its
 * forward one. A stack has the very line, so it wins over a frame, which names the function. */
const char *
source_of_event (const Study *study, int32_t event_row)
{
  const MspHostEventView *events = &study->events;
  const char *open_frame = NULL;

  for (int32_t row = event_row, hops = 0; row != MSP_NO_ROW && hops < MAX_HOPS; hops++)
    {
      const char *line =
          own_frame_of_stack (study, msp_string (events->strings, events->stack[row]));

      if (line != NULL)
        return line;
      if (open_frame == NULL)
        open_frame = own_open_frame (study, row);
      row = events->cause[row] != MSP_NO_ROW ? events->cause[row] : events->parent[row];
    }
  return open_frame;
}

const char *
source_of_kernel (const Study *study, int32_t kernel_row)
{
  int32_t op = study->kernels.op[kernel_row];

  return source_of_event (study, op != MSP_NO_ROW ? op : study->kernels.launch[kernel_row]);
}
