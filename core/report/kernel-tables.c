#include "core/report/kernel-tables.h"

#include "core/model/row-map.h"
#include "core/report/tabular.h"
#include "core/report/text.h"

#include <math.h>

#define NONE "N/A"

typedef struct {
  const MspBlock *block;
  MspStrings strings;
  gint32 device;
  guint64 count;
  const guint8 *kinds;
  const gint64 *starts_ns;
  const gint64 *durs_ns;
  const MspTextId *cores;
} Kernels;

typedef enum {
  STYLE_PLAIN,

  STYLE_CORE,
  STYLE_STAMP,
  STYLE_DURATION,
  STYLE_WAIT,
  STYLE_SHAPES,
} Style;

static const struct {
  const char *header;
  const char *column;
  Style style;
} layout[] = {
  { "Step Id", "step" }, /* left out without step marks */
  { "Model ID", "model_id" },
  { "Task ID", "task_id" },
  { "Stream ID", "stream" },
  { "Name", "name" },
  { "Type", "type" },
  { "OP State", "op_state" },
  { "Accelerator Core", "core", STYLE_CORE },
  { "Start Time(us)", "start_ns", STYLE_STAMP },
  { "Duration(us)", "dur_ns", STYLE_DURATION },
  { "Wait Time(us)", "start_ns", STYLE_WAIT },
  { "Block Dim", "block_dim" },
  { "Mix Block Dim", "mix_block_dim" },
  { "HF32 Eligible", "hf32" },
  { "Input Shapes", "input_shapes", STYLE_SHAPES },
  { "Input Data Types", "input_types" },
  { "Input Formats", "input_formats" },
  { "Output Shapes", "output_shapes", STYLE_SHAPES },
  { "Output Data Types", "output_types" },
  { "Output Formats", "output_formats" },
  { "Context ID", "context_id" },
};

static void
put_integer (FILE *stream, gint64 value)
{
  if (value == MSP_NULL_I64)
    fputs (NONE, stream);
  else
    fprintf (stream, "%" G_GINT64_FORMAT, value);
}

static void
put_small_integer (FILE *stream, gint32 value)
{
  put_integer (stream, value != MSP_NULL_I32 ? value : MSP_NULL_I64);
}

static void
put_us (FILE *stream, gint64 time_ns)
{
  if (time_ns == MSP_NULL_I64)
    fputs (NONE, stream);
  else
    fprintf (stream, "%s%" G_GINT64_FORMAT ".%03d", time_ns < 0 ? "-" : "", ABS (time_ns) / 1000,
             (int)(ABS (time_ns) % 1000));
}

static void
put_text (FILE *stream, const Kernels *self, MspTextId id)
{
  msp_write_csv_text (stream, id != MSP_NULL_TEXT ? msp_string (&self->strings, id) : NONE);
}

/* The second pair of quotes keeps a spreadsheet from taking `32,1000` for a number. */
static void
put_shapes (FILE *stream, const Kernels *self, MspTextId id)
{
  g_autofree char *quoted = g_strconcat ("\"", msp_string (&self->strings, id), "\"", NULL);

  msp_write_csv_text (stream, id != MSP_NULL_TEXT ? quoted : NONE);
}

static void
put_plain (FILE *stream, const Kernels *self, const MspColumn *column, guint64 row)
{
  if (column->type == MSP_TYPE_TEXT)
    put_text (stream, self, ((const MspTextId *)column->values)[row]);
  else if (column->type == MSP_TYPE_I32)
    put_small_integer (stream, ((const gint32 *)column->values)[row]);
  else
    put_integer (stream, ((const gint64 *)column->values)[row]);
}

/* Only this cell tells communication from compute. */
static void
put_core (FILE *stream, const Kernels *self, guint64 row)
{
  if (self->kinds[row] == MSP_KERNEL_COMMUNICATION
      && !g_str_equal (msp_string (&self->strings, self->cores[row]), "HCCL"))
    fputs ("COMMUNICATION", stream);
  else
    put_text (stream, self, self->cores[row]);
}

/* The gap after the row before, on any stream. */
static gint64
wait_ns (const Kernels *self, guint64 row)
{
  guint64 before = row;

  while (before > 0 && self->kinds[before - 1] == MSP_KERNEL_COPY)
    before--;
  if (self->starts_ns[row] == MSP_NULL_I64
      || (before > 0 && self->durs_ns[before - 1] == MSP_NULL_I64))
    return MSP_NULL_I64;
  if (before == 0)
    return 0;
  return MAX (self->starts_ns[row] - self->starts_ns[before - 1] - self->durs_ns[before - 1], 0);
}

static void
put_cell (FILE *stream, const Kernels *self, Style style, const MspColumn *column, guint64 row)
{
  if (style == STYLE_CORE)
    put_core (stream, self, row);
  else if (style == STYLE_SHAPES)
    put_shapes (stream, self, ((const MspTextId *)column->values)[row]);
  else if (style == STYLE_WAIT)
    put_us (stream, wait_ns (self, row));
  else if (style == STYLE_STAMP || style == STYLE_DURATION)
    put_us (stream, ((const gint64 *)column->values)[row]);
  else
    put_plain (stream, self, column, row);

  /* A spreadsheet would round a bare time stamp. */
  if (style == STYLE_STAMP)
    putc ('\t', stream);
}

/* The counters as a column for each name, and each kernel's as a chain of rows. */
typedef struct {
  const MspTextId *names;
  const double *values;
  GArray *headers;
  MspRowMap *columns_by_name;
  gint32 *first_rows;
  gint32 *next_rows;
} Counters;

static Counters
index_counters (const Kernels *kernels)
{
  gint32 count = (gint32)msp_block_row_count (kernels->block, MSP_TABLE_KERNEL_COUNTERS);
  const gint32 *owners = msp_block_values (kernels->block, MSP_TABLE_KERNEL_COUNTERS, "kernel");
  Counters self = {
    msp_block_values (kernels->block, MSP_TABLE_KERNEL_COUNTERS, "name"),
    msp_block_values (kernels->block, MSP_TABLE_KERNEL_COUNTERS, "value"),
    g_array_new (FALSE, FALSE, sizeof (MspTextId)),
    msp_row_map_new (),
    g_new (gint32, kernels->count),
    g_new (gint32, count),
  };

  for (guint64 i = 0; i < kernels->count; i++)
    self.first_rows[i] = MSP_NO_ROW;
  for (gint32 i = 0; i < count; i++)
    {
      if (msp_row_map_get (self.columns_by_name, self.names[i]) == MSP_NO_ROW)
        {
          msp_row_map_set (self.columns_by_name, self.names[i], (gint32)self.headers->len);
          g_array_append_val (self.headers, self.names[i]);
        }
      self.next_rows[i] = self.first_rows[owners[i]];
      self.first_rows[owners[i]] = i;
    }
  return self;
}

static void
counters_clear (Counters *self)
{
  g_array_unref (self->headers);
  msp_row_map_free (self->columns_by_name);
  g_free (self->first_rows);
  g_free (self->next_rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Counters, counters_clear)

static void
put_counters (FILE *stream, const Counters *self, guint64 kernel)
{
  g_autofree const double **values = g_new0 (const double *, self->headers->len + 1);
  char buffer[MSP_NUMBER_SIZE];

  for (gint32 row = self->first_rows[kernel]; row != MSP_NO_ROW; row = self->next_rows[row])
    values[msp_row_map_get (self->columns_by_name, self->names[row])] = &self->values[row];
  for (guint i = 0; i < self->headers->len; i++)
    fprintf (stream, ",%s",
             values[i] != NULL ? msp_number_to_text (msp_real (*values[i]), buffer) : NONE);
}

static void
write_details (FILE *stream, gconstpointer data)
{
  const Kernels *self = data;
  const gint32 *steps = msp_block_values (self->block, MSP_TABLE_STEPS, "step");
  gsize first = steps[0] == MSP_NULL_I32;
  g_auto (Counters) counters = index_counters (self);
  MspColumn columns[G_N_ELEMENTS (layout)];

  fputs ("Device_id", stream);
  for (gsize i = first; i < G_N_ELEMENTS (layout); i++)
    {
      columns[i] =
          msp_block_column (self->block, MSP_TABLE_KERNELS,
                            (guint)msp_table_find_column (MSP_TABLE_KERNELS, layout[i].column));
      fprintf (stream, ",%s", layout[i].header);
    }
  for (guint i = 0; i < counters.headers->len; i++)
    {
      putc (',', stream);
      put_text (stream, self, g_array_index (counters.headers, MspTextId, i));
    }
  putc ('\n', stream);

  for (guint64 row = 0; row < self->count; row++)
    {
      if (self->kinds[row] == MSP_KERNEL_COPY)
        continue;
      put_small_integer (stream, self->device);
      for (gsize i = first; i < G_N_ELEMENTS (layout); i++)
        {
          putc (',', stream);
          put_cell (stream, self, layout[i].style, &columns[i], row);
        }
      put_counters (stream, &counters, row);
      putc ('\n', stream);
    }
}

static int
compare_totals (gconstpointer left, gconstpointer right)
{
  gint64 a_ns = ((const MspOpTotalRow *)left)->total_ns;
  gint64 b_ns = ((const MspOpTotalRow *)right)->total_ns;

  return (a_ns < b_ns) - (a_ns > b_ns);
}

/* Level 0 records no types, and names stand in for them. */
static GArray *
sum_by_type (const Kernels *self)
{
  const MspTextId *names = msp_block_values (self->block, MSP_TABLE_KERNELS, "name");
  const MspTextId *types = msp_block_values (self->block, MSP_TABLE_KERNELS, "type");
  g_autoptr (MspRowMap) by_type = msp_row_map_new ();
  GArray *totals = g_array_new (FALSE, FALSE, sizeof (MspOpTotalRow));

  for (guint64 i = 0; i < self->count; i++)
    {
      MspOpTotalRow fresh = { .name = types[i] != MSP_NULL_TEXT ? types[i] : names[i],
                              .core = self->cores[i],
                              .min_ns = G_MAXINT64 };
      gint64 key = msp_pair_key ((gint32)fresh.name, (gint32)fresh.core);

      if (self->kinds[i] != MSP_KERNEL_COMPUTE || self->durs_ns[i] == MSP_NULL_I64)
        continue;
      if (msp_row_map_get (by_type, key) == MSP_NO_ROW)
        {
          msp_row_map_set (by_type, key, (gint32)totals->len);
          g_array_append_val (totals, fresh);
        }

      MspOpTotalRow *total = &g_array_index (totals, MspOpTotalRow, msp_row_map_get (by_type, key));
      total->call_count++;
      total->total_ns += MIN (self->durs_ns[i], G_MAXINT64 - total->total_ns);
      total->min_ns = MIN (total->min_ns, self->durs_ns[i]);
      total->max_ns = MAX (total->max_ns, self->durs_ns[i]);
    }
  g_array_sort (totals, compare_totals);
  return totals;
}

static void
write_totals (FILE *stream, gconstpointer data)
{
  const Kernels *self = data;
  g_autoptr (GArray) totals = sum_by_type (self);
  double all_ns = 0;

  for (guint i = 0; i < totals->len; i++)
    all_ns += (double)g_array_index (totals, MspOpTotalRow, i).total_ns;

  fputs ("Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),"
         "Ratio(%)\n",
         stream);
  for (guint i = 0; i < totals->len; i++)
    {
      const MspOpTotalRow *total = &g_array_index (totals, MspOpTotalRow, i);
      gint64 times_ns[] = { total->total_ns, total->min_ns,
                            llround ((double)total->total_ns / (double)total->call_count),
                            total->max_ns };

      put_small_integer (stream, self->device);
      putc (',', stream);
      put_text (stream, self, total->name);
      putc (',', stream);
      put_text (stream, self, total->core);
      fprintf (stream, ",%" G_GINT64_FORMAT, total->call_count);
      for (gsize j = 0; j < G_N_ELEMENTS (times_ns); j++)
        {
          putc (',', stream);
          put_us (stream, times_ns[j]);
        }
      fprintf (stream, ",%.3f\n", all_ns > 0 ? 100 * (double)total->total_ns / all_ns : 0);
    }
}

guint64
msp_kernel_tables_row_count (const MspBlock *block)
{
  const guint8 *kinds = msp_block_values (block, MSP_TABLE_KERNELS, "kind");
  guint64 count = 0;

  for (guint64 i = 0; i < msp_block_row_count (block, MSP_TABLE_KERNELS); i++)
    count += kinds[i] != MSP_KERNEL_COPY;
  return count;
}

gboolean
msp_write_kernel_tables (MspOutput *output, const char *folder, const MspModel *model,
                         guint profile, GError **error)
{
  const MspBlock *block = msp_model_block (model, profile);
  g_autofree char *details = g_build_filename (folder, "kernel_details.csv", NULL);
  g_autofree char *totals = g_build_filename (folder, "op_statistic.csv", NULL);
  Kernels self = {
    .block = block,
    .strings = msp_block_strings (block),
    .device = msp_model_profile (model, profile)->device,
    .count = msp_block_row_count (block, MSP_TABLE_KERNELS),
    .kinds = msp_block_values (block, MSP_TABLE_KERNELS, "kind"),
    .starts_ns = msp_block_values (block, MSP_TABLE_KERNELS, "start_ns"),
    .durs_ns = msp_block_values (block, MSP_TABLE_KERNELS, "dur_ns"),
    .cores = msp_block_values (block, MSP_TABLE_KERNELS, "core"),
  };

  return msp_output_write (output, details, write_details, &self, error)
         && msp_output_write (output, totals, write_totals, &self, error);
}
