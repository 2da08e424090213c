#pragma once

#include "core/model/store.h"

enum {
  MEMORY_FILE,
  DISK_FILE,
};

typedef struct {
  int descriptor;
  guint64 size_bytes;
  const char *mapping;
} StoreFile;

struct MspStore {
  GMutex lock;
  guint64 memory_budget_bytes;
  StoreFile files[MSP_STORE_N_FILES];
  int fill_descriptor; /* keeps the file on disk writable if it has holes; else -1 */
};

gboolean msp_store_map_files (MspStore *self, GError **error);
