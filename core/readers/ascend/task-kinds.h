/* What a task of an Ascend device's streams is, in timelines and databases alike. */
#pragma once

#include "core/parse/slice.h"

/* MSP_KERNEL_COMPUTE or MSP_KERNEL_COPY; else 0, which makes a control task of it unless the
 * kernel table lists it. */
guint8 msp_ascend_task_kind (MspSlice name, MspSlice task_type);

/* Whether it only repeats a task of a collective's plane. */
gboolean msp_ascend_task_is_plane_work (MspSlice name, MspSlice task_type);

/* Whether a row of a table of kernels or totals is a collective, by its @name or its @core. */
gboolean msp_ascend_is_communication (MspSlice name, MspSlice core);
