#include "sdk/monitor/mspti-record.h"

#include "sdk/monitor/kinds.h"
#include "sdk/monitor/markers.h"
#include "sdk/monitor/store.h"

#include <string.h>

enum {
  FLAG_INSTANT = 1,
  FLAG_START = 2,
  FLAG_END = 4,
  FLAGS_WITH_DEVICE_SHIFT = 3
};

/* In the order of the kinds' bits. The size reaches to the end of the last field that must be. */
static const struct {
  uint32_t number;
  size_t size;
} layouts[MSPMON_KIND_COUNT] = {
  { 1, 44 }, { 2, 52 }, { 9, 72 }, { 3, 44 }, { 10, 44 }, { 11, 44 }, { 12, 44 },
};

uint32_t
mspmon_mspti_kind (MspmonKind kind)
{
  return layouts[__builtin_ctz (kind)].number;
}

static uint32_t
u32_at (const uint8_t *bytes, size_t offset)
{
  uint32_t value = 0;

  memcpy (&value, bytes + offset, sizeof value);
  return value;
}

static int64_t
i64_at (const uint8_t *bytes, size_t offset)
{
  int64_t value = 0;

  memcpy (&value, bytes + offset, sizeof value);
  return value;
}

static const char *
text_at (const uint8_t *bytes, size_t offset)
{
  const char *text = NULL;

  memcpy (&text, bytes + offset, sizeof text);
  return text;
}

static const char *
data_type_name (uint32_t number)
{
  static const char *const names[] = {
    "INT8",   "INT16", "INT32", "FP16",   "FP32", "INT64", "UINT64",  "UINT8",   "UINT16",
    "UINT32", "FP64",  "BFP16", "INT128", NULL,   "HIF8",  "FP8E4M3", "FP8E5M2", "FP8E8M0",
  };

  return number < sizeof names / sizeof names[0] && names[number] != NULL ? names[number]
                                                                          : "INVALID_TYPE";
}

static void
take_marker (const uint8_t *bytes, bool has_domain)
{
  uint32_t flag = u32_at (bytes, 4);
  uint32_t role = flag | flag >> FLAGS_WITH_DEVICE_SHIFT;
  MspmonMarkerEdge edge = {
    .is_start = (role & (FLAG_INSTANT | FLAG_START)) != 0,
    .is_end = (role & (FLAG_INSTANT | FLAG_END)) != 0,
    .has_two_sides = flag >> FLAGS_WITH_DEVICE_SHIFT != 0,
    .is_on_device = u32_at (bytes, 8) == 1,
    .time_ns = i64_at (bytes, 12),
    .id = (uint64_t)i64_at (bytes, 20),
    .owner_id = u32_at (bytes, 28),
    .lane_id = u32_at (bytes, 32),
    .name = text_at (bytes, 36),
    .domain = has_domain ? text_at (bytes, 44) : NULL,
  };

  if (edge.is_start || edge.is_end)
    mspmon_markers_add (&edge);
}

static void
read_communication (const uint8_t *bytes, MspmonRecord *record)
{
  record->type = data_type_name (u32_at (bytes, 4));
  record->element_count = i64_at (bytes, 8);
  record->device_id = u32_at (bytes, 16);
  record->stream_id = u32_at (bytes, 20);
  record->start_ns = i64_at (bytes, 24);
  record->end_ns = i64_at (bytes, 32);
  record->algorithm = text_at (bytes, 40);
  record->name = text_at (bytes, 48);
  record->group = text_at (bytes, 56);
  record->id = (uint64_t)i64_at (bytes, 64);
}

static void
read_kernel_or_call (const uint8_t *bytes, MspmonRecord *record)
{
  bool is_kernel = record->kind == MSPMON_KIND_KERNEL;

  record->start_ns = i64_at (bytes, 4);
  record->end_ns = i64_at (bytes, 12);
  *(is_kernel ? &record->device_id : &record->process_id) = u32_at (bytes, 20);
  *(is_kernel ? &record->stream_id : &record->thread_id) = u32_at (bytes, 24);
  record->id = (uint64_t)i64_at (bytes, 28);
  record->type = is_kernel ? text_at (bytes, 36) : NULL;
  record->name = text_at (bytes, is_kernel ? 44 : 36);
}

void
mspmon_mspti_record_take (const uint8_t *bytes, size_t room, MspmonKind kinds, bool has_domains)
{
  MspmonRecord record = MSPMON_BLANK_RECORD;
  uint32_t number = room >= sizeof number ? u32_at (bytes, 0) : 0;
  unsigned i = 0;

  while (i < MSPMON_KIND_COUNT && layouts[i].number != number)
    i++;
  record.kind = kinds & 1U << i;
  if (record.kind == 0)
    return;

  if (room < layouts[i].size)
    mspmon_store_count_dropped ();
  else if (record.kind == MSPMON_KIND_MARKER)
    take_marker (bytes, has_domains && room >= 52);
  else
    {
      if (record.kind == MSPMON_KIND_COMMUNICATION)
        read_communication (bytes, &record);
      else
        read_kernel_or_call (bytes, &record);
      mspmon_store_add (&record);
    }
}
