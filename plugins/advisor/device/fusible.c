#include "fusible.h"

#include "device.h"
#include "device/rules.h"
#include "source.h"

#include <string.h>

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },          { "kind", MSP_TYPE_TEXT },
  { "kernels", MSP_TYPE_TEXT },      { "shape", MSP_TYPE_TEXT },
  { "first_kernel", MSP_TYPE_I64 },  { "count", MSP_TYPE_I64 },
  { "wall_us", MSP_TYPE_F64, "us" }, { "kernel_us", MSP_TYPE_F64, "us" },
  { "lost_us", MSP_TYPE_F64, "us" }, { "source", MSP_TYPE_TEXT },
};

static const char *
name_of (const Study *study, int32_t row)
{
  const Device *device = device_of (study);
  MspTextId type = device->groups.items[device->group_of[row]].kind.type;

  return kernel_short_name (study->run, study_text (study, type));
}

Fusible
fusible_new (const char *kind, const Tensor *tensor, const int32_t *rows, size_t count)
{
  Fusible self = { kind, tensor, .kernel_count = count };

  memcpy (self.rows, rows, MSP_MIN (count, FUSIBLE_MAX_NAMED_KERNELS) * sizeof *rows);
  return self;
}

const char *
fusible_describe (const Study *study, const Fusible *self)
{
  const int32_t *rows = self->rows;
  size_t named_count = MSP_MIN (self->kernel_count, FUSIBLE_MAX_NAMED_KERNELS);
  MspBuffer text = { 0 };

  for (size_t i = 0, repeats = 1; i < named_count; i += repeats, repeats = 1)
    {
      const char *name = name_of (study, rows[i]);

      while (i + repeats < named_count && msp_equals (name_of (study, rows[i + repeats]), name))
        repeats++;
      msp_append_item (study->run, &text, " > ", name);
      if (repeats > 1)
        msp_append (study->run, &text, " x%zu", repeats);
    }
  if (self->kernel_count > named_count)
    msp_append_item (study->run, &text, " > ", "...");
  return text.text;
}

static int
compare_losses (const void *a, const void *b)
{
  return MSP_COMPARE (((const Fusible *)b)->lost_ns, ((const Fusible *)a)->lost_ns);
}

void
fusibles_sort (MspRun *run, Fusible *items, size_t count)
{
  msp_sort (run, items, count, sizeof *items, compare_losses);
}

void
check_fusible_sequences (Check *check)
{
  const Study *study = check->study;
  Fusibles found = { 0 };

  find_repeated_passes (check, &found);
  find_sparse_launches (check, &found);
  if (found.count == 0)
    return;
  fusibles_sort (study->run, found.items, found.count);

  MspTableWriter *table =
      MSP_ADD_TABLE (study->run, "fusible_sequences", MSP_TABLE_IN_REPORT, columns);
  const Fusible *end = found.items + check_row_limit (check, found.count);
  for (const Fusible *row = found.items; row < end; row++)
    MSP_ADD_ROW (study->run, table, study_rank (study), msp_text (row->kind),
                 msp_text (fusible_describe (study, row)),
                 msp_text (row->tensor != NULL ? tensor_describe (study->run, row->tensor) : NULL),
                 msp_int (row->rows[0]), msp_int (row->count), msp_us (row->wall_ns),
                 msp_us (row->kernel_ns), msp_us (row->lost_ns),
                 msp_text (source_of_kernel (study, row->rows[0])));
}
