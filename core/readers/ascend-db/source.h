/* One profiler database while it is read, and the fragments that it fills. Private to this folder.
 */
#pragma once

#include "core/model/row-map.h"
#include "core/readers/ascend/values.h"
#include "core/readers/database-names.h"

#define MSP_DB_TIMELINE_TOPICS                                                                     \
  (MSP_TOPIC_DEVICE_TIMELINE | MSP_TOPIC_KERNEL_TABLE | MSP_TOPIC_HOST_TIMELINE)

/* What is done to a text of the string table on its way into the model. */
typedef enum {
  MSP_DB_PLAIN,
  MSP_DB_NAME, /* as plain, but a text that is lost shows as its id, which keeps names apart */
  MSP_DB_SHAPES,
  MSP_DB_TENSOR_KINDS,
  MSP_DB_LIST,
  MSP_DB_N_STYLES,
} MspDbStyle;

/* A fragment, with the texts that it has already taken from the string table. */
typedef struct {
  MspFragment *fragment;
  MspDraft *draft;
  const MspNames *strings;
  MspTextId *texts[MSP_DB_N_STYLES]; /* by the string's number, each plus one */
} MspDbPart;

typedef struct {
  MspReading *reading;
  MspDatabase *database;
  const MspFormat *format;
  MspNames *strings;
  GPtrArray *parts;
  GArray *devices;              /* those that ran tasks; one null if there is none */
  MspRowMap *ops_by_connection; /* into the host events, which all timelines share */
  gboolean has_typed_kernels;   /* Level 0 records no types */
  gboolean has_untyped_kernels;
  gboolean has_runtime_layer; /* only Level 2 records the calls below AscendCL */
} MspDbSource;

void msp_db_source_init (MspDbSource *self, MspReading *reading, MspDatabase *database);
void msp_db_source_clear (MspDbSource *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspDbSource, msp_db_source_clear)

/* Adds a `deviceId` to the devices, if it is valid and new. */
void msp_db_note_device (MspDbSource *self, gint64 device_id);

/* The part with these topics for a `deviceId`, added if need be. */
MspDbPart *msp_db_part (MspDbSource *self, MspTopic topics, gint64 device_id);

void msp_db_part_free (gpointer part);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspDbPart, msp_db_part_free)

/* The part with a device's tasks; that of the first device for any other id. */
MspDbPart *msp_db_timeline (MspDbSource *self, gint64 device_id);

MspTextId msp_db_text (MspDbPart *part, gint64 string_id, MspDbStyle style);

/* An enum table. Early schemas have none, and keep those words in the string table. */
MspNames *msp_db_read_enum (const MspDbSource *self, const char *table);
MspSlice msp_db_enum_word (const MspDbSource *self, const MspNames *words, gint64 id);

/* An end before the start is left for the core to report. */
static inline gint64
msp_db_duration (gint64 start_ns, gint64 end_ns)
{
  gint64 dur_ns = 0;

  if (start_ns == MSP_NULL_I64 || end_ns == MSP_NULL_I64)
    return MSP_NULL_I64;
  return __builtin_sub_overflow (end_ns, start_ns, &dur_ns) ? G_MAXINT64 : dur_ns;
}

/* A `globalTid` has the process in its upper half. */
static inline gint64
msp_db_thread (gint64 global_tid)
{
  return global_tid != MSP_NULL_I64 ? global_tid & G_MAXUINT32 : MSP_NULL_I64;
}

/* The stages of reading, in order. */
void msp_db_read_tasks (MspDbSource *self);
void msp_db_read_host (MspDbSource *self);
void msp_db_read_memory (MspDbSource *self);
void msp_db_read_series (MspDbSource *self);
void msp_db_read_metadata (MspDbSource *self);

/* Instead of the host's events. FALSE if the kernels' steps cannot be told without those. */
gboolean msp_db_read_launch_times (MspDbSource *self, MspDraft *draft);

/* From a `callchainId` to the text of that stack in @part. */
MspRowMap *msp_db_read_stacks (const MspDbSource *self, MspDbPart *part);
