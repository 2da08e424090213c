#include "partials.h"

enum {
  MOST_FIELDS = 8,
};

static const struct {
  const char *name;
  size_t size_bytes;
} partials[] = {
  [PARTIAL_STEPS] = { "partial_steps", sizeof (StepRecord) },
  [PARTIAL_EVENTS] = { "partial_events", sizeof (EventRecord) },
  [PARTIAL_OPERATIONS] = { "partial_operations", sizeof (OperationRecord) },
  [PARTIAL_LINKS] = { "partial_links", sizeof (LinkRecord) },
  [PARTIAL_KERNELS] = { "partial_kernels", sizeof (KernelRecord) },
};

_Static_assert(sizeof (StepRecord) <= MOST_FIELDS * sizeof (int64_t), "add a column");

/* Only this plugin reads them, by position. */
static const MspColumnSpec columns[MOST_FIELDS] = {
  { "a", MSP_TYPE_I64 }, { "b", MSP_TYPE_I64 }, { "c", MSP_TYPE_I64 }, { "d", MSP_TYPE_I64 },
  { "e", MSP_TYPE_I64 }, { "f", MSP_TYPE_I64 }, { "g", MSP_TYPE_I64 }, { "h", MSP_TYPE_I64 },
};

void
partial_write (MspRun *run, Partial which, const void *records, size_t count)
{
  size_t width = partials[which].size_bytes / sizeof (int64_t);
  MspTableWriter *table = msp_add_table (run, partials[which].name, 0, columns, width);
  const int64_t *fields = records;

  for (size_t row = 0; row < count; row++)
    {
      MspCell cells[MOST_FIELDS];

      for (size_t i = 0; i < width; i++)
        cells[i] = msp_int (fields[row * width + i]);
      run->host->add_row (table, cells, (uint32_t)width);
    }
}

size_t
partial_count (MspRun *run, const MspProfile *profile, Partial which)
{
  return msp_row_count (run,
                        run->host->result_table (run, NULL, profile->index, partials[which].name));
}

void *
partial_read (MspRun *run, const MspProfile *profile, Partial which, size_t *count)
{
  const MspTable *table = run->host->result_table (run, NULL, profile->index, partials[which].name);
  size_t width = partials[which].size_bytes / sizeof (int64_t);

  *count = msp_row_count (run, table);

  int64_t *fields = MSP_NEW (run, int64_t, *count * width);
  for (size_t i = 0; *count > 0 && i < width; i++)
    {
      const int64_t *values = msp_column_values (run, table, columns[i].name, MSP_TYPE_I64);

      for (size_t row = 0; row < *count; row++)
        fields[row * width + i] = values[row];
    }
  return fields;
}
