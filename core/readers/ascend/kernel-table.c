/* kernel_details.csv, which msprof calls op_summary: compute kernels and communication. */
#include "core/readers/ascend/csv-table.h"
#include "core/readers/ascend/task-kinds.h"
#include "core/readers/kernel-join.h"

#include <math.h>

enum {
  NAME,
  DURATION,
  START,
  STEP,
  TYPE,
  CORE,
  STREAM,
  TASK,
  CONTEXT,
  MODEL,
  BLOCKS,
  MIX_BLOCKS,
  OP_STATE,
  HF32,
  INPUT_SHAPES,
  INPUT_TYPES,
  INPUT_FORMATS,
  OUTPUT_SHAPES,
  OUTPUT_TYPES,
  OUTPUT_FORMATS,
  WAIT,
  DEVICE,
  N_COLUMNS,
};

static const char *const column_names[N_COLUMNS] = {
  [NAME] = "Name|Op Name",
  [DURATION] = "Duration(us)|Task Duration(us)|task_duration",
  [START] = "Start Time(us)|Task Start Time(us)|task_start_time",
  [STEP] = "Step Id",
  [TYPE] = "Type|OP Type",
  [CORE] = "Accelerator Core|Task Type",
  [STREAM] = "Stream ID",
  [TASK] = "Task ID",
  [CONTEXT] = "Context ID",
  [MODEL] = "Model ID",
  [BLOCKS] = "Block Num|Block Dim",
  [MIX_BLOCKS] = "Mix Block Num|Mix Block Dim",
  [OP_STATE] = "OP State",
  [HF32] = "HF32 Eligible",
  [INPUT_SHAPES] = "Input Shapes",
  [INPUT_TYPES] = "Input Data Types",
  [INPUT_FORMATS] = "Input Formats",
  [OUTPUT_SHAPES] = "Output Shapes",
  [OUTPUT_TYPES] = "Output Data Types",
  [OUTPUT_FORMATS] = "Output Formats",
  [WAIT] = "Wait Time(us)|Task Wait Time(us)",
  [DEVICE] = "Device_id",
};

static const char *const header_names[] = { "Accelerator Core",    "Start Time(us)",
                                            "Task Start Time(us)", "Task Duration(us)",
                                            "task_duration",       NULL };

static const MspCsvLayout layout = { header_names, column_names, N_COLUMNS, DURATION + 1,
                                     MSP_TOPIC_KERNEL_TABLE };

typedef struct {
  int position;
  MspTextId name; /* in the draft below */
} CounterColumn;

typedef struct {
  GArray *counters;
  const MspDraft *counters_draft;
  gint64 uneven_row_count;
  guint64 first_uneven_line;
  gint64 gappy_row_count;
  guint64 first_gappy_line;
  gboolean lacks_starts;
} KernelTable;

/* msprof-analyze's export_summary writes microseconds under the database's names. */
static MspTextId
name_of_counter (MspDraft *draft, const char *header)
{
  if (g_str_equal (header, "aic_total_time"))
    return msp_draft_intern (draft, "aicore_time(us)");
  if (g_str_equal (header, "aiv_total_time"))
    return msp_draft_intern (draft, "aiv_time(us)");

  g_autofree char *name =
      g_strconcat (header, msp_name_matches (header, "ai*_time") ? "(us)" : "", NULL);
  return msp_draft_intern (draft, name);
}

static gboolean
states_unit (const MspCsvTable *table, guint column)
{
  return strchr (msp_csv_column_name (table->csv, (guint)table->columns[column]), '(') != NULL;
}

/* A start without a unit, beside a duration that has one, may be in any unit. */
static gboolean
has_starts (const MspCsvTable *table)
{
  return table->columns[START] >= 0
         && (states_unit (table, START) || !states_unit (table, DURATION));
}

/* The counters follow the metrics that were asked for, so any unknown numeric column is one. */
static void
find_counter_columns (MspCsvTable *table, KernelTable *self)
{
  g_array_set_size (self->counters, 0);
  self->counters_draft = table->draft;
  for (guint i = 0; i < msp_csv_column_count (table->csv); i++)
    {
      const char *name = msp_csv_column_name (table->csv, i);
      CounterColumn counter = { (int)i, MSP_NULL_TEXT };

      if (*name == '\0' || msp_csv_table_binds (table, counter.position)
          || msp_name_matches (name, "Model Name|Infer ID|Block Dim|Mix Block Dim|Unnamed: *"))
        continue;
      counter.name = name_of_counter (table->draft, name);
      g_array_append_val (self->counters, counter);
    }
}

static void
add_counters (MspCsvTable *table, KernelTable *self)
{
  if (self->counters_draft != table->draft)
    find_counter_columns (table, self);

  for (guint i = 0; i < self->counters->len; i++)
    {
      const CounterColumn *column = &g_array_index (self->counters, CounterColumn, i);
      double value = msp_measure_at (table, column->position);

      if (!isnan (value))
        *msp_draft_add_to_kernel_counters (table->draft) =
            (MspKernelCounterRow){ table->draft->kernels.count - 1, column->name, value };
    }
}

static void
fill_details (MspCsvTable *table, MspKernelRow *kernel)
{
  MspDraft *draft = table->draft;

  kernel->context_id = msp_ascend_id (msp_integer_in (table, CONTEXT));
  kernel->block_dim = msp_ascend_small_id (msp_integer_in (table, BLOCKS));
  kernel->mix_block_dim = msp_ascend_small_id (msp_integer_in (table, MIX_BLOCKS));
  kernel->op_state = msp_text_in (table, OP_STATE);
  kernel->hf32 = msp_text_in (table, HF32);
  kernel->input_shapes = msp_ascend_shapes (draft, msp_cell_at (table, INPUT_SHAPES));
  kernel->input_types = msp_ascend_tensor_kinds (draft, msp_cell_at (table, INPUT_TYPES));
  kernel->input_formats = msp_ascend_tensor_kinds (draft, msp_cell_at (table, INPUT_FORMATS));
  kernel->output_shapes = msp_ascend_shapes (draft, msp_cell_at (table, OUTPUT_SHAPES));
  kernel->output_types = msp_ascend_tensor_kinds (draft, msp_cell_at (table, OUTPUT_TYPES));
  kernel->output_formats = msp_ascend_tensor_kinds (draft, msp_cell_at (table, OUTPUT_FORMATS));
}

static void
add_kernel (MspCsvTable *table)
{
  KernelTable *self = table->data;
  MspKernelRow *kernel = msp_draft_add_to_kernels (table->draft);

  if (table->draft->kernels.count == 1)
    self->lacks_starts = !has_starts (table);
  kernel->kind = msp_ascend_is_communication (msp_cell_at (table, NAME), msp_cell_at (table, CORE))
                     ? MSP_KERNEL_COMMUNICATION
                     : MSP_KERNEL_COMPUTE;
  kernel->name = msp_text_in (table, NAME);
  kernel->start_ns = self->lacks_starts ? MSP_NULL_I64 : msp_stamp_in (table, START);
  kernel->dur_ns = msp_ns_in (table, DURATION);
  kernel->step = msp_ascend_small_id (msp_integer_in (table, STEP));
  kernel->type = msp_text_in (table, TYPE);
  kernel->core = msp_text_in (table, CORE);
  kernel->stream = msp_ascend_small_id (msp_integer_in (table, STREAM));
  kernel->task_id = msp_ascend_id (msp_integer_in (table, TASK));
  kernel->model_id = msp_ascend_id (msp_integer_in (table, MODEL));

  if ((kernel->name == MSP_NULL_TEXT || kernel->dur_ns == MSP_NULL_I64
       || (!self->lacks_starts && kernel->start_ns == MSP_NULL_I64
           && table->rounded_stamp_count == 0))
      && self->gappy_row_count++ == 0)
    self->first_gappy_line = msp_csv_line (table->csv);

  /* The later cells of a row that lost or gained one lie under other columns' names. */
  if (msp_csv_cell_count (table->csv) != msp_csv_column_count (table->csv))
    {
      if (self->uneven_row_count++ == 0)
        self->first_uneven_line = msp_csv_line (table->csv);
      return;
    }
  fill_details (table, kernel);
  if (msp_reading_needs (table->reading, MSP_TABLE_KERNEL_COUNTERS))
    add_counters (table, self);
}

/* A few times may be round by chance, except in a workbook, where rounding is to be expected. */
static void
report_coarse_starts (MspReading *reading)
{
  gint32 least_count = reading->sheet_name != NULL ? 1 : 16;
  gint64 least_grain_ns = reading->sheet_name != NULL ? 2 : 10000;

  for (guint i = 0; i < reading->fragments->len; i++)
    {
      const MspDraft *draft = ((const MspFragment *)reading->fragments->pdata[i])->draft;
      gint64 grain_ns = msp_kernel_start_grain_ns (draft);

      if (draft->kernels.count < least_count || grain_ns < least_grain_ns)
        continue;
      msp_diagnostics_add (reading->diagnostics,
                           grain_ns < 1000 ? MSP_DIAGNOSTIC_WARNING : MSP_DIAGNOSTIC_DAMAGE,
                           "table.times-coarse", reading->entry->path,
                           MSP_FIELDS ({ "grain_ns", msp_int (MAX (grain_ns, 250)) }));
      return;
    }
}

static gboolean
read_kernel_table (MspReading *reading, GError **error)
{
  g_autoptr (GArray) counters = g_array_new (FALSE, FALSE, sizeof (CounterColumn));
  KernelTable self = { .counters = counters };
  gboolean is_read = msp_csv_table_read (reading, &layout, add_kernel, &self, error);

  if (reading->fragments->len == 0
      && msp_diagnostics_count (reading->diagnostics, MSP_DIAGNOSTIC_DAMAGE) == 0)
    msp_reading_note_damage (reading, "table.no-rows", NULL, 0);
  report_coarse_starts (reading);
  if (self.lacks_starts)
    msp_diagnostics_add (reading->diagnostics, MSP_DIAGNOSTIC_WARNING, "table.no-start-times",
                         reading->entry->path, NULL, 0);
  if (self.gappy_row_count > 0)
    msp_reading_note_damage (reading, "table.values-missing",
                             MSP_FIELDS ({ "count", msp_int (self.gappy_row_count) },
                                         { "line", msp_int ((gint64)self.first_gappy_line) }));
  if (self.uneven_row_count > 0)
    msp_reading_note_damage (reading, "table.uneven-rows",
                             MSP_FIELDS ({ "count", msp_int (self.uneven_row_count) },
                                         { "line", msp_int ((gint64)self.first_uneven_line) }));
  return is_read;
}

static gboolean
sniff_kernel_table (MspSlice head)
{
  static const char *const name_header[] = { "Name", "Op Name", NULL };

  return msp_csv_sniff (head, header_names) && msp_csv_sniff (head, name_header);
}

const MspReader msp_ascend_kernel_table_reader = {
  .file_names = "kernel_details.csv|op_summary*.csv",
  .sniff = sniff_kernel_table,
  .read = read_kernel_table,
};
