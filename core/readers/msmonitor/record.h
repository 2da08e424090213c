/* One msMonitor record, from a file or from a job that is still running. */
#pragma once

#include "core/model/draft.h"
#include "core/parse/json.h"

/* Its texts are borrowed from whatever it was made from. */
typedef struct {
  MspSlice kind; /* `Kernel`, `Communication`, `Marker`, `API`, `AclAPI`, `NodeAPI`, `RuntimeAPI` */
  MspSlice name;
  gint64 start_ns;
  gint64 dur_ns;
  gint64 id; /* a marker's own, else the correlation id */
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

/* FALSE if the kind is unknown. The two sides of a marker stay two rows, to be joined by
 * msp_reconcile_markers (). */
gboolean msp_monitor_record_add (const MspMonitorRecord *self, MspDraft *draft);
