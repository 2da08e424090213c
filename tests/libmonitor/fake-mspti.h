/* What a test sees of the double of libmspti.so, and MSPTI's records as it lays them out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  FAKE_MARKER = 1,
  FAKE_KERNEL = 2,
  FAKE_API = 3,
  FAKE_MEMORY = 5,
  FAKE_COMMUNICATION = 9,
  FAKE_ACL_API = 10,
  FAKE_NODE_API = 11,
  FAKE_RUNTIME_API = 12
};

#pragma pack(push, 1)
typedef struct {
  uint32_t kind;
  uint64_t start, end;
  uint32_t device, stream;
  uint64_t correlation;
  const char *type, *name;
  uint32_t padding;
} FakeKernel;

typedef struct {
  uint32_t kind;
  uint64_t start, end;
  uint32_t process, thread;
  uint64_t correlation;
  const char *name;
  uint32_t padding;
} FakeCall;

typedef struct {
  uint32_t kind, flag, source;
  uint64_t time, id;
  uint32_t owner, lane;
  const char *name, *domain;
  uint32_t padding;
} FakeMarker;

typedef struct {
  uint32_t kind, data_type;
  uint64_t count;
  uint32_t device, stream;
  uint64_t start, end;
  const char *algorithm, *name, *group;
  uint64_t correlation;
} FakeCommunication;
#pragma pack(pop)

_Static_assert(sizeof (FakeKernel) == 56 && offsetof (FakeKernel, name) == 44, "kernel");
_Static_assert(sizeof (FakeCall) == 48 && offsetof (FakeCall, name) == 36, "call");
_Static_assert(sizeof (FakeMarker) == 56 && offsetof (FakeMarker, domain) == 44, "marker");
_Static_assert(sizeof (FakeCommunication) == 72 && offsetof (FakeCommunication, group) == 56,
               "communication");

/* Exported as `fake_mspti`. It aborts when a caller breaks one of MSPTI's rules. */
typedef struct {
  /* Buffers a record if its kind is enabled; memory records always are. A buffer that gets full
   * is completed on this thread. */
  void (*emit) (const void *record);
  /* Sets the buffer aside until the next flush, which completes each on a thread of its own. */
  void (*hold_buffer) (void);
  void (*complete_buffer) (void);
  bool (*is_idle) (void); /* no subscriber, enabled kind or buffer */
  uint32_t (*subscribe) (void **handle, void *callback, void *data);
  uint32_t (*unsubscribe) (void *handle);
  uint32_t enable_result; /* these two are for tests to set */
  uint32_t flush_result;
  char disabled_domain[32];
} FakeMspti;
