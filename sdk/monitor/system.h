/* What several parts need of the operating system. */
#pragma once

#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

/* Zeroed memory that costs only as it is touched, or NULL. A fork does not inherit it, so workers
 * hold no copy and the job takes no page faults for their sake. */
static inline void *
mspmon_map (size_t bytes)
{
  void *memory = mmap (NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (memory == MAP_FAILED)
    return NULL;
  madvise (memory, bytes, MADV_DONTFORK);
  return memory;
}

static inline int64_t
mspmon_clock_ns (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
