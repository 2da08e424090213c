#include "matching.h"

#include "clocks.h"
#include "groups.h"

#include <string.h>

enum {
  END_TOLERANCE_NS = 1000000, /* how far apart two ranks may see one operation end */
  PAIRING_REACH = 8,          /* how many later ends are tried for a send's other half */
};

/* An operation with what it is sorted by. Equal keys make a series. */
typedef struct {
  int32_t group;
  int32_t step;
  int64_t label;
  int32_t operation;
} Entry;

typedef MSP_VEC (Entry) Entries;

bool
operation_synchronizes (const Operation *self)
{
  return msp_starts_with (self->type, "all") || msp_starts_with (self->type, "reducescatter")
         || msp_equals (self->type, "barrier");
}

static void
read_operations (Matching *self, int32_t node)
{
  MspRun *run = self->layout->run;
  const MspProfile *profile = self->layout->nodes[node].profile;
  MspCollectiveView view = msp_view_collectives (run, profile);
  MspPeerWaitView waits = msp_view_peer_waits (run, profile);
  Operation *operations = &self->operations[self->first_of_node[node]];
  int64_t *longest_ns = MSP_NEW (run, int64_t, (size_t)view.count);

  for (int32_t i = 0; i < view.count; i++)
    operations[i] = (Operation){ .node = node,
                                 .row = i,
                                 .group = layout_group_of (self->layout, node, view.comm_group[i]),
                                 .step = view.step[i],
                                 .meeting = MSP_NO_ROW,
                                 .peer = MSP_NULL_I32,
                                 .start_ns = view.start_ns[i],
                                 .dur_ns = view.dur_ns[i],
                                 .element_count = view.element_count[i],
                                 .name = msp_string (view.strings, view.name[i]),
                                 .type = msp_string (view.strings, view.type[i]),
                                 .is_p2p = view.scope[i] == MSP_SCOPE_P2P };
  for (int32_t i = 0; i < waits.count; i++)
    if (operations[waits.collective[i]].is_p2p
        && waits.dur_ns[i] >= longest_ns[waits.collective[i]])
      {
        longest_ns[waits.collective[i]] = waits.dur_ns[i];
        operations[waits.collective[i]].peer = waits.peer_local_rank[i];
      }
  msp_free (run, longest_ns);
}

static int
compare_entries (const void *left, const void *right)
{
  const Entry *a = left;
  const Entry *b = right;

  if (a->group != b->group)
    return MSP_COMPARE (a->group, b->group);
  return a->step != b->step ? MSP_COMPARE (a->step, b->step) : MSP_COMPARE (a->label, b->label);
}

static void
open_meeting (Matching *self, bool is_refused)
{
  MSP_PUSH (self->layout->run, &self->meetings,
            (Meeting){ (int32_t)self->members.count, 0, is_refused });
}

static void
add_member (Matching *self, int32_t operation)
{
  MSP_PUSH (self->layout->run, &self->members, operation);
  self->meetings.items[self->meetings.count - 1].count++;
  self->operations[operation].meeting = (int32_t)self->meetings.count - 1;
}

static int32_t
node_of (const Matching *self, const Entry *entry)
{
  return self->operations[entry->operation].node;
}

/* A series is in node order. Returns how many operations each node has, or 0 if they differ. */
static size_t
count_turns (const Matching *self, const Entry *series, size_t count)
{
  size_t turns = 1;

  while (turns < count && node_of (self, &series[turns]) == node_of (self, series))
    turns++;
  for (size_t i = 1; i < count; i++)
    if ((node_of (self, &series[i]) != node_of (self, &series[i - 1])) != (i % turns == 0))
      return 0;
  return count % turns == 0 ? turns : 0;
}

static void
match_series (Matching *self, const Entry *series, size_t count, size_t node_count)
{
  const Operation *first = &self->operations[series->operation];
  /* Without groups, a name still tells who takes part. */
  bool needs_all =
      !self->layout->groups.items[first->group].is_bare || operation_name_suffix (first->name) < 0;
  size_t turns = count_turns (self, series, count);

  if (turns == 0 || (needs_all && !first->is_p2p && count / turns != node_count))
    {
      self->first_unequal = self->unequal_count == 0 ? series->operation : self->first_unequal;
      self->unequal_count += (int32_t)count;
      for (size_t i = 0; i < count; i++)
        {
          open_meeting (self, true);
          add_member (self, series[i].operation);
        }
      return;
    }
  for (size_t turn = 0; turn < turns; turn++)
    {
      open_meeting (self, false);
      for (size_t i = turn; i < count; i += turns)
        add_member (self, series[i].operation);
    }
}

/* @entries are those of one group in one step. */
static void
match_step (Matching *self, const Entry *entries, size_t count, const Entry **last_seen)
{
  size_t node_count = 0;

  for (size_t i = 0; i < count; i++)
    {
      node_count += last_seen[node_of (self, &entries[i])] != entries;
      last_seen[node_of (self, &entries[i])] = entries;
    }
  for (size_t first = 0, end = 0; first < count; first = end)
    {
      while (end < count && entries[end].label == entries[first].label)
        end++;
      match_series (self, &entries[first], end - first, node_count);
    }
}

static bool
is_timed (const Operation *operation)
{
  return operation->start_ns != MSP_NULL_I64 && operation->dur_ns >= 0;
}

static void
match_by_order (Matching *self)
{
  MspRun *run = self->layout->run;
  const Entry **last_seen = MSP_NEW (run, const Entry *, (size_t)self->layout->node_count);
  MspIndex labels = { 0 };
  Entries entries = { 0 };

  for (int32_t i = 0; i < self->operation_count; i++)
    {
      const Operation *op = &self->operations[i];
      const char *label = operation_name_suffix (op->name) >= 0 ? op->name : op->type;

      if (is_timed (op) && (!op->is_p2p || self->layout->groups.items[op->group].size == 2))
        MSP_PUSH (run, &entries,
                  (Entry){ op->group, op->step,
                           op->is_p2p ? -1 : (int64_t)msp_index_add_text (run, &labels, label),
                           i });
    }
  msp_sort (run, entries.items, entries.count, sizeof (Entry), compare_entries);
  for (size_t first = 0, end = 0; first < entries.count; first = end)
    {
      while (end < entries.count && entries.items[end].group == entries.items[first].group
             && entries.items[end].step == entries.items[first].step)
        end++;
      match_step (self, &entries.items[first], end - first, last_seen);
    }
  msp_free (run, entries.items);
}

/* Order alone can join strangers, as when unnamed groups run side by side. They give themselves
 * away: one leaves when another has hardly arrived. */
static bool
is_apart (const Matching *self, const Meeting *meeting)
{
  const Operation *first = matching_member (self, meeting, 0);
  int64_t last_start_ns = INT64_MIN;
  int64_t first_end_ns = INT64_MAX;
  int64_t last_end_ns = INT64_MIN;

  if (!operation_synchronizes (first) || operation_name_suffix (first->name) >= 0)
    return false;
  for (int32_t i = 0; i < meeting->count; i++)
    {
      const Operation *op = matching_member (self, meeting, i);

      last_start_ns = MSP_MAX (last_start_ns, matching_start_ns (self, op));
      first_end_ns = MSP_MIN (first_end_ns, matching_start_ns (self, op) + op->dur_ns);
      last_end_ns = MSP_MAX (last_end_ns, matching_start_ns (self, op) + op->dur_ns);
    }
  return last_end_ns > first_end_ns + END_TOLERANCE_NS
         && (first_end_ns - last_start_ns) < (last_end_ns - last_start_ns) / 10;
}

static void
refuse_strangers (Matching *self)
{
  for (size_t i = 0, count = self->meetings.count; i < count; i++)
    {
      Meeting meeting = self->meetings.items[i];

      if (!is_apart (self, &meeting))
        continue;
      self->apart_count += meeting.count;
      self->meetings.items[i] = (Meeting){ meeting.first, 1, true };
      for (int32_t k = 1; k < meeting.count; k++)
        {
          int32_t operation = self->members.items[meeting.first + k];

          open_meeting (self, true);
          add_member (self, operation);
        }
    }
}

static bool
accepts_partner (const Matching *self, const Operation *op, const Operation *partner)
{
  int32_t wanted = layout_global_rank (self->layout, op->group, op->peer);
  const Node *own = &self->layout->nodes[op->node];
  const Node *other = &self->layout->nodes[partner->node];
  bool is_one_way = strstr (op->type, "sendrecv") == NULL;

  if (op->node == partner->node || (is_one_way && msp_equals (op->type, partner->type))
      || matching_start_ns (self, op) > matching_start_ns (self, partner) + partner->dur_ns)
    return false;
  if (wanted != MSP_NULL_I32)
    return wanted == other->rank;
  if (own->stage == MSP_NULL_I32 || other->stage == MSP_NULL_I32)
    return true;

  /* An interleaved schedule also passes from the last stage to the first. */
  int32_t distance = MSP_MAX (own->stage - other->stage, other->stage - own->stage);
  return distance == 1 || distance == self->layout->stage_count - 1;
}

typedef struct {
  int64_t gap_ns;
  int32_t first;
  int32_t second;
} Pair;

static int
compare_pairs (const void *a, const void *b)
{
  return MSP_COMPARE (((const Pair *)a)->gap_ns, ((const Pair *)b)->gap_ns);
}

/* @ends has the open sends and receives by group and end. The closest ends pair up first. */
static void
pair_closest (Matching *self, const Entries *ends)
{
  MspRun *run = self->layout->run;
  MSP_VEC (Pair) pairs = { 0 };

  for (size_t i = 0; i < ends->count; i++)
    for (size_t k = i + 1; k < ends->count && k <= i + PAIRING_REACH; k++)
      {
        const Entry *a = &ends->items[i];
        const Entry *b = &ends->items[k];
        const Operation *op_a = &self->operations[a->operation];
        const Operation *op_b = &self->operations[b->operation];

        if (a->group == b->group && b->label - a->label <= END_TOLERANCE_NS
            && accepts_partner (self, op_a, op_b) && accepts_partner (self, op_b, op_a))
          MSP_PUSH (run, &pairs,
                    (Pair){ b->label - a->label, MSP_MIN (a->operation, b->operation),
                            MSP_MAX (a->operation, b->operation) });
      }
  msp_sort (run, pairs.items, pairs.count, sizeof (Pair), compare_pairs);
  for (size_t i = 0; i < pairs.count; i++)
    if (self->operations[pairs.items[i].first].meeting == MSP_NO_ROW
        && self->operations[pairs.items[i].second].meeting == MSP_NO_ROW)
      {
        open_meeting (self, false);
        add_member (self, pairs.items[i].first);
        add_member (self, pairs.items[i].second);
      }
  msp_free (run, pairs.items);
}

static void
match_by_ends (Matching *self)
{
  MspRun *run = self->layout->run;
  Entries ends = { 0 };

  for (int32_t i = 0; i < self->operation_count; i++)
    {
      const Operation *op = &self->operations[i];

      if (is_timed (op) && op->meeting == MSP_NO_ROW)
        MSP_PUSH (run, &ends,
                  (Entry){ op->group, 0, matching_start_ns (self, op) + op->dur_ns, i });
    }
  msp_sort (run, ends.items, ends.count, sizeof (Entry), compare_entries);
  pair_closest (self, &ends);
  for (size_t i = 0; i < ends.count; i++)
    if (self->operations[ends.items[i].operation].meeting == MSP_NO_ROW)
      {
        open_meeting (self, false);
        add_member (self, ends.items[i].operation);
      }
  msp_free (run, ends.items);
}

Matching
matching_find (const Layout *layout)
{
  MspRun *run = layout->run;
  Matching self = { layout };

  self.first_of_node = MSP_NEW (run, int32_t, (size_t)layout->node_count + 1);
  for (int32_t i = 0; i < layout->node_count; i++)
    {
      self.operation_count += msp_view_collectives (run, layout->nodes[i].profile).count;
      self.first_of_node[i + 1] = self.operation_count;
    }
  self.operations = MSP_NEW (run, Operation, (size_t)self.operation_count);
  for (int32_t i = 0; i < layout->node_count; i++)
    read_operations (&self, i);

  match_by_order (&self);
  self.clocks = clocks_estimate (&self);
  refuse_strangers (&self);
  match_by_ends (&self);
  return self;
}

void
matching_warn (const Matching *self)
{
  MspRun *run = self->layout->run;

  if (self->unequal_count > 0)
    {
      const Operation *op = &self->operations[self->first_unequal];

      msp_add_note (
          run, MSP_NOTE_WARNING, "cluster.unequal-counts",
          MSP_FIELDS ({ "count", msp_int (self->unequal_count) }, { "type", msp_text (op->type) },
                      { "group", msp_text (self->layout->groups.items[op->group].label) }));
    }
  if (self->apart_count > 0)
    msp_add_note (run, MSP_NOTE_WARNING, "cluster.operations-apart",
                  MSP_FIELDS ({ "count", msp_int (self->apart_count) }));
}
