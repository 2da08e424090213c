/* Each side's operators, with the kernels and the memory of each. */
#pragma once

#include "pairing.h"
#include "sheet.h"

/* Of an operator and all within it. The sums are doubles, since one wrong timestamp can make a
 * block live for decades. */
typedef struct {
  int64_t kernel_count;
  double device_ns;
  double size_bytes;
  double held_ns; /* how long its blocks lived, where they were released */
} Load;

typedef struct {
  MspRun *run;
  bool on_ascend;
  bool is_database;
  MspHostEventView events;
  MspKernelView kernels;
  MspAllocationView allocations;
  MspOperatorTree tree;
  int32_t *node_of_kernel; /* as the tree has it, but for memsets */
  MspRowLists kernels_of_node;
  MspRowLists allocations_of_node;
  Load *loads;
  uint32_t *name_keys; /* by text id, plus one */
} Trace;

typedef struct {
  Book *book;
  Trace sides[SIDE_COUNT];
  MspIndex names;    /* of operators, after `name-map` */
  Matches operators; /* empty until match_operators () */
} Traces;

Traces read_traces (Book *book);

/* The position of an operator's name in @names. */
uint32_t name_key (Traces *self, Side side, int32_t node);

static inline const char *
name_of_key (const Traces *self, size_t key)
{
  return self->names.keys.items[key].bytes;
}

/* The outermost operators of both sides, aligned; without details, one side after the other. */
const Matches *match_operators (Traces *self);

/* The step for pairing: none in a profile without marks. */
int32_t marked_step_row (const Book *book, Side side, int32_t step_row);

static inline int64_t
kernel_ns (const Trace *trace, int32_t kernel)
{
  return MSP_MAX (trace->kernels.dur_ns[kernel], 0);
}

void append_kernel_line (const Trace *trace, MspBuffer *text, int32_t kernel);

/* With at most @decimals, of which the last zeros but one are left out. */
void append_number (MspRun *run, MspBuffer *text, double value, int decimals);

/* A list whose items end in @separator, with a line break after each, as the profiler has it. */
void append_lines (MspRun *run, MspBuffer *text, const char *list, char separator);
