#include "kernel-sheet.h"

#include "common/recipe.h"

#include <string.h>

#define NO_ID INT64_C (4294967295) /* how the profiler spells a missing model or context */
#define BYTES_PER_GB 1073741824.0

#define COLUMN(name, type)                                                                         \
  {                                                                                                \
    (name), MSP_TYPE_##type, .null_text = "N/A"                                                    \
  }

static const MspColumnSpec fixed_columns[] = {
  COLUMN ("op_name", TEXT),
  COLUMN ("block_dim", I64),
  COLUMN ("mix_block_dim", I64),
  COLUMN ("op_type", TEXT),
  COLUMN ("task_type", TEXT),
  COLUMN ("input_formats", TEXT),
  COLUMN ("input_shapes", TEXT),
  COLUMN ("input_data_types", TEXT),
  COLUMN ("output_shapes", TEXT),
  COLUMN ("output_formats", TEXT),
  COLUMN ("output_data_types", TEXT),
  COLUMN ("op_state", TEXT),
  COLUMN ("task_start_time", TEXT),
  COLUMN ("task_duration", F64),
  COLUMN ("device_id", I64),
  COLUMN ("model_id", I64),
  COLUMN ("stream_id", I64),
  COLUMN ("context_id", I64),
  COLUMN ("task_id", I64),
};

enum {
  STATE_COLUMN = 11, /* left out where no kernel has a state */
  N_FIXED_COLUMNS = MSP_N_ELEMENTS (fixed_columns),
};

typedef struct {
  MspTextId id;
  const char *header;
  const char *sort_key;
  double scale;
} Counter;

typedef struct {
  MspRun *run;
  const MspProfile *profile;
  MspKernelView kernels;
  bool has_states;
  MSP_VEC (Counter) counters;
  double *values; /* by kernel, then counter; 0 where it has none, as in msprof-analyze's file */
  const char **quoted; /* shapes, by text id */
  const char **spelt;  /* formats and data types, likewise */
  MspCell *cells;
  MspTableWriter *writer;
  int64_t busy_until_ns;
} Sheet;

/* The file names a counter as the database does, without a unit. */
static Counter
describe_counter (MspRun *run, const MspStrings *strings, MspTextId id)
{
  const char *name = msp_string (strings, id);
  const char *header = msp_format (run, "%.*s", (int)strcspn (name, "("), name);
  Counter counter = { id, header, header, strstr (name, "(GB/s)") != NULL ? BYTES_PER_GB : 1 };

  if (msp_equals (header, "aicore_time"))
    counter.sort_key = "aic_total_time";
  else if (msp_equals (header, "aiv_time"))
    counter.sort_key = "aiv_total_time";
  return counter;
}

static int
compare_counters (const void *a, const void *b)
{
  return strcmp (((const Counter *)a)->sort_key, ((const Counter *)b)->sort_key);
}

static void
read_counters (Sheet *self)
{
  MspRun *run = self->run;
  MspKernelCounterView view = msp_view_kernel_counters (run, self->profile);
  size_t *places = MSP_NEW (run, size_t, self->kernels.strings->count);

  for (int32_t i = 0; i < view.count; i++)
    if (places[view.name[i]]++ == 0)
      MSP_PUSH (run, &self->counters, describe_counter (run, view.strings, view.name[i]));

  size_t count = self->counters.count;

  msp_sort (run, self->counters.items, count, sizeof (Counter), compare_counters);
  for (size_t i = 0; i < count; i++)
    places[self->counters.items[i].id] = i;
  self->values = MSP_NEW (run, double, count *(size_t)self->kernels.count);
  for (int32_t i = 0; i < view.count; i++)
    if (view.kernel[i] != MSP_NO_ROW)
      self->values[(size_t)view.kernel[i] * count + places[view.name[i]]] = view.value[i];
  msp_free (run, places);
}

static void
open_writer (Sheet *self, const char *name)
{
  MSP_VEC (MspColumnSpec) columns = { 0 };

  for (size_t i = 0; i < N_FIXED_COLUMNS; i++)
    if (i != STATE_COLUMN || self->has_states)
      MSP_PUSH (self->run, &columns, fixed_columns[i]);
  for (size_t i = 0; i < self->counters.count; i++)
    MSP_PUSH (self->run, &columns,
              (MspColumnSpec){ msp_format (self->run, "counter_%zu", i), MSP_TYPE_F64,
                               .header = self->counters.items[i].header, .null_text = "N/A" });
  MSP_PUSH (self->run, &columns, (MspColumnSpec)COLUMN ("task_wait_time", F64));
  self->writer = msp_add_table (self->run, name, 0, columns.items, columns.count);
  self->cells = MSP_NEW (self->run, MspCell, columns.count);
}

static MspCell
shapes_cell (const Sheet *self, MspTextId id)
{
  if (self->quoted[id] == NULL)
    self->quoted[id] = recipe_quoted_shapes (self->run, self->kernels.strings, id);
  return msp_text (self->quoted[id]);
}

/* A list of formats or data types, spelt as the profiler did. */
static MspCell
kinds_cell (const Sheet *self, MspTextId id)
{
  if (id == MSP_NULL_TEXT || self->spelt[id] != NULL)
    return msp_text (self->spelt[id]);

  MspRun *run = self->run;
  MspBuffer list = { 0 };

  for (const char *rest = msp_string (self->kernels.strings, id);; rest++)
    {
      int length = (int)strcspn (rest, ";");
      const char *item = msp_format (run, "%.*s", length, rest);
      const char *spelling =
          msp_metadata (run, self->profile, msp_format (run, "spelling.%s", item));

      rest += length;
      msp_append (run, &list, "%s%.1s", spelling != NULL ? spelling : item, rest);
      if (*rest == '\0')
        break;
    }
  self->spelt[id] = list.text;
  return msp_text (list.text);
}

/* The time since the device last had work; nothing for the first kernel or an overlapping one. */
static int64_t
advance (Sheet *self, int64_t start_ns, int64_t dur_ns)
{
  if (start_ns == MSP_NULL_I64 || dur_ns < 0)
    return MSP_NULL_I64;

  int64_t wait_ns = self->busy_until_ns != MSP_NULL_I64 ? start_ns - self->busy_until_ns : 0;

  self->busy_until_ns = MSP_MAX (self->busy_until_ns, start_ns + dur_ns);
  return MSP_MAX (wait_ns, 0);
}

static void
add_kernel (Sheet *self, int32_t row)
{
  const MspKernelView *view = &self->kernels;
  const MspStrings *strings = view->strings;
  bool is_compute = view->kind[row] == MSP_KERNEL_COMPUTE;
  MspCell start = recipe_timestamp_us (self->run, view->start_ns[row]);
  MspCell context = msp_int (view->context_id[row] != MSP_NULL_I64 ? view->context_id[row] : NO_ID);
  MspCell fixed[N_FIXED_COLUMNS] = {
    msp_pooled_text (strings, view->name[row]),
    is_compute ? msp_int32 (view->block_dim[row]) : msp_null (),
    is_compute ? msp_int32 (view->mix_block_dim[row]) : msp_null (),
    msp_pooled_text (strings, view->type[row]),
    is_compute ? msp_pooled_text (strings, view->core[row]) : msp_text ("COMMUNICATION"),
    kinds_cell (self, view->input_formats[row]),
    shapes_cell (self, view->input_shapes[row]),
    kinds_cell (self, view->input_types[row]),
    shapes_cell (self, view->output_shapes[row]),
    kinds_cell (self, view->output_formats[row]),
    kinds_cell (self, view->output_types[row]),
    msp_pooled_text (strings, view->op_state[row]),
    start,
    msp_us (view->dur_ns[row]),
    msp_int32 (self->profile->device),
    msp_int (view->model_id[row] != MSP_NULL_I64 ? view->model_id[row] : NO_ID),
    msp_int32 (view->stream[row]),
    is_compute ? context : msp_null (),
    msp_int (view->task_id[row]),
  };
  const double *values = &self->values[(size_t)row * self->counters.count];
  uint32_t count = 0;

  for (size_t i = 0; i < N_FIXED_COLUMNS; i++)
    if (i != STATE_COLUMN || self->has_states)
      self->cells[count++] = fixed[i];
  for (size_t i = 0; i < self->counters.count; i++)
    self->cells[count++] =
        is_compute ? msp_real (values[i] * self->counters.items[i].scale) : msp_null ();
  self->cells[count++] = msp_us (advance (self, view->start_ns[row], view->dur_ns[row]));
  self->run->host->add_row (self->writer, self->cells, count);
  if (start.type == MSP_TYPE_TEXT)
    msp_free (self->run, (char *)start.as.text);
}

size_t
add_kernel_sheet (MspRun *run, const MspProfile *profile, const char *name)
{
  Sheet self = { run, profile, msp_view_kernels (run, profile), .busy_until_ns = MSP_NULL_I64 };
  size_t row_count = 0;

  if (self.kernels.count == 0)
    return 0;
  self.has_states = msp_column_has_values (run, self.kernels.table, "op_state");
  self.quoted = MSP_NEW (run, const char *, self.kernels.strings->count);
  self.spelt = MSP_NEW (run, const char *, self.kernels.strings->count);
  read_counters (&self);
  for (int32_t i = 0; i < self.kernels.count; i++)
    if (self.kernels.kind[i] != MSP_KERNEL_COPY)
      {
        if (row_count++ == 0)
          open_writer (&self, name);
        add_kernel (&self, i);
      }
  msp_free (run, self.values);
  msp_free (run, (void *)self.quoted);
  msp_free (run, (void *)self.spelt);
  return row_count;
}
