/* TASK has the times of all that ran on a device, and other tables say what each task was.
 * Those are read first, and then asked in turn to claim each task. Private to this folder. */
#pragma once

#include "core/readers/ascend-db/source.h"

typedef struct {
  MspDbPart *part;
  gint64 global_id;
  gint64 type_id;
  gint64 start_ns;
  gint64 dur_ns;
  gint64 connection_id;
  gint64 task_id;
  gint64 context_id;
  gint64 model_id;
  gint32 stream;
} MspDbTask;

/* A row of `kernels` with all that TASK knows. */
MspKernelRow *msp_db_add_task (const MspDbTask *task);

typedef struct MspDbKernels MspDbKernels;
MspDbKernels *msp_db_kernels_read (MspDbSource *source);
gboolean msp_db_kernels_claim (MspDbKernels *self, const MspDbTask *task);
/* Adds the counters, and frees @self. */
void msp_db_kernels_finish (MspDbKernels *self);

typedef struct MspDbCollectives MspDbCollectives;
MspDbCollectives *msp_db_collectives_read (MspDbSource *source);
gboolean msp_db_collectives_claim (MspDbCollectives *self, const MspDbTask *task);
/* Adds the operations that had no task, and frees @self. */
void msp_db_collectives_finish (MspDbCollectives *self);

typedef struct MspDbMarkers MspDbMarkers;
MspDbMarkers *msp_db_markers_read (MspDbSource *source);
gboolean msp_db_markers_claim (MspDbMarkers *self, const MspDbTask *task);
/* Adds the markers, and frees @self. */
void msp_db_markers_finish (MspDbMarkers *self);
