/* The change in compute, split once by kernel, once by operator and once by module. */
#include "changes.h"
#include "report.h"

static const MspColumnSpec columns[] = {
  { "level", MSP_TYPE_TEXT },
  { "name", MSP_TYPE_TEXT },
  { "change", MSP_TYPE_TEXT },
  { "base_us", MSP_TYPE_F64, "us" },
  { "new_us", MSP_TYPE_F64, "us" },
  { "diff_us", MSP_TYPE_F64, "us" },
  NOISE_COLUMNS,
};

typedef struct {
  const Figures *figures;
  MspTableWriter *table;
  Entry compute;
} Report;

static void
add_row (const Report *self, const char *level, const Change *change)
{
  const Entry *entry = &change->entry;

  MSP_ADD_ROW (self->figures->run, self->table, msp_text (level), msp_text (entry->key.name),
               msp_text (change_kind_name (change->kind)), us_cell (entry->sides[BASE].total_ns),
               us_cell (entry->sides[NEW].total_ns), us_cell (change_ns (entry)),
               NOISE_CELLS (change));
}

/* Kernels on parallel streams overlap, and the step clips those at its ends, so their durations
 * do not quite add up to the compute time. The last row holds that remainder. */
static void
add_level (const Report *self, const char *level, Section section)
{
  if (section == SECTION_COUNT || !both_record (self->figures, section))
    return;

  double listed_count = msp_number_at (msp_settings (self->figures->run), "listed-changes");
  Changes changes = list_changes (self->figures, section, 0);
  Change others = { { .key.name = "(all others)" }, NAN };
  Change remainder = { self->compute, NAN };

  for (size_t i = 0; i < changes.count; i++)
    {
      bool is_listed = (double)i < listed_count;

      if (is_listed)
        add_row (self, level, &changes.items[i]);
      for (Side side = BASE; side < SIDE_COUNT; side++)
        {
          double total_ns = changes.items[i].entry.sides[side].total_ns;

          others.entry.sides[side].total_ns += is_listed ? 0 : total_ns;
          remainder.entry.sides[side].total_ns -= total_ns;
        }
    }

  if ((double)changes.count > listed_count)
    add_row (self, level, &others);
  remainder.entry.key.name = "(overlap and edges of the step)";
  if (fabs (remainder.entry.sides[BASE].total_ns) >= 1
      || fabs (remainder.entry.sides[NEW].total_ns) >= 1)
    add_row (self, level, &remainder);
}

void
report_changes (Figures *figures)
{
  Section kernels = kernel_section (figures, SECTION_KERNEL_TYPES);

  if (kernels == SECTION_COUNT)
    return;

  Report self = { figures,
                  MSP_ADD_TABLE (figures->run, "compute_changes", MSP_TABLE_IN_REPORT, columns),
                  find_step_time (figures).compute };
  add_level (&self, "kernel", kernels);
  add_level (&self, "operator", SECTION_OPERATORS);
  add_level (&self, "module class", SECTION_MODULE_CLASSES);
  add_level (&self, "module", SECTION_MODULES);
}
