/* What map hands to reduce: each profile boiled down to a tally for every step and key.
 * Any choice of ranks and steps can be compared from these alone. */
#pragma once

#include <msprof/sdk.h>

/* A profile records a section whole or not at all. Within a recorded section a missing key is 0;
 * in the others it is unknown. The comments give a key's name and detail. */
typedef enum {
  SECTION_STEP,             /* FIGURE_TOTAL: the step time */
  SECTION_STEP_PARTS,       /* the figures that add up to it */
  SECTION_PEER_WAIT,        /* FIGURE_WAIT: a part of the step's communication */
  SECTION_SPAN,             /* FIGURE_TOTAL: the device span, and the figures that add up to it */
  SECTION_FREE_PARTS,       /* FIGURE_COPY, FIGURE_IDLE */
  SECTION_COMPUTE_CALLS,    /* FIGURE_COMPUTE, for its count of kernels */
  SECTION_CLASSES,          /* kernel class */
  SECTION_MC2,              /* kernel name; part, or none for the whole */
  SECTION_GROUPS,           /* group */
  SECTION_GROUP_PARTS,      /* group; FIGURE_WAIT or FIGURE_TRANSMIT */
  SECTION_GROUP_OVERLAPS,   /* two groups */
  SECTION_KERNEL_SHAPES,    /* type; input shapes */
  SECTION_KERNEL_TYPES,     /* type; core */
  SECTION_KERNEL_NAMES,     /* name */
  SECTION_COLLECTIVES,      /* type */
  SECTION_COLLECTIVE_TASKS, /* type of the collective; task name */
  SECTION_OPERATORS,        /* operator, for the compute kernels that it launched */
  SECTION_MODULE_CLASSES,   /* class of the innermost module, likewise */
  SECTION_MODULES,          /* its path */
  SECTION_LCCL,             /* FIGURE_TOTAL: the tasks of that library; only for a whole capture */
  SECTION_COUNT,
} Section;

#define SECTION_BIT(section) (1u << (section))

#define FIGURE_TOTAL "Total"
#define FIGURE_COMPUTE "Computing"
#define FIGURE_COMMUNICATION "Communication"
#define FIGURE_OWN_WORK "Own" /* all but communication */
#define FIGURE_IDLE "Free"
#define FIGURE_COPY "SDMA"
#define FIGURE_WAIT "Wait"
#define FIGURE_TRANSMIT "Transmit"

typedef struct {
  uint64_t section; /* as wide as a pointer, so that the struct can be hashed */
  const char *name;
  const char *detail;
} Key;

/* What reduce needs to know of a profile before it chooses the sides. */
typedef struct {
  uint32_t sections;
  int32_t basis;           /* MSP_STEP_BASIS_*; DEVICE if the steps differ */
  int32_t stage;           /* of the pipeline, or null */
  int32_t ranks_per_stage; /* or null */
  bool has_p2p;
} Traits;

typedef struct {
  int64_t row; /* in the profile's `steps` */
  int32_t id;
  int64_t step_ns;
  int64_t span_ns;
  int64_t step_communication_ns;
  int64_t span_communication_ns;
} StepSummary;

typedef struct {
  uint32_t slot;
  uint32_t key;
  MspTally tally;
} StepTally;

/* A key's number in a recorder, plus one; 0 until something is recorded under it. */
typedef uint32_t KeyHandle;

/* The last tally of a key, to spare most calls a look-up. */
typedef struct {
  int32_t slot; /* MSP_NO_ROW if it has none */
  uint32_t position;
} LatestTally;

/* Map's side. The texts of keys must live until map returns.
 * Tallies are kept by slot: a step's row or, where steps are summed, 0. */
typedef struct {
  MspRun *run;
  const MspProfile *profile;
  MspStepView steps;
  bool *step_is_used;
  bool sums_steps;
  int32_t only_step_row; /* of a sum; MSP_NO_ROW takes the capture, even what is in no step */
  bool leaves_out_collective_kernels;
  Traits traits;
  MSP_VEC (Key) keys;
  MSP_VEC (LatestTally) latest_tallies; /* by key */
  MspIndex key_index;                   /* of the keys that come without a handle */
  MSP_VEC (KeyHandle) handles;          /* theirs */
  MspIndex tally_index;
  MSP_VEC (StepTally) tallies;
  MSP_VEC (StepSummary) summaries;
} Recorder;

Recorder new_step_recorder (MspRun *run, const MspProfile *profile);
Recorder new_sum_recorder (MspRun *run, const MspProfile *profile, int32_t only_step_row);

/* MSP_NO_ROW for a step that is left out. */
int32_t slot_of_step (const Recorder *self, int32_t step_row);

/* These pass over a null duration and a step that is left out. */
void record (Recorder *self, int32_t step_row, Key key, int64_t dur_ns);
void record_in_slot (Recorder *self, int32_t slot, Key key, int64_t dur_ns);

/* Faster where a caller can keep one @handle for each key, as in an array by text id. */
void record_by_handle (Recorder *self, int32_t step_row, Key key, KeyHandle *handle,
                       int64_t dur_ns);

void write_partials (const Recorder *self);

/* Reduce's side. */
typedef struct {
  const MspProfile *profile;
  Traits traits;
  StepSummary *steps;
  size_t step_count;
} ProfileSummary;

/* False if map skipped the profile. */
bool read_summary (MspRun *run, const MspProfile *profile, ProfileSummary *summary);

#define TALLY_COLUMN_COUNT 6

typedef struct {
  Key *keys; /* in the order first seen; free it with msp_free () */
  size_t key_count;
  size_t count;
  const StepTally *items; /* a recorder's; if NULL, they are in the columns of map's table */
  const int64_t *columns[TALLY_COLUMN_COUNT];
} Tallies;

Tallies read_tallies (MspRun *run, const MspProfile *profile);

/* The same, straight from a recorder, which is of no further use. */
Tallies take_tallies (Recorder *self);

static inline StepTally
tally_at (const Tallies *self, size_t i)
{
  const int64_t *const *columns = self->columns;

  return self->items != NULL
             ? self->items[i]
             : (StepTally){ (uint32_t)columns[0][i],
                            (uint32_t)columns[1][i],
                            { columns[2][i], columns[3][i], columns[4][i], columns[5][i] } };
}
