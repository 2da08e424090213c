#include "core/report/needs.h"

#include "core/readers/layout.h"

#include <string.h>

#define LEVEL_1 "level=Level1|Level2 "
#define CPU "config.activities=*CPU* "
#define NPU "config.activities=*NPU* "
#define METRICS "config.aic_metrics=*UTILIZATION|*MEMORY*|*RATIO|*Utilization|*Memory*|*Ratio "

/* The first row of each table is the one that stands for the whole table. */
const MspNeed msp_needs[] = {
  { "steps", MSP_TABLE_STEPS, "step" },
  { "kernels", MSP_TABLE_KERNELS, "kind", "compute", NPU "level=Level0|Level1|Level2" },
  { "kernel-shapes", MSP_TABLE_KERNELS, "input_shapes", NULL, NPU LEVEL_1 },
  { "counters", MSP_TABLE_KERNEL_COUNTERS, "name", "ai*|*_ratio|*_bw*|*cycles",
    NPU LEVEL_1 METRICS },
  { "l2-cache", MSP_TABLE_KERNEL_COUNTERS, "name", "l2_*", NPU "config.l2_cache=true" },
  { "operators", MSP_TABLE_HOST_EVENTS, "kind", "op", CPU },
  { "operator-shapes", MSP_TABLE_HOST_EVENTS, "input_shapes", NULL,
    CPU "config.record_shapes=true" },
  { "runtime-calls", MSP_TABLE_HOST_EVENTS, "kind", "runtime", NPU LEVEL_1 },
  { "stacks", MSP_TABLE_HOST_EVENTS, "stack", NULL, CPU "config.with_stack=true" },
  { "modules", MSP_TABLE_HOST_EVENTS, "kind", "module", CPU "config.with_modules=true" },
  { "gc", MSP_TABLE_HOST_EVENTS, "kind", "gc" },
  { "allocations", MSP_TABLE_ALLOCATIONS, "size_bytes", NULL, "config.profile_memory=true" },
  { "memory", MSP_TABLE_MEMORY_SAMPLES, "component", NULL, "config.profile_memory=true" },
  { "collectives", MSP_TABLE_COLLECTIVES, "name" },
  { "peer-waits", MSP_TABLE_PEER_WAITS, "dur_ns", NULL, LEVEL_1, TRUE },
  { "transfers", MSP_TABLE_TRANSFERS, "size_bytes", NULL, LEVEL_1, TRUE },
  { "links", MSP_TABLE_LINKS, "size_bytes", NULL, LEVEL_1, TRUE },
  { "groups", MSP_TABLE_GROUP_MEMBERS, "membership", "recorded", NULL, TRUE },
  { "markers", MSP_TABLE_MARKERS, "name" },
  { "host-system", MSP_TABLE_COUNTER_SERIES, "resource", "*Usage*" },
  { "network", MSP_TABLE_COUNTER_SERIES, "resource", "NIC*|RoCE*", "config.sys_io=true" },
  { "interconnect", MSP_TABLE_COUNTER_SERIES, "resource", "HCCS*|PCIe*",
    "config.sys_interconnection=true" },
};

const guint msp_n_needs = G_N_ELEMENTS (msp_needs);

static gboolean
has_label (const MspBlock *block, MspTableId table, guint position, const char *patterns)
{
  g_auto (GStrv) labels = g_strsplit (msp_table_schema (table)->columns[position].detail, ",", -1);
  const void *values = msp_block_column (block, table, position).values;

  for (int i = 0; labels[i] != NULL; i++)
    if (msp_name_matches (labels[i], patterns)
        && memchr (values, i + 1, msp_block_row_count (block, table)) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
has_text (const MspBlock *block, MspTableId table, guint position, const char *patterns)
{
  const MspTextId *ids = msp_block_column (block, table, position).values;
  guint64 n_rows = msp_block_row_count (block, table);
  MspStrings strings = msp_block_strings (block);
  g_autofree guint8 *is_tried = g_new0 (guint8, strings.count);

  for (guint64 row = 0; row < n_rows; row++)
    {
      if (!is_tried[ids[row]] && msp_name_matches (msp_string (&strings, ids[row]), patterns))
        return TRUE;
      is_tried[ids[row]] = TRUE;
    }
  return FALSE;
}

static gboolean
has_value (const MspBlock *block, MspTableId table, const char *name, const char *patterns)
{
  guint position = (guint)msp_table_find_column (table, name);
  MspColumn column = msp_block_column (block, table, position);

  if (!column.has_values || patterns == NULL)
    return column.has_values != 0;
  return column.type == MSP_TYPE_ENUM ? has_label (block, table, position, patterns)
                                      : has_text (block, table, position, patterns);
}

gboolean
msp_need_is_met (const MspNeed *self, const MspBlock *block)
{
  /* Newer profilers record a stack as nested Python frames rather than as a text. */
  return has_value (block, self->table, self->column, self->values)
         || (g_str_equal (self->column, "stack")
             && has_value (block, self->table, "kind", "python"));
}

const char *
msp_profiler_of (const MspProfile *profile)
{
  if (g_str_has_prefix (profile->format, "msprof"))
    return "msprof";
  return g_str_equal (profile->platform, "ascend") ? "ascend" : profile->format;
}

gboolean
msp_need_was_switched_on (const MspNeed *self, const MspBlock *block)
{
  if (self->switches == NULL)
    return FALSE;

  g_auto (GStrv) words = g_strsplit_set (self->switches, "= ", -1);

  for (char **name = words; name[0] != NULL && name[1] != NULL; name += 2)
    {
      const char *value = msp_block_metadata (block, name[0]);

      if (value == NULL || !msp_name_matches (value, name[1]))
        return FALSE;
    }
  return TRUE;
}

char *
msp_need_advise (const MspNeed *self, const MspProfile *profile, const MspBlock *block,
                 const MspCatalogue *catalogue)
{
  g_autofree char *id =
      g_strdup_printf ("inspect.collect.%s.%s", msp_profiler_of (profile), self->name);

  /* Collecting again with the same switches would bring nothing. */
  if (msp_catalogue_lookup (catalogue, id) != NULL && msp_need_was_switched_on (self, block))
    return msp_catalogue_format (catalogue, "inspect.was-on", NULL, 0);
  return msp_catalogue_format (catalogue, id, NULL, 0);
}

char *
msp_table_advise (MspTableId table, const MspProfile *profile, const MspBlock *block,
                  const MspCatalogue *catalogue)
{
  for (guint i = 0; i < msp_n_needs; i++)
    if (msp_needs[i].table == table)
      return msp_need_advise (&msp_needs[i], profile, block, catalogue);

  g_autofree char *id = g_strconcat ("collect.", msp_table_schema (table)->name, NULL);

  return g_str_equal (profile->platform, "ascend") ? msp_catalogue_format (catalogue, id, NULL, 0)
                                                   : NULL;
}
