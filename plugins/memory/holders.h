/* What holds the memory at the peak. */
#pragma once

#include "labels.h"

/* The blocks that share a label. */
typedef struct {
  const char *name; /* NULL for those without one */
  int64_t size_bytes;
  int64_t block_count;
  const Block *largest;
} Holder;

typedef MSP_VEC (Holder) Holders;

/* Largest first. They point into @blocks. */
Holders holders_group (Study *study, const Blocks *blocks, Labeller label);

/* What the allocator held at the peak beyond the traced blocks; null if that is not known. */
int64_t holders_older_bytes (const Study *study);

/* The tables `holders` and `blocks`. */
void holders_report (Study *study);
