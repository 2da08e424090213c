#include "usage.h"

/* The group of operations that name none. */
#define UNKNOWN_HASH "unknown"

enum {
  UNKNOWN_GROUP = 0,
};

const char *
scope_name (int scope)
{
  return scope == MSP_SCOPE_P2P ? "p2p" : "collective";
}

const RankSet *
listed_ranks (const UsedGroup *group, int scope)
{
  return group->members.count > 0 ? &group->members : &group->users_by_scope[scope];
}

bool
is_listed (const User *user, const MspCollectiveView *collectives, int32_t row)
{
  return collectives->recorded_elapsed_ns[row] != MSP_NULL_I64
         || !msp_equals (user->profile->platform, "ascend");
}

size_t
group_of (const Usage *self, const User *user, int32_t group_row)
{
  int32_t group = layout_group_of (self->layout, user->node, group_row);

  return group != MSP_NO_ROW ? self->group_of_layout_group[group] : UNKNOWN_GROUP;
}

int32_t
recorded_rank_of (const Usage *self, const User *user, int32_t group_row, int32_t local_rank)
{
  if (group_row == MSP_NO_ROW)
    return MSP_NULL_I32;

  int32_t group = layout_group_of (self->layout, user->node, group_row);
  int32_t rank = layout_global_rank (self->layout, group, local_rank);
  const RankSet *members = &self->groups.items[self->group_of_layout_group[group]].members;

  return layout_find_node (self->layout, rank) != NO_NODE || rank_set_has (members, rank)
             ? rank
             : MSP_NULL_I32;
}

static void
add_groups (Usage *self)
{
  MspIndex hashes = { 0 };

  msp_index_add_text (self->run, &hashes, UNKNOWN_HASH);
  MSP_PUSH (self->run, &self->groups, (UsedGroup){ UNKNOWN_HASH, "", "" });
  self->group_of_layout_group = MSP_NEW (self->run, size_t, self->layout->groups.count);
  for (size_t i = 0; i < self->layout->groups.count; i++)
    {
      const Group *group = &self->layout->groups.items[i];
      const char *hash = group->hash != NULL ? group->hash : group->label;
      size_t number = msp_index_add_text (self->run, &hashes, group->is_bare ? UNKNOWN_HASH : hash);

      if (number == self->groups.count)
        MSP_PUSH (self->run, &self->groups, (UsedGroup){ hash, "", "" });
      if (group->name != NULL && group->role != NULL)
        {
          self->groups.items[number].name = group->name;
          self->groups.items[number].role = group->role;
        }
      self->group_of_layout_group[i] = number;
    }
}

static void
note_use (Usage *self, const User *user, int32_t group_row, int scope)
{
  UsedGroup *group = &self->groups.items[group_of (self, user, group_row)];

  rank_set_add (self->run, &group->users, user->rank);
  if (scope != 0)
    rank_set_add (self->run, &group->users_by_scope[scope], user->rank);
}

static void
add_members (Usage *self, const User *user, MspIndex *seen_series)
{
  MspCommGroupView groups = msp_view_comm_groups (self->run, user->profile);
  MspGroupMemberView members = msp_view_group_members (self->run, user->profile);

  for (int32_t i = 0; i < groups.count; i++)
    {
      RankSeries series = abridged_members (&groups, i);
      size_t group = group_of (self, user, i);

      if (is_new_series (self->run, seen_series, group, series))
        rank_set_add_series (self->run, &self->groups.items[group].members, series);
    }
  for (int32_t i = 0; i < members.count; i++)
    if (members.membership[i] == MSP_MEMBERSHIP_RECORDED && members.comm_group[i] != MSP_NO_ROW)
      rank_set_add (self->run,
                    &self->groups.items[group_of (self, user, members.comm_group[i])].members,
                    members.global_rank[i]);
}

static void
add_uses (Usage *self, const User *user)
{
  MspCollectiveView collectives = msp_view_collectives (self->run, user->profile);
  MspLinkView links = msp_view_links (self->run, user->profile);

  for (int32_t i = 0; i < collectives.count; i++)
    if (is_listed (user, &collectives, i))
      note_use (self, user, collectives.comm_group[i], collectives.scope[i]);
  for (int32_t i = 0; i < links.count; i++)
    note_use (self, user, links.comm_group[i], links.scope[i]);
}

static Usage
gather_users (const Layout *layout)
{
  Usage self = { layout->run, layout };
  int32_t free_rank = 0;

  for (int32_t i = 0; i < layout->node_count; i++)
    {
      const Node *node = &layout->nodes[i];
      User user = { node->profile, i, node->rank,
                    msp_metadata (self.run, node->profile, "communication.transports") };

      for (; user.rank == MSP_NULL_I32; free_rank++)
        if (layout_find_node (layout, free_rank) == NO_NODE)
          user.rank = free_rank;
      MSP_PUSH (self.run, &self.users, user);
    }
  return self;
}

Usage
gather_usage (const Layout *layout)
{
  Usage self = gather_users (layout);
  MspIndex seen_series = { 0 };

  add_groups (&self);
  for (size_t i = 0; i < self.users.count; i++)
    {
      add_members (&self, &self.users.items[i], &seen_series);
      add_uses (&self, &self.users.items[i]);
    }
  return self;
}
