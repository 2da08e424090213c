/* The job as a whole: its ranks, their places in the parallel layout, and its groups with their
 * members, joined across all profiles. For use in reduce.
 * Declare the tables `collectives`, `comm_groups` and `group_members`. */
#pragma once

#include <msprof/sdk.h>

#define NO_NODE (-1)

/* One profile. Nodes are numbered as the profiles are. */
typedef struct {
  const MspProfile *profile;
  int32_t rank;     /* or null */
  const char *host; /* NULL if not recorded */
  int32_t tp_index; /* null without usable `distributed_args`, like the next two */
  int32_t dp_index;
  int32_t pp_index;
  int32_t stage;      /* @pp_index, else its place in its pipeline group, else null */
  bool has_p2p;       /* it sends or receives */
  bool repeats_seat;  /* an earlier node has its rank within one of its groups */
  bool repeats_card;  /* an earlier node has its host and device */
  int32_t *group_of;  /* for each row of its `comm_groups` */
  int32_t bare_group; /* for operations that name no group; else MSP_NO_ROW */
} Node;

/* A node's part in a group. */
typedef struct {
  int32_t node;
  int32_t local_rank; /* or null */
  bool is_active;     /* it has operations in the group */
} Seat;

typedef struct {
  const char *hash; /* NULL if not recorded, like the next two */
  const char *name;
  const char *role;
  const char *label;       /* for people; never NULL */
  int32_t size;            /* null if not recorded */
  MSP_VEC (Seat) seats;    /* in node order */
  MSP_VEC (int32_t) ranks; /* by local rank: the global one, or null; may stop short */
  bool has_collectives;
  bool has_p2p;
  bool is_bare; /* stands for all operations that name no group */
} Group;

typedef struct {
  MspRun *run;
  Node *nodes;
  int32_t node_count;
  /* Nodes that claim one seat are never merged: each goes to another group of the same hash. */
  MSP_VEC (Group) groups;
  int32_t tp_size; /* null without usable `distributed_args`, like the next three */
  int32_t cp_size;
  int32_t dp_size;
  int32_t pp_size;
  int32_t world_size;  /* null if not recorded */
  int32_t stage_count; /* 0 if the stages are not known */
  MspIndex rank_index;
  MSP_VEC (int32_t) node_of_rank;
} Layout;

Layout layout_read (MspRun *run);

/* For an analyzer that also sees a baseline: one side's profiles, numbered from 0. */
Layout layout_read_role (MspRun *run, MspRole role);

/* The first node of @rank, or NO_NODE if it is not in the bundle. */
int32_t layout_find_node (const Layout *self, int32_t rank);

/* The group of a row of @node's `comm_groups`, or of its operations with MSP_NO_ROW. */
int32_t layout_group_of (const Layout *self, int32_t node, int32_t comm_group);

/* Null where it cannot be known. */
int32_t layout_global_rank (const Layout *self, int32_t group, int32_t local_rank);

/* The pipeline stage of any rank, absent ones too; null where it cannot be known. */
int32_t layout_stage_of_rank (const Layout *self, int32_t rank);

static inline bool
group_is_tensor (const Group *self)
{
  return msp_equals_nocase (self->role != NULL ? self->role : "", "tp");
}

/* Warns of nodes that repeat another's card or seat. */
void layout_warn_of_repeats (const Layout *self);
