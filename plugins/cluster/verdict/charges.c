#include "charges.h"

#include "tables/rank-set.h"

#include <math.h>

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "in_bundle", MSP_TYPE_BOOL },
  { "cause", MSP_TYPE_TEXT },
  { "pattern", MSP_TYPE_TEXT },
  { "late_steps", MSP_TYPE_I64 },
  { "excess_us", MSP_TYPE_F64, "us" },
  { "recoverable_us", MSP_TYPE_F64, "us" },
};

static const char *const cause_names[CAUSE_COUNT] = {
  [CAUSE_COMPUTE] = "compute", [CAUSE_CLOCK] = "clock",   [CAUSE_LOADER] = "data-loading",
  [CAUSE_GC] = "gc",           [CAUSE_HOST] = "host",     [CAUSE_LATE_START] = "late-start",
  [CAUSE_UNKNOWN] = "unknown", [CAUSE_ABSENT] = "absent",
};

static const char *
name_pattern (const Inquiry *inquiry, const Charge *charge)
{
  if (inquiry->step_ids.count == 1)
    return "one-step";
  if (suspect_is_steady (inquiry, charge->ranks.items))
    return "steady";
  for (size_t i = 0; i < inquiry->step_ids.count; i++)
    for (size_t k = 1; k < charge->ranks.count; k++)
      if (charge->ranks.items[k].is_late[i] && !charge->ranks.items[0].is_late[i])
        return "changing";
  return "occasional";
}

static bool
is_in_bundle (const Inquiry *inquiry, const Suspect *suspect)
{
  return suspect->node != NO_NODE
         || layout_find_node (inquiry->layout, suspect->who.rank) != NO_NODE;
}

static bool
runs_on_cpu (const Inquiry *inquiry, const Suspect *suspect)
{
  return suspect->node != NO_NODE
         && msp_equals (inquiry->layout->nodes[suspect->node].profile->platform, "cpu");
}

static const char *
choose_variant (const Inquiry *inquiry, const Suspect *suspect)
{
  Cause cause = suspect->cause;

  if (cause == CAUSE_ABSENT && is_in_bundle (inquiry, suspect))
    return "no-data";
  /* The usual titles of these speak of an idle device. */
  if (runs_on_cpu (inquiry, suspect)
      && (cause == CAUSE_LOADER || cause == CAUSE_GC || cause == CAUSE_HOST))
    return msp_format (inquiry->run, "cpu.%s", cause_names[cause]);
  return cause_names[cause];
}

/* The profiler's own start, or warming up, can make a rank late at first. */
static bool
is_late_only_at_first (const Inquiry *inquiry, const Suspect *suspect)
{
  return suspect->cause == CAUSE_LATE_START
         || (inquiry->step_ids.count > 1 && suspect->late_steps == 1 && suspect->is_late[0]);
}

static MspCell
excess_us (const Suspect *suspect)
{
  return suspect->node != NO_NODE ? msp_real (suspect->excess_ns / suspect->late_steps / 1e3)
                                  : msp_null ();
}

static bool
is_same_rank (const Absentee *a, const Absentee *b)
{
  return a->rank == b->rank
         && (a->rank != MSP_NULL_I32 || (a->group == b->group && a->local_rank == b->local_rank));
}

static void
add_longest_wait (const Trial *trial, const Suspect *suspect, Draft *draft)
{
  const Inquiry *inquiry = trial->inquiry;
  const WaitTotal *longest = NULL;

  for (const WaitTotal *wait = trial->waits.items; wait < trial->waits.items + trial->waits.count;
       wait++)
    if (is_same_rank (&wait->peer, &suspect->who)
        && (longest == NULL || wait->wait_ns > longest->wait_ns))
      longest = wait;
  if (longest == NULL)
    return;

  const Track *track = &inquiry->tracks[longest->node];
  double wait_ns = (double)longest->wait_ns / (double)MSP_MAX (track->step_count, 1);

  draft_add (trial, draft,
             MSP_FIELDS ({ "waiting_rank", msp_int32 (inquiry->layout->nodes[longest->node].rank) },
                         { "wait_us", msp_real (wait_ns / 1e3) },
                         { "wait_share", msp_real (fmin (wait_ns / inquiry->step_ns, 1)) }));
  draft_say (trial, draft, "cluster.late-rank.wait");
  /* The other titles have a figure of their own, and a pipeline's waits include its bubble. */
  if (msp_equals (draft->finding.variant, "absent")
      && !inquiry->layout->nodes[longest->node].has_p2p)
    draft->finding.variant = "absent-with-wait";
}

/* Slower calls point at the card, and other calls at the data or the code. */
static void
explain_compute (Trial *trial, const Charge *charge, Draft *draft)
{
  const Inquiry *inquiry = trial->inquiry;
  const Suspect *suspect = charge->ranks.items;
  KernelDiff diff = excess_kernels (inquiry, suspect->node);
  const char *kernels = kernel_diff_describe (inquiry, &diff);
  bool is_slower = diff.slower_ns * (double)inquiry->step_ids.count > suspect->excess_ns / 2;
  bool is_steady = inquiry->step_ids.count > 1 && suspect_is_steady (inquiry, suspect);

  if (kernels == NULL)
    {
      draft_say (trial, draft, "cluster.late-rank.no-kernels");
      return;
    }
  kernel_diff_write (inquiry, &diff, suspect->who.rank, &trial->kernel_table);
  draft->finding.table = "extra_kernels";
  draft_add (trial, draft, MSP_FIELDS ({ "kernels", msp_text (kernels) }));
  draft_say (trial, draft, "cluster.kernels");
  if (!is_slower)
    draft_say (trial, draft, "cluster.late-rank.other-work");
  else if (diff.kinds.items[0].shapes == NULL)
    draft_say (trial, draft, "cluster.late-rank.no-shapes");
  else
    draft_say (trial, draft,
               is_steady ? "cluster.late-rank.slow-card" : "cluster.late-rank.slower-calls");
}

static void
advise_on_present (Trial *trial, const Charge *charge, Draft *draft)
{
  const Inquiry *inquiry = trial->inquiry;
  const Suspect *suspect = charge->ranks.items;
  const char *platform = inquiry->layout->nodes[suspect->node].profile->platform;
  bool has_operators = inquiry->tracks[suspect->node].steps->loader_ns != MSP_NULL_I64;

  if (suspect->cause == CAUSE_COMPUTE && runs_on_cpu (inquiry, suspect))
    draft_say (trial, draft, "cluster.late-rank.cpu");
  else if (suspect->cause == CAUSE_COMPUTE)
    explain_compute (trial, charge, draft);
  else if (suspect->cause == CAUSE_CLOCK && inquiry->step_ids.count == 1)
    draft_say (trial, draft, "cluster.late-rank.clock.one-step");
  else if (!has_operators && (suspect->cause == CAUSE_HOST || runs_on_cpu (inquiry, suspect)))
    draft_say (trial, draft, "cluster.late-rank.no-host-events");
  else
    draft_say (
        trial, draft,
        msp_format (inquiry->run, "cluster.late-rank.%s.advice", cause_names[suspect->cause]));
  if (suspect->cause == CAUSE_COMPUTE && !has_operators && isnan (suspect->clock_ratio)
      && msp_equals (platform, "ascend"))
    draft_say (trial, draft, "cluster.late-rank.no-clock");
  if (inquiry->layout->node_count < inquiry->layout->world_size)
    draft_say (trial, draft, "cluster.late-rank.partial-job");
}

static const char *
choose_request (const Inquiry *inquiry, const Charge *charge, const Draft *draft)
{
  const Suspect *suspect = charge->ranks.items;

  if (suspect->who.rank == MSP_NULL_I32 && suspect->who.local_rank == MSP_NULL_I32)
    return "cluster.late-rank.unnamed";
  if (is_in_bundle (inquiry, suspect))
    return "cluster.late-rank.no-data.advice";
  for (size_t i = 0; i < charge->ranks.count; i++)
    if (is_in_bundle (inquiry, &charge->ranks.items[i]))
      return "cluster.late-rank.absent.advice";
  return draft->finding.n_ranks > 1 ? "cluster.late-rank.absent.together"
                                    : "cluster.late-rank.absent.advice";
}

static void
advise_on_absent (Trial *trial, const Charge *charge, Draft *draft)
{
  const Inquiry *inquiry = trial->inquiry;
  const Suspect *suspect = charge->ranks.items;

  draft_say (trial, draft, choose_request (inquiry, charge, draft));
  if (!suspect->has_tensor_peer && inquiry->layout->tp_size > 1 && suspect->who.rank >= 0)
    {
      int32_t first = suspect->who.rank - suspect->who.rank % inquiry->layout->tp_size;

      draft_add (trial, draft,
                 MSP_FIELDS ({ "tensor_ranks",
                               msp_text (msp_format (inquiry->run, "%d-%d", first,
                                                     first + inquiry->layout->tp_size - 1)) }));
      draft_say (trial, draft, "cluster.late-rank.tensor-group");
    }
  if (charge->rivals.count > 0)
    {
      draft_add (trial, draft,
                 MSP_FIELDS ({ "other_absent_ranks",
                               msp_text (rank_set_abridge (inquiry->run, &charge->rivals)) }));
      draft_say (trial, draft, "cluster.late-rank.rivals");
    }
  if (suspect->is_relayed)
    draft_say (trial, draft, "cluster.late-rank.relayed");
  if (charge->is_whole_stage)
    draft_say (trial, draft, "cluster.late-rank.whole-stage");
}

static void
list_steps (const Inquiry *inquiry, const Charge *charge, MspFinding *finding)
{
  int32_t *steps = MSP_NEW (inquiry->run, int32_t, inquiry->step_ids.count);

  for (size_t i = 0; i < inquiry->step_ids.count; i++)
    for (size_t k = 0; k < charge->ranks.count; k++)
      if (charge->ranks.items[k].is_late[i])
        {
          steps[finding->n_steps++] = inquiry->step_ids.items[i];
          break;
        }
  finding->steps = steps;
}

/* Where all ranks take turns at being late, no other is left to be the next bottleneck, and what
 * they all suffer from can win much more than their differences. */
static bool
spares_a_rank (const Inquiry *inquiry, const Charge *charge)
{
  int32_t count = 0;

  for (size_t i = 0; i < charge->ranks.count; i++)
    count += charge->ranks.items[i].node != NO_NODE;
  return count < inquiry->layout->node_count;
}

static void
report_charge (Trial *trial, const Charge *charge, const char *pattern)
{
  const Inquiry *inquiry = trial->inquiry;
  MspRun *run = inquiry->run;
  const Suspect *worst = charge->ranks.items;
  const char *late =
      inquiry_name_rank (inquiry, worst->who.rank, worst->who.group, worst->who.local_rank);
  RankSet ranks = { 0 };

  for (size_t i = 0; i < charge->ranks.count; i++)
    rank_set_add (run, &ranks, charge->ranks.items[i].who.rank);

  Draft draft = { { .id = "cluster.late-rank",
                    .subject = msp_format (run, "%d %d", worst->node, worst->absentee),
                    .variant = choose_variant (inquiry, worst),
                    .ranks = ranks.items,
                    .n_ranks = (uint32_t)ranks.count,
                    .table = "waits",
                    .flags = spares_a_rank (inquiry, charge) ? MSP_FINDING_BOUNDS_RANKS : 0 } };

  draft.is_doubtful = !msp_equals (pattern, "changing") && is_late_only_at_first (inquiry, worst);
  list_steps (inquiry, charge, &draft.finding);
  draft_add (trial, &draft,
             MSP_FIELDS ({ "late_rank", msp_int32 (worst->who.rank) }, { "late", msp_text (late) },
                         { "in_bundle", msp_bool (is_in_bundle (inquiry, worst)) },
                         { "cause", msp_text (cause_names[worst->cause]) },
                         { "pattern", msp_text (pattern) },
                         { "late_steps", msp_int (draft.finding.n_steps) },
                         { "held_ranks", msp_int (charge->outcome.held_count) }));
  if (worst->node != NO_NODE)
    draft_add (trial, &draft, MSP_FIELDS ({ "excess_us", excess_us (worst) }));
  if (worst->cause == CAUSE_CLOCK)
    draft_add (trial, &draft,
               MSP_FIELDS ({ "clock_drop_share", msp_real (1 - worst->clock_ratio) }));
  if (ranks.count > 1)
    draft_add (trial, &draft,
               MSP_FIELDS ({ "late_ranks", msp_text (rank_set_abridge (run, &ranks)) }));

  if (!msp_equals (pattern, "changing"))
    add_longest_wait (trial, worst, &draft);
  if (ranks.count > 1 && !msp_equals (pattern, "changing"))
    draft_say (trial, &draft, "cluster.late-rank.together");
  if (worst->node != NO_NODE)
    advise_on_present (trial, charge, &draft);
  else
    advise_on_absent (trial, charge, &draft);
  if (msp_equals (pattern, "occasional") && worst->late_steps == 1 && worst->is_late[0])
    draft_say (trial, &draft, "cluster.first-step");
  else
    draft_say (trial, &draft, msp_format (run, "cluster.%s", pattern));
  draft_report (trial, &draft, charge->outcome.gain_ns);
}

void
charges_report (Trial *trial, const Charges *charges)
{
  MspRun *run = trial->inquiry->run;

  if (charges->count == 0)
    return;

  MspTableWriter *table = MSP_ADD_TABLE (run, "late_ranks", MSP_TABLE_IN_REPORT, columns);
  for (const Charge *charge = charges->items; charge < charges->items + charges->count; charge++)
    {
      const char *pattern = name_pattern (trial->inquiry, charge);

      report_charge (trial, charge, pattern);
      for (const Suspect *rank = charge->ranks.items;
           rank < charge->ranks.items + charge->ranks.count; rank++)
        MSP_ADD_ROW (
            run, table, msp_int32 (rank->who.rank), msp_bool (is_in_bundle (trial->inquiry, rank)),
            msp_text (cause_names[rank->cause]), msp_text (pattern), msp_int (rank->late_steps),
            excess_us (rank), msp_real (round (charge->outcome.gain_ns) / 1e3));
    }
}
