#include "stages.h"

#include "tables/rank-set.h"

#include <math.h>

static const MspColumnSpec columns[] = {
  { "stage", MSP_TYPE_I64 },
  { "ranks", MSP_TYPE_TEXT },
  { "compute_us", MSP_TYPE_F64, "us" },
};

typedef struct {
  int32_t number;
  MSP_VEC (int32_t) nodes;
  RankSet ranks;
  double compute_ns; /* for one rank and step */
} Stage;

typedef MSP_VEC (Stage) Stages;

/* What a slow card adds is not the stage's doing. NaN if unknown. */
static double
usual_compute_ns (const Trial *trial, int32_t node)
{
  const Track *track = &trial->inquiry->tracks[node];
  double total_ns = 0;
  double count = 0;

  for (size_t row = 0; row < track->step_count; row++)
    if (track->steps[row].compute_ns > 0)
      {
        total_ns += (double)track->steps[row].compute_ns
                    * (1 - trial->proven.compute_cut[track->first_slot + row]);
        count++;
      }
  return count > 0 ? total_ns / count : NAN;
}

static int
compare_numbers (const void *a, const void *b)
{
  return MSP_COMPARE (((const Stage *)a)->number, ((const Stage *)b)->number);
}

static Stages
gather_stages (const Trial *trial)
{
  const Inquiry *inquiry = trial->inquiry;
  MspRun *run = inquiry->run;
  MspIndex index = { 0 };
  Stages stages = { 0 };

  for (int32_t i = 0; i < inquiry->layout->node_count; i++)
    {
      const Node *node = &inquiry->layout->nodes[i];
      double compute_ns = usual_compute_ns (trial, i);

      if (node->stage == MSP_NULL_I32 || !inquiry->tracks[i].takes_part || isnan (compute_ns))
        continue;

      size_t number = msp_index_add (run, &index, &node->stage, sizeof node->stage);
      if (number >= stages.count)
        MSP_PUSH (run, &stages, (Stage){ node->stage });

      Stage *stage = &stages.items[number];
      MSP_PUSH (run, &stage->nodes, i);
      rank_set_add (run, &stage->ranks, node->rank);
      stage->compute_ns += (compute_ns - stage->compute_ns) / (double)stage->nodes.count;
    }
  msp_sort (run, stages.items, stages.count, sizeof (Stage), compare_numbers);
  return stages;
}

/* The median of the other stages. */
static double
usual_stage_ns (MspRun *run, const Stages *stages, const Stage *heaviest)
{
  double *values = MSP_NEW (run, double, stages->count);
  size_t count = 0;

  for (size_t i = 0; i < stages->count; i++)
    if (&stages->items[i] != heaviest)
      values[count++] = stages->items[i].compute_ns;
  return msp_quantile (values, count, 0.5);
}

/* The most operations that @node has in one group of collectives: those of its layers. */
static int32_t
count_layer_operations (const Inquiry *inquiry, int32_t node, int32_t *counts)
{
  const Matching *matching = inquiry->matching;
  int32_t most = 0;

  for (int32_t i = matching->first_of_node[node]; i < matching->first_of_node[node + 1]; i++)
    if (!matching->operations[i].is_p2p)
      counts[matching->operations[i].group]++;
  for (int32_t i = matching->first_of_node[node]; i < matching->first_of_node[node + 1]; i++)
    {
      most = MSP_MAX (most, counts[matching->operations[i].group]);
      counts[matching->operations[i].group] = 0;
    }
  return most;
}

/* Layers take their tensor-parallel collectives with them. Those are the ones within the stage
 * that nothing hides. */
static void
cut_collectives (const Inquiry *inquiry, const Stage *stage, double share, Change *change)
{
  const Matching *matching = inquiry->matching;

  for (size_t k = 0; k < stage->nodes.count; k++)
    for (int32_t node = stage->nodes.items[k], i = matching->first_of_node[node];
         i < matching->first_of_node[node + 1]; i++)
      if (matching->operations[i].meeting != MSP_NO_ROW
          && group_is_tensor (&inquiry->layout->groups.items[matching->operations[i].group]))
        change->transfer_cut[matching->operations[i].meeting] = share;
}

/* Brings the stages to @level_ns; those below it only if @is_moved. */
static Change
level_stages (const Inquiry *inquiry, const Stages *stages, const Stage *lightest, double level_ns,
              bool is_moved)
{
  int32_t *counts = MSP_NEW (inquiry->run, int32_t, inquiry->layout->groups.count);
  double fewest = count_layer_operations (inquiry, lightest->nodes.items[0], counts);
  Change change = change_new (inquiry);

  for (const Stage *stage = stages->items; stage < stages->items + stages->count; stage++)
    {
      double share = 1 - level_ns / stage->compute_ns;

      if (share < 0 && !is_moved)
        continue;
      if (count_layer_operations (inquiry, stage->nodes.items[0], counts) > fewest || share < 0)
        cut_collectives (inquiry, stage, share, &change);
      for (size_t k = 0; k < stage->nodes.count; k++)
        {
          const Track *track = &inquiry->tracks[stage->nodes.items[k]];

          for (size_t row = 0; row < track->step_count; row++)
            change.compute_cut[track->first_slot + row] = share;
        }
    }
  return change;
}

/* Returns the text that says whether the stage has more work or slower cards. */
static const char *
add_kernel_evidence (Trial *trial, const Stages *stages, const Stage *heaviest, Draft *draft)
{
  const Inquiry *inquiry = trial->inquiry;
  int32_t bases[KERNEL_DIFF_BASES];
  size_t base_count = 0;
  int32_t studied = NO_NODE;

  for (const Stage *stage = stages->items; stage < stages->items + stages->count; stage++)
    {
      size_t k = 0;

      while (k < stage->nodes.count && !kernel_diff_has_kernels (inquiry, stage->nodes.items[k]))
        k++;
      if (k < stage->nodes.count && stage == heaviest)
        studied = stage->nodes.items[k];
      else if (k < stage->nodes.count && base_count < KERNEL_DIFF_BASES)
        bases[base_count++] = stage->nodes.items[k];
    }
  if (studied == NO_NODE || base_count == 0)
    return "cluster.stage-imbalance.no-kernels";

  KernelDiff diff = kernel_diff (inquiry, studied, bases, base_count);
  KernelFamily family = kernel_diff_family (inquiry, &diff);
  const char *kernels = kernel_diff_describe (inquiry, &diff);
  double gap_ns = heaviest->compute_ns - usual_stage_ns (inquiry->run, stages, heaviest);

  kernel_diff_write (inquiry, &diff, inquiry->layout->nodes[studied].rank, &trial->kernel_table);
  draft->finding.table = trial->kernel_table != NULL ? "extra_kernels" : draft->finding.table;
  draft_add (trial, draft,
             MSP_FIELDS ({ "kernels", msp_text (kernels) },
                         { "own_kernels_us", msp_real (family.own_ns / 1e3) }));
  if (family.shape != NULL && family.own_ns > gap_ns / 2)
    {
      draft_add (trial, draft,
                 MSP_FIELDS ({ "shape", msp_text (family.shape) },
                             { "shape_calls", msp_int (llround (family.calls)) },
                             { "shape_us", msp_real (family.total_ns / 1e3) }));
      draft_say (trial, draft, "cluster.stage-imbalance.own-kernels");
    }
  if (kernels != NULL)
    draft_say (trial, draft, "cluster.kernels");
  return diff.slower_ns > gap_ns / 2 ? "cluster.stage-imbalance.slower-calls"
                                     : "cluster.stage-imbalance.more-work";
}

static void
try_gap (Trial *trial, const Stages *stages, const Stage *heaviest, const Stage *lightest)
{
  const Inquiry *inquiry = trial->inquiry;
  double usual_ns = usual_stage_ns (inquiry->run, stages, heaviest);
  double mean_ns = 0;

  if (heaviest->compute_ns - usual_ns < inquiry->settings.min_stage_gap_share * usual_ns)
    return;

  Change change = level_stages (inquiry, stages, lightest, usual_ns, false);
  Outcome outcome = trial_weigh (trial, &change);
  if (outcome.gain_ns == 0)
    return;
  trial_accept (trial, &change);

  for (size_t i = 0; i < stages->count; i++)
    mean_ns += stages->items[i].compute_ns / (double)stages->count;

  Change moved = level_stages (inquiry, stages, lightest, mean_ns, true);
  Draft draft = { { .id = "cluster.stage-imbalance",
                    .ranks = heaviest->ranks.items,
                    .n_ranks = (uint32_t)heaviest->ranks.count,
                    .table = "stages" } };

  draft_add (
      trial, &draft,
      MSP_FIELDS (
          { "cause", msp_text ("stage") }, { "stage", msp_int (heaviest->number) },
          { "stage_ranks", msp_text (rank_set_abridge (inquiry->run, &heaviest->ranks)) },
          { "gap_us", msp_real ((heaviest->compute_ns - usual_ns) / 1e3) },
          { "compute_us", msp_real (heaviest->compute_ns / 1e3) },
          { "others_compute_us", msp_real (usual_ns / 1e3) },
          { "rebalanced_gain_us", msp_real (fmax (replay (inquiry, &moved).gain_ns, 0) / 1e3) }));
  draft_say (trial, &draft, add_kernel_evidence (trial, stages, heaviest, &draft));
  draft_say (trial, &draft, "cluster.stage-imbalance.advice");
  if (inquiry->step_ids.count == 1)
    draft_say (trial, &draft, "cluster.one-step");
  draft_report (trial, &draft, outcome.gain_ns);
}

void
stages_try (Trial *trial)
{
  MspRun *run = trial->inquiry->run;
  Stages stages = gather_stages (trial);

  if (stages.count < 2)
    return;

  MspTableWriter *table = MSP_ADD_TABLE (run, "stages", MSP_TABLE_IN_REPORT, columns);
  const Stage *heaviest = stages.items;
  const Stage *lightest = stages.items;

  for (const Stage *stage = stages.items; stage < stages.items + stages.count; stage++)
    {
      heaviest = stage->compute_ns > heaviest->compute_ns ? stage : heaviest;
      lightest = stage->compute_ns < lightest->compute_ns ? stage : lightest;
      MSP_ADD_ROW (run, table, msp_int (stage->number),
                   msp_text (rank_set_abridge (run, &stage->ranks)),
                   msp_real (stage->compute_ns / 1e3));
    }
  try_gap (trial, &stages, heaviest, lightest);
}
