/* The ranks as the recipes' files name them, and the operations that they share. */
#pragma once

#include "common/recipe.h"
#include "job/matching.h"

typedef struct {
  MspRun *run;
  Layout layout;
  int32_t *ranks;    /* for each node; never null */
  Matching matching; /* after job_match () */
} Job;

Job *job_read (MspRun *run);

/* MSP_SKIPPED, with the reason, unless some operation is seen on two ranks. */
MspStatus job_match (Job *self);

/* Whether it is a collective, seen on several ranks that agree about it. */
bool job_is_shared_collective (const Job *self, const Meeting *meeting);

/* The first member with the shortest, or longest, duration. The last to enter waits least. */
const Operation *job_shortest (const Job *self, const Meeting *meeting);
const Operation *job_longest (const Job *self, const Meeting *meeting);

/* The group's id string, else its hash; NULL if it has neither. */
const char *job_group_name (const Job *self, int32_t group);

/* The last three digits of its hash; NULL if it has none. */
const char *job_group_digits (const Job *self, int32_t group);

/* On Ascend `hcom_allReduce_` for `hcom_allReduce__865_0_1`; elsewhere the model's @type. */
const char *operation_type_name (MspRun *run, const char *name, const char *type);
