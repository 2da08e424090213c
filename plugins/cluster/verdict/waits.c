#include "waits.h"

static const MspColumnSpec wait_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "step", MSP_TYPE_I64 },
  { "peer_rank", MSP_TYPE_I64 },
  { "wait_us", MSP_TYPE_F64, "us" },
  { "peer_in_bundle", MSP_TYPE_BOOL },
  { "peer", MSP_TYPE_TEXT },
  { "source", MSP_TYPE_TEXT },
};

static const MspColumnSpec operation_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "step", MSP_TYPE_I64 },
  { "operations", MSP_TYPE_I64 },
  { "matched", MSP_TYPE_I64 },
  { "wait_us", MSP_TYPE_F64, "us" },
  { "transfer_us", MSP_TYPE_F64, "us" },
  { "unsplit_us", MSP_TYPE_F64, "us" },
};

static const MspColumnSpec clock_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "host", MSP_TYPE_TEXT },
  { "reference_rank", MSP_TYPE_I64 },
  { "offset_us", MSP_TYPE_F64, "us" },
  { "uncertainty_us", MSP_TYPE_F64, "us" },
};

enum {
  FROM_TASKS = 1,
  FROM_MATCHING = 2,
};

typedef struct {
  int32_t step;
  Absentee peer;
  int32_t sources;
  int64_t wait_ns;
} Wait;

typedef MSP_VEC (Wait) Waits;

static int
compare_peers (const void *left, const void *right)
{
  const Absentee *a = &((const Wait *)left)->peer;
  const Absentee *b = &((const Wait *)right)->peer;

  if (a->rank != b->rank)
    return MSP_COMPARE (a->rank, b->rank);
  return a->group != b->group ? MSP_COMPARE (a->group, b->group)
                              : MSP_COMPARE (a->local_rank, b->local_rank);
}

static int
compare_waits (const void *left, const void *right)
{
  int by_step = MSP_COMPARE (((const Wait *)left)->step, ((const Wait *)right)->step);

  return by_step != 0 ? by_step : compare_peers (left, right);
}

static void
add_up (MspRun *run, Waits *waits, int (*compare) (const void *, const void *))
{
  size_t count = 0;

  msp_sort (run, waits->items, waits->count, sizeof (Wait), compare);
  for (size_t i = 0; i < waits->count; i++)
    if (count > 0 && compare (&waits->items[count - 1], &waits->items[i]) == 0)
      {
        waits->items[count - 1].wait_ns += waits->items[i].wait_ns;
        waits->items[count - 1].sources |= waits->items[i].sources;
      }
    else
      waits->items[count++] = waits->items[i];
  waits->count = count;
}

/* From its start until the last rank in the bundle came. */
static int64_t
matched_wait_ns (const Inquiry *inquiry, int32_t number)
{
  const Operation *op = &inquiry->matching->operations[number];

  return MSP_MIN (inquiry->early_ns[number] - inquiry->attendance[op->meeting].unseen_ns,
                  op->dur_ns);
}

/* Tasks name only neighbours, so the last rank to come is added where they leave it out. */
static void
list_waits (const Inquiry *inquiry, const PeerWaits *named, int32_t number, Waits *waits)
{
  const Operation *operations = inquiry->matching->operations;
  const Operation *op = &operations[number];
  int32_t last = op->meeting != MSP_NO_ROW ? inquiry->attendance[op->meeting].last_member : number;
  int32_t last_rank = inquiry->layout->nodes[operations[last].node].rank;
  bool is_named = last == number;

  for (size_t i = named->first[number]; i < named->first[number + 1]; i++)
    {
      const PeerWait *wait = &named->items[i];
      Absentee peer = { wait->rank, MSP_NO_ROW, MSP_NULL_I32 };

      if (wait->rank == MSP_NULL_I32)
        peer = (Absentee){ MSP_NULL_I32, op->group, wait->local_rank };
      is_named |= wait->rank == last_rank;
      MSP_PUSH (inquiry->run, waits, (Wait){ op->step, peer, FROM_TASKS, wait->dur_ns });
    }
  if (!is_named && matched_wait_ns (inquiry, number) > 0)
    MSP_PUSH (inquiry->run, waits,
              (Wait){ op->step,
                      { last_rank, MSP_NO_ROW, MSP_NULL_I32 },
                      FROM_MATCHING,
                      matched_wait_ns (inquiry, number) });
}

static void
write_wait (const Inquiry *inquiry, MspTableWriter *table, int32_t node, const Wait *wait)
{
  static const char *const sources[] = { NULL, "tasks", "matching", "both" };
  const Absentee *peer = &wait->peer;
  bool is_local = peer->group != MSP_NO_ROW;
  bool is_present =
      !is_local
      && (wait->sources != FROM_TASKS || layout_find_node (inquiry->layout, peer->rank) != NO_NODE);

  MSP_ADD_ROW (
      inquiry->run, table, msp_int32 (inquiry->layout->nodes[node].rank), msp_int32 (wait->step),
      msp_int32 (peer->rank), msp_us (wait->wait_ns), msp_bool (is_present),
      msp_text (is_local ? inquiry_name_rank (inquiry, peer->rank, peer->group, peer->local_rank)
                         : NULL),
      msp_text (sources[wait->sources]));
}

typedef struct {
  int64_t operations;
  int64_t matched;
  int64_t wait_ns;
  int64_t transfer_ns;
  int64_t unsplit_ns;
} Split;

static void
split_operation (const Inquiry *inquiry, const PeerWaits *named, int32_t number, Split *split)
{
  const Operation *op = &inquiry->matching->operations[number];
  bool has_tasks = named->first[number] != named->first[number + 1];

  split->operations++;
  if (op->meeting == MSP_NO_ROW)
    return;

  bool is_matched = inquiry->matching->meetings.items[op->meeting].count > 1;
  int64_t wait_ns = has_tasks ? MSP_MIN (inquiry->early_ns[number], op->dur_ns)
                              : matched_wait_ns (inquiry, number);

  split->matched += is_matched;
  split->wait_ns += wait_ns;
  *(is_matched || has_tasks ? &split->transfer_ns : &split->unsplit_ns) += op->dur_ns - wait_ns;
}

static void
write_operations (const Inquiry *inquiry, const PeerWaits *named, MspTableWriter *table,
                  int32_t node)
{
  const Matching *matching = inquiry->matching;
  size_t step_count = inquiry->step_ids.count;
  Split *splits = MSP_NEW (inquiry->run, Split, step_count + 1);

  for (int32_t i = matching->first_of_node[node]; i < matching->first_of_node[node + 1]; i++)
    split_operation (inquiry, named, i,
                     &splits[inquiry_job_step (inquiry, matching->operations[i].step) + 1]);
  for (size_t i = 0; i <= step_count; i++)
    if (splits[i].operations > 0)
      MSP_ADD_ROW (inquiry->run, table, msp_int32 (inquiry->layout->nodes[node].rank),
                   i > 0 ? msp_int32 (inquiry->step_ids.items[i - 1]) : msp_null (),
                   msp_int (splits[i].operations), msp_int (splits[i].matched),
                   msp_us (splits[i].wait_ns), msp_us (splits[i].transfer_ns),
                   msp_us (splits[i].unsplit_ns));
  msp_free (inquiry->run, splits);
}

/* For the advisor's ledger: the start of each matched operation, up to the last rank's arrival. */
static void
write_early_arrivals (const Inquiry *inquiry, const PeerWaits *named)
{
  static const MspColumnSpec columns[] = { { "profile", MSP_TYPE_I64 },
                                           { "start_ns", MSP_TYPE_I64 },
                                           { "dur_ns", MSP_TYPE_I64 } };
  const Matching *matching = inquiry->matching;
  MspTableWriter *table = MSP_ADD_TABLE (inquiry->run, "early_arrivals", 0, columns);

  for (int32_t i = 0; i < matching->operation_count; i++)
    {
      const Operation *op = &matching->operations[i];

      if (named->first[i] == named->first[i + 1] && op->meeting != MSP_NO_ROW
          && matching->meetings.items[op->meeting].count > 1)
        MSP_ADD_ROW (inquiry->run, table, msp_int (op->node), msp_int (op->start_ns),
                     msp_int (MSP_MIN (inquiry->early_ns[i], op->dur_ns)));
    }
}

static void
write_clocks (const Inquiry *inquiry)
{
  const Layout *layout = inquiry->layout;
  MspTableWriter *table =
      MSP_ADD_TABLE (inquiry->run, "clocks", MSP_TABLE_IN_REPORT, clock_columns);
  int64_t largest_ns = 0;

  for (int32_t i = 0; i < layout->node_count; i++)
    {
      const Clock *clock = &inquiry->matching->clocks[i];

      largest_ns = MSP_MAX (largest_ns, MSP_MAX (clock->offset_ns, -clock->offset_ns));
      MSP_ADD_ROW (inquiry->run, table, msp_int32 (layout->nodes[i].rank),
                   msp_text (layout->nodes[i].host),
                   msp_int32 (layout->nodes[clock->reference].rank), msp_us (clock->offset_ns),
                   msp_us (clock->uncertainty_ns));
    }
  if (largest_ns > 0)
    msp_add_note (inquiry->run, MSP_NOTE_INFO, "cluster.clock-offsets",
                  MSP_FIELDS ({ "largest_us", msp_us (largest_ns) }));
}

WaitTotals
waits_report (const Inquiry *inquiry, const PeerWaits *named)
{
  MspRun *run = inquiry->run;
  const Matching *matching = inquiry->matching;
  MspTableWriter *table = MSP_ADD_TABLE (run, "waits", MSP_TABLE_IN_REPORT, wait_columns);
  MspTableWriter *operations =
      MSP_ADD_TABLE (run, "operations", MSP_TABLE_IN_REPORT, operation_columns);
  WaitTotals totals = { 0 };
  Waits waits = { 0 };

  for (int32_t node = 0; node < inquiry->layout->node_count; node++)
    {
      waits.count = 0;
      for (int32_t i = matching->first_of_node[node]; i < matching->first_of_node[node + 1]; i++)
        list_waits (inquiry, named, i, &waits);
      add_up (run, &waits, compare_waits);
      for (size_t i = 0; i < waits.count; i++)
        write_wait (inquiry, table, node, &waits.items[i]);
      add_up (run, &waits, compare_peers);
      for (size_t i = 0; i < waits.count; i++)
        MSP_PUSH (run, &totals, (WaitTotal){ node, waits.items[i].peer, waits.items[i].wait_ns });
      write_operations (inquiry, named, operations, node);
    }
  write_early_arrivals (inquiry, named);
  write_clocks (inquiry);
  return totals;
}
