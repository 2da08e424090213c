/* The model's `peer_waits`, by operation. */
#pragma once

#include "inquiry.h"

typedef struct {
  int32_t local_rank;
  int32_t rank;      /* or null */
  int64_t offset_ns; /* from the operation's start */
  int64_t dur_ns;
} PeerWait;

typedef struct {
  PeerWait *items;
  size_t *first; /* for each operation, and one more */
} PeerWaits;

PeerWaits peer_waits_read (const Inquiry *inquiry);
