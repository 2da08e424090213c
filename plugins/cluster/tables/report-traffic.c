/* The report's tables of communication time, bandwidth and links. Figures are for one step, as
 * means over each rank's steps, and each table keeps only its most costly rows. */
#include "amounts.h"
#include "picks.h"
#include "tables.h"

#include <stdlib.h>
#include <string.h>

enum {
  MAX_ROWS = 2000,
  N_KEYS = 3,
  N_SUMS = 5,
  MIN_BULK_BYTES = 1000000,
};

/* The sums of a row of `communication`. The first of each table orders its rows by cost. */
enum {
  ELAPSED_NS,
  CALLS,
  RECORDED_TRANSIT_NS,
  RECORDED_WAIT_NS,
  PAYLOAD_BYTES,
};

/* Those of `bandwidth` and `links`. */
enum {
  TRANSIT_NS,
  SIZE_BYTES,
};

typedef struct {
  int32_t keys[N_KEYS]; /* two numbers, and a position among the tally's texts */
  const char *text;
  double sums[N_SUMS]; /* NaN while unknown */
} Row;

typedef struct {
  const Layout *layout;
  MSP_VEC (Row) rows;
  MspIndex keys;
  MspIndex texts;
} Tally;

static const MspColumnSpec communication_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "group", MSP_TYPE_TEXT },
  { "role", MSP_TYPE_TEXT },
  { "type", MSP_TYPE_TEXT },
  { "calls", MSP_TYPE_F64 },
  { "elapsed_us", MSP_TYPE_F64, "us" },
  { "recorded_transit_us", MSP_TYPE_F64, "us" },
  { "recorded_wait_us", MSP_TYPE_F64, "us" },
  { "payload_bytes", MSP_TYPE_F64, "bytes" },
  { "payload_gbps", MSP_TYPE_F64, "GB/s" },
};

#define TRANSFER_COLUMNS                                                                           \
  { "transport", MSP_TYPE_TEXT }, { "size_bytes", MSP_TYPE_F64, "bytes" },                         \
      { "transit_us", MSP_TYPE_F64, "us" },                                                        \
  {                                                                                                \
    "bandwidth_gbps", MSP_TYPE_F64, "GB/s"                                                         \
  }

static const MspColumnSpec bandwidth_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "group", MSP_TYPE_TEXT },
  TRANSFER_COLUMNS,
};

static const MspColumnSpec link_columns[] = {
  { "src_rank", MSP_TYPE_I64 },
  { "dst_rank", MSP_TYPE_I64 },
  TRANSFER_COLUMNS,
  { "bulk_gbps", MSP_TYPE_F64, "GB/s" },
};

static Row *
find_row (Tally *self, int32_t first, int32_t second, const char *text)
{
  MspRun *run = self->layout->run;
  Row fresh = { { first, second, (int32_t)msp_index_add_text (run, &self->texts, text) },
                text,
                { NAN, NAN, NAN, NAN, NAN } };
  size_t number = msp_index_add (run, &self->keys, fresh.keys, sizeof fresh.keys);

  if (number == self->rows.count)
    MSP_PUSH (run, &self->rows, fresh);
  return &self->rows.items[number];
}

static void
accumulate (double *sum, double amount)
{
  if (!isnan (amount))
    *sum = isnan (*sum) ? amount : *sum + amount;
}

/* The width is the number in the type's name, as in `BFP16` or `INT8`. NaN if there is none. */
static double
element_bytes (const char *data_type)
{
  long bits = strtol (data_type + strcspn (data_type, "0123456789"), NULL, 10);

  return bits > 0 ? (double)bits / 8 : NAN;
}

static void
tally_operations (Tally *times, Tally *transfers, int32_t node, double step_count)
{
  const Layout *layout = times->layout;
  MspCollectiveView ops = msp_view_collectives (layout->run, layout->nodes[node].profile);
  MspTransferView moved = msp_view_transfers (layout->run, layout->nodes[node].profile);

  for (int32_t i = 0; i < ops.count; i++)
    {
      if (ops.step_row[i] == MSP_NO_ROW)
        continue;

      Row *row = find_row (times, node, layout_group_of (layout, node, ops.comm_group[i]),
                           msp_string (ops.strings, ops.type[i]));
      const double amounts[N_SUMS] = {
        [ELAPSED_NS] = to_real (ops.dur_ns[i]),
        [CALLS] = 1,
        [RECORDED_TRANSIT_NS] = to_real (ops.recorded_transit_ns[i]),
        [RECORDED_WAIT_NS] = to_real (ops.recorded_wait_ns[i]),
        [PAYLOAD_BYTES] = to_real (ops.element_count[i])
                          * element_bytes (msp_string (ops.strings, ops.data_type[i])),
      };

      for (int k = 0; k < N_SUMS; k++)
        accumulate (&row->sums[k], amounts[k] / step_count);
    }
  for (int32_t i = 0; i < moved.count; i++)
    {
      const char *transport = msp_string (moved.strings, moved.transport[i]);
      int32_t op = moved.collective[i];

      /* SDMA is the sum of other rows. */
      if (op == MSP_NO_ROW || ops.step_row[op] == MSP_NO_ROW || msp_equals (transport, "SDMA"))
        continue;

      Row *row =
          find_row (transfers, node, layout_group_of (layout, node, ops.comm_group[op]), transport);

      accumulate (&row->sums[TRANSIT_NS], to_real (moved.transit_ns[i]) / step_count);
      accumulate (&row->sums[SIZE_BYTES], to_real (moved.size_bytes[i]) / step_count);
    }
}

/* Copies within a chip are left out, as are links whose other end has no known rank. */
static void
tally_links (Tally *tally, int32_t node, double step_count)
{
  const Layout *layout = tally->layout;
  MspLinkView links = msp_view_links (layout->run, layout->nodes[node].profile);

  for (int32_t i = 0; i < links.count; i++)
    {
      if (links.comm_group[i] == MSP_NO_ROW || links.src_rank[i] == links.dst_rank[i]
          || is_sample_pick (msp_string (links.strings, links.name[i])))
        continue;

      int32_t group = layout_group_of (layout, node, links.comm_group[i]);
      int32_t src_rank = layout_global_rank (layout, group, links.src_rank[i]);
      int32_t dst_rank = layout_global_rank (layout, group, links.dst_rank[i]);

      if (src_rank == MSP_NULL_I32 || dst_rank == MSP_NULL_I32)
        continue;

      Row *row =
          find_row (tally, src_rank, dst_rank, msp_string (links.strings, links.transport[i]));

      accumulate (&row->sums[TRANSIT_NS], to_real (links.transit_ns[i]) / step_count);
      accumulate (&row->sums[SIZE_BYTES], to_real (links.size_bytes[i]) / step_count);
    }
}

static int
compare_costliest_first (const void *left, const void *right)
{
  double left_ns = fmax (((const Row *)left)->sums[0], 0);
  double right_ns = fmax (((const Row *)right)->sums[0], 0);

  return MSP_COMPARE (right_ns, left_ns);
}

static MspCell
whole_ns_as_us (double time_ns)
{
  return msp_real (rint (time_ns) / 1e3);
}

static MspCell
gbps (double size_bytes, double time_ns)
{
  return time_ns > 0 ? msp_real (to_four_places (size_bytes / time_ns)) : msp_null ();
}

static MspCell
group_label (const Layout *layout, int32_t group)
{
  return msp_text (layout->groups.items[group].is_bare ? NULL : layout->groups.items[group].label);
}

static void
add_communication_row (const Layout *layout, MspTableWriter *table, const Row *row)
{
  MSP_ADD_ROW (
      layout->run, table, msp_int32 (layout->nodes[row->keys[0]].rank),
      group_label (layout, row->keys[1]), msp_text (layout->groups.items[row->keys[1]].role),
      msp_text (row->text), msp_real (to_four_places (row->sums[CALLS])),
      whole_ns_as_us (row->sums[ELAPSED_NS]), whole_ns_as_us (row->sums[RECORDED_TRANSIT_NS]),
      whole_ns_as_us (row->sums[RECORDED_WAIT_NS]), msp_real (rint (row->sums[PAYLOAD_BYTES])),
      gbps (row->sums[PAYLOAD_BYTES], row->sums[ELAPSED_NS]));
}

#define TRANSFER_CELLS(row)                                                                        \
  msp_text ((row)->text), msp_real (rint ((row)->sums[SIZE_BYTES])),                               \
      whole_ns_as_us ((row)->sums[TRANSIT_NS]),                                                    \
      gbps ((row)->sums[SIZE_BYTES], (row)->sums[TRANSIT_NS])

static void
add_bandwidth_row (const Layout *layout, MspTableWriter *table, const Row *row)
{
  MSP_ADD_ROW (layout->run, table, msp_int32 (layout->nodes[row->keys[0]].rank),
               group_label (layout, row->keys[1]), TRANSFER_CELLS (row));
}

/* A few bytes measure a link's latency, and a copy within a device measures no link. */
static void
add_link_row (const Layout *layout, MspTableWriter *table, const Row *row)
{
  bool is_bulk = row->sums[SIZE_BYTES] >= MIN_BULK_BYTES && row->keys[0] != row->keys[1];

  MSP_ADD_ROW (layout->run, table, msp_int (row->keys[0]), msp_int (row->keys[1]),
               TRANSFER_CELLS (row),
               is_bulk ? gbps (row->sums[SIZE_BYTES], row->sums[TRANSIT_NS]) : msp_null ());
}

static void
report_tally (Tally *self, const char *name, const MspColumnSpec *columns, size_t n_columns,
              void (*add_row) (const Layout *layout, MspTableWriter *table, const Row *row))
{
  MspRun *run = self->layout->run;

  if (self->rows.count == 0)
    return;

  MspTableWriter *table = msp_add_table (run, name, MSP_TABLE_IN_REPORT, columns, n_columns);

  msp_sort (run, self->rows.items, self->rows.count, sizeof (Row), compare_costliest_first);
  for (size_t i = 0; i < MSP_MIN (self->rows.count, MAX_ROWS); i++)
    add_row (self->layout, table, &self->rows.items[i]);
  if (self->rows.count > MAX_ROWS)
    msp_add_note (run, MSP_NOTE_INFO, "cluster.table-cut",
                  MSP_FIELDS ({ "table", msp_text (name) }, { "kept", msp_int (MAX_ROWS) },
                              { "count", msp_int ((int64_t)self->rows.count) }));
}

void
report_traffic_tables (const Layout *layout)
{
  Tally times = { layout };
  Tally transfers = { layout };
  Tally links = { layout };

  for (int32_t i = 0; i < layout->node_count; i++)
    {
      double step_count = MSP_MAX (msp_view_steps (layout->run, layout->nodes[i].profile).count, 1);

      tally_operations (&times, &transfers, i, step_count);
      tally_links (&links, i, step_count);
    }
  report_tally (&times, "communication", communication_columns,
                MSP_N_ELEMENTS (communication_columns), add_communication_row);
  report_tally (&transfers, "bandwidth", bandwidth_columns, MSP_N_ELEMENTS (bandwidth_columns),
                add_bandwidth_row);
  report_tally (&links, "links", link_columns, MSP_N_ELEMENTS (link_columns), add_link_row);
}
