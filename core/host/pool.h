/* The running workers: waits for their messages, and holds them to their budgets. */
#pragma once

#include "core/host/budget.h"
#include "core/host/process.h"
#include "core/host/protocol.h"
#include "core/host/results.h"

typedef struct MspPool MspPool;
typedef struct MspWorker MspWorker;

/* Why a call came to no proper end: the id of a reason, and its field `detail`. */
typedef struct {
  const char *id;
  MspCell detail;
  const char *backtrace; /* may be NULL */
} MspFault;

#define MSP_FAULT_GARBLED ((MspFault){ "host.garbled" })
#define MSP_FAULT_MISUSE(text) ((MspFault){ "host.misuse", msp_text (text) })
#define MSP_FAULT_DECLINED(text) ((MspFault){ MSP_REASON_DECLINED, msp_text (text) })
#define MSP_REASON_DECLINED "host.declined"

/* @call says where it happened, such as `reduce`. */
void msp_reason_set_fault (MspReason *reason, MspFault fault, const char *call);

/* A message, or with a fault's id set the end of the worker, which must then be stopped.
 * Borrowed until the worker is stopped or the next event is awaited. */
typedef struct {
  MspWorker *worker;
  gpointer user_data;
  MspMessageKind kind;
  GVariant *body;
  MspFault fault;
} MspEvent;

MspPool *msp_pool_new (void);
void msp_pool_free (MspPool *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspPool, msp_pool_free)

/* How many workers may run when the user asks for @jobs, with 0 for one on each processor. */
guint msp_pool_capacity (guint jobs);
guint msp_pool_size (const MspPool *self);

/* The private memory of its workers, when it last looked. */
guint64 msp_pool_resident_bytes (const MspPool *self);

/* A failure to start arrives as an event. */
MspWorker *msp_pool_start (MspPool *self, const MspProcessSpec *spec, gpointer user_data);
void msp_pool_stop (MspPool *self, MspWorker *worker);

/* Blocks. The pool must not be empty. */
MspEvent msp_pool_await (MspPool *self);

/* Restarts its clock. Every worker needs a budget before an event is awaited. */
void msp_worker_set_budget (MspWorker *self, MspBudget budget);

/* @body may be floating or NULL. */
void msp_worker_send (MspWorker *self, MspMessageKind kind, GVariant *body);
