/* Finds the same operation on each rank, and from that the offsets between the ranks' clocks.
 * For use in reduce. Declare the tables that layout.h asks for, and `peer_waits`. */
#pragma once

#include "layout.h"

/* One row of one node's `collectives`. */
typedef struct {
  int32_t node;
  int32_t row;
  int32_t group;
  int32_t step;     /* id, or null */
  int32_t meeting;  /* MSP_NO_ROW if the operation has no start or duration */
  int32_t peer;     /* the local rank that a send or receive waited longest for, or null */
  int64_t start_ns; /* on the node's clock */
  int64_t dur_ns;
  int64_t element_count; /* or null */
  const char *name;
  const char *type;
  bool is_p2p;
} Operation;

/* One operation as all of its ranks in the bundle saw it. An unmatched one meets alone. */
typedef struct {
  int32_t first; /* in @members */
  int32_t count;
  bool is_refused; /* other ranks should have it, but their counts or times disagree */
} Meeting;

typedef struct {
  int64_t offset_ns;      /* what the node's clock adds to that of @reference */
  int64_t uncertainty_ns; /* null if no matched operation ties it to another clock */
  int32_t reference;      /* the first node among those whose clocks are tied together */
} Clock;

typedef struct {
  const Layout *layout;
  Operation *operations;  /* by node, then row */
  int32_t *first_of_node; /* a node's first operation; one more item holds their count */
  int32_t operation_count;
  MSP_VEC (Meeting) meetings;
  MSP_VEC (int32_t) members; /* operations, in node order within a meeting */
  Clock *clocks;             /* for each node */
  int32_t unequal_count;     /* operations refused for unequal counts */
  int32_t first_unequal;     /* one of them */
  int32_t apart_count;       /* operations refused because they did not overlap in time */
} Matching;

/* Ascend's collectives match by name. Others match by type and order within a step and group;
 * so do the sends and receives of a group of two. In larger groups those pair up by their ends. */
Matching matching_find (const Layout *layout);

/* Warns of the refused operations. */
void matching_warn (const Matching *self);

static inline const Operation *
matching_member (const Matching *self, const Meeting *meeting, int32_t position)
{
  return &self->operations[self->members.items[meeting->first + position]];
}

/* The start on the clock that the matched ranks share. */
static inline int64_t
matching_start_ns (const Matching *self, const Operation *operation)
{
  return operation->start_ns - self->clocks[operation->node].offset_ns;
}

/* Whether no rank can leave the operation before all have entered it. */
bool operation_synchronizes (const Operation *self);
