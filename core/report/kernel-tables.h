/* A profile's kernels as the kernel_details.csv and op_statistic.csv that Ascend's tools read. */
#pragma once

#include "core/model/model.h"
#include "core/report/output.h"

/* Stages both files in @folder of the output, which may be empty. */
gboolean msp_write_kernel_tables (MspOutput *output, const char *folder, const MspModel *model,
                                  guint profile, GError **error);

/* Compute kernels and communication; copies are in neither table. */
guint64 msp_kernel_tables_row_count (const MspBlock *block);
