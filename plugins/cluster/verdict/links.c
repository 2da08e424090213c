#include "links.h"

#include <math.h>

static const MspColumnSpec columns[] = {
  { "src_rank", MSP_TYPE_I64 },
  { "dst_rank", MSP_TYPE_I64 },
  { "group", MSP_TYPE_TEXT },
  { "src_local_rank", MSP_TYPE_I64 },
  { "dst_local_rank", MSP_TYPE_I64 },
  { "transport", MSP_TYPE_TEXT },
  { "bandwidth_gbps", MSP_TYPE_F64, "GB/s" },
  { "usual_gbps", MSP_TYPE_F64, "GB/s" },
  { "extra_us", MSP_TYPE_F64, "us" },
};

/* The share of its transit time that the usual bandwidth would save. */
static double
lost_share (const Link *link)
{
  return 1 - link->gbps / link->usual_gbps;
}

static double
lost_ns (const Link *link)
{
  return link->transit_ns * lost_share (link);
}

static int
compare_losses (const void *a, const void *b)
{
  return MSP_COMPARE (lost_ns (b), lost_ns (a));
}

/* Small messages are slow on any link, so they say nothing about it. */
static void
read_links (const Inquiry *inquiry, int32_t node, int32_t *operation_counts, Links *links)
{
  MspRun *run = inquiry->run;
  const Matching *matching = inquiry->matching;
  const MspProfile *profile = inquiry->layout->nodes[node].profile;
  const MspStrings *strings = msp_view_links (run, profile).strings;
  size_t count = 0;
  LinkRecord *records = partial_read (run, profile, PARTIAL_LINKS, &count);

  for (int32_t i = matching->first_of_node[node]; i < matching->first_of_node[node + 1]; i++)
    operation_counts[matching->operations[i].group]++;
  for (size_t i = 0; i < count; i++)
    {
      const LinkRecord *record = &records[i];
      int32_t group = layout_group_of (inquiry->layout, node, (int32_t)record->comm_group);
      int32_t src = (int32_t)record->src_rank;
      int32_t dst = (int32_t)record->dst_rank;

      if (operation_counts[group] > 0
          && (double)record->size_bytes
                 >= inquiry->settings.link_min_message_bytes * operation_counts[group])
        MSP_PUSH (run, links,
                  (Link){ group, src, dst, layout_global_rank (inquiry->layout, group, src),
                          layout_global_rank (inquiry->layout, group, dst),
                          msp_string (strings, (MspTextId)record->transport),
                          (double)record->size_bytes / (double)record->transit_ns,
                          (double)record->transit_ns });
    }
  for (int32_t i = matching->first_of_node[node]; i < matching->first_of_node[node + 1]; i++)
    operation_counts[matching->operations[i].group] = 0;
  msp_free (run, records);
}

static bool
joins_same_ranks (const Link *a, const Link *b)
{
  if (a->src_rank == MSP_NULL_I32 || a->dst_rank == MSP_NULL_I32)
    return a->group == b->group
           && MSP_MIN (a->src_local, a->dst_local) == MSP_MIN (b->src_local, b->dst_local)
           && MSP_MAX (a->src_local, a->dst_local) == MSP_MAX (b->src_local, b->dst_local);
  return MSP_MIN (a->src_rank, a->dst_rank) == MSP_MIN (b->src_rank, b->dst_rank)
         && MSP_MAX (a->src_rank, a->dst_rank) == MSP_MAX (b->src_rank, b->dst_rank);
}

/* The upper quartile still is a sound link when every link of one rank is slow. */
static void
set_usual_bandwidth (const Inquiry *inquiry, Links *links, size_t first, double *scratch)
{
  const Link *lead = &links->items[first];
  const MspValue *assumed = msp_value_at (msp_settings (inquiry->run), "slow-link.assumed_gbps");
  bool is_alone = true;
  size_t count = 0;

  for (size_t i = first; i < links->count; i++)
    if (msp_equals (links->items[i].transport, lead->transport))
      {
        scratch[count++] = links->items[i].gbps;
        is_alone &= joins_same_ranks (lead, &links->items[i]);
      }
  msp_quantile (scratch, count, 0);

  double usual_gbps = is_alone ? msp_number_at (assumed, lead->transport) : scratch[count * 3 / 4];
  for (size_t i = first; i < links->count; i++)
    if (msp_equals (links->items[i].transport, lead->transport))
      {
        links->items[i].usual_gbps = usual_gbps > 0 ? usual_gbps : NAN;
        links->items[i].is_assumed = is_alone;
      }
}

Links
links_find_slow (Inquiry *inquiry)
{
  MspRun *run = inquiry->run;
  int32_t *operation_counts = MSP_NEW (run, int32_t, inquiry->layout->groups.count);
  Links all = { 0 };
  Links slow = { 0 };

  for (int32_t node = 0; node < inquiry->layout->node_count; node++)
    if (inquiry->tracks[node].takes_part)
      read_links (inquiry, node, operation_counts, &all);

  double *scratch = MSP_NEW (run, double, all.count);
  for (size_t i = 0; i < all.count; i++)
    {
      const Link *link = &all.items[i];

      if (link->usual_gbps == 0)
        set_usual_bandwidth (inquiry, &all, i, scratch);
      if (link->gbps < link->usual_gbps
                           * (link->is_assumed ? inquiry->settings.link_assumed_max_share
                                               : inquiry->settings.link_max_share))
        {
          MSP_PUSH (run, &slow, *link);
          inquiry->has_slow_link[link->group] = true;
        }
    }
  msp_sort (run, slow.items, slow.count, sizeof (Link), compare_losses);
  msp_free (run, all.items);
  msp_free (run, scratch);
  return slow;
}

/* A send crosses one link; @by_ends finds the slow ones by group, lower and higher rank. */
static double
cut_of_send (const Inquiry *inquiry, size_t number, const MspIndex *by_ends, const double *shares)
{
  const Meeting *meeting = &inquiry->matching->meetings.items[number];
  const Operation *lead = inquiry_lead (inquiry, number);
  int32_t rank = inquiry->layout->nodes[lead->node].rank;
  int32_t peer =
      meeting->count > 1
          ? inquiry->layout->nodes[matching_member (inquiry->matching, meeting, 1)->node].rank
          : layout_global_rank (inquiry->layout, lead->group, lead->peer);
  int32_t key[] = { lead->group, MSP_MIN (rank, peer), MSP_MAX (rank, peer) };
  size_t found = msp_index_find (by_ends, key, sizeof key);

  return found != MSP_NOT_FOUND ? shares[found] : 0;
}

/* A collective's links run side by side, so it loses what its worst link does. */
static void
speed_up (const Inquiry *inquiry, const Links *slow, Change *change)
{
  MspRun *run = inquiry->run;
  double *group_lost_ns = MSP_NEW (run, double, inquiry->layout->groups.count);
  double *group_transfer_ns = MSP_NEW (run, double, inquiry->layout->groups.count);
  double *shares = MSP_NEW (run, double, slow->count);
  MspIndex by_ends = { 0 };

  for (const Link *link = slow->items; link < slow->items + slow->count; link++)
    {
      int32_t key[] = { link->group, MSP_MIN (link->src_rank, link->dst_rank),
                        MSP_MAX (link->src_rank, link->dst_rank) };

      shares[msp_index_add (run, &by_ends, key, sizeof key)] = lost_share (link);
      group_lost_ns[link->group] = fmax (group_lost_ns[link->group], lost_ns (link));
    }
  for (size_t i = 0; i < inquiry->matching->meetings.count; i++)
    group_transfer_ns[inquiry_lead (inquiry, i)->group] +=
        (double)inquiry->attendance[i].transfer_ns;
  for (size_t i = 0; i < inquiry->matching->meetings.count; i++)
    {
      const Operation *lead = inquiry_lead (inquiry, i);

      if (inquiry->has_slow_link[lead->group])
        change->transfer_cut[i] =
            lead->is_p2p ? cut_of_send (inquiry, i, &by_ends, shares)
                         : fmin (group_lost_ns[lead->group] / group_transfer_ns[lead->group], 1);
    }
}

static void
write_table (const Inquiry *inquiry, const Links *slow)
{
  MspTableWriter *table = MSP_ADD_TABLE (inquiry->run, "slow_links", MSP_TABLE_IN_REPORT, columns);

  for (const Link *link = slow->items; link < slow->items + slow->count; link++)
    MSP_ADD_ROW (inquiry->run, table, msp_int32 (link->src_rank), msp_int32 (link->dst_rank),
                 msp_text (inquiry->layout->groups.items[link->group].label),
                 msp_int32 (link->src_local), msp_int32 (link->dst_local),
                 msp_text (link->transport), msp_real (link->gbps), msp_real (link->usual_gbps),
                 msp_real (lost_ns (link) / 1e3 / (double)inquiry->step_ids.count));
}

static void
report (const Trial *trial, const Links *slow, double gain_ns)
{
  const Inquiry *inquiry = trial->inquiry;
  const Link *worst = slow->items;
  int32_t ranks[] = { worst->src_rank, worst->dst_rank };
  Draft draft = {
    { .id = "cluster.slow-link", .ranks = ranks, .n_ranks = 2, .table = "slow_links" }
  };
  int64_t others = 0;

  for (size_t i = 0; i < slow->count; i++)
    others += !joins_same_ranks (worst, &slow->items[i]);
  draft_add (trial, &draft,
             MSP_FIELDS ({ "cause", msp_text ("link") },
                         { "src_rank", msp_int32 (worst->src_rank) },
                         { "dst_rank", msp_int32 (worst->dst_rank) },
                         { "src", msp_text (inquiry_name_rank (inquiry, worst->src_rank,
                                                               worst->group, worst->src_local)) },
                         { "dst", msp_text (inquiry_name_rank (inquiry, worst->dst_rank,
                                                               worst->group, worst->dst_local)) },
                         { "transport", msp_text (worst->transport) },
                         { "bandwidth_gbps", msp_real (round (worst->gbps * 100) / 100) },
                         { "usual_gbps", msp_real (round (worst->usual_gbps * 100) / 100) },
                         { "other_slow_links", msp_int (others) }));
  if (worst->is_assumed)
    draft_say (trial, &draft, "cluster.slow-link.assumed");
  draft_say (trial, &draft,
             inquiry->step_ids.count > 1 ? "cluster.slow-link.advice"
                                         : "cluster.slow-link.one-step");
  if (others > 0)
    draft_say (trial, &draft, "cluster.slow-link.others");
  draft_report (trial, &draft, gain_ns);
}

void
links_try (Trial *trial, const Links *slow)
{
  if (slow->count == 0)
    return;

  Change change = change_new (trial->inquiry);
  speed_up (trial->inquiry, slow, &change);
  write_table (trial->inquiry, slow);

  Outcome outcome = trial_weigh (trial, &change);
  if (outcome.gain_ns > 0)
    {
      trial_accept (trial, &change);
      report (trial, slow, outcome.gain_ns);
    }
  change_free (trial->inquiry, &change);
}
