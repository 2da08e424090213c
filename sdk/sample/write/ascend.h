/* What Ascend's text files and databases say alike. */
#pragma once

#include "sdk/sample/write/files.h"

#define ASCEND_NO_ID "4294967295"

enum {
  N_COUNTERS = 24,
  STREAM_POINTER = 1162636336,
  N_STEP_COLUMNS = 9
};

typedef struct {
  const char *name;       /* in kernel tables */
  const char *trace_type; /* of the task in a trace */
  const char *db_type;    /* of the task in a database */
  int blocks;
  int mix_blocks;
  double cube_ratios[5];   /* mac, scalar, mte1, mte2, fixpipe */
  double vector_ratios[4]; /* vec, scalar, mte2, mte3 */
} CoreTraits;

const CoreTraits *ascend_core (const Task *kernel_task);

typedef struct {
  const char *column;  /* in kernel_details.csv */
  const char *db_name; /* in TASK_PMU_INFO, where times are nanoseconds */
} CounterName;

extern const CounterName ascend_counter_names[N_COUNTERS];

/* The pipe utilisation counters of a kernel, with times in microseconds. */
void ascend_counters (const Task *kernel_task, double values[N_COUNTERS]);

typedef struct {
  const char *name;
  const char *hardware_name;
  const char *transport;
  const char *link;
  const char *data_type;
} PlaneTaskNames;

PlaneTaskNames ascend_plane_task_names (const PlaneTask *task);

/* The same for all tasks between two members of a group. */
int64_t ascend_notify_id (const PlaneTask *task);

const char *ascend_algorithm (const Task *op);

/* The values of a step_trace_time row, in the order of its columns. */
void ascend_step_columns (const MspSampleStep *step, int64_t columns_ns[N_STEP_COLUMNS]);

/* Lists of the operator's inputs, one a line. */
void ascend_put_input_dims (GString *out, const Kernel *kernel);
void ascend_put_input_types (GString *out, const Kernel *kernel);

/* Device memory traffic, as a mean over the step. */
typedef struct {
  double read_bytes_per_s;
  double write_bytes_per_s;
} Traffic;

/* One for each step, from 0; the caller frees them. */
Traffic *ascend_traffic (const Recording *recording);

static inline const PlaneTask *
plane_tasks_of (const Recording *recording, const Task *op)
{
  return &g_array_index (recording->plane_tasks, PlaneTask, op->first_plane_task);
}

static inline const Group *
group_of (const Task *op)
{
  return op->meeting->channel->group;
}

static inline int
local_rank_of (const Task *op)
{
  return op->meeting->channel->first + op->member;
}

static inline int
task_id (const Recording *recording, const Task *task)
{
  return (int)(task - &g_array_index (recording->tasks, Task, 0));
}
