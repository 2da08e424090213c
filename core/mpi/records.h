/* What a process's workers said in map, kept until process 0 asks for it. */
#pragma once

#include "core/host/pool.h"

typedef struct MspRecords MspRecords;

/* What passes the budget waits in a private file. */
MspRecords *msp_records_new (guint64 memory_budget_bytes);
void msp_records_free (MspRecords *self);

/* Serves as MspRelay.record, with the records as @data. */
void msp_records_add (const char *analyzer, guint profile, const MspEvent *event, gpointer data);

/* Removes the calls from @first_profile on, until they make @wanted_bytes, and returns them as a
 * floating MSP_MPI_CALLS. With a NULL @analyzer it does that for each. */
GVariant *msp_records_take (MspRecords *self, const char *analyzer, guint first_profile,
                            guint64 wanted_bytes, GError **error);

/* One of a call's events, a `(uay)`. The caller owns its body, which a fault's texts point into. */
MspEvent msp_records_read_event (GVariant *value);
