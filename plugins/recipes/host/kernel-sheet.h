/* The table behind export_summary's kernel_details.csv. */
#pragma once

#include <msprof/plugin.h>

/* Emits it under @name and returns its count of rows; with none, it is not emitted. */
size_t add_kernel_sheet (MspRun *run, const MspProfile *profile, const char *name);
