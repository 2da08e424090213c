#include "core/cli/progress.h"

#include "core/report/terminal.h"
#include "core/report/text.h"

#include <unistd.h>

#define QUIET_US 300000
#define REDRAW_US 100000
#define MAX_BAR_WIDTH 40
#define FRAME_WIDTH 9 /* brackets, spaces, the percentage, and a last column left empty */
#define ERASE_LINE "\r\033[K"

MspProgress
msp_progress_start (const char *label)
{
  return (MspProgress){
    .label = label != NULL ? label : "",
    .is_enabled = isatty (STDERR_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0,
    .next_draw_us = g_get_monotonic_time () + QUIET_US,
  };
}

void
msp_progress_update (guint64 done, guint64 total, gpointer progress)
{
  MspProgress *self = progress;

  if (!self->is_enabled || g_get_monotonic_time () < self->next_draw_us)
    return;

  int room = (int)msp_terminal_detect (stderr).width - (int)msp_text_width (self->label);
  guint width = CLAMP (room - FRAME_WIDTH, 1, MAX_BAR_WIDTH);
  double share = total > 0 ? MIN ((double)done / (double)total, 1) : 0;
  g_autofree char *bar = g_strnfill (width, ' ');

  for (guint i = 0; i < (guint)(share * width); i++)
    bar[i] = '=';
  if (total > 0)
    fprintf (stderr, ERASE_LINE "%s [%s] %3.0f%%", self->label, bar, share * 100);
  else
    {
      bar[self->n_draws % width] = '=';
      fprintf (stderr, ERASE_LINE "%s [%s]", self->label, bar);
    }
  self->n_draws++;
  self->next_draw_us = g_get_monotonic_time () + REDRAW_US;
}

void
msp_progress_finish (MspProgress *self)
{
  if (self->n_draws > 0)
    fputs (ERASE_LINE, stderr);
  self->n_draws = 0;
}
