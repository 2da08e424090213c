/* Decides which suspects the job waits for. */
#pragma once

#include "suspects.h"
#include "tables/rank-set.h"

/* One finding: a rank, or several that are late together or in turn. */
typedef struct {
  Suspects ranks; /* the worst first */
  Outcome outcome;
  RankSet rivals;      /* other absent ranks that would explain the waiting about as well */
  bool is_whole_stage; /* no rank of its stage is in the bundle */
} Charge;

typedef MSP_VEC (Charge) Charges;

void late_ranks_try_present (Trial *trial, Charges *charges);
void late_ranks_try_absent (Trial *trial, Charges *charges);
