/* The parts of the Kineto reader. */
#pragma once

#include "core/model/row-map.h"
#include "core/readers/gpu/gpu.h"
#include "core/readers/small-json.h"
#include "core/readers/trace-event.h"

/* One `[memory]` event. */
typedef struct {
  gint64 time_ns;
  gint64 bytes; /* negative for a release */
  gint64 address;
  gint64 allocated_bytes;
  gint64 reserved_bytes;
  gint32 device; /* null for the host's memory */
} MspKinetoMemoryEvent;

typedef struct {
  MspReading *reading;
  MspGpuProcess process;
  JsonNode *header; /* the top-level members that describe the run */
  GString *scratch;

  MspStringPool *raw_stacks; /* as written, so that each is unescaped once */
  GArray *stacks;            /* the draft's text for each of those */
  GArray *backward_ops;      /* rows of `host_events` */
  GArray *flow_starts;
  GArray *flow_ends;
  GArray *memory_events;
  MspRowMap *groups_by_name;

  gboolean has_shapes;
  gboolean has_stacks;
  gboolean has_hip_calls;
  gboolean uses_device; /* whether or not its kernels were recorded */
  gint64 unknown_count;
  char *first_unknown_name;
} MspKinetoTrace;

/* host.c */
void msp_kineto_add_op (MspKinetoTrace *self, const MspTraceEvent *event);
void msp_kineto_add_frame (MspKinetoTrace *self, const MspTraceEvent *event);
void msp_kineto_add_runtime_call (MspKinetoTrace *self, const MspTraceEvent *event);

/* autograd.c */
GArray *msp_kineto_flow_points_new (void);
void msp_kineto_add_autograd_flow (MspKinetoTrace *self, const MspTraceEvent *event);
void msp_kineto_link_autograd (MspKinetoTrace *self);

/* device.c */
void msp_kineto_add_kernel (MspKinetoTrace *self, const MspTraceEvent *event);
void msp_kineto_add_copy (MspKinetoTrace *self, const MspTraceEvent *event);
void msp_kineto_add_sync (MspKinetoTrace *self, const MspTraceEvent *event);

/* groups.c */
gint32 msp_kineto_group_of_kernel (MspKinetoTrace *self, const MspTraceEvent *event);
void msp_kineto_complete_groups (MspKinetoTrace *self);

/* memory.c; the @count fragments are all of the file's, in device order. */
void msp_kineto_add_memory_event (MspKinetoTrace *self, const MspTraceEvent *event);
void msp_kineto_add_allocations (MspKinetoTrace *self, MspFragment **fragments, guint count);

/* header.c */
void msp_kineto_read_header_member (MspKinetoTrace *self, MspJson *json, MspSlice key);
gint64 msp_kineto_header_integer (const MspKinetoTrace *self, const char *path);
void msp_kineto_describe (const MspKinetoTrace *self, MspFragment *fragment);
