/* An all-reduce runs in phases: reduce in a mesh within each host, exchange between hosts in
 * log2 rounds, gather within each host, and a closing handshake. A send is one phase. */
#include "sdk/sample/simulate/collective.h"

#include "sdk/sample/simulate/noise.h"

enum {
  ALIGNMENT_BYTES = 512,
  STAGING_BYTES = 2 << 20,
  STAGING_NS = 4000,
  SIGNAL_NS = 1000,
  TRANSFER_START_NS = 4000,
  NOTIFY_BYTES = 4,
};

static const double HCCS_BYTES_PER_NS = 19;
static const double ROCE_BYTES_PER_NS = 23;

/* What one member does in one phase. */
typedef struct {
  int first_peer; /* members; the range may hold the member itself, which is skipped */
  int end_peer;
  int64_t parts; /* each peer gets this fraction of the data; 0 for none */
  PlaneTaskKind mover;
} Phase;

/* The tasks of one member towards one peer. */
typedef struct {
  GArray *tasks; /* NULL when only the time matters */
  int plane;
  int peer;
  Link link;
  int64_t now_ns;
} Lane;

static bool
is_point_to_point (const Channel *channel)
{
  return channel->group->role == GROUP_PIPELINE;
}

static int
count_rounds (const Channel *channel)
{
  return channel->n_hosts > 1 ? (int)g_bit_storage (channel->n_hosts - 1) : 0;
}

static int
count_phases (const Channel *channel)
{
  return is_point_to_point (channel) ? 1 : count_rounds (channel) + 3;
}

static int
partner_between_hosts (const Channel *channel, int round, int member)
{
  int hosts = channel->n_hosts;
  int host = channel->host_of[member];
  bool pairs_up = (hosts & (hosts - 1)) == 0;
  int other = pairs_up ? host ^ (1 << round) : (host + (1 << round)) % hosts;
  int other_size = channel->host_start[other + 1] - channel->host_start[other];

  return channel->host_start[other] + (member - channel->host_start[host]) % other_size;
}

static Phase
plan_phase (const Channel *channel, int phase, int member)
{
  int first = channel->host_start[channel->host_of[member]];
  int end = channel->host_start[channel->host_of[member] + 1];
  int rounds = count_rounds (channel);

  if (is_point_to_point (channel))
    return (Phase){ 0, 2, 1, PLANE_MEMCPY };
  if (phase == 0)
    return (Phase){ first, end, end - first, PLANE_REDUCE };
  if (phase <= rounds)
    {
      int partner = partner_between_hosts (channel, phase - 1, member);

      return (Phase){ partner, partner + 1, (int64_t)(end - first) << (phase - 1), PLANE_MEMCPY };
    }
  return (Phase){ first, end, phase == rounds + 1 ? end - first : 0, PLANE_MEMCPY };
}

static int64_t
chunk_bytes (const Meeting *self, int64_t parts, bool misaligned)
{
  int64_t blocks = (self->bytes / parts + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES;

  if (self->bytes <= ALIGNMENT_BYTES)
    return self->bytes;
  return MAX (blocks, 1) * ALIGNMENT_BYTES + (misaligned ? 4 : 0);
}

static PlaneTask
plan_transfer (const Meeting *self, const Phase *plan, Link link, int from, int to)
{
  const LinkConditions *links = &self->links[from];
  int to_rank = channel_rank (self->channel, to);
  double misaligned = link == LINK_HCCS ? links->misaligned_slowdown : 0;
  double slow =
      to_rank == links->link_ends[0] || to_rank == links->link_ends[1] ? links->link_slowdown : 0;
  int64_t bytes = chunk_bytes (self, plan->parts, misaligned > 0);
  double ideal_ns = (double)bytes / (link == LINK_HCCS ? HCCS_BYTES_PER_NS : ROCE_BYTES_PER_NS);
  uint64_t key = noise_key (noise_key (self->noise, plan->parts + plan->mover), from ^ to);
  double factor = (1 + misaligned) * (1 + slow) * noise_factor (key, self->jitter);

  return (PlaneTask){ .bytes = bytes,
                      .transit_ns = TRANSFER_START_NS + (int64_t)(ideal_ns * factor) };
}

static void
run_task (Lane *lane, PlaneTaskKind kind, int64_t end_ns, const PlaneTask *payload)
{
  bool is_signal = payload == NULL && kind != PLANE_RDMA_NOTIFY;
  PlaneTask task = {
    .kind = kind,
    .plane = lane->plane,
    .peer = lane->peer,
    .link = is_signal ? LINK_NONE : lane->link,
    .start_ns = lane->now_ns,
    .end_ns = end_ns,
    .bytes = kind == PLANE_RDMA_NOTIFY ? NOTIFY_BYTES : 0,
  };

  if (payload != NULL)
    {
      task.bytes = payload->bytes;
      task.transit_ns = payload->transit_ns;
    }
  if (lane->tasks != NULL)
    g_array_append_val (lane->tasks, task);
  lane->now_ns = end_ns;
}

static void
shake_hands (Lane *lane, int64_t peer_ready_ns)
{
  run_task (lane, lane->link == LINK_ROCE ? PLANE_RDMA_NOTIFY : PLANE_NOTIFY_RECORD,
            lane->now_ns + SIGNAL_NS, NULL);
  run_task (lane, PLANE_NOTIFY_WAIT, MAX (lane->now_ns, peer_ready_ns + SIGNAL_NS) + SIGNAL_NS,
            NULL);
}

static void
move_data (const Meeting *self, const Phase *plan, Lane *lane, int member, int peer)
{
  bool receives = self->sender == peer;
  PlaneTask payload = receives ? plan_transfer (self, plan, lane->link, peer, member)
                               : plan_transfer (self, plan, lane->link, member, peer);
  int64_t end_ns = lane->now_ns + payload.transit_ns;

  if (receives)
    run_task (lane, PLANE_NOTIFY_WAIT, end_ns, NULL);
  else if (lane->link == LINK_HCCS)
    run_task (lane, plan->mover, end_ns, &payload);
  else
    {
      run_task (lane, PLANE_RDMA_PAYLOAD, lane->now_ns + SIGNAL_NS, &payload);
      run_task (lane, PLANE_RDMA_NOTIFY, lane->now_ns + SIGNAL_NS, NULL);
      run_task (lane, PLANE_COMPLETION_WAIT, end_ns, NULL);
    }
}

/* Returns when @member leaves the phase. Its planes move data only once all its peers are ready. */
static int64_t
run_phase (const Meeting *self, int phase, int member, GArray *tasks)
{
  const Channel *channel = self->channel;
  const int64_t *ready_ns = self->phase_ns + (size_t)phase * channel->size;
  Phase plan = plan_phase (channel, phase, member);
  int64_t all_ready_ns = ready_ns[member];
  int64_t end_ns = ready_ns[member];
  int plane = 0;

  for (int peer = plan.first_peer; peer < plan.end_peer; peer++)
    all_ready_ns = MAX (all_ready_ns, ready_ns[peer]);
  for (int peer = plan.first_peer; peer < plan.end_peer; peer++)
    {
      Link link = channel->host_of[peer] == channel->host_of[member] ? LINK_HCCS : LINK_ROCE;
      Lane lane = { tasks, plane, channel->first + peer, link, ready_ns[member] };

      if (peer == member)
        continue;
      shake_hands (&lane, ready_ns[peer]);
      lane.now_ns = all_ready_ns + SIGNAL_NS + SIGNAL_NS;
      if (plan.parts > 0)
        move_data (self, &plan, &lane, member, peer);
      end_ns = MAX (end_ns, lane.now_ns);
      plane++;
    }
  return end_ns;
}

static void
settle (Meeting *self)
{
  size_t size = self->channel->size;
  int phases = count_phases (self->channel);

  self->phase_ns = g_new0 (int64_t, (phases + 1) * size);
  for (size_t member = 0; member < size; member++)
    {
      self->phase_ns[member] = self->arrival_ns[member] + STAGING_NS;
      if (self->arrival_ns[member] > self->arrival_ns[self->last_member])
        self->last_member = (int)member;
    }
  for (int phase = 0; phase < phases; phase++)
    for (size_t member = 0; member < size; member++)
      self->phase_ns[(phase + 1) * size + member] = run_phase (self, phase, (int)member, NULL);
}

Meeting *
meeting_get (const Job *job, Channel *channel, guint index, int64_t bytes, int sender)
{
  if (index == channel->meetings->len)
    {
      Meeting *self = g_new0 (Meeting, 1);

      self->channel = channel;
      self->bytes = bytes;
      self->sender = sender;
      self->jitter = job->options.jitter;
      self->arrival_ns = g_new0 (int64_t, channel->size);
      self->links = g_new0 (LinkConditions, channel->size);
      g_ptr_array_add (channel->meetings, self);
    }
  return channel->meetings->pdata[index];
}

void
meeting_free (Meeting *self)
{
  g_free (self->arrival_ns);
  g_free (self->links);
  g_free (self->phase_ns);
  g_free (self);
}

void
meeting_arrive (Meeting *self, int member, int64_t time_ns, const LinkConditions *links,
                uint64_t noise)
{
  if (self->phase_ns != NULL)
    return;
  if (member == 0)
    self->noise = noise;
  self->arrival_ns[member] = time_ns;
  self->links[member] = *links;
  if (++self->n_arrived == self->channel->size)
    settle (self);
}

int64_t
meeting_end_ns (const Meeting *self, int member)
{
  return self->phase_ns[count_phases (self->channel) * self->channel->size + member] + STAGING_NS;
}

/* The copy into or out of the communication buffer. */
static void
stage_data (const Meeting *self, int member, int64_t start_ns, GArray *tasks)
{
  Lane lane = { tasks, 0, self->channel->first + member, LINK_ON_CHIP, start_ns };
  PlaneTask payload = { .bytes = MIN (self->bytes, STAGING_BYTES), .transit_ns = STAGING_NS };

  run_task (&lane, PLANE_MEMCPY, start_ns + STAGING_NS, &payload);
}

void
meeting_list_tasks (const Meeting *self, int member, GArray *plane_tasks)
{
  stage_data (self, member, self->arrival_ns[member], plane_tasks);
  for (int phase = 0; phase < count_phases (self->channel); phase++)
    run_phase (self, phase, member, plane_tasks);
  stage_data (self, member, meeting_end_ns (self, member) - STAGING_NS, plane_tasks);
}

GArray *
collective_neighbours (const Seat *seat)
{
  GArray *ranks = g_array_new (FALSE, FALSE, sizeof (int));

  for (ChannelRole role = 0; role < N_CHANNEL_ROLES; role++)
    {
      const Channel *channel = seat->channels[role];

      /* The model group only ever sums one number. */
      if (channel == NULL || role == CHANNEL_MODEL)
        continue;
      for (int phase = 0; phase < count_phases (channel); phase++)
        {
          int member = channel_member (channel, seat);
          Phase plan = plan_phase (channel, phase, member);

          for (int peer = plan.first_peer; peer < plan.end_peer; peer++)
            {
              int rank = channel_rank (channel, peer);

              if (peer != member)
                g_array_append_val (ranks, rank);
            }
        }
    }
  return ranks;
}
