/* What map hands to reduce. A rank's *own time* is what it spends outside communication that holds
 * it up: computing, or with its device idle. Records hold only int64_t, which may be null. */
#pragma once

#include <msprof/sdk.h>

/* One for each row of `steps`. A step ends when both the host and the device are through it. */
typedef struct {
  int64_t id;
  int64_t start_ns;
  int64_t dur_ns;
  int64_t own_ns;
  int64_t compute_ns;
  int64_t loader_ns; /* idle under data loading; null without the host's operators */
  int64_t gc_ns;     /* null without any host event */
  int64_t clock_mhz; /* mean under compute */
} StepRecord;

enum {
  EVENT_READY, /* the rank has done what an operation needs */
  EVENT_NEED,  /* the rank cannot go on without the operation */
  EVENT_STEP_END,
};

/* A point in the rank's own work, in time order. */
typedef struct {
  int64_t kind;
  int64_t operation; /* row of `collectives` */
  int64_t step_row;
  int64_t compute_ns; /* own time since the event before, like the next */
  int64_t idle_ns;
  int64_t blocked_ns; /* how long communication had held the rank up by then */
  int64_t slack_ns;   /* from being ready to the start, or from the end to being needed */
} EventRecord;

/* One for each row of `collectives`. */
typedef struct {
  int64_t previous;  /* the operation before it in its group, or MSP_NO_ROW */
  int64_t gap_ns;    /* since that one ended; 0 if it queued behind it */
  int64_t hidden_ns; /* under compute */
} OperationRecord;

/* All traffic of one group from one member to another. */
typedef struct {
  int64_t comm_group;
  int64_t src_rank; /* local to the group, like the next */
  int64_t dst_rank;
  int64_t transport; /* a text id of the profile */
  int64_t size_bytes;
  int64_t transit_ns;
} LinkRecord;

/* All calls of one kind of compute kernel. The texts are ids of the profile. */
typedef struct {
  int64_t type;
  int64_t shapes;
  int64_t core;
  int64_t calls;
  int64_t total_ns;
} KernelRecord;

typedef enum {
  PARTIAL_STEPS,
  PARTIAL_EVENTS,
  PARTIAL_OPERATIONS,
  PARTIAL_LINKS,
  PARTIAL_KERNELS,
} Partial;

void partial_write (MspRun *run, Partial which, const void *records, size_t count);

size_t partial_count (MspRun *run, const MspProfile *profile, Partial which);

/* A copy of the records, to free with msp_free (). */
void *partial_read (MspRun *run, const MspProfile *profile, Partial which, size_t *count);
