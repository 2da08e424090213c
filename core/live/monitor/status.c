/* The part of the view that stays at the bottom of a terminal. */
#include "core/live/monitor/view.h"
#include "core/report/text.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define COLUMN_WIDTH 11
#define MAX_STATUS_FINDINGS 5
#define MAX_STATUS_RANKS 16
/* The status lines other than findings and ranks, and the cursor's. */
#define FIXED_STATUS_LINES 9

static struct winsize
screen_size (void)
{
  struct winsize size = { 0 };

  if (ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col < 2 || size.ws_row < 2)
    return (struct winsize){ .ws_row = 24, .ws_col = 80 };
  return size;
}

void
msp_live_view_erase_status (MspLiveView *self)
{
  if (self->status->len == 0)
    return;

  g_auto (GStrv) lines = g_strsplit (self->status->str, "\n", -1);
  guint width = screen_size ().ws_col;
  guint row_count = 0;

  /* If the terminal has been narrowed, it has wrapped them. */
  for (guint i = 0; lines[i + 1] != NULL; i++)
    row_count += MAX ((msp_text_width (lines[i]) + width - 1) / width, 1);
  /* Row by row: tmux would take erasing all below the top row for a page to keep. */
  fputs ("\r\033[K", stdout);
  while (row_count-- > 0)
    fputs ("\033[A\033[K", stdout);
  g_string_truncate (self->status, 0);
}

/* Moves @text to the status, in one row of the screen. */
static void
end_row (GPtrArray *rows, GString *text)
{
  g_autofree char *safe = msp_text_neutralize (text->str);
  guint width = screen_size ().ws_col - 1U;
  guint char_count = width;
  char *row = msp_text_shorten (safe, char_count);

  while (msp_text_width (row) > width && char_count > 1)
    {
      g_free (row);
      row = msp_text_shorten (safe, --char_count);
    }
  g_ptr_array_add (rows, row);
  g_string_truncate (text, 0);
}

static void
add_cell (const MspLiveView *self, GString *text, const char *name, MspCell value)
{
  g_autoptr (GString) cell = g_string_new (NULL);

  if (value.type == MSP_TYPE_NULL || (value.type == MSP_TYPE_F64 && isnan (value.as.real)))
    g_string_append_c (cell, '-');
  else
    msp_live_view_say (self, cell, name, MSP_FIELDS ({ "value", value }));
  g_string_append_printf (text, "%*s%s", MAX (COLUMN_WIDTH - (int)msp_text_width (cell->str), 1),
                          "", cell->str);
}

static void
say_sender (const MspLiveView *self, GString *text, const MspSender *sender)
{
  const MspStepSums *sums = &g_array_index (sender->lanes, MspLane, 0).latest;
  double step_ns = sums->step_count > 0 ? sums->step_ns : NAN;

  add_cell (self, text, "cell.number", msp_int32 (sender->rank));
  add_cell (self, text, "cell.time", msp_real (step_ns / 1e3 / (double)MAX (sums->step_count, 1)));
  for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
    if (part != MSP_PART_COPY)
      add_cell (self, text, "cell.share", msp_real (sums->part_ns[part] / step_ns));
  add_cell (self, text, "cell.number", msp_int (msp_sender_record_count (sender)));
  add_cell (self, text, sender->is_silent ? "cell.silent" : "cell.age",
            msp_int (MAX (g_get_real_time () - sender->heard_us, 0) / G_USEC_PER_SEC));
}

/* The ranks that keep others waiting have the least communication. */
static double
urgency (const MspSender *sender)
{
  const MspStepSums *sums = &g_array_index (sender->lanes, MspLane, 0).latest;
  double share = sums->part_ns[MSP_PART_COMMUNICATION] / fmax (sums->step_ns, 1);

  return sender->is_silent ? 2 : sums->step_count > 0 && isfinite (share) ? 1 - share : 0;
}

static int
compare_urgency (gconstpointer left, gconstpointer right)
{
  double a = urgency (*(MspSender *const *)left);
  double b = urgency (*(MspSender *const *)right);

  return (a < b) - (a > b);
}

static void
add_sender_rows (const MspLiveView *self, GPtrArray *rows, guint limit)
{
  static const char *const columns[] = { "column.rank",          "column.step", "column.compute",
                                         "column.communication", "column.idle", "column.records",
                                         "column.heard" };
  g_autoptr (GPtrArray) senders = msp_followed_job_list (self->job);
  g_autoptr (GString) text = g_string_new (NULL);

  if (senders->len == 0)
    return;
  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    add_cell (self, text, columns[i], msp_int (0));
  end_row (rows, text);
  if (senders->len > limit)
    g_ptr_array_sort (senders, compare_urgency);
  for (guint i = 0; i < MIN (senders->len, limit); i++)
    {
      say_sender (self, text, senders->pdata[i]);
      end_row (rows, text);
    }
  if (senders->len <= limit)
    return;
  msp_live_view_say (self, text, "status.more",
                     MSP_FIELDS ({ "count", msp_int (senders->len - limit) }));
  end_row (rows, text);
}

static void
add_finding_rows (const MspLiveView *self, GPtrArray *rows)
{
  g_autoptr (GPtrArray) active = msp_tracker_list_active (self->history->tracker);
  g_autoptr (GString) text = g_string_new (NULL);
  const MspRunHistory *history = self->history;

  for (guint i = active->len; i-- > 0 && !self->shows_notices;)
    if (((const MspTracked *)active->pdata[i])->told->finding.severity == MSP_SEVERITY_INFO)
      g_ptr_array_remove_index (active, i);
  msp_live_view_say (self, text,
                     history->analysed_count == 0 ? "status.not-yet" : "status.findings",
                     MSP_FIELDS ({ "count", msp_int (active->len) }));
  if (history->incomplete_count > 0)
    msp_live_view_say (self, text, "status.incomplete",
                       MSP_FIELDS ({ "count", msp_int (history->incomplete_count) }));
  end_row (rows, text);
  for (guint i = 0; i < MIN (active->len, MAX_STATUS_FINDINGS); i++)
    {
      g_string_append (text, "  ");
      msp_live_view_say_finding (self, text, ((const MspTracked *)active->pdata[i])->latest);
      end_row (rows, text);
    }
}

static void
measure_rate (MspLiveView *self)
{
  gint64 elapsed_us = g_get_monotonic_time () - self->sampled_us;

  if (elapsed_us < G_USEC_PER_SEC)
    return;
  self->records_per_s =
      (double)(self->job->record_count - self->sampled_count) * 1e6 / (double)elapsed_us;
  self->sampled_us += elapsed_us;
  self->sampled_count = self->job->record_count;
}

void
msp_live_view_draw_status (MspLiveView *self, guint client_count, gint64 due_in_ns)
{
  if (!self->has_status)
    return;

  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) text = g_string_new (NULL);
  int height = screen_size ().ws_row;

  measure_rate (self);
  end_row (rows, text);
  msp_live_view_say (self, text, self->job->record_count > 0 ? "status.counts" : "status.waiting",
                     MSP_FIELDS ({ "records", msp_int (self->job->record_count) },
                                 { "rate", msp_int (llround (self->records_per_s)) },
                                 { "windows", msp_int (self->history->window_count) }));
  if (due_in_ns != MSP_NULL_I64)
    msp_live_view_say (self, text, "status.due",
                       MSP_FIELDS ({ "seconds", msp_int ((MAX (due_in_ns, 0) + MSP_NS_PER_S - 1)
                                                         / MSP_NS_PER_S) }));
  if (client_count > 0)
    msp_live_view_say (self, text, "status.clients",
                       MSP_FIELDS ({ "count", msp_int (client_count) }));
  end_row (rows, text);
  msp_live_view_say_losses (self, text, TRUE);
  end_row (rows, text);
  add_sender_rows (
      self, rows,
      (guint)CLAMP (height - FIXED_STATUS_LINES - MAX_STATUS_FINDINGS, 1, MAX_STATUS_RANKS));
  add_finding_rows (self, rows);

  msp_live_view_erase_status (self);
  for (guint i = 0; i < MIN (rows->len, (guint)height - 1); i++)
    g_string_append_printf (self->status, "%s\n", (const char *)rows->pdata[i]);
  fputs (self->status->str, stdout);
}
