/* The job's groups as msprof-analyze's files list them: by hash, with the ranks seen using them.
 * Beside the layout's tables, declare `links`. */
#pragma once

#include "job/layout.h"
#include "rank-set.h"

typedef struct {
  const char *hash;
  const char *name; /* like the role, empty unless the job describes the group */
  const char *role;
  RankSet members; /* as recorded, never inferred; may be empty */
  RankSet users;
  RankSet users_by_scope[MSP_SCOPE_P2P + 1];
} UsedGroup;

typedef struct {
  const MspProfile *profile;
  int32_t node;
  int32_t rank; /* the files need one, so a profile without a rank gets a free number */
  const char *listed_transports; /* those that its communication.json names; may be NULL */
} User;

typedef struct {
  MspRun *run;
  const Layout *layout;
  MSP_VEC (User) users; /* numbered as the nodes are */
  MSP_VEC (UsedGroup) groups;
  size_t *group_of_layout_group;
} Usage;

Usage gather_usage (const Layout *layout);

/* Whether the files list row @row of the user's `collectives`. On Ascend they list only what the
 * profiler's communication analysis does. */
bool is_listed (const User *user, const MspCollectiveView *collectives, int32_t row);

/* The position in @self->groups of a row of the user's `comm_groups`, or of MSP_NO_ROW. */
size_t group_of (const Usage *self, const User *user, int32_t group_row);

/* The rank in the job of one end of the user's link. Null unless it is in the bundle or a
 * recorded member of the group. */
int32_t recorded_rank_of (const Usage *self, const User *user, int32_t group_row,
                          int32_t local_rank);

/* The ranks that the files give for a group and scope: its members, else those seen using it. */
const RankSet *listed_ranks (const UsedGroup *group, int scope);

const char *scope_name (int scope);
