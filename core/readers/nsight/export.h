/* The parts of the Nsight Systems reader. Times count in nanoseconds from the session's start. */
#pragma once

#include "core/model/row-map.h"
#include "core/readers/database-names.h"
#include "core/readers/gpu/gpu.h"

typedef struct {
  gint64 id; /* what `globalPid` and `globalTid` share */
  MspGpuProcess events;
  gboolean has_launches;
} MspNsightProcess;

typedef struct {
  MspReading *reading;
  MspDatabase *database;
  gint64 base_ns;
  MspNames *strings;

  GPtrArray *processes;
  MspRowMap *processes_by_id;
  gboolean admits_processes; /* once those with device work are known, the others are left out */
} MspNsightExport;

/* The process of a `globalPid` or `globalTid`; NULL if it is left out. */
MspNsightProcess *msp_nsight_process (MspNsightExport *self, gint64 global_id);

static inline MspTextId
msp_nsight_intern (MspDraft *draft, MspSlice text)
{
  return text.data != NULL ? msp_string_pool_add (draft->strings, text.data, text.length)
                           : MSP_NULL_TEXT;
}

/* Every table of events is scanned with these columns first. */
enum {
  MSP_NSIGHT_START,
  MSP_NSIGHT_END,
  MSP_NSIGHT_OWNER,
  MSP_NSIGHT_OWN_COLUMNS,
};

#define MSP_NSIGHT_SCAN(self, table, ...)                                                          \
  MSP_SCAN ((self)->database, table, "start", "end", "globalPid|globalTid", __VA_ARGS__)

gint64 msp_nsight_start_ns (const MspNsightExport *self, const MspScan *scan);
gint64 msp_nsight_dur_ns (const MspScan *scan);

/* device.c */
void msp_nsight_read_device_work (MspNsightExport *self);

/* host.c */
void msp_nsight_read_calls (MspNsightExport *self);
MspHostEventRow *msp_nsight_add_host_event (const MspNsightExport *self, MspDraft *draft,
                                            const MspScan *scan, guint8 kind, MspSlice name);
gint64 msp_nsight_thread (const MspScan *scan);

/* nvtx.c */
void msp_nsight_read_nvtx (MspNsightExport *self);
