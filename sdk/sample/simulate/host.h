/* The host side of one rank: its clocks, its nested scopes and its launch queue. */
#pragma once

#include "sdk/sample/simulate/recording.h"

enum {
  MAX_SCOPES = 16
};

typedef struct {
  Recording *recording; /* NULL when only the times matter */
  Thread thread;        /* main or backward; one waits while the other runs */
  int64_t now_ns;
  int64_t queue_ns; /* when the queue thread has nothing left to launch */
  int scopes[MAX_SCOPES];
  int depth;
  GString *scratch;
} Host;

/* A call that the queue thread makes for an operator. */
typedef struct {
  const char *api;
  int64_t compile_ns;
  int64_t logging_ns;
  double pace; /* jitter, as a factor */
} Launch;

/* Opens a scope and returns its event, or NO_EVENT when not recording. */
int host_enter (Host *self, HostKind kind, const char *name, int number);
void host_leave (Host *self);

/* Spends @duration_ns in an event of its own. */
void host_spend (Host *self, HostKind kind, const char *name, int64_t duration_ns);

/* Queues @task from within its operator; returns when the device can start it at the earliest. */
int64_t host_launch (Host *self, const Launch *launch, Task *task);

/* Empties the queue, then waits until the device is done at @device_ns. */
void host_synchronize (Host *self, int64_t device_ns);
