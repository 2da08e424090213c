#include "layout.h"

#include "groups.h"

#include <math.h>

enum {
  LARGEST_JOB = 1 << 24,
};

int32_t
layout_find_node (const Layout *self, int32_t rank)
{
  size_t number = msp_index_find (&self->rank_index, &rank, sizeof rank);

  return number != MSP_NOT_FOUND ? self->node_of_rank.items[number] : NO_NODE;
}

int32_t
layout_group_of (const Layout *self, int32_t node, int32_t comm_group)
{
  return comm_group != MSP_NO_ROW ? self->nodes[node].group_of[comm_group]
                                  : self->nodes[node].bare_group;
}

int32_t
layout_global_rank (const Layout *self, int32_t group, int32_t local_rank)
{
  const Group *found = &self->groups.items[group];

  return local_rank >= 0 && (size_t)local_rank < found->ranks.count ? found->ranks.items[local_rank]
                                                                    : MSP_NULL_I32;
}

int32_t
layout_stage_of_rank (const Layout *self, int32_t rank)
{
  int32_t node = layout_find_node (self, rank);

  if (node != NO_NODE)
    return self->nodes[node].stage;
  if (self->pp_size == MSP_NULL_I32 || rank < 0 || rank >= self->world_size)
    return MSP_NULL_I32;
  return rank / (self->world_size / self->pp_size);
}

/* Absent or 0 means 1. */
static int32_t
read_size (MspRun *run, const MspProfile *profile, const char *name)
{
  double size = msp_metadata_number (run, profile, name);

  return size >= 1 && size <= LARGEST_JOB ? (int32_t)size : 1;
}

static void
read_sizes (Layout *self, const MspProfile *profile)
{
  MspRun *run = self->run;
  int32_t tp = read_size (run, profile, "distributed.tensor_model_parallel_size");
  int32_t cp = read_size (run, profile, "distributed.context_parallel_size");
  int32_t dp = read_size (run, profile, "distributed.data_parallel_size");
  int32_t pp = read_size (run, profile, "distributed.pipeline_model_parallel_size");

  if (isnan (msp_metadata_number (run, profile, "distributed.world_size")))
    return;
  self->world_size = read_size (run, profile, "distributed.world_size");
  if ((double)tp * cp * dp * pp != self->world_size || self->node_count > self->world_size)
    return;
  self->tp_size = tp;
  self->cp_size = cp;
  self->dp_size = dp;
  self->pp_size = pp;
}

static Node
read_node (Layout *self, uint32_t index, const MspProfile *profile, MspIndex *cards)
{
  MspRun *run = self->run;
  const char *uid = msp_metadata (run, profile, "host.uid");
  const char *name = msp_metadata (run, profile, "host.name");
  Node node = { .profile = profile,
                .rank = profile->rank,
                .host = name != NULL ? name : uid,
                .tp_index = MSP_NULL_I32,
                .dp_index = MSP_NULL_I32,
                .pp_index = MSP_NULL_I32,
                .stage = MSP_NULL_I32 };

  if (node.host != NULL && profile->device != MSP_NULL_I32)
    {
      size_t known = cards->keys.count;
      char *card = msp_format (run, "%s/%s/%d", node.host, uid != NULL ? uid : "", profile->device);

      node.repeats_card = msp_index_add_text (run, cards, card) < known;
      msp_free (run, card);
    }
  if (node.rank != MSP_NULL_I32
      && msp_index_add (run, &self->rank_index, &node.rank, sizeof node.rank)
             == self->node_of_rank.count)
    MSP_PUSH (run, &self->node_of_rank, (int32_t)index);
  if (self->world_size == MSP_NULL_I32)
    read_sizes (self, profile);
  return node;
}

/* Ranks count through tensor, context, data and then pipeline parallelism, as in Megatron. */
static void
set_indexes (const Layout *self, Node *node)
{
  if (self->pp_size == MSP_NULL_I32 || node->rank < 0 || node->rank >= self->world_size)
    return;
  node->tp_index = node->rank % self->tp_size;
  node->dp_index = node->rank / (self->tp_size * self->cp_size) % self->dp_size;
  node->pp_index = node->rank / (self->world_size / self->pp_size);
  node->stage = node->pp_index;
}

static bool
is_named_pipeline (const Group *group)
{
  return group->role != NULL
         && (msp_starts_with_nocase (group->role, "pp")
             || msp_starts_with_nocase (group->role, "pipeline"));
}

/* A group that only sends and receives is a pipeline, unless its ranks have another such group. */
static void
find_stages (Layout *self)
{
  int32_t *p2p_groups = MSP_NEW (self->run, int32_t, (size_t)self->node_count);

  for (size_t i = 0; i < self->groups.count; i++)
    for (size_t k = 0; k < self->groups.items[i].seats.count; k++)
      p2p_groups[self->groups.items[i].seats.items[k].node] += self->groups.items[i].has_p2p;

  for (size_t i = 0; i < self->groups.count; i++)
    {
      const Group *group = &self->groups.items[i];
      bool may_be_pipeline = group->role == NULL && group->has_p2p && !group->has_collectives;

      for (size_t k = 0; k < group->seats.count; k++)
        {
          const Seat *seat = &group->seats.items[k];
          Node *node = &self->nodes[seat->node];

          if (seat->local_rank < 0 || seat->local_rank > LARGEST_JOB || node->pp_index >= 0
              || !(is_named_pipeline (group) || (may_be_pipeline && p2p_groups[seat->node] == 1)))
            continue;
          node->stage = seat->local_rank;
          self->stage_count = MSP_MAX (self->stage_count, MSP_MAX (node->stage + 1, group->size));
        }
    }
  self->stage_count = MSP_MAX (self->stage_count, self->pp_size);
}

static Layout
read_profiles (MspRun *run, uint32_t first, uint32_t count)
{
  Layout self = { .run = run,
                  .nodes = MSP_NEW (run, Node, count),
                  .node_count = (int32_t)count,
                  .tp_size = MSP_NULL_I32,
                  .cp_size = MSP_NULL_I32,
                  .dp_size = MSP_NULL_I32,
                  .pp_size = MSP_NULL_I32,
                  .world_size = MSP_NULL_I32 };
  MspIndex cards = { 0 };

  for (uint32_t i = 0; i < count; i++)
    self.nodes[i] = read_node (&self, i, run->host->profile (run, first + i), &cards);
  for (uint32_t i = 0; i < count; i++)
    set_indexes (&self, &self.nodes[i]);
  groups_read (&self);
  find_stages (&self);
  return self;
}

Layout
layout_read (MspRun *run)
{
  return read_profiles (run, 0, run->host->profile_count (run));
}

Layout
layout_read_role (MspRun *run, MspRole role)
{
  uint32_t first = 0;
  uint32_t count = 0;

  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      first += run->host->profile (run, i)->role < role;
      count += run->host->profile (run, i)->role == role;
    }
  return read_profiles (run, first, count);
}

void
layout_warn_of_repeats (const Layout *self)
{
  const Node *first = NULL;
  int64_t count = 0;

  for (int32_t i = 0; i < self->node_count; i++)
    if (self->nodes[i].repeats_seat || self->nodes[i].repeats_card)
      {
        first = count == 0 ? &self->nodes[i] : first;
        count++;
      }
  if (first != NULL)
    msp_add_note (self->run, MSP_NOTE_WARNING, "cluster.repeated-ranks",
                  MSP_FIELDS ({ "count", msp_int (count) }, { "first", msp_int32 (first->rank) }));
}
