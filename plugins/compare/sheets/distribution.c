/* The lines of msprof-analyze's "Model Profiling Time Distribution", as a report table. */
#include "sheets.h"

#include <math.h>

#define CLASS_BIT(name) (1u << MSP_CLASS_##name)
#define FAMILY_BITS(name) (CLASS_BIT (name##_CUBE) | CLASS_BIT (name##_VECTOR))

static const struct {
  const char *label;
  uint32_t classes;
} class_lines[] = {
  { "Cube Time", FAMILY_BITS (MATMUL) | CLASS_BIT (OTHER_CUBE) | CLASS_BIT (MC2) },
  { "Vector Time", CLASS_BIT (VECTOR_TRANS) | CLASS_BIT (VECTOR_NO_TRANS) },
  { "Conv Time(Forward)", FAMILY_BITS (CONV_FORWARD) },
  { "Conv Time(Backward)", FAMILY_BITS (CONV_BACKWARD) },
  { "Flash Attention Time(Forward)", FAMILY_BITS (ATTENTION_FORWARD) },
  { "Flash Attention Time(Backward)", FAMILY_BITS (ATTENTION_BACKWARD) },
  { "Paged Attention Time", CLASS_BIT (PAGE_ATTENTION) },
};

typedef struct {
  const Book *book;
  Figures *sums;
  MspTableWriter *table;
} Distribution;

typedef struct {
  double values[SIDE_COUNT];
  double calls[SIDE_COUNT];
} Line;

static void
add_line (const Distribution *self, const char *label, const char *unit, Line line)
{
  MspCell cells[SIDE_COUNT][2];

  if (!(line.values[BASE] > 0 || line.values[NEW] > 0))
    return;
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      cells[side][0] = msp_real (rounded (line.values[side], 3));
      cells[side][1] = line.calls[side] > 0 ? msp_int (llround (line.calls[side])) : msp_null ();
    }
  MSP_ADD_ROW (self->book->run, self->table, msp_text (label), msp_text (unit), cells[BASE][0],
               cells[BASE][1], cells[NEW][0], cells[NEW][1]);
}

static void
add_entry (Line *line, Entry entry, bool counts_calls)
{
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      line->values[side] += entry.sides[side].total_ns / 1e6;
      line->calls[side] += counts_calls ? entry.sides[side].calls : 0;
    }
}

static Line
sum_classes (const Distribution *self, uint32_t classes)
{
  Entries fused = list_section (self->sums, SECTION_MC2);
  Line line = { 0 };

  for (MspKernelClass each = MSP_CLASS_MC2; each < MSP_CLASS_COUNT; each++)
    if ((classes & 1u << each) != 0)
      add_entry (&line,
                 find_entry (self->sums, (Key){ SECTION_CLASSES, msp_kernel_class_name (each) }),
                 true);
  for (size_t i = 0; i < fused.count && (classes & CLASS_BIT (MC2)) != 0; i++)
    if (fused.items[i].key.detail == NULL)
      add_entry (&line, fused.items[i], true);
  return line;
}

static void
add_time_line (const Distribution *self, const char *label, Key key)
{
  Line line = { 0 };

  add_entry (&line, find_entry (self->sums, key), key.section == SECTION_LCCL);
  add_line (self, label, "ms", line);
}

static Line
sum_waits (const Distribution *self)
{
  Entries parts = list_section (self->sums, SECTION_GROUP_PARTS);
  Line line = { 0 };

  for (size_t i = 0; i < parts.count; i++)
    if (msp_equals (parts.items[i].key.detail, FIGURE_WAIT))
      add_entry (&line, parts.items[i], false);
  for (Side side = BASE; side < SIDE_COUNT; side++)
    if (self->sums->profile_count[SECTION_COLLECTIVE_TASKS][side] == 0)
      line.values[side] = NAN;
  return line;
}

/* The most that any component holds, which is the whole process where that was recorded. */
static double
peak_reserved_gib (const Book *book, Side side)
{
  MspMemorySampleView samples = msp_view_memory_samples (book->run, book->profiles[side]);
  double peak_bytes = NAN;

  for (int32_t i = 0; i < samples.count; i++)
    if (samples.reserved_bytes[i] != MSP_NULL_I64 && is_in_scope (book, side, samples.step_row[i]))
      peak_bytes = fmax (peak_bytes, (double)samples.reserved_bytes[i]);
  return peak_bytes / (1 << 30);
}

static double
bandwidth_gbps (const Book *book, Side side, const char *transport)
{
  MspCollectiveView collectives = msp_view_collectives (book->run, book->profiles[side]);
  MspTransferView transfers = msp_view_transfers (book->run, book->profiles[side]);
  double size_bytes = 0;
  double transit_ns = 0;

  for (int32_t i = 0; i < transfers.count; i++)
    {
      int32_t collective = transfers.collective[i];

      if (collective == MSP_NO_ROW || collectives.scope[collective] == MSP_SCOPE_P2P
          || !is_in_scope (book, side, collectives.step_row[collective])
          || transfers.size_bytes[i] <= 0 || transfers.transit_ns[i] <= 0
          || !msp_equals (msp_string (transfers.strings, transfers.transport[i]), transport))
        continue;
      size_bytes += (double)transfers.size_bytes[i];
      transit_ns += (double)transfers.transit_ns[i];
    }
  return transit_ns > 0 ? size_bytes / transit_ns : NAN;
}

static void
add_bandwidth_line (const Distribution *self, const char *transport)
{
  add_line (self, msp_format (self->book->run, "%s Bandwidth", transport), "GB/s",
            (Line){ { bandwidth_gbps (self->book, BASE, transport),
                      bandwidth_gbps (self->book, NEW, transport) } });
}

void
add_distribution (const Book *book, Figures *sums)
{
  static const MspColumnSpec columns[] = {
    { "measure", MSP_TYPE_TEXT },   { "unit", MSP_TYPE_TEXT }, { "base", MSP_TYPE_F64 },
    { "base_calls", MSP_TYPE_I64 }, { "new", MSP_TYPE_F64 },   { "new_calls", MSP_TYPE_I64 },
  };

  if (!both_record (sums, SECTION_SPAN))
    return;

  Distribution self = { book, sums,
                        MSP_ADD_TABLE (book->run, "distribution", MSP_TABLE_IN_REPORT, columns) };
  Line copies = sum_classes (&self, CLASS_BIT (TENSOR_MOVE));

  for (size_t i = 0; i < MSP_N_ELEMENTS (class_lines); i++)
    add_line (&self, class_lines[i].label, "ms", sum_classes (&self, class_lines[i].classes));
  add_time_line (&self, "Lccl Time", (Key){ SECTION_LCCL, FIGURE_TOTAL });
  add_line (&self, "Other Time", "ms",
            (Line){ { unclassified_ns (sums, BASE) / 1e6, unclassified_ns (sums, NEW) / 1e6 } });
  add_time_line (&self, "Computing Time", (Key){ SECTION_SPAN, FIGURE_COMPUTE });
  add_line (&self, "Mem Usage", "GiB",
            (Line){ { peak_reserved_gib (book, BASE), peak_reserved_gib (book, NEW) } });
  add_time_line (&self, "Uncovered Communication Time",
                 (Key){ SECTION_SPAN, FIGURE_COMMUNICATION });
  add_line (&self, "Wait Time", "ms", sum_waits (&self));
  add_bandwidth_line (&self, "RDMA");
  add_bandwidth_line (&self, "SDMA");
  add_entry (&copies, find_entry (sums, (Key){ SECTION_FREE_PARTS, FIGURE_COPY }), true);
  add_line (&self, "SDMA Time", "ms", copies);
  add_time_line (&self, "Free Time", (Key){ SECTION_SPAN, FIGURE_IDLE });
  add_time_line (&self, "E2E Time", (Key){ SECTION_SPAN, FIGURE_TOTAL });
}
