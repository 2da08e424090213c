/* The device's idle time by what the host was doing then. */
#pragma once

#include "study.h"

/* X (ID, name). An instant under several causes goes to the first. */
#define CAUSES(X)                                                                                  \
  X (QUEUED, queued) /* the next kernel was already launched, so the host is not at fault */       \
  X (GC, gc)                                                                                       \
  X (LOADING, loading)                                                                             \
  X (COMPILING, compiling)                                                                         \
  X (ALLOCATING, allocating)                                                                       \
  X (SYNCHRONIZING, synchronizing)                                                                 \
  X (LAUNCHING, launching)                                                                         \
  X (PYTHON, python)                                                                               \
  X (UNKNOWN, unknown)

#define CAUSE_ID(ID, name) CAUSE_##ID,
typedef enum {
  CAUSES (CAUSE_ID) CAUSE_COUNT
} Cause;
#undef CAUSE_ID

struct Idleness {
  MspIntervals time[CAUSE_COUNT];  /* disjoint; together they are the study's idle time */
  int64_t (*step_ns)[CAUSE_COUNT]; /* for each row of `steps`; they add up to its idle part */

  /* Of the time of synchronising: from the end of a blocking call to the next device work. */
  MspIntervals refills;
  /* The refills, and the idle time that the calls take to wake up. */
  MspIntervals blocking_cost;
  /* The time of launching, Python and unknown, divided by how much of it one gap holds. */
  MspIntervals stalls;
  MspIntervals short_gaps;
};

const Idleness *idleness_explain (const Study *study);

const char *cause_name (Cause cause);

/* The sum over all steps; null if no step has a ledger. */
int64_t idleness_total_ns (const Study *study, Cause cause);
