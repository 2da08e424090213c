/* Device memory: the blocks that were handed out, and totals over time. */
#include "core/readers/ascend-db/source.h"

/* A framework counts only the devices that it may see, so its number need not be CANN's. */
static MspDbPart *
allocator_part (MspDbSource *self, MspTopic topic, gint64 device_id)
{
  return msp_db_part (self, topic, self->devices->len > 1 ? device_id : MSP_NULL_I64);
}

/* The text export marks CANN's own blocks, which the core looks for on the queue's thread. */
static MspTextId
name_as_cann_block (MspDbPart *part, gint64 string_id)
{
  const char *name = msp_draft_text (part->draft, msp_db_text (part, string_id, MSP_DB_NAME));
  g_autofree char *marked = g_strconcat (strstr (name, "::") == NULL ? "cann::" : "", name, NULL);

  return msp_draft_intern (part->draft, marked);
}

static void
read_framework_blocks (MspDbSource *self)
{
  enum {
    NAME,
    SIZE,
    START,
    RELEASE,
    ALLOCATED,
    RESERVED,
    RELEASE_ALLOCATED,
    RELEASE_RESERVED,
    STREAM,
    DEVICE,
  };
  g_auto (MspScan) scan =
      MSP_SCAN (self->database, "OP_MEMORY", [NAME] = "name", [SIZE] = "size",
                [START] = "allocationTime|allocation_time", [RELEASE] = "releaseTime|release_time",
                [ALLOCATED] = "allocationTotalAllocated|allocation_total_allocated",
                [RESERVED] = "allocationTotalReserved|allocation_total_reserved",
                [RELEASE_ALLOCATED] = "releaseTotalAllocated|release_total_allocated",
                [RELEASE_RESERVED] = "releaseTotalReserved|release_total_reserved",
                [STREAM] = "streamPtr|stream_ptr", [DEVICE] = "deviceId|device_id");
  gboolean has_streams =
      msp_database_has_column (self->database, "OP_MEMORY", "streamPtr|stream_ptr");

  while (msp_scan_next (&scan))
    {
      MspDbPart *part =
          allocator_part (self, MSP_TOPIC_ALLOCATIONS, msp_scan_integer (&scan, DEVICE));
      MspAllocationRow *row = msp_draft_add_to_allocations (part->draft);
      gint64 name = msp_scan_integer (&scan, NAME);

      row->name = msp_db_text (part, name, MSP_DB_NAME);
      if (has_streams && row->name != MSP_NULL_TEXT
          && msp_scan_integer (&scan, STREAM) == MSP_NULL_I64)
        row->name = name_as_cann_block (part, name);
      row->size_bytes = msp_scan_integer (&scan, SIZE);
      row->start_ns = msp_scan_integer (&scan, START);
      row->release_ns = msp_scan_integer (&scan, RELEASE);
      row->allocated_bytes = msp_scan_integer (&scan, ALLOCATED);
      row->reserved_bytes = msp_scan_integer (&scan, RESERVED);
      row->release_allocated_bytes = msp_scan_integer (&scan, RELEASE_ALLOCATED);
      row->release_reserved_bytes = msp_scan_integer (&scan, RELEASE_RESERVED);
    }
}

static void
read_framework_totals (MspDbSource *self)
{
  g_auto (MspScan) scan =
      MSP_SCAN (self->database, "MEMORY_RECORD", "component", "timestamp|time_stamp",
                "totalAllocated|total_allocated", "totalReserved|total_reserved",
                "totalActive|total_active", "deviceId|device_id");

  while (msp_scan_next (&scan))
    {
      MspDbPart *part =
          allocator_part (self, MSP_TOPIC_MEMORY_SAMPLES, msp_scan_integer (&scan, 5));
      MspMemorySampleRow *row = msp_draft_add_to_memory_samples (part->draft);

      row->component = msp_db_text (part, msp_scan_integer (&scan, 0), MSP_DB_NAME);
      row->start_ns = msp_scan_integer (&scan, 1);
      row->allocated_bytes = msp_scan_integer (&scan, 2);
      row->reserved_bytes = msp_scan_integer (&scan, 3);
      row->active_bytes = msp_scan_integer (&scan, 4);
    }
}

/* NPU_OP_MEM has an event for each allocation and release of CANN's graph engine. */
enum {
  EVENT_NAME,
  EVENT_ADDRESS,
  EVENT_TYPE,
  EVENT_SIZE,
  EVENT_TIME,
  EVENT_ALLOCATED,
  EVENT_RESERVED,
  EVENT_COMPONENT,
  EVENT_DEVICE,
};

static void
add_engine_block (MspDbSource *self, const MspScan *scan, gboolean is_release, MspRowMap *live)
{
  gint64 device_id = msp_scan_integer (scan, EVENT_DEVICE);
  MspDbPart *part = allocator_part (self, MSP_TOPIC_ALLOCATIONS, device_id);
  /* Addresses leave the top byte free. */
  gint64 key = (gint64)((guint64)msp_scan_integer (scan, EVENT_ADDRESS) << 8
                        | (guint8)part->fragment->device);
  gint32 row = is_release ? msp_row_map_get (live, key) : MSP_NO_ROW;
  gboolean is_known = row != MSP_NO_ROW && row < part->draft->allocations.count;
  MspAllocationRow *block =
      is_known ? &part->draft->allocations.rows[row] : msp_draft_add_to_allocations (part->draft);

  if (!is_known)
    {
      block->name = msp_db_text (part, msp_scan_integer (scan, EVENT_NAME), MSP_DB_NAME);
      block->size_bytes = msp_scan_integer (scan, EVENT_SIZE);
    }
  *(is_release ? &block->release_ns : &block->start_ns) = msp_scan_integer (scan, EVENT_TIME);
  *(is_release ? &block->release_allocated_bytes : &block->allocated_bytes) =
      msp_scan_integer (scan, EVENT_ALLOCATED);
  *(is_release ? &block->release_reserved_bytes : &block->reserved_bytes) =
      msp_scan_integer (scan, EVENT_RESERVED);
  msp_row_map_set (live, key, is_release ? MSP_NO_ROW : part->draft->allocations.count - 1);
}

static void
add_engine_total (MspDbSource *self, const MspScan *scan)
{
  MspDbPart *part =
      allocator_part (self, MSP_TOPIC_MEMORY_SAMPLES, msp_scan_integer (scan, EVENT_DEVICE));
  MspMemorySampleRow *row = msp_draft_add_to_memory_samples (part->draft);

  row->component = msp_db_text (part, msp_scan_integer (scan, EVENT_COMPONENT), MSP_DB_NAME);
  row->start_ns = msp_scan_integer (scan, EVENT_TIME);
  row->allocated_bytes = msp_scan_integer (scan, EVENT_ALLOCATED);
  row->reserved_bytes = msp_scan_integer (scan, EVENT_RESERVED);
}

static void
read_engine_events (MspDbSource *self, const MspNames *words, gboolean wants_blocks,
                    gboolean wants_totals)
{
  g_autoptr (MspRowMap) live = msp_row_map_new ();
  g_auto (MspScan) scan = MSP_SCAN (
      self->database, "NPU_OP_MEM", [EVENT_NAME] = "operatorName", [EVENT_ADDRESS] = "addr",
      [EVENT_TYPE] = "type", [EVENT_SIZE] = "size", [EVENT_TIME] = "timestampNs",
      [EVENT_ALLOCATED] = "totalAllocate", [EVENT_RESERVED] = "totalReserve",
      [EVENT_COMPONENT] = "component", [EVENT_DEVICE] = "deviceId");

  while ((wants_blocks || wants_totals) && msp_scan_next (&scan))
    {
      MspSlice type = msp_db_enum_word (self, words, msp_scan_integer (&scan, EVENT_TYPE));

      if (wants_blocks && type.length > 0)
        add_engine_block (self, &scan, msp_slice_is (type, "release"), live);
      if (wants_totals)
        add_engine_total (self, &scan);
    }
}

static void
add_reservation (MspDbPart *part, MspSlice component, gint64 time_ns, gint64 reserved_bytes)
{
  MspMemorySampleRow *row = msp_draft_add_to_memory_samples (part->draft);

  row->component = msp_ascend_text (part->draft, component);
  row->start_ns = time_ns;
  row->reserved_bytes = reserved_bytes;
}

static void
read_process_totals (MspDbSource *self, const MspNames *words)
{
  g_auto (MspScan) scan =
      MSP_SCAN (self->database, "NPU_MEM", "type", "timestampNs", "hbm", "ddr", "deviceId");

  while (msp_scan_next (&scan))
    {
      gint64 hbm_bytes = msp_scan_integer (&scan, 2);
      gint64 ddr_bytes = msp_scan_integer (&scan, 3);
      gint64 total_bytes = 0;

      if (msp_slice_is (msp_db_enum_word (self, words, msp_scan_integer (&scan, 0)), "app")
          && (hbm_bytes >= 0 || ddr_bytes >= 0)
          && !__builtin_add_overflow (MAX (hbm_bytes, 0), MAX (ddr_bytes, 0), &total_bytes))
        add_reservation (msp_db_part (self, MSP_TOPIC_MEMORY_SAMPLES, msp_scan_integer (&scan, 4)),
                         msp_slice ("APP"), msp_scan_integer (&scan, 1), total_bytes);
    }
}

static void
read_module_totals (MspDbSource *self)
{
  g_autoptr (MspNames) modules = msp_db_read_enum (self, "ENUM_MODULE");
  g_auto (MspScan) scan = MSP_SCAN (self->database, "NPU_MODULE_MEM", "moduleId", "timestampNs",
                                    "totalReserved", "deviceId");

  while (msp_scan_next (&scan))
    add_reservation (msp_db_part (self, MSP_TOPIC_MODULE_MEMORY, msp_scan_integer (&scan, 3)),
                     msp_ascend_module_name (msp_names_get (modules, msp_scan_integer (&scan, 0))),
                     msp_scan_integer (&scan, 1), msp_scan_integer (&scan, 2));
}

void
msp_db_read_memory (MspDbSource *self)
{
  g_autoptr (MspNames) words = msp_db_read_enum (self, "ENUM_MEMORY");
  gboolean wants_blocks = msp_reading_needs (self->reading, MSP_TABLE_ALLOCATIONS);
  gboolean wants_totals = msp_reading_needs (self->reading, MSP_TABLE_MEMORY_SAMPLES);

  if (wants_blocks)
    read_framework_blocks (self);
  if (wants_totals)
    {
      read_framework_totals (self);
      read_process_totals (self, words);
      read_module_totals (self);
    }
  /* A framework's tables repeat the graph engine's events. */
  read_engine_events (self, words,
                      wants_blocks && !msp_database_has_table (self->database, "OP_MEMORY"),
                      wants_totals && !msp_database_has_table (self->database, "MEMORY_RECORD"));
}
