/* Each side's module calls, with the operators and kernels of each. */
#pragma once

#include "names.h"
#include "trace.h"

typedef struct {
  const Trace *trace;
  MspModuleTree tree;
  const ModuleName *names;
  uint32_t *path_keys;   /* equal for paths that read the same on either side */
  MspRowLists operators; /* by call: its own outermost operators */
  MspRowLists kernels;   /* by such an operator: those that no inner module launched */
  int64_t *self_ns;      /* by call */
  int64_t *total_ns;
  MSP_VEC (int32_t) frames; /* scratch, as is the next */
  MspBuffer stack;
} ModuleTrace;

typedef struct {
  Traces *traces;
  ModuleTrace sides[SIDE_COUNT];
} ModuleTraces;

/* False unless both sides recorded modules. */
bool read_module_traces (Traces *traces, ModuleTraces *self);

void add_module_totals_sheet (ModuleTraces *self);
void add_module_calls_sheet (ModuleTraces *self);

#define MODULE_COLUMNS                                                                             \
  { "Module Class", MSP_TYPE_TEXT }, { "Module Level", MSP_TYPE_I64 },                             \
  {                                                                                                \
    "Module Name", MSP_TYPE_TEXT                                                                   \
  }

#define MODULE_DIFF_COLUMNS(unit)                                                                  \
  SHEET_COLUMNS ({ "Device Total Time Diff(" unit ")", MSP_TYPE_F64 },                             \
                 { "Device Self Time Diff(" unit ")", MSP_TYPE_F64 },                              \
                 { "Diff Total Ratio", RATIO }, { "Base Call Stack", MSP_TYPE_TEXT },              \
                 { "Comparison Call Stack", MSP_TYPE_TEXT })

/* One row's times, in the sheet's unit, and whose stacks it shows. A module's row has totals and
 * names calls; an operator's has NaN for them and names host events. A side may have MSP_NO_ROW. */
typedef struct {
  double self_times[SIDE_COUNT];
  double total_times[SIDE_COUNT];
  Match origins;
} ModuleRow;

void put_module_name (Sheet *sheet, const ModuleName *name);

/* Puts the last five cells, and ends the row. */
void end_module_row (ModuleTraces *self, Sheet *sheet, const ModuleRow *row);
