/* The parts of the reader of trace_view.json and msprof_*.json. */
#pragma once

#include "core/model/row-map.h"
#include "core/readers/ascend/ascend.h"
#include "core/readers/ascend/values.h"
#include "core/readers/trace-event.h"

typedef enum {
  MSP_PROCESS_UNNAMED, /* its name may still follow */
  MSP_PROCESS_FRAMEWORK,
  MSP_PROCESS_CANN,
  MSP_PROCESS_HARDWARE,
  MSP_PROCESS_COMMUNICATION,
  MSP_PROCESS_GC,
  MSP_PROCESS_OS,
  MSP_PROCESS_OTHER, /* derived lanes and counters */
} MspProcessKind;

typedef struct {
  gint64 pid;
  MspProcessKind kind;
  MspTextId name;
  gint32 device;   /* from its label */
  gboolean is_npu; /* also where the label has no number */
} MspTraceProcess;

/* A thread of the communication process: a group's operations, or one of its planes. */
typedef struct {
  gint64 pid;
  gint64 tid;
  gint64 sort_index;
  MspTextId name;
} MspTraceLane;

typedef enum {
  MSP_FLOW_OP_TO_DEVICE,
  MSP_FLOW_LAUNCH_TO_DEVICE,
  MSP_FLOW_FORWARD_TO_BACKWARD,
  MSP_FLOW_MARKER_TO_DEVICE,
  MSP_N_FLOW_KINDS,
} MspFlowKind;

#define MSP_N_OWNED_TABLES 5

typedef struct {
  MspReading *reading;
  MspDraft *draft;

  GArray *processes;
  MspRowMap *processes_by_pid;
  GArray *lanes;
  MspRowMap *lanes_by_id;
  GArray *operation_lanes; /* the lane of each row of `collectives` */
  GArray *task_lanes;      /* and of `collective_tasks` */

  GArray *flow_starts[MSP_N_FLOW_KINDS];
  GArray *flow_ends[MSP_N_FLOW_KINDS];

  MspStringPool *raw_lists; /* stacks and shapes as written, so that each is unescaped once */
  GArray *lists;            /* the draft's text for each of those */

  MspRowMap *series_by_key;
  GArray *series_processes; /* the process of each row of `counter_series` */
  GArray *undecided;        /* slices of processes whose name was not yet known */

  GArray *owners[MSP_N_OWNED_TABLES]; /* the process of each row that is a device's */
} MspTrace;

/* trace-lanes.c */
MspTraceProcess *msp_trace_process (MspTrace *self, const MspTraceEvent *event);
gint32 msp_trace_lane (MspTrace *self, const MspTraceEvent *event);
void msp_trace_add_naming (MspTrace *self, const MspTraceEvent *event);
gint32 msp_trace_find_device (const MspTrace *self);
/* In a timeline of several devices; null for a process of the host. */
gint32 msp_trace_device_of_process (const MspTraceProcess *process);

/* trace-split.c; noting gives the rows added since the last call to @process. */
void msp_trace_note_owner (MspTrace *self, const MspTraceProcess *process);
GArray *msp_trace_list_devices (const MspTrace *self);
MspDraft *msp_trace_copy_device (const MspTrace *self, gint32 device);

/* trace-markers.c; FALSE if the event is of another kind. */
gboolean msp_trace_add_marker (MspTrace *self, const MspTraceEvent *event);
gboolean msp_trace_add_iteration (MspTrace *self, const MspTraceEvent *event);

/* trace-host.c; FALSE if the category is none of a framework's. */
gboolean msp_trace_add_framework_event (MspTrace *self, const MspTraceEvent *event);
void msp_trace_add_runtime_call (MspTrace *self, const MspTraceEvent *event);

/* trace-device.c */
void msp_trace_add_device_task (MspTrace *self, const MspTraceEvent *event);
void msp_trace_drop_plane_repeats (MspDraft *draft);

/* trace-communication.c */
void msp_trace_add_communication (MspTrace *self, const MspTraceEvent *event);
void msp_trace_link_communication (MspTrace *self);

/* trace-counters.c */
void msp_trace_add_counter (MspTrace *self, const MspTraceEvent *event);
void msp_trace_name_series (MspTrace *self);

/* trace-flows.c */
GArray *msp_trace_flow_points_new (void);
void msp_trace_add_flow (MspTrace *self, const MspTraceEvent *event);
void msp_trace_link_flows (const MspTrace *self, MspDraft *draft);
