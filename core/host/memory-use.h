/* A process's private memory. The model is a shared mapping, so it counts in neither figure. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
  guint64 resident_bytes;
  guint64 allocated_bytes; /* writable address space, touched or not */
} MspMemoryUse;

/* Zeros if the process has ended. */
MspMemoryUse msp_memory_use (pid_t pid);
