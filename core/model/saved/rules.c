#include "core/model/saved/rules.h"

#include "core/model/resolve.h"
#include "core/model/sort.h"

#include <string.h>

/* Resolving may move a time by a few of the longest durations. */
#define LATEST_NS (MSP_LATEST_START_NS + 8 * MSP_LONGEST_DUR_NS)

/* What a host event can be to another row. */
enum {
  IS_CALL = 1 << 0,
  IS_FRAME = 1 << 1,
  IS_MODULE = 1 << 2,
};

static const struct {
  MspTableId table;
  const char *column;
} required_columns[] = {
  { MSP_TABLE_KERNELS, "kind" },
  { MSP_TABLE_KERNEL_COUNTERS, "kernel" },
  { MSP_TABLE_PEER_WAITS, "start_ns" },
  { MSP_TABLE_PEER_WAITS, "dur_ns" },
  { MSP_TABLE_PEER_WAITS, "collective" },
  { MSP_TABLE_PEER_WAITS, "peer_local_rank" },
  { MSP_TABLE_GRAPH_EDGES, "producer" },
  { MSP_TABLE_GRAPH_EDGES, "consumer" },
  { MSP_TABLE_FILES, "path" },
};

/* Links to host events of a certain kind. Within `host_events` they lead to an earlier row, so no
 * walk along them can go round. */
static const struct {
  MspTableId table;
  guint8 traits;
  const char *column;
} tree_links[] = {
  { MSP_TABLE_HOST_EVENTS, IS_CALL | IS_FRAME, "parent" },
  { MSP_TABLE_HOST_EVENTS, IS_FRAME, "frame" },
  { MSP_TABLE_HOST_EVENTS, IS_MODULE, "module" },
  { MSP_TABLE_KERNELS, IS_MODULE, "module" },
};

void
msp_rules_clear (MspRules *self)
{
  g_clear_pointer (&self->event_traits, g_free);
}

/* Whether the rows of its table mean nothing without a value in this column. */
static gboolean
is_required (MspTableId table, const char *column)
{
  for (gsize i = 0; i < G_N_ELEMENTS (required_columns); i++)
    if (required_columns[i].table == table && g_str_equal (required_columns[i].column, column))
      return TRUE;
  return FALSE;
}

gboolean
msp_rules_need_events (MspTableId table)
{
  for (gsize i = 0; i < G_N_ELEMENTS (tree_links); i++)
    if (tree_links[i].table == table)
      return TRUE;
  return FALSE;
}

static const void *
values_of (const MspBatch *batch, const char *column)
{
  return batch->values[msp_table_find_column (batch->table, column)];
}

static gboolean
has_null (MspType type, const char *values, gsize count)
{
  gsize size = msp_type_size (type);
  gboolean found = values == NULL;

  if (type == MSP_TYPE_ROW && !found)
    for (gsize i = 0; i < count; i++)
      found |= ((const gint32 *)(const void *)values)[i] == MSP_NO_ROW;
  else
    for (gsize i = 0; i < count && !found; i++)
      found = msp_value_is_null (type, values + i * size);
  return found;
}

/* Adding @shift, 1 for links, makes 0 of the null. */
static gboolean
are_below (const guint32 *values, gsize count, guint32 shift, guint64 limit)
{
  guint32 end = (guint32)MIN (limit + shift, G_MAXUINT32);
  gboolean is_wrong = FALSE;

  for (gsize i = 0; i < count; i++)
    is_wrong |= values[i] + shift >= end;
  return !is_wrong;
}

static gboolean
are_possible_times (const MspBatch *batch, guint position)
{
  const char *name = msp_table_schema (batch->table)->columns[position].name;
  const gint64 *values = batch->values[position];
  gint64 highest_ns = msp_time_is_duration (name) ? MSP_LONGEST_DUR_NS : LATEST_NS;
  gboolean is_wrong = FALSE;

  /* A step stretches over whatever times its events have. */
  if (batch->table == MSP_TABLE_STEPS && msp_time_is_duration (name))
    highest_ns = 2 * LATEST_NS;

  /* The length of a step may be taken from the profiler's table, which can be negative. */
  gint64 shortest_ns = batch->table == MSP_TABLE_STEPS ? -MSP_LONGEST_DUR_NS : 0;
  gint64 lowest_ns = g_str_has_suffix (name, "dur_ns") ? shortest_ns : -highest_ns;
  guint64 width_ns = (guint64)highest_ns - (guint64)lowest_ns;
  for (gsize i = 0; i < batch->row_count; i++)
    is_wrong |= ((guint64)values[i] - (guint64)lowest_ns > width_ns) & (values[i] != MSP_NULL_I64);
  return !is_wrong;
}

static gboolean
are_possible_sizes (const gint64 *values, gsize count)
{
  gboolean is_wrong = FALSE;

  for (gsize i = 0; i < count; i++)
    is_wrong |= (values[i] > MSP_LARGEST_SIZE_BYTES)
                | ((values[i] < -MSP_LARGEST_SIZE_BYTES) & (values[i] != MSP_NULL_I64));
  return !is_wrong;
}

static const char *
check_column (const MspRules *self, const MspBatch *batch, guint position)
{
  const MspColumnSchema *column = &msp_table_schema (batch->table)->columns[position];
  const void *values = batch->values[position];

  if (is_required (batch->table, column->name) && has_null (column->type, values, batch->row_count))
    return "null";
  if (values == NULL)
    return NULL;
  if (column->type == MSP_TYPE_TEXT)
    return are_below (values, batch->row_count, 0, self->text_count) ? NULL : "reference";
  if (column->type == MSP_TYPE_ROW)
    return are_below (values, batch->row_count, 1,
                      self->header->tables[msp_table_find (column->detail)].row_count)
               ? NULL
               : "reference";
  if (column->type == MSP_TYPE_I64 && g_str_equal (column->detail, "ns"))
    return are_possible_times (batch, position) ? NULL : "time";
  if (column->type == MSP_TYPE_I64 && g_str_equal (column->detail, "bytes"))
    return are_possible_sizes (values, batch->row_count) ? NULL : "size";
  return NULL;
}

static gboolean
is_in_start_order (MspRules *self, const MspBatch *batch)
{
  const gint64 *starts = batch->values[0];
  gint64 last_ns = batch->first_row > 0 ? self->last_key : G_MININT64;
  gboolean is_wrong = FALSE;

  for (gsize i = 0; starts != NULL && i < batch->row_count; i++)
    {
      gint64 start_ns = starts[i] != MSP_NULL_I64 ? starts[i] : G_MAXINT64;

      is_wrong |= start_ns < last_ns;
      last_ns = start_ns;
    }
  self->last_key = last_ns;
  return !is_wrong;
}

static gboolean
ends_in_time (const MspBatch *batch, const char *start_column, const char *dur_column)
{
  const gint64 *starts = values_of (batch, start_column);
  const gint64 *durs = values_of (batch, dur_column);

  for (gsize i = 0; starts != NULL && durs != NULL && i < batch->row_count; i++)
    if (msp_span_is_known (starts[i], durs[i]) && durs[i] > LATEST_NS - starts[i])
      return FALSE;
  return TRUE;
}

/* Their ids ascend, and only a profile's one step may have none. */
static const char *
check_steps (MspRules *self, const MspBatch *batch, guint *column)
{
  const gint32 *ids = values_of (batch, "step");

  *column = (guint)msp_table_find_column (MSP_TABLE_STEPS, "step");
  if (batch->first_row == 0)
    self->last_key = MSP_NULL_I32;
  for (gsize i = 0; i < batch->row_count && self->header->tables[MSP_TABLE_STEPS].row_count > 1;
       i++)
    {
      if (ids == NULL || ids[i] <= self->last_key)
        return "order";
      self->last_key = ids[i];
    }

  *column = (guint)msp_table_find_column (MSP_TABLE_STEPS, "dur_ns");
  if (!ends_in_time (batch, "start_ns", "dur_ns"))
    return "time";
  *column = (guint)msp_table_find_column (MSP_TABLE_STEPS, "device_dur_ns");
  return ends_in_time (batch, "device_start_ns", "device_dur_ns") ? NULL : "time";
}

/* Only an event with a whole span encloses others. */
static void
note_event_traits (MspRules *self, const MspBatch *batch)
{
  const gint64 *starts = values_of (batch, "start_ns");
  const gint64 *durs = values_of (batch, "dur_ns");
  const guint8 *kinds = values_of (batch, "kind");
  guint8 by_kind[G_MAXUINT8 + 1];

  memset (by_kind, IS_CALL, sizeof by_kind);
  by_kind[MSP_HOST_PYTHON] = IS_FRAME;
  by_kind[MSP_HOST_MODULE] = IS_FRAME | IS_MODULE;
  if (self->event_traits == NULL)
    self->event_traits = g_malloc0 (self->header->tables[MSP_TABLE_HOST_EVENTS].row_count);

  guint8 *traits = self->event_traits + batch->first_row;
  for (gsize i = 0; starts != NULL && durs != NULL && i < batch->row_count; i++)
    traits[i] = msp_span_is_known (starts[i], durs[i]) ? by_kind[kinds != NULL ? kinds[i] : 0] : 0;
}

static gboolean
is_sound_tree_link (const MspRules *self, const MspBatch *batch, const gint32 *links, guint8 traits)
{
  gboolean must_be_earlier = batch->table == MSP_TABLE_HOST_EVENTS;
  gboolean is_wrong = FALSE;

  for (gsize i = 0; links != NULL && i < batch->row_count; i++)
    if (links[i] != MSP_NO_ROW)
      is_wrong |= (must_be_earlier && (gsize)links[i] >= batch->first_row + i)
                  || (self->event_traits[links[i]] & traits) == 0;
  return !is_wrong;
}

const char *
msp_rules_check (MspRules *self, const MspBatch *batch, guint *column)
{
  for (*column = 0; *column < msp_table_schema (batch->table)->n_columns; (*column)++)
    {
      const char *fault = check_column (self, batch, *column);

      if (fault != NULL)
        return fault;
    }

  *column = 0;
  if (msp_table_has_start (batch->table) && !is_in_start_order (self, batch))
    return "order";
  if (batch->table == MSP_TABLE_STEPS)
    return check_steps (self, batch, column);
  if (batch->table == MSP_TABLE_HOST_EVENTS)
    note_event_traits (self, batch);

  for (gsize i = 0; i < G_N_ELEMENTS (tree_links); i++)
    if (tree_links[i].table == batch->table)
      {
        *column = (guint)msp_table_find_column (batch->table, tree_links[i].column);
        if (!is_sound_tree_link (self, batch, batch->values[*column], tree_links[i].traits))
          return "nesting";
      }
  return NULL;
}
