/* Typed views of tables. Columns are found by name, so a plugin outlives changes of layout. */
#ifndef MSPROF_LIB_VIEWS_H
#define MSPROF_LIB_VIEWS_H

#include <msprof/plugin.h>
#include <msprof/schema.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For each model table, a struct of its columns and a function that fills it:
 *
 *   MspKernelView kernels = msp_view_kernels (run, profile);
 *   for (int32_t i = 0; i < kernels.count; i++)
 *     total_ns += kernels.dur_ns[i];
 *
 * A table that is missing or was not declared has no rows. A column that the host is too old to
 * have holds nulls. */
#define MSP_VIEW_FIELD(type, name, detail, description) const MSP_CTYPE_##type *name;
#define MSP_VIEW(ID, name, Type, description)                                                      \
  typedef struct {                                                                                 \
    int32_t count;                                                                                 \
    const MspTable *table;                                                                         \
    const MspStrings *strings;                                                                     \
    MSP_##ID##_COLUMNS (MSP_VIEW_FIELD)                                                            \
  } Msp##Type##View;                                                                               \
  Msp##Type##View msp_view_##name (MspRun *run, const MspProfile *profile);
MSP_TABLES (MSP_VIEW)
#undef MSP_VIEW
#undef MSP_VIEW_FIELD

/* 0 for a NULL table. */
size_t msp_row_count (MspRun *run, const MspTable *table);

/* The values of any table's column; NULL if it has none of that name and type. */
const void *msp_column_values (MspRun *run, const MspTable *table, const char *name, MspType type);

/* Whether the column holds anything but nulls. */
bool msp_column_has_values (MspRun *run, const MspTable *table, const char *name);

/* A value of the metadata table, or NULL. */
const char *msp_metadata (MspRun *run, const MspProfile *profile, const char *name);

/* The same as a number, or NaN. */
double msp_metadata_number (MspRun *run, const MspProfile *profile, const char *name);

/* One hardware counter for each row of `kernels`, NaN where a kernel lacks it. NULL if none has
 * it. Needs the tables `kernels` and `kernel_counters`. */
const double *msp_kernel_counter (MspRun *run, const MspProfile *profile, const char *name);

#ifdef __cplusplus
}
#endif

#endif
