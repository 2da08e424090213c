/* One msMonitor record, from a file or from a job that is still running. */
#pragma once

#include "core/model/draft.h"
#include "core/parse/json.h"

typedef enum {
  MSP_RECORD_KERNEL,
  MSP_RECORD_COMMUNICATION,
  MSP_RECORD_MARKER,
  MSP_RECORD_API,
  MSP_RECORD_ACL_API,
  MSP_RECORD_NODE_API,
  MSP_RECORD_RUNTIME_API,
  MSP_N_ACTIVITY_KINDS,
  /* Lines about the process, whose other members the caller looks up. */
  MSP_RECORD_RANK_MAP = MSP_N_ACTIVITY_KINDS,
  MSP_RECORD_GROUPS,
  MSP_RECORD_DROPPED,
  MSP_RECORD_UNKNOWN,
} MspRecordKind;

/* As the member `kind` spells it. */
const char *msp_record_kind_name (MspRecordKind kind);
MspRecordKind msp_record_kind_find (MspSlice name);

/* Its texts are borrowed from whatever it was made from. */
typedef struct {
  MspRecordKind kind;
  MspSlice name;
  gint64 start_ns;
  gint64 dur_ns;
  gint64 id; /* a marker's own, else the correlation id */
  gint64 process;
  gint64 thread;
  gint32 device; /* null for what happened on the host */
  gint32 stream;
  MspSlice task_type;
  MspSlice domain;
  MspSlice group;
  MspSlice data_type;
  MspSlice algorithm;
  gint64 element_count;
} MspMonitorRecord;

MspMonitorRecord msp_monitor_record_from_json (MspJson *json, const MspJsonNode *line);

/* FALSE if it is no activity. The two sides of a marker stay two rows, to be joined by
 * msp_reconcile_markers (). */
gboolean msp_monitor_record_add (const MspMonitorRecord *self, MspDraft *draft);
