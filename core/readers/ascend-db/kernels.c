/* COMPUTE_TASK_INFO and TASK_PMU_INFO: compute kernels and their hardware counters. */
#include "core/readers/ascend-db/tasks.h"

#include "core/readers/ascend/task-kinds.h"

#include <math.h>

static const struct {
  const char *column;
  MspDbStyle style;
  gsize offset;
} text_columns[] = {
  { "name", MSP_DB_NAME, offsetof (MspKernelRow, name) },
  { "opType", MSP_DB_PLAIN, offsetof (MspKernelRow, type) },
  { "taskType", MSP_DB_PLAIN, offsetof (MspKernelRow, core) },
  { "inputShapes", MSP_DB_SHAPES, offsetof (MspKernelRow, input_shapes) },
  { "opState", MSP_DB_PLAIN, offsetof (MspKernelRow, op_state) },
  { "hf32Eligible", MSP_DB_PLAIN, offsetof (MspKernelRow, hf32) },
  { "inputDataTypes", MSP_DB_TENSOR_KINDS, offsetof (MspKernelRow, input_types) },
  { "inputFormats", MSP_DB_TENSOR_KINDS, offsetof (MspKernelRow, input_formats) },
  { "outputShapes", MSP_DB_SHAPES, offsetof (MspKernelRow, output_shapes) },
  { "outputDataTypes", MSP_DB_TENSOR_KINDS, offsetof (MspKernelRow, output_types) },
  { "outputFormats", MSP_DB_TENSOR_KINDS, offsetof (MspKernelRow, output_formats) },
};

enum {
  N_SKIMMED_TEXTS = 4, /* the first, which tell kernels apart */
  N_TEXTS = G_N_ELEMENTS (text_columns),
  GLOBAL_ID = N_TEXTS,
  BLOCKS,
  MIX_BLOCKS,
  N_COLUMNS,
};

typedef struct {
  gint64 string_ids[N_TEXTS];
  gint32 block_dim;
  gint32 mix_block_dim;
  gint32 first_run;
  gint32 last_run;
} Description;

/* A replayed graph runs a task many times under one id. */
typedef struct {
  MspDbPart *part;
  gint32 kernel;
  gint32 next;
} Run;

struct MspDbKernels {
  MspDbSource *source;
  GArray *descriptions;
  MspRowMap *by_global_id;
  GArray *runs;
  gboolean has_collectives;
  int n_texts;
};

static gboolean
has_rows (MspDatabase *database, const char *table)
{
  g_auto (MspScan) scan = MSP_SCAN (database, table, "startNs");

  return msp_scan_next (&scan);
}

MspDbKernels *
msp_db_kernels_read (MspDbSource *source)
{
  MspDbKernels *self = g_new (MspDbKernels, 1);
  /* Where there is a `blockNum`, `blockDim` counts threads. */
  const char *columns[N_COLUMNS] = { [GLOBAL_ID] = "globalTaskId",
                                     [BLOCKS] = "blockNum|blockDim|block_dim",
                                     [MIX_BLOCKS] = "mixBlockNum|mixBlockDim" };
  int n_texts = source->reading->is_skimming ? N_SKIMMED_TEXTS : N_TEXTS;

  for (int i = 0; i < n_texts; i++)
    columns[i] = text_columns[i].column;
  *self = (MspDbKernels){ source,
                          g_array_new (FALSE, FALSE, sizeof (Description)),
                          msp_row_map_new (),
                          g_array_new (FALSE, FALSE, sizeof (Run)),
                          has_rows (source->database, "COMMUNICATION_OP"),
                          n_texts };

  g_auto (MspScan) scan = msp_scan_open (source->database, "COMPUTE_TASK_INFO", columns, N_COLUMNS);
  while (msp_scan_next (&scan))
    {
      Description description = {
        .block_dim = msp_ascend_small_id (msp_scan_integer (&scan, BLOCKS)),
        .mix_block_dim = msp_ascend_small_id (msp_scan_integer (&scan, MIX_BLOCKS)),
        .first_run = MSP_NO_ROW,
      };

      for (int i = 0; i < self->n_texts; i++)
        description.string_ids[i] = msp_scan_integer (&scan, i);
      msp_row_map_set (self->by_global_id, msp_scan_integer (&scan, GLOBAL_ID),
                       (gint32)self->descriptions->len);
      g_array_append_val (self->descriptions, description);
    }
  return self;
}

static void
note_run (MspDbKernels *self, Description *description, MspDbPart *part)
{
  Run run = { part, part->draft->kernels.count - 1, MSP_NO_ROW };

  if (description->first_run == MSP_NO_ROW)
    description->first_run = (gint32)self->runs->len;
  else
    g_array_index (self->runs, Run, description->last_run).next = (gint32)self->runs->len;
  description->last_run = (gint32)self->runs->len;
  g_array_append_val (self->runs, run);
}

static gboolean
is_communication (const MspDraft *draft, const MspKernelRow *kernel)
{
  return msp_ascend_is_communication (msp_slice (msp_draft_text (draft, kernel->name)),
                                      msp_slice (msp_draft_text (draft, kernel->core)));
}

gboolean
msp_db_kernels_claim (MspDbKernels *self, const MspDbTask *task)
{
  gint32 row = msp_row_map_get (self->by_global_id, task->global_id);

  if (row == MSP_NO_ROW)
    return FALSE;

  Description *description = &g_array_index (self->descriptions, Description, row);
  MspKernelRow *kernel = msp_db_add_task (task);
  for (int i = 0; i < self->n_texts; i++)
    G_STRUCT_MEMBER (MspTextId, kernel, text_columns[i].offset) =
        msp_db_text (task->part, description->string_ids[i], text_columns[i].style);
  kernel->block_dim = description->block_dim;
  kernel->mix_block_dim = description->mix_block_dim;

  /* A kernel that carries a listed collective would count it twice, so it is left a control task.
   */
  if (!is_communication (task->part->draft, kernel))
    kernel->kind = MSP_KERNEL_COMPUTE;
  else if (!self->has_collectives)
    kernel->kind = MSP_KERNEL_COMMUNICATION;

  self->source->has_typed_kernels |= kernel->type != MSP_NULL_TEXT;
  self->source->has_untyped_kernels |= kernel->type == MSP_NULL_TEXT;
  note_run (self, description, task->part);
  return TRUE;
}

/* A counter under the name and in the unit of kernel_details.csv. */
typedef struct {
  gint32 device;
  gint64 string_id;
  MspTextId name;
  double divisor;
} Counter;

static Counter
translate_counter (const MspDbPart *part, gint64 string_id)
{
  Counter counter = { part->fragment->device, string_id, MSP_NULL_TEXT, 1 };
  MspSlice text = msp_names_get (part->strings, string_id);
  g_autoptr (GString) name = g_string_new (text.data);

  if (g_str_equal (name->str, "aic_total_time") || g_str_equal (name->str, "total_time"))
    g_string_assign (name, "aicore_time");
  else if (g_str_equal (name->str, "aiv_total_time"))
    g_string_assign (name, "aiv_time");

  if (g_str_has_suffix (name->str, "_time"))
    {
      g_string_append (name, "(us)");
      counter.divisor = 1e3;
    }
  else if (g_str_has_suffix (name->str, "_bw"))
    {
      g_string_append (name, "(GB/s)");
      counter.divisor = 1 << 30;
    }
  counter.name = msp_ascend_text (part->draft, (MspSlice){ name->str, name->len });
  return counter;
}

/* Each value of a counter goes to the task's next run; @cursors keeps count for replayed tasks. */
static const Run *
next_run (const MspDbKernels *self, MspRowMap *cursors, gint64 global_id, gint64 string_id)
{
  gint32 row = msp_row_map_get (self->by_global_id, global_id);
  gint32 run = row != MSP_NO_ROW ? g_array_index (self->descriptions, Description, row).first_run
                                 : MSP_NO_ROW;
  const Run *runs = (const void *)self->runs->data;

  if (run != MSP_NO_ROW && runs[run].next != MSP_NO_ROW)
    {
      gint64 key = msp_pair_key (row, (gint32)string_id);
      gint32 previous = msp_row_map_get (cursors, key);

      run = previous != MSP_NO_ROW ? runs[previous].next : run;
      if (run != MSP_NO_ROW)
        msp_row_map_set (cursors, key, run);
    }
  return run != MSP_NO_ROW ? &runs[run] : NULL;
}

static void
read_counters (const MspDbKernels *self)
{
  g_auto (MspScan) scan =
      MSP_SCAN (self->source->database, "TASK_PMU_INFO", "globalTaskId", "name", "value");
  g_autoptr (MspRowMap) cursors = msp_row_map_new ();
  /* The few names have ids that follow one another. */
  Counter recent[256] = { 0 };

  while (msp_scan_next (&scan))
    {
      gint64 string_id = msp_scan_integer (&scan, 1);
      const Run *run = next_run (self, cursors, msp_scan_integer (&scan, 0), string_id);
      Counter *counter = &recent[(guint64)string_id % G_N_ELEMENTS (recent)];
      double value = msp_scan_real (&scan, 2);

      if (run == NULL || isnan (value))
        continue;
      if (counter->divisor == 0 || counter->device != run->part->fragment->device
          || counter->string_id != string_id)
        *counter = translate_counter (run->part, string_id);
      if (counter->name != MSP_NULL_TEXT)
        *msp_draft_add_to_kernel_counters (run->part->draft) =
            (MspKernelCounterRow){ run->kernel, counter->name, value / counter->divisor };
    }
}

void
msp_db_kernels_finish (MspDbKernels *self)
{
  if (msp_reading_needs (self->source->reading, MSP_TABLE_KERNEL_COUNTERS))
    read_counters (self);
  g_array_unref (self->descriptions);
  g_array_unref (self->runs);
  msp_row_map_free (self->by_global_id);
  g_free (self);
}
