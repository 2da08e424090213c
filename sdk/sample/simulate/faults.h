/* Faults change the conditions under which a rank runs a step; what they cost is left to the
 * simulation. */
#pragma once

#include "sdk/sample/simulate/job.h"

/* How much longer a rank's transfers take, as shares. */
typedef struct {
  double misaligned_slowdown; /* above 0, its sizes within a host are not multiples of 512 */
  double link_slowdown;
  int link_ends[2];
} LinkConditions;

/* All zero for a healthy rank. */
typedef struct {
  /* The host */
  int64_t loader_delay_ns;
  int64_t gc_ns;
  int64_t free_memory_ns;
  int64_t compile_ns; /* for each forward operator */
  int64_t logging_ns; /* for each launch */
  bool blocking_launches;

  /* The model */
  int64_t aicpu_ns;
  bool unfused_norm;
  int extra_layers;
  double extra_sequence; /* as a share */
  int64_t leaked_bytes;

  /* The device */
  double kernel_slowdown;  /* as a share */
  const char *kernel_type; /* limits the slowdown to one type */
  double clock_drop;       /* as a share */
  LinkConditions links;
} Conditions;

/* Checks the fault in @job's options and fills in its defaults. */
gboolean fault_resolve (Job *job, GError **error);

bool fault_hits (const Job *job, int rank, int step);
Conditions fault_conditions (const Job *job, int rank, int step);
