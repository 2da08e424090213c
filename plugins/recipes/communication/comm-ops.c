#include "comm-ops.h"

#include "job/groups.h"
#include "message.h"

#include <inttypes.h>
#include <msprof/lib/group-hash.h>

/* Hands out 0, 1, 2... for each key. */
typedef struct {
  MspIndex keys;
  MSP_VEC (int64_t) counts;
} Counters;

static int64_t
count_next (MspRun *run, Counters *self, char *key)
{
  size_t number = msp_index_add_text (run, &self->keys, key);

  msp_free (run, key);
  if (number == self->counts.count)
    MSP_PUSH (run, &self->counts, 0);
  return self->counts.items[number]++;
}

CommOps
comm_ops_from_messages (MspRun *run, const MspProfile *profile)
{
  MspMarkerView markers = msp_view_markers (run, profile);
  Counters counters = { 0 };
  CommOps ops = { 0 };

  for (int32_t i = 0; i < markers.count; i++)
    {
      const char *message = msp_string (markers.strings, markers.name[i]);
      const char *verb = message_field (run, message, "opName");
      CommOp op = { .group = message_field (run, message, "groupName"),
                    .data_type = message_field (run, message, "dataType"),
                    .start_ns = markers.device_start_ns[i],
                    .connection_id = markers.connection_id[i],
                    .element_count = message_count (run, message, "count") };

      if (verb == NULL || op.group == NULL || op.start_ns == MSP_NULL_I64
          || markers.device_dur_ns[i] < 0)
        continue;
      op.end_ns = op.start_ns + markers.device_dur_ns[i];
      op.type = msp_format (run, "%s_", verb);
      op.name = msp_format (
          run, "%s__%03d_%" PRId64 "_1", verb, (int)(msp_hash_group_name (op.group) % 1000),
          count_next (run, &counters, msp_format (run, "%s\n%s", op.group, verb)));
      MSP_PUSH (run, &ops, op);
    }
  return ops;
}

struct Pairing {
  Job *job;
  Counters counters;
  const char **id_of_meeting;
  int64_t paired_count;
  int64_t unpaired_count;
};

/* Ranks within the group. */
typedef struct {
  int32_t source;
  int32_t destination;
  bool is_seen;
  bool is_in_doubt;
} Ends;

Pairing *
pairing_new (Job *job)
{
  Pairing *self = MSP_NEW (job->run, Pairing, 1);

  job->matching = matching_find (&job->layout);
  self->job = job;
  self->id_of_meeting = MSP_NEW (job->run, const char *, job->matching.meetings.count);
  return self;
}

/* For each collective, as its notify tasks give them: the source is the profile's own rank. */
static Ends *
read_ends (MspRun *run, const MspProfile *profile, int32_t collective_count)
{
  MspCollectiveTaskView tasks = msp_view_collective_tasks (run, profile);
  Ends *all = MSP_NEW (run, Ends, (size_t)collective_count);

  for (int32_t i = 0; i < tasks.count; i++)
    {
      const char *name = msp_string (tasks.strings, tasks.name[i]);

      if (tasks.collective[i] == MSP_NO_ROW || tasks.src_rank[i] < 0 || tasks.dst_rank[i] < 0
          || tasks.src_rank[i] == tasks.dst_rank[i]
          || !(msp_equals (name, "Notify_Record") || msp_equals (name, "Notify_Wait")))
        continue;

      Ends *ends = &all[tasks.collective[i]];
      bool differs = ends->source != tasks.src_rank[i] || ends->destination != tasks.dst_rank[i];

      *ends = (Ends){ tasks.src_rank[i], tasks.dst_rank[i], true,
                      ends->is_in_doubt || (ends->is_seen && differs) };
    }
  return all;
}

/* @counter_node keeps the counts of different ranks apart. */
static const char *
next_id (Pairing *self, const Operation *op, int32_t counter_node, int32_t sender, int32_t receiver)
{
  MspRun *run = self->job->run;
  const char *digits = job_group_digits (self->job, op->group);
  int64_t turn =
      count_next (run, &self->counters,
                  msp_format (run, "%d/%d/%d/%d", counter_node, op->group, sender, receiver));

  if (operation_name_suffix (op->name) >= 0)
    digits = msp_format (run, "%03d", operation_name_suffix (op->name));
  return msp_format (run, "%s_%d_%d_%" PRId64, digits != NULL ? digits : "0", sender, receiver,
                     turn);
}

/* Without tasks, only the other half's being in the bundle tells the peer. */
static const char *
id_from_meeting (Pairing *self, const Operation *op)
{
  const Matching *matching = &self->job->matching;

  if (op->meeting == MSP_NO_ROW || matching->meetings.items[op->meeting].count != 2)
    return NULL;

  const Meeting *meeting = &matching->meetings.items[op->meeting];
  int32_t position = msp_equals (matching_member (matching, meeting, 0)->type, "send") ? 0 : 1;
  const Operation *send = matching_member (matching, meeting, position);
  const Operation *receive = matching_member (matching, meeting, 1 - position);

  if (self->id_of_meeting[op->meeting] == NULL && msp_equals (send->type, "send")
      && msp_equals (receive->type, "receive"))
    self->id_of_meeting[op->meeting] =
        next_id (self, op, NO_NODE, self->job->ranks[send->node], self->job->ranks[receive->node]);
  return self->id_of_meeting[op->meeting];
}

static const char *
find_id (Pairing *self, const Operation *op, const Ends *ends)
{
  if (!ends->is_seen)
    return id_from_meeting (self, op);
  if (ends->is_in_doubt)
    return NULL;
  if (msp_equals (op->type, "send"))
    return next_id (self, op, op->node, ends->source, ends->destination);
  return msp_equals (op->type, "receive")
             ? next_id (self, op, op->node, ends->destination, ends->source)
             : NULL;
}

CommOps
pairing_list (Pairing *self, int32_t node)
{
  const Job *job = self->job;
  const MspProfile *profile = job->layout.nodes[node].profile;
  MspCollectiveView view = msp_view_collectives (job->run, profile);
  MspKernelView kernels = msp_view_kernels (job->run, profile);
  Ends *ends = read_ends (job->run, profile, view.count);
  CommOps ops = { 0 };

  for (int32_t i = 0; i < view.count; i++)
    {
      const Operation *op = &job->matching.operations[job->matching.first_of_node[node] + i];

      if (op->meeting == MSP_NO_ROW)
        continue;

      CommOp row = {
        .name = op->name,
        .type = operation_type_name (job->run, op->name, op->type),
        .group = job_group_name (job, op->group),
        .data_type = msp_pooled_text (view.strings, view.data_type[i]).as.text,
        .algorithm = msp_pooled_text (view.strings, view.algorithm[i]).as.text,
        .start_ns = op->start_ns,
        .end_ns = op->start_ns + op->dur_ns,
        .connection_id =
            view.kernel[i] != MSP_NO_ROW ? kernels.connection_id[view.kernel[i]] : MSP_NULL_I64,
        .element_count = op->element_count,
        .pair_id = op->is_p2p ? find_id (self, op, &ends[i]) : NULL,
      };

      self->paired_count += row.pair_id != NULL;
      self->unpaired_count += op->is_p2p && row.pair_id == NULL;
      MSP_PUSH (job->run, &ops, row);
    }
  msp_free (job->run, ends);
  return ops;
}

int64_t
pairing_paired_count (const Pairing *self)
{
  return self->paired_count;
}

void
pairing_warn (const Pairing *self)
{
  if (self->unpaired_count > 0)
    msp_add_note (self->job->run, MSP_NOTE_WARNING, "p2p_pairing.unpaired",
                  MSP_FIELDS ({ "count", msp_int (self->unpaired_count) }));
}
