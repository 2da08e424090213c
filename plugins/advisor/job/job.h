/* The rules that compare ranks, which run in reduce. The analyzer `cluster` says who holds the job
 * up and what that costs; these lay out the figures, and leave its milliseconds to it. */
#pragma once

#include "check.h"

typedef struct {
  const MspProfile *profile;
  MspStepView steps;
  double compute_ns; /* a mean for one step, like the next; NaN if unknown */
  double free_ns;
} Member;

/* Ranks that do the same work. Without a pipeline there is one, with a null number. */
typedef struct {
  int32_t number;
  MSP_VEC (const Member *) members;
} Stage;

typedef struct {
  MspRun *run;
  MSP_VEC (Member) members;
  MSP_VEC (Stage) stages; /* those with step times; none if it is not known who is in which */
  bool is_pipeline;
  bool has_verdict; /* `cluster` ran */
} Job;

typedef MSP_VEC (int32_t) Ids;

/* Runs them all, and emits the table `job_rules`. */
MspStatus job_rules_check (MspRun *run);

Job job_open (MspRun *run);

/* A table of the cluster analyzer's, or NULL. */
const MspTable *job_cluster_table (const Job *job, const char *name);

/* The members of a stage with the most and the least of a time. */
typedef struct {
  const Member *most;
  const Member *least;
  double gap_ns;
  double mean_ns;
  double spread; /* the gap over the mean */
} Extremes;

double member_compute_ns (const Member *member);
double member_free_ns (const Member *member);
Extremes stage_extremes (const Stage *stage, double (*time_ns) (const Member *member));

/* The rank, or the profile's folder where none is recorded. */
MspCell member_label (const Member *member);

void ids_add (MspRun *run, Ids *ids, int32_t id);

/* Sets the finding's id, ranks and steps. Its texts are the catalogue's `.title` and `.remedy`. */
void job_report (Check *check, MspFinding finding, const Ids *ranks, const Ids *steps,
                 const MspField *evidence, uint32_t n_evidence);

/* Each returns false if it lacks its data. */
bool check_slow_rank (const Job *job, Check *check);
bool check_slow_link (const Job *job, Check *check);
bool check_pp_stage (const Job *job, Check *check);
bool check_rank_comparison (const Job *job, Check *check);
