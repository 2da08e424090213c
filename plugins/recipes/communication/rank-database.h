/* A rank's database under the output folder: a copy of its profiler database with tables added,
 * or where it has none, those tables alone. */
#pragma once

#include "comm-ops.h"
#include "passes.h"

typedef struct {
  const Job *job;
  const char *folder;
  size_t root_length; /* of the start that the paths of all ranks share */
  MspIndex paths;
} RankDatabases;

/* @folder lies within cluster_analysis_output. */
RankDatabases rank_databases_new (const Job *job, const char *folder);

/* Any of the lists may be empty. */
typedef struct {
  CommOps built;    /* to become COMMUNICATION_OP */
  CommOps recorded; /* their ids become COMMUNICATION_OP.opConnectionId */
  Passes passes;    /* to become StepTaskInfo */
} Additions;

void rank_databases_add (RankDatabases *self, int32_t node, const Additions *additions);
