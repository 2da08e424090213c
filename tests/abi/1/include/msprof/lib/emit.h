/* Short forms for emitting results. The macros are for C only. */
#ifndef MSPROF_LIB_EMIT_H
#define MSPROF_LIB_EMIT_H

#include <msprof/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

MspTableWriter *msp_add_table (MspRun *run, const char *name, uint32_t flags,
                               const MspColumnSpec *columns, size_t n_columns);

/* @columns is an array. */
#define MSP_ADD_TABLE(run, name, flags, columns)                                                   \
  msp_add_table ((run), (name), (flags), (columns), MSP_N_ELEMENTS (columns))

/* MSP_ADD_ROW (run, table, msp_int32 (rank), msp_us (wait_ns)) */
#define MSP_ADD_ROW(run, table, ...)                                                               \
  (run)->host->add_row ((table), (const MspCell[]){ __VA_ARGS__ },                                 \
                        (uint32_t)(sizeof ((const MspCell[]){ __VA_ARGS__ }) / sizeof (MspCell)))

/* Fills in the finding's size and evidence; pass the last two with MSP_FIELDS. */
void msp_add_finding (MspRun *run, MspFinding finding, const MspField *evidence,
                      uint32_t n_evidence);

void msp_add_note (MspRun *run, MspNoteLevel level, const char *code, const MspField *fields,
                   uint32_t n_fields);

/* Fills in the chart's size. */
void msp_add_chart (MspRun *run, MspChart chart);

/* Fills in the export's size. */
void msp_add_export (MspRun *run, MspExport file);

/* A line for the plugin's author, shown with --verbose. */
void msp_log (MspRun *run, const char *format, ...) __attribute__ ((format (printf, 2, 3)));

/* A list that ends in NULL: `.values = MSP_NAMES ("compute_us", "idle_us")` */
#define MSP_NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* `return msp_skip (run, "my.no-shapes", NULL, 0);` */
MspStatus msp_skip (MspRun *run, const char *reason_id, const MspField *fields, uint32_t n_fields);
MspStatus msp_fail (MspRun *run, const char *reason_id, const MspField *fields, uint32_t n_fields);

#ifdef __cplusplus
}
#endif

#endif
