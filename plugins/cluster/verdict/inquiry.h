/* Everything that the verdict rests on: each rank's records, and who came when to each meeting. */
#pragma once

#include "job/matching.h"
#include "measure/partials.h"

/* docs/cluster.md explains each. */
typedef struct {
  double high_share;
  double medium_share;
  double min_share;
  double min_excess_share;
  double min_excess_deviations;
  double cpu_noise_share;
  double min_stage_gap_share;
  double link_max_share;
  double link_assumed_max_share;
  double link_min_message_bytes;
  double named_kernels;
} Settings;

typedef struct {
  StepRecord *steps;
  size_t step_count;
  size_t first_slot; /* arrays with an item for each node and step have this node's from here */
  int32_t *job_step; /* for each step, its number among all nodes' steps */
  EventRecord *events;
  size_t event_count;
  OperationRecord *operations;
  bool takes_part; /* it communicates in timed steps, and repeats no other node */
} Track;

/* A rank that the tasks of others name, and that has no profile with communication. */
typedef struct {
  int32_t rank; /* null if only its place in @group is known */
  int32_t group;
  int32_t local_rank; /* null if not even that is */
} Absentee;

#define UNSEEN (-1)

/* The arrival of a rank that is no member of the meeting. */
typedef struct {
  int32_t absentee; /* or UNSEEN, if nothing names it */
  bool is_relayed;  /* it was waited for in mid-operation, so it may have been waiting itself */
  int64_t early_ns; /* before the last arrival */
} Guest;

typedef struct {
  int32_t first_guest;
  int32_t guest_count;
  int32_t last_member; /* the operation that started last */
  int64_t unseen_ns;   /* from that start until the last guest came */
  int64_t transfer_ns; /* the longest time that a member stayed after the last arrival */
} Attendance;

typedef struct {
  MspRun *run;
  const Layout *layout;
  const Matching *matching;
  Settings settings;
  Track *tracks; /* for each node */
  size_t slot_count;
  MSP_VEC (int32_t) step_ids; /* by job step */
  double step_ns;             /* the mean step */

  bool *has_slow_link;    /* for each group */
  int64_t *early_ns;      /* for each operation: from its start to the last arrival */
  Attendance *attendance; /* for each meeting */
  int32_t *order;         /* the meetings, each after those that it depends on */
  MSP_VEC (Guest) guests;
  MSP_VEC (Absentee) absentees;
  MspIndex absentee_index; /* by `(Absentee){ rank }` where the rank is known */
} Inquiry;

/* Reads the settings and the partial tables. Returns the name of a bad setting, or NULL. */
const char *inquiry_open (Inquiry *self, const Matching *matching);

/* MSP_NO_ROW if no node has that step. */
int32_t inquiry_job_step (const Inquiry *self, int32_t step_id);

/* `rank 5`, or `local rank 5 of group G`, in the report's language. */
const char *inquiry_name_rank (const Inquiry *self, int32_t rank, int32_t group,
                               int32_t local_rank);

static inline const Operation *
inquiry_lead (const Inquiry *self, size_t meeting)
{
  return matching_member (self->matching, &self->matching->meetings.items[meeting], 0);
}
