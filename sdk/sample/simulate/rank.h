/* Runs the steps of one rank: its host feeds the streams of its device. */
#pragma once

#include "sdk/sample/simulate/host.h"

typedef struct {
  const Job *job;
  int rank;
  Host host;
  GArray *tasks; /* Task; of this step only, unless recording */

  int64_t compute_ns; /* when each stream is next free */
  int64_t group_stream_ns[N_GROUP_ROLES];
  guint meetings[N_CHANNEL_ROLES]; /* entered so far */
  int group_ops[N_GROUP_ROLES];
  int next_sequence;
  GHashTable *forward_events; /* by sequence; only when recording */

  /* The current step */
  int step;
  StepSpan span;
  Conditions conditions;
  const KernelSet *kernels;
  uint64_t noise;
  double drift; /* the part of the jitter that all its kernels share */
  GArray *program;
  guint position;
  int node_depth;     /* of the open autograd node, or 0 */
  int sequence;       /* that new allocations belong to */
  bool is_in_meeting; /* its last task waits for other ranks */
} Rank;

/* @recording may be NULL. */
void rank_init (Rank *self, const Job *job, int rank, Recording *recording);
void rank_clear (Rank *self);

void rank_begin_step (Rank *self, int step);

/* Runs until the step ends (true) or other ranks must catch up (false). */
bool rank_advance (Rank *self);

/* Runs @rank of a job that has been simulated once more, alone, and keeps every event. This is
 * why a job of thousands of ranks never holds the events of more than one. */
Recording *rank_replay (const Job *job, int rank);
