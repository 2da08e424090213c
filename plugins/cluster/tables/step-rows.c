#include "step-rows.h"

#include <string.h>

#define STEP_TABLE "ClusterStepTraceTime"

enum {
  COMPUTING,
  UNCOVERED,
  OVERLAPPED,
  COMMUNICATION,
  FREE,
  STAGE,
  BUBBLE,
  UNCOVERED_NO_RECEIVE,
  PREPARING,
  N_TIMES,

  N_KEYS = 3,
  N_INDEXES = 3,
  N_COLUMNS = N_KEYS + N_TIMES + N_INDEXES,
};

/* The names are the database's, and the headers the CSV file's. */
static const MspColumnSpec all_columns[N_COLUMNS] = {
  { "step", MSP_TYPE_TEXT, .header = "Step" },
  { "type", MSP_TYPE_TEXT, .header = "Type" },
  { "index", MSP_TYPE_TEXT, .header = "Index" },
  { "computing", MSP_TYPE_F64, "us", "Computing" },
  { "communication_not_overlapped", MSP_TYPE_F64, "us", "Communication(Not Overlapped)" },
  { "overlapped", MSP_TYPE_F64, "us", "Overlapped" },
  { "communication", MSP_TYPE_F64, "us", "Communication" },
  { "free", MSP_TYPE_F64, "us", "Free" },
  { "stage", MSP_TYPE_F64, "us", "Stage" },
  { "bubble", MSP_TYPE_F64, "us", "Bubble" },
  { "communication_not_overlapped_and_exclude_receive", MSP_TYPE_F64, "us",
    "Communication(Not Overlapped and Exclude Receive)" },
  { "preparing", MSP_TYPE_F64, "us", "Preparing" },
  { "dp_index", MSP_TYPE_I64, .header = "DP Index" },
  { "pp_index", MSP_TYPE_I64, .header = "PP Index" },
  { "tp_index", MSP_TYPE_I64, .header = "TP Index" },
};

typedef struct {
  int32_t step;
  const User *user; /* NULL in a stage's row */
  int32_t stage;
  int64_t times_ns[N_TIMES];
} StepRow;

typedef MSP_VEC (StepRow) StepRows;

/* Which columns a file has, and how it spells a stage's ranks. */
typedef struct {
  bool has_preparing;
  bool has_indexes;
  const char *rank_separator;
  const char *lone_rank_suffix;
} Shape;

#define BREAKDOWN(view, i, uncovered_no_receive_ns)                                                \
  {                                                                                                \
    (view).computing_ns[i], (view).uncovered_ns[i], (view).overlapped_ns[i],                       \
        (view).communication_ns[i], (view).free_ns[i], (view).stage_ns[i], (view).bubble_ns[i],    \
        (uncovered_no_receive_ns), (view).preparing_ns[i]                                          \
  }

static int64_t
subtract (int64_t a, int64_t b)
{
  int64_t difference = 0;

  return a == MSP_NULL_I64 || b == MSP_NULL_I64 || __builtin_sub_overflow (a, b, &difference)
             ? MSP_NULL_I64
             : difference;
}

/* The profiler's own table where there is one, so that the figures are those that users know. */
static void
add_rank_rows (const Usage *usage, const User *user, StepRows *rows)
{
  MspRecordedStepView recorded = msp_view_recorded_steps (usage->run, user->profile);
  MspStepView steps = msp_view_steps (usage->run, user->profile);
  int32_t stage = usage->layout->nodes[user->node].stage;

  for (int32_t i = 0; i < recorded.count; i++)
    MSP_PUSH (usage->run, rows,
              (StepRow){ recorded.step[i], user, stage,
                         BREAKDOWN (recorded, i, recorded.uncovered_no_receive_ns[i]) });
  for (int32_t i = 0; recorded.count == 0 && i < steps.count; i++)
    if (steps.computing_ns[i] != MSP_NULL_I64 || steps.communication_ns[i] != MSP_NULL_I64)
      MSP_PUSH (
          usage->run, rows,
          (StepRow){ steps.step[i], user, stage,
                     BREAKDOWN (steps, i, subtract (steps.uncovered_ns[i], steps.bubble_ns[i])) });
}

/* Each column is the largest among the stage's ranks; null is less than any time. */
static void
add_stage_rows (MspRun *run, StepRows *rows)
{
  size_t n_rank_rows = rows->count;
  MspIndex keys = { 0 };

  for (size_t i = 0; i < n_rank_rows; i++)
    {
      StepRow row = rows->items[i];
      const int32_t key[] = { row.step, row.stage };

      if (row.stage == MSP_NULL_I32)
        continue;

      size_t position = n_rank_rows + msp_index_add (run, &keys, key, sizeof key);

      row.user = NULL;
      if (position == rows->count)
        MSP_PUSH (run, rows, row);
      for (int k = 0; k < N_TIMES; k++)
        rows->items[position].times_ns[k] =
            MSP_MAX (rows->items[position].times_ns[k], row.times_ns[k]);
    }
}

static StepRows
gather_rows (const Usage *usage)
{
  StepRows rows = { 0 };

  for (size_t i = 0; i < usage->users.count; i++)
    add_rank_rows (usage, &usage->users.items[i], &rows);
  if (usage->layout->stage_count > 1)
    add_stage_rows (usage->run, &rows);
  return rows;
}

static const char *
spell_index (const Usage *usage, const Shape *shape, const StepRow *row)
{
  RankSet ranks = { 0 };

  if (row->user != NULL)
    return msp_format (usage->run, "%d", row->user->rank);
  for (size_t i = 0; i < usage->users.count; i++)
    if (usage->layout->nodes[i].stage == row->stage)
      rank_set_add (usage->run, &ranks, usage->users.items[i].rank);
  return msp_format (usage->run, "(%s%s)",
                     rank_set_join (usage->run, &ranks, shape->rank_separator),
                     ranks.count == 1 ? shape->lone_rank_suffix : "");
}

static bool
has_column (const Shape *shape, int column)
{
  return column < N_KEYS + PREPARING
         || (column == N_KEYS + PREPARING ? shape->has_preparing : shape->has_indexes);
}

static void
add_row (const Usage *usage, const Shape *shape, const StepRow *row, LazyTable *table)
{
  const Node *node = row->user != NULL ? &usage->layout->nodes[row->user->node] : NULL;
  MspCell cells[N_COLUMNS] = {
    msp_text (row->step != MSP_NULL_I32 ? msp_format (usage->run, "%d", row->step) : ""),
    msp_text (node != NULL ? "rank" : "stage"),
    msp_text (spell_index (usage, shape, row)),
  };
  uint32_t n_cells = 0;

  for (int i = 0; i < N_TIMES; i++)
    cells[N_KEYS + i] = msp_us (row->times_ns[i]);
  if (node != NULL)
    {
      const MspCell indexes[N_INDEXES] = { msp_int32 (node->dp_index), msp_int32 (node->pp_index),
                                           msp_int32 (node->tp_index) };

      memcpy (cells + N_KEYS + N_TIMES, indexes, sizeof indexes);
    }
  for (int i = 0; i < N_COLUMNS; i++)
    if (has_column (shape, i))
      cells[n_cells++] = cells[i];
  usage->run->host->add_row (lazy_table_writer (table), cells, n_cells);
}

void
add_step_table_for_csv (const Usage *usage, TableList *list)
{
  StepRows rows = gather_rows (usage);
  Shape shape = { false, usage->layout->pp_size != MSP_NULL_I32, ", ", "," };
  MspColumnSpec columns[N_COLUMNS];
  LazyTable table = { list, STEP_TABLE, columns };

  for (size_t i = 0; i < rows.count; i++)
    shape.has_preparing |= rows.items[i].times_ns[PREPARING] != MSP_NULL_I64;
  for (int i = 0; i < N_COLUMNS; i++)
    if (has_column (&shape, i))
      {
        /* MindStudio Insight takes every time for a number. */
        columns[table.n_columns] = all_columns[i];
        columns[table.n_columns++].null_text = all_columns[i].type == MSP_TYPE_F64 ? "0.0" : "NA";
      }
  for (size_t i = 0; i < rows.count; i++)
    add_row (usage, &shape, &rows.items[i], &table);
}

void
add_step_table_for_database (const Usage *usage, TableList *list)
{
  static const Shape shape = { true, true, ",", "" };
  StepRows rows = gather_rows (usage);
  MspColumnSpec columns[N_COLUMNS];
  LazyTable table = LAZY_TABLE (list, STEP_TABLE, columns);

  for (int i = 0; i < N_COLUMNS; i++)
    columns[i] = (MspColumnSpec){ all_columns[i].name, all_columns[i].type, all_columns[i].unit,
                                  .style = all_columns[i].type == MSP_TYPE_F64 ? MSP_STYLE_NUMERIC
                                                                               : MSP_STYLE_PLAIN };
  for (size_t i = 0; i < rows.count; i++)
    add_row (usage, &shape, &rows.items[i], &table);
}
