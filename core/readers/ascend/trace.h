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
  gint32 device;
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
  MSP_N_FLOW_KINDS,
} MspFlowKind;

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
} MspTrace;

/* trace-lanes.c */
MspTraceProcess *msp_trace_process (MspTrace *self, const MspTraceEvent *event);
gint32 msp_trace_lane (MspTrace *self, const MspTraceEvent *event);
void msp_trace_add_naming (MspTrace *self, const MspTraceEvent *event);
gint32 msp_trace_find_device (const MspTrace *self);

/* trace-host.c; FALSE if the category is none of a framework's. */
gboolean msp_trace_add_framework_event (MspTrace *self, const MspTraceEvent *event);
void msp_trace_add_runtime_call (MspTrace *self, const MspTraceEvent *event);

/* trace-device.c */
void msp_trace_add_device_task (MspTrace *self, const MspTraceEvent *event);

/* trace-communication.c */
void msp_trace_add_communication (MspTrace *self, const MspTraceEvent *event);
void msp_trace_link_communication (MspTrace *self);

/* trace-counters.c */
void msp_trace_add_counter (MspTrace *self, const MspTraceEvent *event);
void msp_trace_name_series (MspTrace *self);

/* trace-flows.c */
GArray *msp_trace_flow_points_new (void);
void msp_trace_add_flow (MspTrace *self, const MspTraceEvent *event);
void msp_trace_link_flows (MspTrace *self);
