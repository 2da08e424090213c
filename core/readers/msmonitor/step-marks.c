#include "core/readers/msmonitor/step-marks.h"

#include "core/parse/number.h"

/* Leaves room to count on. */
#define MAX_STEP (G_MAXINT32 / 2)

static gboolean
parse_with_word (MspSlice name, const char *word, gint32 *step)
{
  gsize at = strlen (word);

  if (name.length < at || g_ascii_strncasecmp (name.data, word, at) != 0)
    return FALSE;
  while (at < name.length && name.data[at] != '\0' && strchr (" _#:=-", name.data[at]) != NULL)
    at++;

  gint64 number = msp_parse_integer ((MspSlice){ name.data + at, name.length - at });

  *step = number >= 0 ? (gint32)(number % MAX_STEP) : MSP_NULL_I32;
  return number >= 0 || at == name.length;
}

gboolean
msp_step_mark_parse (MspSlice name, const char *word, gint32 *step)
{
  if (word != NULL)
    return parse_with_word (name, word, step);
  return parse_with_word (name, "step", step) || parse_with_word (name, "ProfilerStep", step)
         || parse_with_word (name, "iteration", step);
}

/* Of two that start together, the longer comes first. */
static int
compare_marks (gconstpointer left, gconstpointer right)
{
  const MspStepMark *a = left;
  const MspStepMark *b = right;

  if (a->start_ns != b->start_ns)
    return a->start_ns < b->start_ns ? -1 : 1;
  return (a->end_ns < b->end_ns) - (a->end_ns > b->end_ns);
}

void
msp_step_marks_settle (GArray *marks, gint32 next_step)
{
  MspStepMark *items = (MspStepMark *)(gpointer)marks->data;
  guint n_kept = 0;

  g_array_sort (marks, compare_marks);
  for (guint i = 0; i < marks->len; i++)
    {
      MspStepMark mark = items[i];

      if (mark.end_ns == mark.start_ns && i + 1 < marks->len)
        mark.end_ns = items[i + 1].start_ns;
      if (mark.end_ns == mark.start_ns || (n_kept > 0 && mark.start_ns < items[n_kept - 1].end_ns))
        continue;
      if (mark.step == MSP_NULL_I32)
        mark.step = next_step % MAX_STEP;
      next_step = mark.step + 1;
      items[n_kept++] = mark;
    }
  g_array_set_size (marks, n_kept);
}

void
msp_step_marks_add (const MspStepMark *marks, guint count, MspDraft *draft)
{
  gint32 step = -1;

  for (guint i = 0; i < count; i++)
    {
      MspHostEventRow *event = msp_draft_add_to_host_events (draft);

      step = MAX (marks[i].step, step + 1);

      g_autofree char *name = g_strdup_printf ("ProfilerStep#%d", step);

      event->kind = MSP_HOST_STEP;
      event->name = msp_draft_intern (draft, name);
      event->step = step;
      event->start_ns = marks[i].start_ns;
      event->dur_ns = marks[i].end_ns - marks[i].start_ns;
      event->thread = marks[i].thread;
    }
}

void
msp_steps_from_markers (MspDraft *draft)
{
  g_autoptr (GArray) marks = g_array_new (FALSE, FALSE, sizeof (MspStepMark));

  for (gint32 i = 0; i < draft->host_events.count; i++)
    if (draft->host_events.rows[i].kind == MSP_HOST_STEP)
      return;
  for (gint32 i = 0; i < draft->markers.count; i++)
    {
      const MspMarkerRow *marker = &draft->markers.rows[i];
      MspStepMark mark = { marker->start_ns, 0, marker->thread };

      if (marker->start_ns >= 0 && marker->dur_ns >= 0
          && !__builtin_add_overflow (marker->start_ns, marker->dur_ns, &mark.end_ns)
          && msp_step_mark_parse (msp_slice (msp_draft_text (draft, marker->name)), NULL,
                                  &mark.step))
        g_array_append_val (marks, mark);
    }
  msp_step_marks_settle (marks, 0);
  msp_step_marks_add ((const MspStepMark *)(gpointer)marks->data, marks->len, draft);
}
