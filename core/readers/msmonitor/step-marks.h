/* msMonitor records no steps, so they are taken from the job's markers. */
#pragma once

#include "core/model/draft.h"
#include "core/parse/slice.h"

typedef struct {
  gint64 start_ns;
  gint64 end_ns; /* the start again for an instant, which lasts until the next mark */
  gint64 thread;
  gint32 step;       /* null if the marker has no number */
  gint64 work_count; /* for the caller's use */
} MspStepMark;

/* Whether @name is @word, in any case, alone or before a number, as in `step 3` or `Step#3`.
 * A NULL @word stands for `step`, `ProfilerStep` and `iteration`. */
gboolean msp_step_mark_parse (MspSlice name, const char *word, gint32 *step);

/* Turns MspStepMark in any order into steps that follow each other. One that begins within another
 * is dropped, and so is a last instant. Those without a number count on from @next_step. */
void msp_step_marks_settle (GArray *marks, gint32 next_step);

/* Adds settled marks as steps. Where the numbers start again, they count on instead. */
void msp_step_marks_add (const MspStepMark *marks, guint count, MspDraft *draft);

/* All of that, for the markers that @draft holds, unless it has steps. */
void msp_steps_from_markers (MspDraft *draft);
