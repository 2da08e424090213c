/* Writes the events of a Chrome-format trace. A viewer drops slices of one thread that overlap
 * without nesting, so a lane grows further threads for those. */
#pragma once

#include <glib.h>
#include <msprof/types.h>
#include <stdio.h>

typedef struct {
  FILE *stream;
  guint n_events;
  guint last_id; /* processes and threads count together, so that no two ids are alike */
  guint process;
  gint64 zero_ns;    /* the process's time that the trace shows as 0 */
  GHashTable *lanes; /* of the process, by name */
} MspTraceWriter;

/* Where a slice went. */
typedef struct {
  guint thread; /* 0 if it was not written */
  gint64 start_ns;
} MspTracePlace;

typedef struct {
  const char *lane;
  int lane_order;
  const char *category;
  const char *name;
  gint64 start_ns;
  gint64 dur_ns;
} MspTraceSlice;

void msp_trace_begin_process (MspTraceWriter *self, const char *name, gint64 zero_ns);
void msp_trace_end_process (MspTraceWriter *self);

/* A lane's slices should come in start order. Null @arguments are left out. */
MspTracePlace msp_trace_put_slice (MspTraceWriter *self, const MspTraceSlice *slice,
                                   const MspField *arguments, guint32 n_arguments);
void msp_trace_put_arrow (MspTraceWriter *self, MspTracePlace from, MspTracePlace to);

void msp_trace_put_object (FILE *stream, const MspField *fields, guint32 n_fields);
