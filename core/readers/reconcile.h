/* What can only be settled once the files of a profile lie side by side. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/model/draft.h"

/* Keeps msprof's iterations as the steps if nothing else marks any, and they hold the work. */
void msp_reconcile_iterations (MspDraft *self, const char *source, MspDiagnostics *diagnostics);

/* task_time.csv names no AI CPU task, so without a kernel table they all count as compute. */
void msp_reconcile_unnamed_tasks (MspDraft *self);

/* Gives each marker that has only a device side to the host's marker with its connection id. */
void msp_reconcile_markers (MspDraft *self);

/* Gives the tasks at the start of a slice to the collective that began in the slice before. */
void msp_reconcile_collective_tasks (MspDraft *self);

/* Moves the series of @summaries into @self, less those of resources that it already has. */
void msp_reconcile_series (MspDraft *self, MspDraft *summaries);

/* Sums up the totals of one type, and reports if the kernels add up to something else. */
void msp_reconcile_op_totals (MspDraft *self, const char *source, MspDiagnostics *diagnostics);
