/* What a profiler would see of one rank, in no particular format. Times are true nanoseconds since
 * the job began; the rank's own clock shows @origin_ns more. */
#pragma once

#include "sdk/sample/simulate/collective.h"

typedef enum {
  THREAD_MAIN,
  THREAD_BACKWARD,
  THREAD_QUEUE,
  N_THREADS
} Thread;

typedef enum {
  HOST_OPERATOR,
  HOST_ANNOTATION,
  HOST_NODE, /* the backward counterpart of the operator with the same sequence */
  HOST_FRAME,
  HOST_MODULE,
  HOST_ENQUEUE,
  HOST_DEQUEUE,
  HOST_ACL,
  HOST_LAUNCH, /* Node@launch; named after its kernel */
  HOST_GC,
} HostKind;

enum {
  NO_EVENT = -1,
  COMPUTE_STREAM = 2
};

typedef struct {
  HostKind kind;
  Thread thread;
  int64_t start_ns;
  int64_t end_ns;
  const char *name;
  const char *stack;    /* innermost frame first, one a line; may be NULL */
  const Kernel *kernel; /* whose inputs an operator has; may be NULL */
  int number;           /* an operator's or node's sequence; a module's instance */
  int related;          /* a frame's parent, a dequeue's enqueue, a node's forward operator */
} HostEvent;

typedef enum {
  TASK_KERNEL,
  TASK_COPY,
  TASK_REDUCE,
  TASK_SEND,
  TASK_RECEIVE
} TaskKind;

typedef struct {
  TaskKind kind;
  int step;
  int stream;
  int64_t start_ns;
  int64_t end_ns;
  const char *name;
  int operator_event; /* these three index the host events */
  int enqueue_event;
  int launch_event;

  const Kernel *kernel;
  int mhz;

  int64_t bytes; /* of a copy or communication */
  const Meeting *meeting;
  int member;
  guint first_plane_task;
  guint n_plane_tasks;
} Task;

typedef struct {
  const char *name; /* of the operator */
  int sequence;
  int64_t bytes;
  int64_t start_ns;
  int64_t end_ns;
  int64_t total_at_start; /* bytes allocated just after each */
  int64_t total_at_end;
  bool is_leaked; /* it is never released, so it has no end */
} Allocation;

typedef struct {
  guint allocation;
  bool is_release;
  Thread thread;
  int64_t time_ns;
  int64_t total_bytes;
} MemoryChange;

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  int mhz;
} StepSpan;

typedef struct {
  const Job *job;
  int rank;
  int64_t origin_ns;
  GArray *steps;       /* StepSpan */
  GArray *host_events; /* HostEvent */
  GArray *tasks;       /* Task, in launch order */
  GArray *plane_tasks; /* PlaneTask */
  GArray *allocations; /* Allocation */
  GArray *memory;      /* MemoryChange, in time order */
  int64_t reserved_bytes;
  GStringChunk *strings;

  /* While recording */
  GArray *live; /* guint; the allocations not yet released, oldest first */
  int64_t allocated_bytes;
} Recording;

Recording *recording_new (const Job *job, int rank);
void recording_free (Recording *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Recording, recording_free)

const char *recording_printf (Recording *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

void recording_allocate (Recording *self, Thread thread, Allocation allocation);

/* Releases the newest allocations, back to the first whose sequence is below @sequence. */
void recording_release (Recording *self, Thread thread, int sequence, int64_t time_ns);

static inline HostEvent *
recording_event (const Recording *self, int index)
{
  return &g_array_index (self->host_events, HostEvent, index);
}

static inline bool
task_communicates (const Task *task)
{
  return task->meeting != NULL;
}

/* "allReduce", "send" or "receive". */
const char *task_verb (TaskKind kind);

/* Walks a GArray of @Type with the pointer @item. */
/* NOLINTBEGIN(bugprone-macro-parentheses): @item is a name being declared */
#define SAMPLE_FOREACH(Type, item, array)                                                          \
  for (const Type *item = (const Type *)(void *)(array)->data,                                     \
                  *item##_end = item != NULL ? item + (array)->len : NULL;                         \
       item != item##_end; item++)
/* NOLINTEND(bugprone-macro-parentheses) */
