#include "sdk/sample/simulate/job.h"

#include "sdk/sample/simulate/collective.h"
#include "sdk/sample/simulate/noise.h"

static uint64_t
hash_group_name (const char *name)
{
  uint32_t high = 0;
  uint32_t low = 0;

  for (const char *c = name; *c != '\0'; c++)
    {
      high = high * 29 + (guchar)*c;
      low = low * 131 + (guchar)*c;
    }
  return (uint64_t)high << 32 | low;
}

static void
group_free (gpointer data)
{
  Group *group = data;

  g_array_unref (group->ranks);
  g_free (group);
}

static void
channel_free (gpointer data)
{
  Channel *channel = data;

  g_free (channel->host_of);
  g_free (channel->host_start);
  g_ptr_array_unref (channel->meetings);
  g_free (channel);
}

static Channel *
add_channel (Job *self, const Group *group, int first, int size)
{
  Channel *channel = g_new0 (Channel, 1);
  int previous_host = -1;

  *channel = (Channel){
    .group = group,
    .first = first,
    .size = size,
    .host_of = g_new (int, size),
    .host_start = g_new (int, size + 1),
    .meetings = g_ptr_array_new_with_free_func ((GDestroyNotify)meeting_free),
  };
  for (int member = 0; member < size; member++)
    {
      int host = channel_rank (channel, member) / self->options.ranks_per_host;

      if (host != previous_host)
        channel->host_start[channel->n_hosts++] = member;
      channel->host_of[member] = channel->n_hosts - 1;
      previous_host = host;
    }
  channel->host_start[channel->n_hosts] = size;
  g_ptr_array_add (self->channels, channel);
  return channel;
}

static void
connect_group (Job *self, const Group *group)
{
  static const ChannelRole roles[N_GROUP_ROLES] = {
    [GROUP_DATA] = CHANNEL_DATA,
    [GROUP_TENSOR] = CHANNEL_TENSOR,
    [GROUP_MODEL] = CHANNEL_MODEL,
  };
  const int *ranks = &g_array_index (group->ranks, int, 0);
  int size = (int)group->ranks->len;

  if (group->role == GROUP_PIPELINE)
    for (int i = 0; i + 1 < size; i++)
      {
        Channel *channel = add_channel (self, group, i, 2);

        self->seats[ranks[i]].channels[CHANNEL_NEXT_STAGE] = channel;
        self->seats[ranks[i + 1]].channels[CHANNEL_PREVIOUS_STAGE] = channel;
      }
  else if (size > 1)
    {
      Channel *channel = add_channel (self, group, 0, size);

      for (int i = 0; i < size; i++)
        self->seats[ranks[i]].channels[roles[group->role]] = channel;
    }
}

/* Ranks count through tensor, then data, then pipeline parallelism, as in Megatron. */
static int
lowest_rank_of_group (const Job *self, GroupRole role, int rank)
{
  int tensor_index = rank % self->options.tensor_parallel;
  int in_stage = rank % (self->options.tensor_parallel * self->data_parallel);

  switch (role)
    {
    case GROUP_DATA:
      return rank - in_stage + tensor_index;
    case GROUP_TENSOR:
      return rank - tensor_index;
    case GROUP_PIPELINE:
      return in_stage;
    default:
      return in_stage - tensor_index;
    }
}

static Group *
add_group (Job *self, GroupRole role)
{
  Group *group = g_new0 (Group, 1);

  group->role = role;
  group->number = (int)self->groups->len + 1;
  g_snprintf (group->name, sizeof group->name, "group_name_%d", group->number);
  group->hash = hash_group_name (group->name);
  group->ranks = g_array_new (FALSE, FALSE, sizeof (int));
  g_ptr_array_add (self->groups, group);
  return group;
}

static void
form_groups (Job *self, GroupRole role)
{
  for (int rank = 0; rank < self->options.ranks; rank++)
    {
      int lowest = lowest_rank_of_group (self, role, rank);
      const Group *group =
          lowest == rank ? add_group (self, role) : self->seats[lowest].groups[role];

      g_assert (group != NULL);
      self->seats[rank].groups[role] = group;
      self->seats[rank].group_rank[role] = (int)group->ranks->len;
      g_array_append_val (group->ranks, rank);
    }
}

Job *
job_new (const MspSampleOptions *options)
{
  Job *self = g_new0 (Job, 1);

  self->options = *options;
  self->data_parallel = options->ranks / options->tensor_parallel / options->pipeline_parallel;
  self->seats = g_new0 (Seat, options->ranks);
  self->groups = g_ptr_array_new_with_free_func (group_free);
  self->channels = g_ptr_array_new_with_free_func (channel_free);
  self->kernel_sets = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify)kernel_set_free);
  for (GroupRole role = 0; role < N_GROUP_ROLES; role++)
    form_groups (self, role);
  for (guint i = 0; i < self->groups->len; i++)
    connect_group (self, self->groups->pdata[i]);
  return self;
}

void
job_free (Job *self)
{
  g_hash_table_unref (self->kernel_sets);
  g_ptr_array_unref (self->channels);
  g_ptr_array_unref (self->groups);
  g_free (self->seats);
  g_free (self);
}

int
job_stage (const Job *self, int rank)
{
  return self->seats[rank].group_rank[GROUP_PIPELINE];
}

int64_t
job_clock_offset_ns (const Job *self, int rank)
{
  int host = rank / self->options.ranks_per_host;
  uint64_t key = noise_key (noise_key (self->options.seed, NOISE_CLOCK), host);

  return host == 0 ? 0 : (int64_t)(noise_uniform (key) * (double)self->options.clock_offset_ns);
}

const KernelSet *
job_kernels (const Job *self, int sequence_length)
{
  KernelSet *set = g_hash_table_lookup (self->kernel_sets, GINT_TO_POINTER (sequence_length));

  if (set == NULL)
    {
      set = kernel_set_new (&self->options, sequence_length);
      g_hash_table_insert (self->kernel_sets, GINT_TO_POINTER (sequence_length), set);
    }
  return set;
}

const char *
group_role_name (GroupRole role)
{
  static const char *const names[N_GROUP_ROLES] = { "dp", "tp", "pp", "mp" };

  return names[role];
}

int
channel_rank (const Channel *self, int member)
{
  return g_array_index (self->group->ranks, int, self->first + member);
}

int
channel_member (const Channel *self, const Seat *seat)
{
  return seat->group_rank[self->group->role] - self->first;
}
