#include "core/model/groups.h"

#include "core/model/abridge.h"
#include "core/model/comm-names.h"
#include "core/model/resolve.h"
#include "core/model/row-map.h"

#include <stdlib.h>

enum {
  HASH_SUFFIXES = 1000,
  AMBIGUOUS = -2,
  LARGEST_INFERRED_GROUP = 1 << 20,
};

gint32
msp_draft_group_by_hash (MspDraft *self, const char *hash)
{
  MspTextId id = msp_draft_intern (self, hash);

  for (gint32 i = 0; i < self->comm_groups.count; i++)
    if (self->comm_groups.rows[i].hash == id)
      return i;
  msp_draft_add_to_comm_groups (self)->hash = id;
  return self->comm_groups.count - 1;
}

gint32
msp_draft_group_by_name (MspDraft *self, const char *name)
{
  g_autofree char *hash = msp_group_hash (name);
  MspTextId name_id = msp_draft_intern (self, name);
  gint32 row = msp_draft_group_by_hash (self, hash);

  self->comm_groups.rows[row].name = name_id;
  return row;
}

static gint32
find_root (const gint32 *same_groups, gint32 group)
{
  while (same_groups[group] != group)
    group = same_groups[group];
  return group;
}

void
msp_groups_equate (const MspDraft *self, gint32 *same_groups, gint32 a, gint32 b)
{
  if (a == MSP_NO_ROW || b == MSP_NO_ROW)
    return;

  gint32 root_a = find_root (same_groups, a);
  gint32 root_b = find_root (same_groups, b);
  MspTextId hash_a = self->comm_groups.rows[root_a].hash;
  MspTextId hash_b = self->comm_groups.rows[root_b].hash;

  if (hash_a == MSP_NULL_TEXT)
    same_groups[root_a] = root_b;
  else if (hash_b == MSP_NULL_TEXT || hash_a == hash_b)
    same_groups[root_b] = root_a;
}

void
msp_groups_merge (MspDraft *self, gint32 *same_groups)
{
  for (gint32 i = 0; i < self->comm_groups.count; i++)
    same_groups[i] = find_root (same_groups, i);
  msp_draft_merge_rows (self, MSP_TABLE_COMM_GROUPS, same_groups);
}

static void
merge_equal_hashes (MspDraft *self)
{
  g_autoptr (MspRowMap) by_hash = msp_row_map_new ();
  g_autofree gint32 *same_groups = msp_draft_row_numbers (self, MSP_TABLE_COMM_GROUPS);

  for (gint32 i = 0; i < self->comm_groups.count; i++)
    if (self->comm_groups.rows[i].hash != MSP_NULL_TEXT)
      {
        msp_groups_equate (self, same_groups,
                           msp_row_map_get (by_hash, self->comm_groups.rows[i].hash), i);
        msp_row_map_set (by_hash, self->comm_groups.rows[i].hash, i);
      }
  msp_groups_merge (self, same_groups);
}

/* Without the communication analysis, the digits in an operation's name are the only tie. */
static void
match_hash_suffixes (MspDraft *self)
{
  g_autofree gint32 *same_groups = msp_draft_row_numbers (self, MSP_TABLE_COMM_GROUPS);
  gint32 by_suffix[HASH_SUFFIXES];

  for (gsize i = 0; i < HASH_SUFFIXES; i++)
    by_suffix[i] = MSP_NO_ROW;
  for (gint32 i = 0; i < self->comm_groups.count; i++)
    {
      MspTextId hash = self->comm_groups.rows[i].hash;
      guint64 suffix = g_ascii_strtoull (msp_draft_text (self, hash), NULL, 10) % HASH_SUFFIXES;

      if (hash != MSP_NULL_TEXT)
        by_suffix[suffix] = by_suffix[suffix] == MSP_NO_ROW ? i : AMBIGUOUS;
    }

  for (gint32 i = 0; i < self->collectives.count; i++)
    {
      MspCollectiveRow *collective = &self->collectives.rows[i];
      int suffix = msp_collective_hash_suffix (msp_draft_text (self, collective->name));

      if (suffix < 0 || by_suffix[suffix] < 0)
        continue;
      if (collective->comm_group == MSP_NO_ROW)
        collective->comm_group = by_suffix[suffix];
      msp_groups_equate (self, same_groups, collective->comm_group, by_suffix[suffix]);
    }
  msp_groups_merge (self, same_groups);
}

static void
drop_repeated_members (MspDraft *self)
{
  g_autoptr (MspRowMap) seen = msp_row_map_new ();
  g_autofree gint32 *targets = msp_draft_row_numbers (self, MSP_TABLE_GROUP_MEMBERS);

  for (gint32 i = 0; i < self->group_members.count; i++)
    {
      const MspGroupMemberRow *member = &self->group_members.rows[i];
      gint64 key = msp_pair_key (member->comm_group, member->local_rank);

      if (msp_row_map_get (seen, key) != MSP_NO_ROW)
        targets[i] = MSP_NO_ROW;
      msp_row_map_set (seen, key, i);
    }
  msp_draft_merge_rows (self, MSP_TABLE_GROUP_MEMBERS, targets);
}

/* What stays on the chip goes from this rank to itself, which tells its place in the group. */
static void
note_ends (MspDraft *self, gint32 group, gint32 src_rank, gint32 dst_rank, gint32 *highest_rank)
{
  if (group == MSP_NO_ROW)
    return;
  if (src_rank == dst_rank && self->comm_groups.rows[group].local_rank == MSP_NULL_I32)
    self->comm_groups.rows[group].local_rank = src_rank;
  *highest_rank = MAX (*highest_rank, MAX (src_rank, dst_rank));
}

/* Returns the highest local rank that any task or link names. */
static gint32
find_local_ranks (MspDraft *self)
{
  gint32 highest_rank = MSP_NULL_I32;

  for (gint32 i = 0; i < self->links.count; i++)
    note_ends (self, self->links.rows[i].comm_group, self->links.rows[i].src_rank,
               self->links.rows[i].dst_rank, &highest_rank);
  for (gint32 i = 0; i < self->collective_tasks.count; i++)
    {
      const MspCollectiveTaskRow *task = &self->collective_tasks.rows[i];

      if (task->collective != MSP_NO_ROW)
        note_ends (self, self->collectives.rows[task->collective].comm_group, task->src_rank,
                   task->dst_rank, &highest_rank);
    }
  return highest_rank;
}

/* A job that uses one group only runs it over all its ranks, in order. With several groups,
 * equal local and global ranks prove nothing: rank 0 is first in each of its groups. */
static void
infer_world_group (MspDraft *self, gint32 rank, gint32 highest_rank)
{
  if (self->comm_groups.count != 1 || self->group_members.count > 0 || rank == MSP_NULL_I32
      || self->comm_groups.rows[0].local_rank != rank || highest_rank > LARGEST_INFERRED_GROUP)
    return;

  for (gint32 member = 0; member <= highest_rank; member++)
    *msp_draft_add_to_group_members (self) =
        (MspGroupMemberRow){ 0, member, member, MSP_MEMBERSHIP_INFERRED };
}

typedef struct {
  gint64 first_start_ns;
  gint32 row;
} FirstUse;

static int
compare_first_uses (const void *left, const void *right)
{
  const FirstUse *a = left;
  const FirstUse *b = right;

  if (a->first_start_ns != b->first_start_ns)
    return a->first_start_ns < b->first_start_ns ? -1 : 1;
  return a->row - b->row;
}

/* Readers add a group where they first meet it, and a trace may list its events in any order. */
static void
order_by_first_use (MspDraft *self)
{
  gint32 count = self->comm_groups.count;
  g_autofree FirstUse *uses = g_new0 (FirstUse, count);
  g_autofree gint32 *new_rows = g_new (gint32, count);

  if (count < 2)
    return;
  for (gint32 i = 0; i < count; i++)
    uses[i] = (FirstUse){ G_MAXINT64, i };
  for (gint32 i = 0; i < self->collectives.count; i++)
    {
      const MspCollectiveRow *collective = &self->collectives.rows[i];
      FirstUse *use = collective->comm_group != MSP_NO_ROW ? &uses[collective->comm_group] : NULL;

      if (use != NULL && collective->start_ns != MSP_NULL_I64)
        use->first_start_ns = MIN (use->first_start_ns, collective->start_ns);
    }
  qsort (uses, (gsize)count, sizeof *uses, compare_first_uses);
  for (gint32 i = 0; i < count; i++)
    new_rows[uses[i].row] = i;
  msp_draft_reorder (self, MSP_TABLE_COMM_GROUPS, new_rows);
}

void
msp_resolve_groups (MspDraft *self, gint32 rank)
{
  merge_equal_hashes (self);
  match_hash_suffixes (self);
  order_by_first_use (self);
  infer_world_group (self, rank, find_local_ranks (self));
  msp_abridge_group_members (self, rank);
  drop_repeated_members (self);
}
