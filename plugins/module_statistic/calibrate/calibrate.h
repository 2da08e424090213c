/* The parts of the analyzer calibrate_npu_gpu. */
#pragma once

#include "files.h"
#include "modules.h"

/* All calls of one operator by one module. */
typedef struct {
  const char *name;
  const char *kernel_list;
  int64_t call_count;
  double total_us;
} OperatorSum;

/* A module with the operators that it calls itself, the costliest first. */
typedef struct {
  const char *parent;
  const char *name;
  const char *key; /* the path, less the words that only one platform's names have */
  MSP_VEC (OperatorSum) operators;
  int64_t visit_count;
  double total_us;
} ModuleSum;

typedef struct {
  const MspProfile *profile;
  int32_t rank;
  MSP_VEC (ModuleSum) modules;
  double total_us;
} Side;

/* One of the two may be NULL. */
typedef struct {
  const ModuleSum *npu;
  const ModuleSum *gpu;
  bool is_fuzzy;
} Pair;

typedef struct {
  const Side *npu;
  const Side *gpu;
  MSP_VEC (Pair) pairs;
} Comparison;

/* In map. False if no module has kernels. */
bool side_write_partial (const Modules *modules);

/* In reduce. Has no modules if map passed over the profile. */
Side side_read (MspRun *run, const MspProfile *profile, int32_t rank);

Comparison match_modules (MspRun *run, const Side *npu, const Side *gpu);

void add_comparison_file (Files *files, const Comparison *comparison);
void add_side_file (Files *files, const Side *side);
