/* The layout of a job: hosts, stages and communication groups. */
#pragma once

#include "sdk/sample/simulate/operators.h"

typedef enum {
  GROUP_DATA,
  GROUP_TENSOR,
  GROUP_PIPELINE,
  GROUP_MODEL,
  N_GROUP_ROLES
} GroupRole;

typedef struct {
  GroupRole role;
  int number;
  char name[24];
  uint64_t hash; /* how Ascend's files refer to the name */
  GArray *ranks; /* int; ascending, indexed by group-local rank */
} Group;

/* Ranks that meet: a whole group, or two neighbours of a pipeline. Its members are the
 * group-local ranks from @first on. */
typedef struct {
  const Group *group;
  int first;
  int size;
  int *host_of;    /* by member; hosts count from 0 within the channel */
  int *host_start; /* by host, its first member; then @size */
  int n_hosts;
  GPtrArray *meetings; /* Meeting, in the order that every member enters them */
} Channel;

typedef enum {
  CHANNEL_DATA,
  CHANNEL_TENSOR,
  CHANNEL_MODEL,
  CHANNEL_NEXT_STAGE,
  CHANNEL_PREVIOUS_STAGE,
  N_CHANNEL_ROLES,
} ChannelRole;

/* Where one rank stands. */
typedef struct {
  const Group *groups[N_GROUP_ROLES];
  int group_rank[N_GROUP_ROLES];
  Channel *channels[N_CHANNEL_ROLES]; /* NULL where it has nobody to meet */
} Seat;

typedef struct {
  MspSampleOptions options;
  int data_parallel;
  Seat *seats;
  GPtrArray *groups;
  GPtrArray *channels;
  GHashTable *kernel_sets; /* by sequence length */
} Job;

/* Borrows what @options points to. */
Job *job_new (const MspSampleOptions *options);
void job_free (Job *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Job, job_free)

int job_stage (const Job *self, int rank);
int64_t job_clock_offset_ns (const Job *self, int rank);
const KernelSet *job_kernels (const Job *self, int sequence_length);

const char *group_role_name (GroupRole role);
int channel_rank (const Channel *self, int member);
int channel_member (const Channel *self, const Seat *seat);
