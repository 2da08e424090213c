/* A plan has no times. A block lives from its first node through its last. */
#include "graphs.h"

#include "verdicts.h"

typedef struct {
  int32_t row; /* of `static_allocations` */
  int64_t size_bytes;
  int64_t first_node;
  int64_t last_node; /* INT64_MAX if it lives on */
} Planned;

typedef struct {
  MSP_VEC (Planned) blocks;
  int64_t total_bytes;
  int64_t peak_bytes;
  int64_t peak_node;
  const Planned *largest; /* of those alive at the peak */
} Graph;

typedef MSP_VEC (Graph) Graphs;

typedef struct {
  int64_t node;
  int64_t change_bytes;
} Change;

static const MspColumnSpec graph_columns[] = {
  { "rank", MSP_TYPE_I64 },      { "model", MSP_TYPE_TEXT },
  { "graph", MSP_TYPE_I64 },     { "peak_bytes", MSP_TYPE_I64, "bytes" },
  { "peak_node", MSP_TYPE_I64 }, { "total_bytes", MSP_TYPE_I64, "bytes" },
  { "blocks", MSP_TYPE_I64 },
};

static const MspColumnSpec block_columns[] = {
  { "rank", MSP_TYPE_I64 },      { "model", MSP_TYPE_TEXT },
  { "graph", MSP_TYPE_I64 },     { "size_bytes", MSP_TYPE_I64, "bytes" },
  { "operator", MSP_TYPE_TEXT }, { "first_node", MSP_TYPE_I64 },
  { "last_node", MSP_TYPE_I64 },
};

static Graphs
read_graphs (MspRun *run, const MspStaticAllocationView *plan)
{
  Graphs graphs = { 0 };
  MspIndex index = { 0 };

  for (int32_t i = 0; i < plan->count; i++)
    {
      int64_t key[] = { plan->model[i], plan->graph_id[i] };
      Planned block = { i, plan->size_bytes[i], MSP_MAX (plan->first_node[i], 0), INT64_MAX };

      if (!is_plausible_size (block.size_bytes) || block.size_bytes == 0)
        continue;
      if (plan->last_node[i] != MSP_NULL_I64)
        block.last_node = MSP_MAX (plan->last_node[i], block.first_node);

      size_t number = msp_index_add (run, &index, key, sizeof key);
      if (number >= graphs.count)
        MSP_PUSH (run, &graphs, (Graph){ 0 });
      MSP_PUSH (run, &graphs.items[number].blocks, block);
      graphs.items[number].total_bytes += block.size_bytes;
    }
  return graphs;
}

/* At one node, allocations come before releases. */
static int
in_node_order (const void *left, const void *right)
{
  const Change *a = left;
  const Change *b = right;

  return a->node != b->node ? MSP_COMPARE (a->node, b->node)
                            : MSP_COMPARE (b->change_bytes, a->change_bytes);
}

static void
find_peak (MspRun *run, Graph *graph)
{
  size_t count = 2 * graph->blocks.count;
  Change *changes = MSP_NEW (run, Change, count);
  int64_t held_bytes = 0;

  for (size_t i = 0; i < graph->blocks.count; i++)
    {
      const Planned *block = &graph->blocks.items[i];

      changes[2 * i] = (Change){ block->first_node, block->size_bytes };
      changes[2 * i + 1] = (Change){ block->last_node, -block->size_bytes };
    }
  msp_sort (run, changes, count, sizeof (Change), in_node_order);
  for (size_t i = 0; i < count; i++)
    {
      held_bytes += changes[i].change_bytes;
      if (held_bytes > graph->peak_bytes)
        {
          graph->peak_bytes = held_bytes;
          graph->peak_node = changes[i].node;
        }
    }
  msp_free (run, changes);
}

static int
larger_block_first (const void *left, const void *right)
{
  return MSP_COMPARE (((const Planned *)right)->size_bytes, ((const Planned *)left)->size_bytes);
}

static int
higher_peak_first (const void *left, const void *right)
{
  return MSP_COMPARE (((const Graph *)right)->peak_bytes, ((const Graph *)left)->peak_bytes);
}

static void
report_blocks (const Study *study, MspTableWriter *table, const MspStaticAllocationView *plan,
               Graph *graph)
{
  size_t rows_left = listed_rows (study->run);

  msp_sort (study->run, graph->blocks.items, graph->blocks.count, sizeof (Planned),
            larger_block_first);
  for (size_t i = 0; i < graph->blocks.count && rows_left > 0; i++)
    {
      const Planned *block = &graph->blocks.items[i];

      if (block->first_node > graph->peak_node || block->last_node < graph->peak_node)
        continue;
      if (graph->largest == NULL)
        graph->largest = block;
      MSP_ADD_ROW (study->run, table, msp_int32 (study->profile->rank),
                   msp_pooled_text (plan->strings, plan->model[block->row]),
                   msp_int (plan->graph_id[block->row]), msp_int (block->size_bytes),
                   msp_pooled_text (plan->strings, plan->name[block->row]),
                   msp_int (plan->first_node[block->row]), msp_int (plan->last_node[block->row]));
      rows_left--;
    }
}

static void
add_plan_verdict (Study *study, const MspStaticAllocationView *plan, const Graph *graph)
{
  int32_t row = graph->largest->row;

  verdict_add (study,
               (Verdict){ .id = "memory.static-plan",
                          .weight_bytes = graph->peak_bytes,
                          .table = "graph_blocks" },
               MSP_FIELDS ({ "graph", msp_int (plan->graph_id[row]) },
                           { "peak_bytes", msp_int (graph->peak_bytes) },
                           { "peak_node", msp_int (graph->peak_node) },
                           { "operator", msp_pooled_text (plan->strings, plan->name[row]) },
                           { "largest_bytes", msp_int (graph->largest->size_bytes) }));
}

int64_t
graphs_report (Study *study)
{
  MspRun *run = study->run;
  MspStaticAllocationView plan = msp_view_static_allocations (run, study->profile);
  Graphs graphs = read_graphs (run, &plan);

  if (graphs.count == 0)
    return MSP_NULL_I64;
  for (size_t i = 0; i < graphs.count; i++)
    find_peak (run, &graphs.items[i]);
  msp_sort (run, graphs.items, graphs.count, sizeof (Graph), higher_peak_first);

  MspTableWriter *table = MSP_ADD_TABLE (run, "graphs", MSP_TABLE_IN_REPORT, graph_columns);
  MspTableWriter *blocks = MSP_ADD_TABLE (run, "graph_blocks", MSP_TABLE_IN_REPORT, block_columns);
  for (size_t i = 0; i < graphs.count; i++)
    {
      Graph *graph = &graphs.items[i];
      int32_t row = graph->blocks.items[0].row;

      MSP_ADD_ROW (run, table, msp_int32 (study->profile->rank),
                   msp_pooled_text (plan.strings, plan.model[row]), msp_int (plan.graph_id[row]),
                   msp_int (graph->peak_bytes), msp_int (graph->peak_node),
                   msp_int (graph->total_bytes), msp_int ((int64_t)graph->blocks.count));
      if (i < listed_rows (run))
        report_blocks (study, blocks, &plan, graph);
    }
  add_plan_verdict (study, &plan, &graphs.items[0]);
  return graphs.items[0].peak_bytes;
}
