/* The index page's chart: a point for each capture, and a bar from its fastest to its slowest
 * rank. The axis starts at zero, so that noise does not look like change. */
#include "core/live/watch/entry.h"
#include "core/live/watch/index.h"
#include "core/live/watch/phrases.h"

#include <math.h>

enum {
  WIDTH = 1080,
  HEIGHT = 250,
  LEFT = 84,
  RIGHT = 16,
  TOP = 14,
  BOTTOM = 28,
  MAX_LABELS = 20,
};

typedef struct {
  FILE *stream;
  guint count;
  double top_us;
} Plot;

static double
x_of (const Plot *plot, guint position)
{
  return LEFT + (WIDTH - LEFT - RIGHT) * (position + 0.5) / plot->count;
}

static double
y_of (const Plot *plot, double time_us)
{
  return HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * time_us / plot->top_us;
}

/* Also sets the top of the axis. */
static void
put_grid (Plot *plot, double most_us)
{
  double power = pow (10, floor (log10 (most_us / 4)));
  double ratio = most_us / 4 / power;
  double tick_us = power * (ratio > 5 ? 10 : ratio > 2 ? 5 : ratio > 1 ? 2 : 1);
  int n_ticks = (int)ceil (most_us / tick_us);

  plot->top_us = n_ticks * tick_us;
  for (int i = 0; i <= n_ticks; i++)
    fprintf (plot->stream,
             "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
             "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g ms</text>\n",
             LEFT, y_of (plot, i * tick_us), WIDTH - RIGHT, LEFT - 8, y_of (plot, i * tick_us) + 4,
             i * tick_us / 1e3);
}

/* A capture without a step time leaves a gap. */
static void
put_line (const Plot *plot, const GPtrArray *entries)
{
  gboolean is_drawing = FALSE;

  fputs ("<path class=\"trend\" d=\"", plot->stream);
  for (guint i = 0; i < entries->len; i++)
    {
      double step_us = msp_entry_number (entries->pdata[i], "step_us");

      if (!isnan (step_us))
        fprintf (plot->stream, "%c%.1f %.1f", is_drawing ? 'L' : 'M', x_of (plot, i),
                 y_of (plot, step_us));
      is_drawing = !isnan (step_us);
    }
  fputs ("\"/>\n", plot->stream);
}

static void
put_point (const Plot *plot, const MspIndex *index, JsonObject *entry, double x)
{
  g_autofree char *time = msp_watch_say_step_time (index->catalogue, entry);
  g_autofree char *missing = msp_entry_ranks (entry, "missing_ranks");
  gboolean is_partial = missing[0] != '\0' || msp_entry_number (entry, "damage_count") > 0;

  fprintf (plot->stream, "<path class=\"spread\" d=\"M%.1f %.1fV%.1f\"/>", x,
           y_of (plot, msp_entry_number (entry, "least_step_us")),
           y_of (plot, msp_entry_number (entry, "most_step_us")));
  msp_index_open_link (plot->stream, index, entry);
  fprintf (plot->stream, "<circle%s cx=\"%.1f\" cy=\"%.1f\" r=\"%d\"><title>#%.0f: ",
           is_partial ? " class=\"partial\"" : "", x,
           y_of (plot, msp_entry_number (entry, "step_us")), plot->count > 80 ? 3 : 5,
           msp_entry_number (entry, "number"));
  msp_index_put_text (plot->stream, time);
  fputs ("</title></circle></a>\n", plot->stream);
}

void
msp_index_write_trend (FILE *stream, const MspIndex *index, const GPtrArray *entries)
{
  Plot plot = { stream, entries->len };
  double most_us = 0;

  for (guint i = 0; i < entries->len; i++)
    most_us = fmax (most_us, msp_entry_number (entries->pdata[i], "most_step_us"));
  if (most_us < 1e-3 || isinf (most_us))
    return;

  fprintf (stream, "<svg id=\"trend\" viewBox=\"0 0 %d %d\" aria-labelledby=\"step-time\">\n",
           WIDTH, HEIGHT);
  put_grid (&plot, most_us);
  put_line (&plot, entries);
  for (guint i = 0; i < entries->len; i++)
    {
      if ((entries->len - 1 - i) % ((entries->len - 1) / MAX_LABELS + 1) == 0)
        fprintf (stream, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">#%.0f</text>",
                 x_of (&plot, i), HEIGHT - 8, msp_entry_number (entries->pdata[i], "number"));
      if (!isnan (msp_entry_number (entries->pdata[i], "step_us")))
        put_point (&plot, index, entries->pdata[i], x_of (&plot, i));
    }
  fputs ("</svg>\n", stream);
}
