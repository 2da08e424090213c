#include "groups.h"

#include <stdlib.h>
#include <string.h>

enum {
  LARGEST_GROUP = 1 << 20,
};

typedef struct {
  Layout *layout;
  MspIndex keys;   /* `identity/copy`, numbered as the groups are */
  MspIndex claims; /* `identity/local rank` */
  MSP_VEC (int32_t) claim_counts;
  MspIndex spelled_out; /* groups with the series that was written into their ranks */
} Joiner;

/* What a profile does in one of its groups. */
typedef struct {
  bool has_collectives;
  bool has_p2p;
  const char *first_name;
  int32_t listed_local_rank; /* its place among the members that it recorded, or null */
} Usage;

int
operation_name_suffix (const char *name)
{
  const char *mark = strstr (name, "__");
  size_t digits = mark != NULL ? strspn (mark + 2, "0123456789") : 0;

  if (digits == 0 || digits > 3 || mark[2 + digits] != '_')
    return -1;
  return (int)strtol (mark + 2, NULL, 10);
}

static const char *
text_or_null (const MspStrings *strings, MspTextId id)
{
  return id != MSP_NULL_TEXT ? msp_string (strings, id) : NULL;
}

/* Item 0 is for operations without a group. */
static Usage *
read_usage (MspRun *run, const Node *node, const MspGroupMemberView *members, int32_t group_count)
{
  MspCollectiveView ops = msp_view_collectives (run, node->profile);
  Usage *usage = MSP_NEW (run, Usage, (size_t)group_count + 1);

  for (int32_t i = 0; i <= group_count; i++)
    usage[i].listed_local_rank = MSP_NULL_I32;
  for (int32_t i = 0; i < ops.count; i++)
    {
      Usage *use = &usage[ops.comm_group[i] + 1];

      use->has_p2p |= ops.scope[i] == MSP_SCOPE_P2P;
      use->has_collectives |= ops.scope[i] != MSP_SCOPE_P2P;
      if (use->first_name == NULL)
        use->first_name = msp_string (ops.strings, ops.name[i]);
    }
  for (int32_t i = 0; i < members->count; i++)
    if (members->global_rank[i] == node->rank && members->comm_group[i] != MSP_NO_ROW)
      usage[members->comm_group[i] + 1].listed_local_rank = members->local_rank[i];
  return usage;
}

/* How many nodes claimed this seat before. */
static int32_t
claim_seat (Joiner *self, const char *identity, int32_t local_rank)
{
  MspRun *run = self->layout->run;

  if (local_rank == MSP_NULL_I32)
    return 0;

  char *key = msp_format (run, "%s/%d", identity, local_rank);
  size_t claim = msp_index_add_text (run, &self->claims, key);

  msp_free (run, key);
  if (claim == self->claim_counts.count)
    MSP_PUSH (run, &self->claim_counts, 0);
  return self->claim_counts.items[claim]++;
}

static const char *
identify (MspRun *run, const Group *facts, const Usage *use)
{
  int suffix = use->first_name != NULL ? operation_name_suffix (use->first_name) : -1;

  if (facts->hash != NULL || facts->name != NULL)
    return facts->hash != NULL ? facts->hash : facts->name;
  return suffix >= 0 && !facts->is_bare ? msp_format (run, "…%03d", suffix) : "*";
}

static int32_t
join (Joiner *self, const Group *facts, Seat seat, const Usage *use)
{
  Layout *layout = self->layout;
  MspRun *run = layout->run;
  Node *node = &layout->nodes[seat.node];
  const char *identity = identify (run, facts, use);
  int32_t copy = claim_seat (self, identity, seat.local_rank);
  char *key = msp_format (run, "%s/%d", identity, copy);
  size_t number = msp_index_add_text (run, &self->keys, key);

  msp_free (run, key);
  if (number == layout->groups.count)
    MSP_PUSH (run, &layout->groups, (Group){ .label = identity, .size = MSP_NULL_I32 });

  Group *group = &layout->groups.items[number];
  group->hash = facts->hash;
  group->name = group->name != NULL ? group->name : facts->name;
  group->role = group->role != NULL ? group->role : facts->role;
  group->label = group->name != NULL ? group->name : group->label;
  group->size = MSP_MAX (group->size, facts->size);
  group->has_collectives |= use->has_collectives;
  group->has_p2p |= use->has_p2p;
  group->is_bare = msp_equals (identity, "*");
  seat.is_active = use->first_name != NULL;
  if (group->seats.count == 0 || group->seats.items[group->seats.count - 1].node != seat.node)
    MSP_PUSH (run, &group->seats, seat);
  else
    group->seats.items[group->seats.count - 1].is_active |= seat.is_active;

  /* Some releases give sibling groups one name; their own lists of members tell them apart. */
  node->repeats_seat |= copy > 0 && use->listed_local_rank != seat.local_rank;
  node->has_p2p |= use->has_p2p;
  return (int32_t)number;
}

static void
set_member (MspRun *run, Group *group, int32_t local_rank, int32_t global_rank)
{
  if (local_rank < 0 || local_rank >= LARGEST_GROUP || global_rank == MSP_NULL_I32)
    return;
  while (group->ranks.count <= (size_t)local_rank)
    MSP_PUSH (run, &group->ranks, MSP_NULL_I32);
  group->ranks.items[local_rank] = global_rank;
}

RankSeries
abridged_members (const MspCommGroupView *groups, int32_t row)
{
  RankSeries series = { groups->first_rank[row], groups->rank_stride[row],
                        groups->member_count[row] };
  int64_t last = series.first + ((int64_t)series.count - 1) * series.stride;

  return series.first >= 0 && series.stride != MSP_NULL_I32 && series.count > 0
                 && series.count <= LARGEST_GROUP && last >= 0 && last <= INT32_MAX
             ? series
             : (RankSeries){ 0 };
}

bool
is_new_series (MspRun *run, MspIndex *seen, size_t group, RankSeries series)
{
  int32_t key[] = { (int32_t)group, series.first, series.stride, series.count };
  size_t known = seen->keys.count;

  return series.count > 0 && msp_index_add (run, seen, key, sizeof key) == known;
}

static void
spell_out (Joiner *self, int32_t group, RankSeries series)
{
  if (is_new_series (self->layout->run, &self->spelled_out, (size_t)group, series))
    for (int32_t i = 0; i < series.count; i++)
      set_member (self->layout->run, &self->layout->groups.items[group], i,
                  series.first + i * series.stride);
}

static void
read_node (Joiner *self, int32_t number)
{
  Layout *layout = self->layout;
  MspRun *run = layout->run;
  Node *node = &layout->nodes[number];
  MspCommGroupView groups = msp_view_comm_groups (run, node->profile);
  MspGroupMemberView members = msp_view_group_members (run, node->profile);
  Usage *usage = read_usage (run, node, &members, groups.count);

  node->group_of = MSP_NEW (run, int32_t, (size_t)groups.count);
  for (int32_t i = 0; i < groups.count; i++)
    {
      const Usage *use = &usage[i + 1];
      Group facts = { .hash = text_or_null (groups.strings, groups.hash[i]),
                      .name = text_or_null (groups.strings, groups.name[i]),
                      .role = text_or_null (groups.strings, groups.role[i]),
                      .size = groups.member_count[i] };
      bool knows_place = groups.local_rank[i] != MSP_NULL_I32;
      Seat seat = { number, knows_place ? groups.local_rank[i] : use->listed_local_rank };

      node->group_of[i] = join (self, &facts, seat, use);
    }
  node->bare_group = MSP_NO_ROW;
  if (usage[0].first_name != NULL)
    node->bare_group = join (self, &(Group){ .size = MSP_NULL_I32, .is_bare = true },
                             (Seat){ number, MSP_NULL_I32 }, &usage[0]);

  for (int32_t i = 0; i < groups.count && !node->repeats_seat; i++)
    spell_out (self, node->group_of[i], abridged_members (&groups, i));
  for (int32_t i = 0; i < members.count && !node->repeats_seat; i++)
    if (members.comm_group[i] != MSP_NO_ROW)
      set_member (run, &layout->groups.items[node->group_of[members.comm_group[i]]],
                  members.local_rank[i], members.global_rank[i]);
  msp_free (run, usage);
}

void
groups_read (Layout *layout)
{
  Joiner joiner = { layout };

  for (int32_t i = 0; i < layout->node_count; i++)
    read_node (&joiner, i);

  /* A rank that knows its own place tells the others who sits there. */
  for (size_t i = 0; i < layout->groups.count; i++)
    {
      Group *group = &layout->groups.items[i];

      for (size_t k = 0; k < group->seats.count; k++)
        set_member (layout->run, group, group->seats.items[k].local_rank,
                    layout->nodes[group->seats.items[k].node].rank);
    }
}
