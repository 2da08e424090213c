#include "core/model/abridge.h"

#include "core/model/row-map.h"

enum {
  MOST_MEMBERS_IN_FULL = 256, /* as schema.h promises */
};

/* The members of one group so far. Several files may each list them again from the start. */
typedef struct {
  gint64 first_rank;
  gint64 stride;
  gint32 count;
  gboolean is_uneven;
} Series;

static void
extend (Series *self, const MspGroupMemberRow *member)
{
  if (member->local_rank == self->count && self->count == 0)
    self->first_rank = member->global_rank;
  else if (member->local_rank == self->count && self->count == 1)
    self->stride = member->global_rank - self->first_rank;
  self->is_uneven |= member->local_rank < 0 || member->local_rank > self->count
                     || member->global_rank < 0
                     || member->global_rank != self->first_rank + member->local_rank * self->stride;
  self->count += member->local_rank == self->count;
}

static gboolean
can_abridge (const Series *series, const MspCommGroupRow *group)
{
  return series->count > MOST_MEMBERS_IN_FULL && !series->is_uneven && series->stride != 0
         && (group->member_count == MSP_NULL_I32 || group->member_count == series->count);
}

static void
keep_pair (MspRowMap *kept, gint32 group, gint32 local_rank, gint32 other_local_rank)
{
  msp_row_map_set (kept, msp_pair_key (group, local_rank), 0);
  msp_row_map_set (kept, msp_pair_key (group, other_local_rank), 0);
}

static void
keep_peers (const MspDraft *self, MspRowMap *kept)
{
  for (gint32 i = 0; i < self->links.count; i++)
    keep_pair (kept, self->links.rows[i].comm_group, self->links.rows[i].src_rank,
               self->links.rows[i].dst_rank);
  for (gint32 i = 0; i < self->collective_tasks.count; i++)
    {
      const MspCollectiveTaskRow *task = &self->collective_tasks.rows[i];

      if (task->collective != MSP_NO_ROW)
        keep_pair (kept, self->collectives.rows[task->collective].comm_group, task->src_rank,
                   task->dst_rank);
    }
}

void
msp_abridge_group_members (MspDraft *self, gint32 rank)
{
  g_autofree Series *series = g_new0 (Series, self->comm_groups.count + 1);
  g_autoptr (MspRowMap) kept = msp_row_map_new ();
  MspGroupMemberRow *members = self->group_members.rows;
  gint32 kept_count = 0;

  for (gint32 i = 0; i < self->group_members.count; i++)
    if (members[i].comm_group != MSP_NO_ROW)
      extend (&series[members[i].comm_group], &members[i]);
  for (gint32 i = 0; i < self->comm_groups.count; i++)
    if (can_abridge (&series[i], &self->comm_groups.rows[i]))
      {
        self->comm_groups.rows[i].first_rank = (gint32)series[i].first_rank;
        self->comm_groups.rows[i].rank_stride = (gint32)series[i].stride;
        keep_pair (kept, i, 0, series[i].count - 1);
      }
  if (kept->count == 0)
    return;

  keep_peers (self, kept);
  for (gint32 i = 0; i < self->group_members.count; i++)
    {
      gint32 group = members[i].comm_group;

      if (group == MSP_NO_ROW || !can_abridge (&series[group], &self->comm_groups.rows[group])
          || members[i].global_rank == rank
          || members[i].local_rank == self->comm_groups.rows[group].local_rank
          || msp_row_map_get (kept, msp_pair_key (group, members[i].local_rank)) != MSP_NO_ROW)
        members[kept_count++] = members[i];
    }
  self->group_members.count = kept_count;
}
