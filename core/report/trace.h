/* The target's ranks as one Chrome-format trace, on one clock that starts at 0. */
#pragma once

#include "core/base/id-set.h"
#include "core/report/report.h"

#include <stdio.h>

#define MSP_TRACE_TABLES                                                                           \
  (MSP_TABLE_BIT (MSP_TABLE_STEPS) | MSP_TABLE_BIT (MSP_TABLE_KERNELS)                             \
   | MSP_TABLE_BIT (MSP_TABLE_HOST_EVENTS) | MSP_TABLE_BIT (MSP_TABLE_MARKERS)                     \
   | MSP_TABLE_BIT (MSP_TABLE_COLLECTIVES) | MSP_TABLE_BIT (MSP_TABLE_PEER_WAITS))

typedef struct MspTrace MspTrace;

/* Borrows its arguments; a NULL set chooses everything. NULL if nothing chosen has a time. */
MspTrace *msp_trace_new (const MspReport *report, const MspIdSet *ranks, const MspIdSet *steps);
void msp_trace_free (MspTrace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspTrace, msp_trace_free)

/* FALSE if it holds several ranks and nothing ties all of their clocks together. */
gboolean msp_trace_is_aligned (const MspTrace *self);

/* An MspWriteFunc. It keeps no events in memory. */
void msp_write_trace (FILE *stream, gconstpointer trace);
