/* What the rules share about one profile: its tables, and how the device spent its time. */
#pragma once

#include <msprof/sdk.h>

/* The parts of a step's ledger. They count each instant of the step once. */
typedef enum {
  PART_COMPUTE,
  PART_TRANSFER, /* uncovered communication, less the known waits for peers */
  PART_WAIT,
  PART_COPY,
  PART_IDLE,
  PART_COUNT,
} Part;

typedef struct Device Device;       /* device/device.h */
typedef struct Roles Roles;         /* host/roles.h */
typedef struct Idleness Idleness;   /* host/idleness.h */
typedef struct Resources Resources; /* host/resources.h */

typedef struct {
  MspRun *run;
  const MspProfile *profile;
  const MspValue *settings;

  MspStepView steps;
  MspKernelView kernels;
  MspCollectiveView collectives;
  MspCollectiveTaskView collective_tasks;
  MspHostEventView events;
  const Roles *roles;
  const Idleness *idleness;
  const Resources *resources;
  Device *device; /* read it with device_of () */

  /* False if the profile does not tell when the device worked, which leaves the sets empty.
   * In a job on the CPU, operators are the compute and collectives the communication. */
  bool has_timeline;
  bool lacks_work;      /* some kind of it was not recorded, so no gap is known to be idle */
  MspIntervals windows; /* the steps */
  MspIntervals compute;
  MspIntervals communication;
  MspIntervals uncovered; /* communication under no compute kernel */
  MspIntervals copying;   /* copies under no other work */
  MspIntervals idle;      /* time in the steps without device work of any kind */

  int64_t steps_ns; /* the summed step time; null if no step has one */
} Study;

Study study_open (MspRun *run, const MspProfile *profile);

/* When any kernel of @kind runs, merged. */
MspIntervals kernel_time (MspRun *run, const MspKernelView *kernels, uint8_t kind);

/* Null if the profile does not tell. */
int64_t study_part_ns (const Study *study, int32_t step_row, Part part);

/* Uncovered communication: the transfers and the waits. */
int64_t study_communication_ns (const Study *study, int32_t step_row);

bool study_is_of_mindspore (const Study *study);

/* A time of the whole capture as a share of all steps, and as a mean for one step. */
double study_share (const Study *study, int64_t total_ns);
MspCell study_per_step_us (const Study *study, int64_t total_ns);

static inline bool
study_is_of_cpu (const Study *study)
{
  return msp_equals (study->profile->platform, "cpu");
}

static inline MspCell
study_rank (const Study *study)
{
  return msp_int32 (study->profile->rank);
}

/* An unknown term makes the sum unknown. So does one that is too large: a wrong timestamp can
 * stretch a step over decades. */
static inline void
add_term (int64_t *sum, int64_t term)
{
  if (*sum == MSP_NULL_I64 || term == MSP_NULL_I64 || __builtin_add_overflow (*sum, term, sum))
    *sum = MSP_NULL_I64;
}

/* The model's durations may be null; in a sum such a one adds nothing. */
static inline int64_t
known_ns (int64_t dur_ns)
{
  return dur_ns == MSP_NULL_I64 ? 0 : dur_ns;
}

/* For a total that is null until its first term. False, leaving it null, if it grew too large. */
static inline bool
add_known_ns (int64_t *total_ns, int64_t term_ns)
{
  *total_ns = known_ns (*total_ns);
  add_term (total_ns, term_ns);
  return *total_ns != MSP_NULL_I64;
}
