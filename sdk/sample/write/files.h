/* The files of one rank. Each function appends the whole of one to @out. */
#pragma once

#include "sdk/sample/private.h"
#include "sdk/sample/simulate/recording.h"
#include "sdk/sample/write/text.h"

typedef struct {
  const MspSample *sample;
  const MspSampleOptions *options;
  const Recording *recording;
  MspSampleFormat format;
  int rank;
  int host;
  int device;
  int pid;
} Profile;

/* What the rank's own clock shows at @time_ns. */
static inline int64_t
profile_time (const Profile *self, int64_t time_ns)
{
  return self->recording->origin_ns + time_ns;
}

static inline int
profile_tid (const Profile *self, Thread thread)
{
  return self->pid + 20 * (int)thread;
}

/* When recording began and ended, by the rank's own clock. */
static inline int64_t
profile_start (const Profile *self)
{
  return profile_time (self, 0);
}

static inline int64_t
profile_end (const Profile *self)
{
  const GArray *steps = self->recording->steps;

  return profile_time (self, g_array_index (steps, StepSpan, steps->len - 1).end_ns + 100000);
}

/* Host events, counted from 1, are the ids that tie calls to tasks in every format. */
static inline int
event_id (int index)
{
  return index + 1;
}

/* PyTorch marks backward operators with the thread that ran the forward pass. */
static inline int
forward_thread_id (const HostEvent *event)
{
  return event->thread == THREAD_BACKWARD && event->number >= 0;
}

/* Whether CANN's communication analysis has anything to work on. */
static inline bool
profile_analyses_communication (const Profile *self)
{
  return self->options->level > 0 && self->options->ranks > 1;
}

void write_trace_view (const Profile *profile, GString *out);
void write_profiler_db (const Profile *profile, GString *out);
void write_analysis_db (const Profile *profile, GString *out);
void write_kineto (const Profile *profile, GString *out);

void write_kernel_details (const Profile *profile, GString *out);
void write_op_statistic (const Profile *profile, GString *out);
void write_step_trace_time (const Profile *profile, GString *out);
void write_memory_record (const Profile *profile, GString *out);
void write_operator_memory (const Profile *profile, GString *out);

void write_communication (const Profile *profile, GString *out);
void write_communication_matrix (const Profile *profile, GString *out);

void write_profiler_info (const Profile *profile, GString *out);
void write_profiler_metadata (const Profile *profile, GString *out);
void write_device_info (const Profile *profile, GString *out);

/* The values of profiler_metadata.json, which a database holds too. */
void write_environment (const Profile *profile, GString *out);
void write_distributed_args (const Profile *profile, GString *out);
void write_parallel_groups (const Profile *profile, GString *out);

/* The name and arguments of a frame or module, as in a trace event. */
void write_python_call (const HostEvent *event, int id, GString *out);

/* A JSON array of the group's global ranks. */
void write_group_ranks (const Group *group, GString *out);
