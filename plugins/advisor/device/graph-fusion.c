/* Nodes of a compiled graph that a fusion pass could have merged. */
#include "device.h"
#include "device/rules.h"
#include "gain.h"
#include "graph-patterns.h"

typedef struct {
  const Match *match;
  int64_t time_ns;
  int64_t lost_ns; /* of all nodes but the longest */
} Cost;

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },          { "pattern", MSP_TYPE_TEXT },
  { "types", MSP_TYPE_TEXT },        { "nodes", MSP_TYPE_TEXT },
  { "input_shapes", MSP_TYPE_TEXT }, { "time_us", MSP_TYPE_F64, "us" },
  { "lost_us", MSP_TYPE_F64, "us" },
};

/* A node's kernels bear its name. */
static int64_t *
time_by_name (const Study *study)
{
  const MspKernelView *kernels = &study->kernels;
  int64_t *time_ns = MSP_NEW (study->run, int64_t, kernels->strings->count);

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == MSP_KERNEL_COMPUTE && kernels->name[i] != MSP_NULL_TEXT)
      time_ns[kernels->name[i]] += known_ns (kernels->dur_ns[i]);
  return time_ns;
}

static Cost
weigh (const Match *match, const MspTextId *names, const int64_t *time_ns, bool *is_spared)
{
  MspTextId longest = names[match->nodes[0]];
  Cost cost = { match };

  for (size_t i = 0; i < match->node_count; i++)
    {
      MspTextId name = names[match->nodes[i]];

      cost.time_ns += time_ns[name];
      is_spared[name] = true;
      longest = time_ns[name] > time_ns[longest] ? name : longest;
    }
  is_spared[longest] = false;
  cost.lost_ns = cost.time_ns - time_ns[longest];
  return cost;
}

static int
compare_losses (const void *a, const void *b)
{
  return MSP_COMPARE (((const Cost *)b)->lost_ns, ((const Cost *)a)->lost_ns);
}

static MspCell
join_texts (const Study *study, const Match *match, const MspTextId *column)
{
  MspBuffer text = { 0 };

  for (size_t i = 0; i < match->node_count; i++)
    msp_append_item (study->run, &text, " > ", study_text (study, column[match->nodes[i]]));
  return msp_text (text.text);
}

static void
emit_table (Check *check, const MspGraphNodeView *nodes, const Cost *costs, size_t count)
{
  const Study *study = check->study;
  MspTableWriter *table =
      MSP_ADD_TABLE (study->run, "graph_patterns", MSP_TABLE_IN_REPORT, columns);
  const Cost *end = costs + check_row_limit (check, count);

  for (const Cost *cost = costs; cost < end; cost++)
    MSP_ADD_ROW (study->run, table, study_rank (study), msp_text (cost->match->pattern),
                 join_texts (study, cost->match, nodes->type),
                 join_texts (study, cost->match, nodes->name),
                 join_texts (study, cost->match, nodes->input_shapes),
                 cost->time_ns > 0 ? msp_us (cost->time_ns) : msp_null (),
                 cost->time_ns > 0 ? msp_us (cost->lost_ns) : msp_null ());
}

void
check_graph_fusion (Check *check)
{
  const Study *study = check->study;
  const MspKernelView *kernels = &study->kernels;
  MspGraphNodeView nodes = msp_view_graph_nodes (study->run, study->profile);
  Matches matches = graph_find_matches (check, &nodes);

  if (matches.count == 0)
    return;

  const int64_t *time_ns = time_by_name (study);
  bool *is_spared = MSP_NEW (study->run, bool, nodes.strings->count);
  bool *is_blamed = MSP_NEW (study->run, bool, kernels->count);
  Cost *costs = MSP_NEW (study->run, Cost, matches.count);
  int64_t total_ns = 0;

  for (size_t i = 0; i < matches.count; i++)
    {
      costs[i] = weigh (&matches.items[i], nodes.name, time_ns, is_spared);
      total_ns += costs[i].time_ns;
    }
  for (int32_t i = 0; i < kernels->count; i++)
    {
      is_blamed[i] = kernels->kind[i] == MSP_KERNEL_COMPUTE && is_spared[kernels->name[i]];
      check_mark_step (check, is_blamed[i] ? kernels->step_row[i] : MSP_NO_ROW);
    }
  msp_sort (study->run, costs, matches.count, sizeof *costs, compare_losses);
  emit_table (check, &nodes, costs, matches.count);

  Advice advice = {
    .gain_ns = total_ns > 0 ? gain_of_kernels_ns (study, is_blamed) : MSP_NULL_I64,
    .severity = MSP_SEVERITY_INFO,
    .table = "graph_patterns",
  };

  check_report (check, advice,
                MSP_FIELDS ({ "matches", msp_int ((int64_t)matches.count) },
                            { "worst", join_texts (study, costs[0].match, nodes.type) },
                            { "worst_nodes", join_texts (study, costs[0].match, nodes.name) },
                            { "time_us", total_ns > 0 ? msp_us (total_ns) : msp_null () }));
}
