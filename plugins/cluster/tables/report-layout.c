/* The report's tables of ranks, stages and groups. Times are means over the steps, so the tables
 * do not grow with the capture's length. */
#include "rank-set.h"
#include "tables.h"

#include <math.h>

enum {
  STEP,
  COMPUTING,
  UNCOVERED,
  OVERLAPPED,
  FREE,
  BUBBLE,
  PREPARING,
  N_TIMES,
};

#define TIME_COLUMNS                                                                               \
  { "step_us", MSP_TYPE_F64, "us" }, { "computing_us", MSP_TYPE_F64, "us" },                       \
      { "uncovered_communication_us", MSP_TYPE_F64, "us" },                                        \
      { "overlapped_us", MSP_TYPE_F64, "us" }, { "free_us", MSP_TYPE_F64, "us" },                  \
      { "bubble_us", MSP_TYPE_F64, "us" },                                                         \
  {                                                                                                \
    "preparing_us", MSP_TYPE_F64, "us"                                                             \
  }

static const MspColumnSpec rank_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "stage", MSP_TYPE_I64 },
  { "dp_index", MSP_TYPE_I64 },
  { "pp_index", MSP_TYPE_I64 },
  { "tp_index", MSP_TYPE_I64 },
  { "steps", MSP_TYPE_I64 },
  TIME_COLUMNS,
};

static const MspColumnSpec stage_columns[] = {
  { "stage", MSP_TYPE_I64 },
  { "ranks", MSP_TYPE_TEXT },
  TIME_COLUMNS,
};

static const MspColumnSpec group_columns[] = {
  { "group", MSP_TYPE_TEXT }, { "role", MSP_TYPE_TEXT },    { "type", MSP_TYPE_TEXT },
  { "size", MSP_TYPE_I64 },   { "members", MSP_TYPE_TEXT }, { "ranks_in_bundle", MSP_TYPE_TEXT },
  { "hash", MSP_TYPE_TEXT },
};

typedef struct {
  double us[N_TIMES]; /* NaN if unknown */
} Times;

typedef struct {
  int32_t stage;
  RankSet ranks;
  Times longest;
} StageRow;

typedef MSP_VEC (StageRow) StageRows;

static double
mean_us (const int64_t *times_ns, int32_t count)
{
  double sum_ns = 0;
  int32_t n_known = 0;

  for (int32_t i = 0; i < count; i++)
    if (times_ns[i] != MSP_NULL_I64)
      {
        sum_ns += (double)times_ns[i];
        n_known++;
      }
  return n_known > 0 ? rint (sum_ns / n_known) / 1e3 : NAN;
}

static Times
mean_times (const MspStepView *steps)
{
  const int64_t *columns[N_TIMES] = { steps->dur_ns,       steps->computing_ns,
                                      steps->uncovered_ns, steps->overlapped_ns,
                                      steps->free_ns,      steps->bubble_ns,
                                      steps->preparing_ns };
  Times times;

  for (int i = 0; i < N_TIMES; i++)
    times.us[i] = mean_us (columns[i], steps->count);
  return times;
}

/* The last cells of @cells are set here. */
static void
add_row_with_times (MspRun *run, MspTableWriter *table, MspCell *cells, uint32_t n_cells,
                    const Times *times)
{
  for (uint32_t i = 0; i < N_TIMES; i++)
    cells[n_cells - N_TIMES + i] = msp_real (times->us[i]);
  run->host->add_row (table, cells, n_cells);
}

static void
add_to_stage (MspRun *run, StageRows *stages, const Node *node, const Times *times)
{
  size_t position = 0;

  while (position < stages->count && stages->items[position].stage != node->stage)
    position++;
  if (position == stages->count)
    MSP_PUSH (run, stages, (StageRow){ node->stage, .longest = *times });

  StageRow *row = &stages->items[position];

  rank_set_add (run, &row->ranks, node->rank);
  for (int i = 0; i < N_TIMES; i++)
    row->longest.us[i] = fmax (row->longest.us[i], times->us[i]);
}

static int
compare_stages (const void *left, const void *right)
{
  return MSP_COMPARE (((const StageRow *)left)->stage, ((const StageRow *)right)->stage);
}

static void
report_stages (MspRun *run, StageRows *stages)
{
  MspTableWriter *table = MSP_ADD_TABLE (run, "stage_times", MSP_TABLE_IN_REPORT, stage_columns);

  msp_sort (run, stages->items, stages->count, sizeof *stages->items, compare_stages);
  for (size_t i = 0; i < stages->count; i++)
    {
      const StageRow *row = &stages->items[i];
      MspCell cells[MSP_N_ELEMENTS (stage_columns)] = {
        msp_int32 (row->stage), msp_text (rank_set_abridge (run, &row->ranks))
      };

      add_row_with_times (run, table, cells, MSP_N_ELEMENTS (cells), &row->longest);
    }
}

static void
report_ranks_and_stages (const Layout *layout)
{
  MspRun *run = layout->run;
  MspTableWriter *table = MSP_ADD_TABLE (run, "step_times", MSP_TABLE_IN_REPORT, rank_columns);
  StageRows stages = { 0 };

  for (int32_t i = 0; i < layout->node_count; i++)
    {
      const Node *node = &layout->nodes[i];
      MspStepView steps = msp_view_steps (run, node->profile);
      Times times = mean_times (&steps);
      MspCell cells[MSP_N_ELEMENTS (rank_columns)] = {
        msp_int32 (node->rank),     msp_int32 (node->stage),    msp_int32 (node->dp_index),
        msp_int32 (node->pp_index), msp_int32 (node->tp_index), msp_int (steps.count),
      };

      add_row_with_times (run, table, cells, MSP_N_ELEMENTS (cells), &times);
      if (layout->stage_count > 1 && node->stage != MSP_NULL_I32)
        add_to_stage (run, &stages, node, &times);
    }
  if (stages.count > 0)
    report_stages (run, &stages);
}

static const char *
name_use (const Group *group)
{
  if (group->has_collectives && group->has_p2p)
    return "collective, p2p";
  return group->has_p2p ? "p2p" : "collective";
}

static void
add_group_row (const Layout *layout, MspTableWriter *table, const Group *group)
{
  MspRun *run = layout->run;
  RankSet members = { 0 };
  RankSet present = { 0 };

  for (size_t i = 0; i < group->ranks.count; i++)
    rank_set_add (run, &members, group->ranks.items[i]);
  for (size_t i = 0; i < group->seats.count; i++)
    rank_set_add (run, &present, layout->nodes[group->seats.items[i].node].rank);
  MSP_ADD_ROW (run, table, msp_text (group->is_bare ? NULL : group->label), msp_text (group->role),
               msp_text (name_use (group)), msp_int32 (group->size),
               msp_text (rank_set_abridge (run, &members)),
               msp_text (rank_set_abridge (run, &present)), msp_text (group->hash));
}

static void
report_groups (const Layout *layout)
{
  MspTableWriter *table = NULL;

  for (size_t i = 0; i < layout->groups.count; i++)
    {
      const Group *group = &layout->groups.items[i];

      if (!group->has_collectives && !group->has_p2p)
        continue;
      if (table == NULL)
        table = MSP_ADD_TABLE (layout->run, "groups", MSP_TABLE_IN_REPORT, group_columns);
      add_group_row (layout, table, group);
    }
}

void
report_layout_tables (const Layout *layout)
{
  report_ranks_and_stages (layout);
  report_groups (layout);
}
