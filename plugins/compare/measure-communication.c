/* Collectives and their tasks by type, and uncovered communication by group. */
#include "measure.h"

#include <string.h>

/* The last tasks of one plane in one step, newest first, and its waits. */
typedef struct {
  size_t slot;
  MspTextId recent[4];
  MspIntervals waits;
} Plane;

/* One group in one step. */
typedef struct {
  MspIntervals uncovered;
  const MspIntervals *least_waits;
} GroupStep;

typedef struct {
  Recorder *recorder;
  MspCollectiveView collectives;
  MspCollectiveTaskView tasks;
  MspCommGroupView groups;
  GroupStep *slots; /* by step, then group */
} Traffic;

static const char *
type_of (const Traffic *self, int32_t collective)
{
  MspTextId type = self->collectives.type[collective];

  return msp_string (self->collectives.strings,
                     type != MSP_NULL_TEXT ? type : self->collectives.name[collective]);
}

static void
record_calls (const Traffic *self)
{
  const MspCollectiveView *collectives = &self->collectives;
  const MspCollectiveTaskView *tasks = &self->tasks;

  for (int32_t i = 0; i < collectives->count; i++)
    {
      int64_t dur_ns = collectives->dur_ns[i];

      self->recorder->traits.has_p2p |= collectives->scope[i] == MSP_SCOPE_P2P;
      record (self->recorder, collectives->step_row[i],
              (Key){ SECTION_COLLECTIVES, type_of (self, i) },
              dur_ns != MSP_NULL_I64 ? dur_ns : collectives->recorded_elapsed_ns[i]);
    }
  for (int32_t i = 0; i < tasks->count; i++)
    if (tasks->collective[i] != MSP_NO_ROW)
      record (self->recorder, collectives->step_row[tasks->collective[i]],
              (Key){ SECTION_COLLECTIVE_TASKS, type_of (self, tasks->collective[i]),
                     msp_string (tasks->strings, tasks->name[i]) },
              tasks->dur_ns[i]);
}

static size_t
slot_of (const Traffic *self, int32_t collective)
{
  if (collective == MSP_NO_ROW || self->collectives.comm_group[collective] == MSP_NO_ROW)
    return MSP_NOT_FOUND;

  int32_t step = slot_of_step (self->recorder, self->collectives.step_row[collective]);
  return step != MSP_NO_ROW ? (size_t)step * (size_t)self->groups.count
                                  + (size_t)self->collectives.comm_group[collective]
                            : MSP_NOT_FOUND;
}

static void
find_uncovered (const Traffic *self, size_t slot_count)
{
  MspRun *run = self->recorder->run;
  MspKernelView kernels = msp_view_kernels (run, self->recorder->profile);
  MspIntervals compute = { 0 };

  for (int32_t i = 0; i < kernels.count; i++)
    if (kernels.kind[i] == MSP_KERNEL_COMPUTE)
      msp_intervals_add (run, &compute, kernels.start_ns[i], kernels.dur_ns[i]);
  msp_intervals_merge (&compute);

  for (int32_t i = 0; i < self->collectives.count; i++)
    if (slot_of (self, i) != MSP_NOT_FOUND)
      msp_intervals_add (run, &self->slots[slot_of (self, i)].uncovered,
                         self->collectives.start_ns[i], self->collectives.dur_ns[i]);

  for (size_t i = 0; i < slot_count; i++)
    {
      msp_intervals_merge (&self->slots[i].uncovered);
      self->slots[i].uncovered = msp_intervals_subtract (run, &self->slots[i].uncovered, &compute);
    }
}

/* After these sequences a `Notify_Wait` lasts as long as the payload takes to arrive. */
static bool
follows_rdma_payload (const Plane *plane, MspTextId send, MspTextId wait)
{
  const MspTextId *recent = plane->recent;

  return send != MSP_NULL_TEXT && recent[0] == send
         && (recent[1] == send || (recent[1] == wait && recent[2] == send && recent[3] == send));
}

/* A group is held up for as long as the plane that waits least. */
static void
find_least_waits (const Traffic *self)
{
  MspRun *run = self->recorder->run;
  const MspCollectiveTaskView *tasks = &self->tasks;
  MspTextId send = msp_find_text (tasks->strings, "RDMASend");
  MspTextId wait = msp_find_text (tasks->strings, "Notify_Wait");
  MSP_VEC (Plane) planes = { 0 };
  MspIndex index = { 0 };

  for (int32_t i = 0; i < tasks->count && wait != MSP_NULL_TEXT; i++)
    {
      size_t place[] = { slot_of (self, tasks->collective[i]), (size_t)tasks->plane[i] };
      if (place[0] == MSP_NOT_FOUND)
        continue;

      size_t position = msp_index_add (run, &index, place, sizeof place);
      while (planes.count <= position)
        MSP_PUSH (run, &planes, (Plane){ place[0] });

      Plane *plane = &planes.items[position];
      if (tasks->name[i] == wait && !follows_rdma_payload (plane, send, wait))
        msp_intervals_add (run, &plane->waits, tasks->start_ns[i], tasks->dur_ns[i]);
      memmove (plane->recent + 1, plane->recent, sizeof plane->recent - sizeof *plane->recent);
      plane->recent[0] = tasks->name[i];
    }

  for (size_t i = 0; i < planes.count; i++)
    {
      MspIntervals *waits = &planes.items[i].waits;
      const MspIntervals **least = &self->slots[planes.items[i].slot].least_waits;

      msp_intervals_merge (waits);
      if (waits->count > 0
          && (*least == NULL || msp_intervals_length_ns (waits) < msp_intervals_length_ns (*least)))
        *least = waits;
    }
}

/* A role comes first, because names and hashes change from run to run and from rank to rank. */
static const char *
label_group (const Traffic *self, int32_t group)
{
  const MspCommGroupView *groups = &self->groups;
  const char *role = text_or_null (groups->strings, groups->role[group]);
  MspTextId id = groups->lane[group];
  bool role_is_shared = false;

  id = id != MSP_NULL_TEXT ? id : groups->name[group];
  id = id != MSP_NULL_TEXT ? id : groups->hash[group];
  if (role == NULL)
    return msp_string (groups->strings, id);

  for (int32_t i = 0; i < groups->count; i++)
    role_is_shared |= i != group && groups->role[i] == groups->role[group];
  return msp_format (self->recorder->run, "%s: %s", role,
                     role_is_shared ? msp_string (groups->strings, id) : "Communication");
}

static void
record_group (const Traffic *self, const char *const *labels, int32_t step, int32_t group)
{
  const GroupStep *slots = &self->slots[(size_t)step * (size_t)self->groups.count];
  const MspIntervals *uncovered = &slots[group].uncovered;
  const MspIntervals *waits = slots[group].least_waits;
  const char *label = labels[group];
  int64_t uncovered_ns = msp_intervals_length_ns (uncovered);
  int64_t wait_ns = waits != NULL ? msp_intervals_overlap_ns (waits, uncovered) : 0;

  if (uncovered_ns == 0)
    return;

  record_in_slot (self->recorder, step, (Key){ SECTION_GROUPS, label }, uncovered_ns);
  record_in_slot (self->recorder, step, (Key){ SECTION_GROUP_PARTS, label, FIGURE_WAIT }, wait_ns);
  record_in_slot (self->recorder, step, (Key){ SECTION_GROUP_PARTS, label, FIGURE_TRANSMIT },
                  uncovered_ns - wait_ns);

  for (int32_t other = 0; other < self->groups.count; other++)
    {
      int64_t shared_ns = strcmp (label, labels[other]) < 0
                              ? msp_intervals_overlap_ns (uncovered, &slots[other].uncovered)
                              : 0;

      if (shared_ns > 0)
        record_in_slot (self->recorder, step, (Key){ SECTION_GROUP_OVERLAPS, label, labels[other] },
                        shared_ns);
    }
}

static void
record_groups (Traffic *self)
{
  MspRun *run = self->recorder->run;
  int32_t step_count = self->recorder->sums_steps ? 1 : self->recorder->steps.count;
  size_t slot_count = (size_t)step_count * (size_t)self->groups.count;
  const char **labels = MSP_NEW (run, const char *, (size_t)self->groups.count);

  self->slots = MSP_NEW (run, GroupStep, slot_count);
  find_uncovered (self, slot_count);
  find_least_waits (self);

  for (int32_t group = 0; group < self->groups.count; group++)
    labels[group] = label_group (self, group);
  for (int32_t step = 0; step < step_count; step++)
    for (int32_t group = 0; group < self->groups.count; group++)
      record_group (self, labels, step, group);
}

void
measure_communication (Recorder *recorder)
{
  Traffic self = {
    .recorder = recorder,
    .collectives = msp_view_collectives (recorder->run, recorder->profile),
    .tasks = msp_view_collective_tasks (recorder->run, recorder->profile),
    .groups = msp_view_comm_groups (recorder->run, recorder->profile),
  };
  uint32_t *sections = &recorder->traits.sections;
  bool has_kernels = has_all_kernels (recorder);
  bool had_none = has_kernels && self.collectives.count == 0;
  bool has_tasks = had_none || self.tasks.count > 0;

  record_calls (&self);
  *sections |= had_none || self.collectives.count > 0 ? SECTION_BIT (SECTION_COLLECTIVES) : 0;
  *sections |= has_tasks ? SECTION_BIT (SECTION_COLLECTIVE_TASKS) : 0;

  if (had_none
      || (has_kernels
          && msp_column_has_values (recorder->run, self.collectives.table, "comm_group")))
    {
      record_groups (&self);
      *sections |= SECTION_BIT (SECTION_GROUPS) | SECTION_BIT (SECTION_GROUP_OVERLAPS);
      *sections |= has_tasks ? SECTION_BIT (SECTION_GROUP_PARTS) : 0;
    }
}
