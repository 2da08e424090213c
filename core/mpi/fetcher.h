/* Brings the tables that reduce or the report opens to process 0, once each. */
#pragma once

#include "core/mpi/gathering.h"

typedef struct {
  const MspGathering *gathering;
  MspModel *model;
  guint n_absent;
  guint
      n_opened; /* profiles whose kernels or host events, which are most of a block, were fetched */
  guint64 fetched_bytes;

  /* For each table: how many profiles were last opened one after another, and which is next. */
  guint run_lengths[MSP_N_TABLES];
  guint next_indexes[MSP_N_TABLES];
} MspFetcher;

/* Becomes the fetch function of @model, which it must outlive. A failure ends the process. */
void msp_fetcher_init (MspFetcher *self, const MspGathering *gathering, MspModel *model);
