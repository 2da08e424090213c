/* Which rows a trace holds, and on which clock. Private to the trace's own files. */
#pragma once

#include "core/report/trace.h"

typedef struct {
  gint32 step;
  gint64 start_ns;
  gint64 end_ns;
  gint64 device_end_ns; /* the device may still be at work when the host's step ends */
} Window;

typedef struct {
  const MspProfile *profile;
  const MspBlock *block;
  GArray *windows;        /* Window: the chosen steps */
  gint64 offset_ns;       /* what its clock adds to that of @reference_rank */
  MspCell reference_rank; /* null if no analyzer measured the clock */
} Process;

struct MspTrace {
  const MspReport *report;
  const MspIdSet *steps;
  GArray *processes;
  gint64 zero_ns;
};

/* The rows of a table that has times. */
typedef struct {
  const MspTrace *trace;
  const Process *process;
  MspTableId table;
  guint64 count;
  const gint64 *start_ns;
  const gint64 *dur_ns;
  const gint32 *step; /* NULL if the table has no such column */
} Rows;

Rows msp_trace_rows (const MspTrace *self, const Process *process, MspTableId table);
gboolean msp_trace_has_row (const Rows *rows, guint64 row);

static inline const void *
values_of (const Rows *rows, const char *column)
{
  return msp_block_values (rows->process->block, rows->table, column);
}

/* An unknown duration is the least integer, so such a row becomes an instant. */
static inline gint64
duration_of (const Rows *rows, guint64 row)
{
  return MAX (rows->dur_ns[row], 0);
}
