#include "job.h"

#include "job/groups.h"

#include <string.h>

enum {
  GROUP_DIGITS = 3
};

Job *
job_read (MspRun *run)
{
  Job *self = MSP_NEW (run, Job, 1);

  self->run = run;
  self->layout = layout_read (run);
  self->ranks = recipe_ranks (run);
  return self;
}

MspStatus
job_match (Job *self)
{
  self->matching = matching_find (&self->layout);
  if (self->matching.operation_count == 0)
    return recipe_lack (self->run, "recipes.no-communication", "collectives");
  layout_warn_of_repeats (&self->layout);
  matching_warn (&self->matching);
  for (size_t i = 0; i < self->matching.meetings.count; i++)
    if (self->matching.meetings.items[i].count > 1)
      return MSP_OK;
  return recipe_lack (self->run, "recipes.nothing-shared", NULL);
}

bool
job_is_shared_collective (const Job *self, const Meeting *meeting)
{
  return meeting->count > 1 && !matching_member (&self->matching, meeting, 0)->is_p2p;
}

static const Operation *
find_extreme (const Job *self, const Meeting *meeting, int direction)
{
  const Operation *best = matching_member (&self->matching, meeting, 0);

  for (int32_t i = 1; i < meeting->count; i++)
    {
      const Operation *other = matching_member (&self->matching, meeting, i);

      if (MSP_COMPARE (other->dur_ns, best->dur_ns) == direction)
        best = other;
    }
  return best;
}

const Operation *
job_shortest (const Job *self, const Meeting *meeting)
{
  return find_extreme (self, meeting, -1);
}

const Operation *
job_longest (const Job *self, const Meeting *meeting)
{
  return find_extreme (self, meeting, 1);
}

const char *
job_group_name (const Job *self, int32_t group)
{
  const Group *found = &self->layout.groups.items[group];

  return found->name != NULL ? found->name : found->hash;
}

const char *
job_group_digits (const Job *self, int32_t group)
{
  const char *hash = self->layout.groups.items[group].hash;

  return hash != NULL ? hash + strlen (hash) - MSP_MIN (strlen (hash), GROUP_DIGITS) : NULL;
}

const char *
operation_type_name (MspRun *run, const char *name, const char *type)
{
  if (operation_name_suffix (name) < 0)
    return type;
  return msp_format (run, "%.*s_", (int)(strstr (name, "__") - name), name);
}
