/* An msprof-host that a test stops at a chosen call, to do it harm. */
#pragma once

#include "tests/faults/shim.h"

#include <glib.h>

typedef enum {
  STREAMS_USUAL,
  STREAMS_TO_CLOSED_PIPE, /* stdout and stderr */
  STREAMS_CLOSED,
  STREAMS_STDOUT_FULL,
} Streams;

/* All zeros leave the run alone. */
typedef struct {
  ShimKind kind;
  const char *under;
  int at;
  gboolean lacks_tmpfile;
  gboolean is_unprivileged; /* file modes bind it even as root */
  gboolean may_leak;
  guint max_descriptors;
  guint64 max_memory_bytes; /* of address space, unless sanitized; also caps processor time */
  Streams streams;
  const char *temp_dir;
} Trap;

typedef struct {
  GPid pid; /* also of its process group */
  int socket;
  int err_pipe;
  GString *err;
  int call_count;
  double cpu_s;
  long peak_kib;
  int exit_status; /* 128 + the signal, if one ended it */
} Victim;

Victim *victim_start (const char *const *arguments, Trap trap);
void victim_free (Victim *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Victim, victim_free)

/* These fail the test if it ends instead. */
void victim_await_call (Victim *self);
void victim_await_text (Victim *self, const char *text);

void victim_resume (Victim *self, ShimOrder order);

/* Waits for its end, and fails the test unless that has @exit_status. -1 allows any. */
void victim_finish (Victim *self, int exit_status);

/* Waits for what the finished victims have orphaned, and counts it. */
guint reap_orphans (void);
