/* One analyzer's way through its calls to its outcome. It knows nothing of workers.
 * A call is named by the profile that it maps, or by MSP_FROM_REDUCE. */
#pragma once

#include "core/host/budget.h"
#include "core/host/pool.h"
#include "core/host/selection.h"
#include "core/host/spill.h"

typedef struct MspJob MspJob;

/* @earlier_jobs holds those of its dependencies. It borrows all of its arguments. */
MspJob *msp_job_new (const MspSelected *selected, const GPtrArray *earlier_jobs,
                     const MspModel *model, const MspRunOptions *options, MspSpill *spill);
void msp_job_free (MspJob *self);

const MspAnalyzerInfo *msp_job_analyzer (const MspJob *self);

/* The profiles that it sees are the model's first so many. */
guint msp_job_profile_count (const MspJob *self);
MspTableSet msp_job_tables (const MspJob *self);
guint64 msp_job_count_readable_rows (const MspJob *self, guint32 call);

guint msp_job_total_calls (const MspJob *self);
guint msp_job_done_calls (const MspJob *self);
guint msp_job_running_calls (const MspJob *self);

/* Does what needs no worker. Returns TRUE and sets @call if one could start now. */
gboolean msp_job_advance (MspJob *self, guint32 *call);

/* Starts the call that the last function named, and returns where its results are to go. */
MspOutcome *msp_job_start_call (MspJob *self, guint32 call, MspBudget *budget);

/* Each started call is ended by one of these. */
void msp_job_finish_call (MspJob *self, guint32 call, GVariant *done);
void msp_job_fail_call (MspJob *self, guint32 call, MspFault fault);
void msp_job_abandon_call (MspJob *self);

/* FALSE once the map of an earlier profile has failed. */
gboolean msp_job_needs_call (const MspJob *self, guint32 call);

/* Serves result_table () with a full reference to a MSP_WIRE_TABLE.
 * @analyzer_name is empty for its own. NULL if there is none. */
GVariant *msp_job_fetch_table (const MspJob *self, const char *analyzer_name, guint32 call,
                               const char *name);

/* Once no job has a call left. */
MspOutcome *msp_job_take_outcome (MspJob *self);
