/* What CANN's communication analysis derives from the planes. */
#pragma once

#include "sdk/sample/write/ascend.h"

typedef struct {
  int64_t bytes; /* of one */
  int count;
  int64_t total_ns;
} Packets;

typedef struct {
  int64_t bytes;
  int64_t transit_ns;
  int count;
  int large_count;
  GArray *packets; /* Packets, by size */
} LinkTotal;

/* The times are those of the master plane. */
typedef struct {
  int64_t elapsed_ns;
  int64_t transit_ns;
  int64_t wait_ns;
  int64_t synchronization_ns;
  LinkTotal hccs;
  LinkTotal rdma;
} OpTotal;

void op_total_add (OpTotal *self, const Recording *recording, const Task *op);
void op_total_clear (OpTotal *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OpTotal, op_total_clear)

typedef struct {
  const char *which; /* "top1", "total" and so on */
  const Task *op;    /* for "total", any of them */
  int peer;
  Link link;
  int64_t bytes;
  int64_t transit_ns;
} MatrixCell;

/* The MatrixCells of @n_tasks tasks, with those of one key (group, verb, which) together. */
GArray *matrix_cells (const Recording *recording, const Task *tasks, guint n_tasks);

/* "allreduce-top1"; the caller frees it. */
char *matrix_cell_name (const MatrixCell *cell);
const char *matrix_cell_transport (const MatrixCell *cell);
const char *matrix_cell_op_name (const MatrixCell *cell);

/* How many tasks from @first on belong to its step. */
guint count_tasks_of_step (const Recording *recording, guint first);

/* "p2p" or "collective". */
const char *op_category (const Task *op);

static inline double
gigabytes_per_s (int64_t bytes, int64_t transit_ns)
{
  return transit_ns > 0 ? (double)bytes / (double)transit_ns : 0;
}
