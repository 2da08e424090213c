#include "suspects.h"

#include <math.h>
#include <string.h>

static int
compare_suspects (const void *left, const void *right)
{
  const Suspect *a = left;
  const Suspect *b = right;

  return a->is_relayed != b->is_relayed ? MSP_COMPARE (a->is_relayed, b->is_relayed)
                                        : MSP_COMPARE (b->excess_ns, a->excess_ns);
}

/* @sum is over the late steps, and its clock ratio is their mean. */
static Cause
find_cause (const Excess *sum, double compute_ns)
{
  if (sum->head_start_ns > fmax (sum->compute_ns, sum->idle_ns))
    return CAUSE_LATE_START;
  if (sum->compute_ns >= sum->idle_ns)
    return compute_ns * (1 - sum->clock_ratio) >= sum->compute_ns / 2 ? CAUSE_CLOCK : CAUSE_COMPUTE;
  if (sum->loader_ns >= sum->idle_ns / 2)
    return CAUSE_LOADER;
  if (sum->gc_ns >= sum->idle_ns / 2)
    return CAUSE_GC;
  return compute_ns > 0 ? CAUSE_HOST : CAUSE_UNKNOWN;
}

static Suspect
suspect_node (const Trial *trial, int32_t node)
{
  const Inquiry *inquiry = trial->inquiry;
  const Track *track = &inquiry->tracks[node];
  Suspect suspect = { node,
                      UNSEEN,
                      { inquiry->layout->nodes[node].rank, MSP_NO_ROW, MSP_NULL_I32 } };
  double compute_ns = 0;
  Excess sum = { 0 };

  for (size_t row = 0; row < track->step_count; row++)
    {
      const Excess *excess = &trial->excesses[track->first_slot + row];

      if (!(excess_total_ns (excess) > 0))
        continue;
      if (suspect.late_steps++ == 0)
        suspect.is_late = MSP_NEW (inquiry->run, bool, inquiry->step_ids.count);
      suspect.is_late[track->job_step[row]] = true;
      compute_ns += (double)MSP_MAX (track->steps[row].compute_ns, 0);
      sum.compute_ns += excess->compute_ns;
      sum.idle_ns += excess->idle_ns;
      sum.head_start_ns += excess->head_start_ns;
      sum.loader_ns += excess->loader_ns;
      sum.gc_ns += excess->gc_ns;
      sum.clock_ratio += (excess->clock_ratio - sum.clock_ratio) / suspect.late_steps;
    }
  suspect.cause = find_cause (&sum, compute_ns);
  suspect.excess_ns = excess_total_ns (&sum);
  suspect.clock_ratio = sum.clock_ratio;
  return suspect;
}

/* On CPUs, the system's scheduler alone makes one rank or another a little late in some steps. */
static bool
is_scheduling_noise (const Inquiry *inquiry, const Suspect *suspect)
{
  return msp_equals (inquiry->layout->nodes[suspect->node].profile->platform, "cpu")
         && !suspect_is_steady (inquiry, suspect)
         && suspect->excess_ns / suspect->late_steps
                < inquiry->settings.cpu_noise_share * inquiry->step_ns;
}

Suspects
suspects_find_present (const Trial *trial)
{
  MspRun *run = trial->inquiry->run;
  Suspects suspects = { 0 };

  for (int32_t node = 0; node < trial->inquiry->layout->node_count; node++)
    {
      Suspect suspect = suspect_node (trial, node);

      if (suspect.late_steps > 0 && !is_scheduling_noise (trial->inquiry, &suspect))
        MSP_PUSH (run, &suspects, suspect);
    }
  msp_sort (run, suspects.items, suspects.count, sizeof (Suspect), compare_suspects);
  return suspects;
}

/* How long an absentee kept ranks in the bundle waiting, by the kind of evidence. */
typedef struct {
  double tensor_ns;
  double collective_ns;
  double p2p_ns;
  double relayed_ns;
} Blame;

static void
blame_guests (const Inquiry *inquiry, size_t number, Blame *blames)
{
  const Attendance *attendance = &inquiry->attendance[number];
  const Operation *last = &inquiry->matching->operations[attendance->last_member];
  const Track *track = &inquiry->tracks[last->node];
  bool is_tensor = group_is_tensor (&inquiry->layout->groups.items[last->group]);

  for (int32_t i = 0; i < attendance->guest_count && track->takes_part; i++)
    {
      const Guest *guest = &inquiry->guests.items[attendance->first_guest + i];
      double late_ns = (double)(attendance->unseen_ns - guest->early_ns);

      if (guest->absentee == UNSEEN || late_ns <= 0)
        continue;

      Blame *blame = &blames[guest->absentee];
      if (guest->is_relayed)
        blame->relayed_ns += late_ns;
      else if (last->is_p2p)
        blame->p2p_ns += late_ns;
      else
        *(is_tensor ? &blame->tensor_ns : &blame->collective_ns) += late_ns;
    }
}

/* Tensor-parallel ranks move in lockstep, so a rank that never keeps those waiting is late
 * elsewhere only because they all are. */
static bool
has_tensor_peer_in_bundle (const Layout *layout, int32_t rank)
{
  if (layout->tp_size < 2 || rank < 0)
    return false;
  for (int32_t i = 0; i < layout->tp_size; i++)
    if (layout_find_node (layout, rank - rank % layout->tp_size + i) != NO_NODE)
      return true;
  return false;
}

Suspects
suspects_find_absent (const Trial *trial)
{
  const Inquiry *inquiry = trial->inquiry;
  MspRun *run = inquiry->run;
  Blame *blames = MSP_NEW (run, Blame, inquiry->absentees.count);
  double least_ns =
      inquiry->settings.min_share * inquiry->step_ns * (double)inquiry->step_ids.count;
  Suspects suspects = { 0 };

  for (size_t i = 0; i < inquiry->matching->meetings.count; i++)
    blame_guests (inquiry, i, blames);
  for (size_t i = 0; i < inquiry->absentees.count; i++)
    {
      const Blame *blame = &blames[i];
      Suspect suspect = { NO_NODE, (int32_t)i, inquiry->absentees.items[i], CAUSE_ABSENT,
                          .clock_ratio = NAN };
      double direct_ns = blame->tensor_ns + blame->collective_ns + blame->p2p_ns;

      suspect.has_tensor_peer = has_tensor_peer_in_bundle (inquiry->layout, suspect.who.rank);
      if (suspect.has_tensor_peer)
        suspect.excess_ns = blame->tensor_ns;
      else
        {
          suspect.is_relayed = direct_ns < blame->relayed_ns / 2;
          suspect.excess_ns = suspect.is_relayed ? blame->relayed_ns : direct_ns;
          suspect.stage_wait_ns = blame->collective_ns / (double)inquiry->step_ids.count;
        }
      if (suspect.excess_ns > least_ns)
        MSP_PUSH (run, &suspects, suspect);
    }
  msp_sort (run, suspects.items, suspects.count, sizeof (Suspect), compare_suspects);
  return suspects;
}

/* One node's operations, for one step. */
typedef struct {
  double passes;  /* sends and receives */
  double pass_ns; /* their transfer */
  double wait_ns;
  double apart_ns; /* transfer that is no part of a micro-batch's work */
} Traffic;

static Traffic
measure_traffic (const Inquiry *inquiry, int32_t node)
{
  const Matching *matching = inquiry->matching;
  const Track *track = &inquiry->tracks[node];
  double steps = (double)track->step_count;
  Traffic traffic = { 0 };

  for (int32_t i = matching->first_of_node[node]; i < matching->first_of_node[node + 1]; i++)
    {
      const Operation *op = &matching->operations[i];

      if (op->meeting == MSP_NO_ROW)
        continue;

      int64_t exposed_ns = op->dur_ns - track->operations[op->row].hidden_ns;
      int64_t transfer_ns = MSP_MIN (MSP_MAX (op->dur_ns - inquiry->early_ns[i], 0), exposed_ns);

      traffic.wait_ns += (double)(exposed_ns - transfer_ns) / steps;
      if (!group_is_tensor (&inquiry->layout->groups.items[op->group]))
        traffic.apart_ns += (double)transfer_ns / steps;
      if (op->is_p2p)
        {
          traffic.passes += (strstr (op->type, "batch") != NULL ? 2 : 1) / steps;
          traffic.pass_ns += (double)transfer_ns / steps;
        }
    }
  return traffic;
}

/* Each of P equal stages waits while one micro-batch goes through the other P - 1 and back. */
static double
beyond_bubble_ns (const Inquiry *inquiry, int32_t node)
{
  Traffic traffic = measure_traffic (inquiry, node);
  int32_t stage = inquiry->layout->nodes[node].stage;
  double stages = fmax (inquiry->layout->stage_count, 2);
  double neighbours = stage > 0 && stage + 1 < stages ? 2 : 1;
  double microbatches = fmax (traffic.passes / 2 / neighbours, 1);
  double work_ns = fmax (inquiry->step_ns - traffic.wait_ns - traffic.apart_ns, 0);

  return traffic.wait_ns - (stages - 1) * work_ns / microbatches
         - (stages - 2) * 2 * traffic.pass_ns / fmax (traffic.passes, 1);
}

double
suspects_beyond_bubble_ns (const Inquiry *inquiry)
{
  double least_ns = INFINITY;

  for (int32_t node = 0; node < inquiry->layout->node_count; node++)
    if (inquiry->tracks[node].takes_part && inquiry->layout->nodes[node].has_p2p)
      least_ns = fmin (least_ns, beyond_bubble_ns (inquiry, node));
  return least_ns;
}

bool
suspect_is_whole_stage (const Inquiry *inquiry, const Suspect *self)
{
  const Layout *layout = inquiry->layout;
  int32_t stage = layout_stage_of_rank (layout, self->who.rank);
  bool is_pipeline = false;

  for (int32_t node = 0; node < layout->node_count; node++)
    {
      if (stage != MSP_NULL_I32 && layout->nodes[node].stage == stage)
        return false;
      is_pipeline |= layout->nodes[node].has_p2p;
    }
  return is_pipeline;
}
