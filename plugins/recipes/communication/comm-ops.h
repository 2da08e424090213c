/* The rows of a rank's COMMUNICATION_OP: as recorded, or made from its mstx messages. */
#pragma once

#include "job.h"

typedef struct {
  const char *name;
  const char *type;
  const char *group; /* NULL if not recorded, like the next two */
  const char *data_type;
  const char *algorithm;
  int64_t start_ns;
  int64_t end_ns;
  int64_t connection_id; /* null if not recorded, like the next */
  int64_t element_count;
  const char *pair_id; /* the same on a send and its receive; else NULL */
} CommOp;

typedef MSP_VEC (CommOp) CommOps;

/* One for each message that describes an operation and has a device side. Declare `markers`. */
CommOps comm_ops_from_messages (MspRun *run, const MspProfile *profile);

/* Pairs sends with receives. Declare `kernels`, `collective_tasks` and what matching.h asks for. */
typedef struct Pairing Pairing;

Pairing *pairing_new (Job *job);

/* The node's recorded operations. Call it once for each node, in order. */
CommOps pairing_list (Pairing *self, int32_t node);

/* Of the sends and receives listed so far. */
int64_t pairing_paired_count (const Pairing *self);

/* Warns of those that got no id. */
void pairing_warn (const Pairing *self);
