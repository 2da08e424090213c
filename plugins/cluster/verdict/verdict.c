#include "verdict.h"

#include "attendance.h"
#include "charges.h"
#include "links.h"
#include "stages.h"
#include "tables/rank-set.h"

static void
note_ranks (MspRun *run, const char *code, const RankSet *ranks)
{
  if (ranks->count > 0)
    msp_add_note (run, MSP_NOTE_MISSING_DATA, code,
                  MSP_FIELDS ({ "ranks", msp_text (rank_set_abridge (run, ranks)) }));
}

static bool
sees_absent_ranks (const PeerWaits *waits, const Matching *matching)
{
  return waits->first[matching->operation_count] > 0;
}

/* Without a recorded layout, a stage is a place in the pipeline's group, and the last ones may be
 * known only as the peers of a send or receive. */
static int32_t
count_stages (const Matching *matching)
{
  const Layout *layout = matching->layout;
  int32_t count = layout->stage_count;

  for (int32_t i = 0; i < matching->operation_count && layout->pp_size == MSP_NULL_I32; i++)
    {
      const Operation *op = &matching->operations[i];

      if (layout->nodes[op->node].stage != MSP_NULL_I32 && op->peer >= count
          && op->peer < INT32_MAX)
        count = op->peer + 1;
    }
  return count;
}

static void
note_absent_stages (const Inquiry *inquiry)
{
  const Layout *layout = inquiry->layout;
  int32_t stage_count = count_stages (inquiry->matching);
  RankSet present = { 0 };

  for (int32_t i = 0; i < layout->node_count; i++)
    if (inquiry->tracks[i].takes_part)
      rank_set_add (inquiry->run, &present, layout->nodes[i].stage);
  if (present.count > 0 && (int64_t)present.count < stage_count)
    msp_add_note (inquiry->run, MSP_NOTE_MISSING_DATA, "cluster.absent-stages",
                  MSP_FIELDS ({ "count", msp_int (stage_count) },
                              { "stages", msp_text (rank_set_abridge (inquiry->run, &present)) }));
}

/* Silence must not pass for health. */
static void
note_blind_spots (const Inquiry *inquiry, const PeerWaits *waits)
{
  MspRun *run = inquiry->run;
  const Layout *layout = inquiry->layout;
  RankSet without_kernels = { 0 };
  RankSet without_operations = { 0 };
  int32_t known_size = layout->world_size;

  for (int32_t i = 0; i < layout->node_count; i++)
    {
      const Node *node = &layout->nodes[i];

      if (node->rank == MSP_NULL_I32 || node->repeats_seat)
        continue;
      known_size = MSP_MAX (known_size, node->rank + 1);
      if (!inquiry->tracks[i].takes_part)
        rank_set_add (run, &without_operations, node->rank);
      else if (!kernel_diff_has_kernels (inquiry, i)
               && !msp_equals (node->profile->platform, "cpu"))
        rank_set_add (run, &without_kernels, node->rank);
    }
  note_ranks (run, "cluster.no-kernels", &without_kernels);
  note_ranks (run, "cluster.no-operations", &without_operations);
  note_absent_stages (inquiry);
  if (inquiry->matching->operation_count > 0 && !sees_absent_ranks (waits, inquiry->matching)
      && (layout->world_size == MSP_NULL_I32 || layout->node_count < known_size))
    msp_add_note (run, MSP_NOTE_MISSING_DATA, "cluster.absent-unseen", NULL, 0);
}

/* What the bundle shows directly is tried first, so that an absent rank is blamed only for what
 * nothing else explains. */
MspStatus
verdict_give (const Matching *matching)
{
  Inquiry inquiry;
  const char *bad_setting = inquiry_open (&inquiry, matching);

  if (bad_setting != NULL)
    return msp_fail (inquiry.run, "cluster.bad-setting",
                     MSP_FIELDS ({ "setting", msp_text (bad_setting) }));

  PeerWaits waits = peer_waits_read (&inquiry);
  Links slow_links = links_find_slow (&inquiry);

  attendance_take (&inquiry, &waits);
  note_blind_spots (&inquiry, &waits);

  Trial trial = { &inquiry, waits_report (&inquiry, &waits), excess_find (&inquiry),
                  change_new (&inquiry) };
  Charges charges = { 0 };

  if (!(inquiry.step_ns > 0))
    return MSP_OK;
  links_try (&trial, &slow_links);
  late_ranks_try_present (&trial, &charges);
  stages_try (&trial);
  late_ranks_try_absent (&trial, &charges);
  charges_report (&trial, &charges);
  return MSP_OK;
}
