/* The mstx ranges of a job that is run with them. */
#pragma once

#include "sdk/sample/write/files.h"

typedef struct {
  char message[192];
  bool is_pass; /* else it describes one communication operation */
  Thread thread;
  int64_t start_ns;
  int64_t end_ns;
  int stream;
  int64_t device_start_ns;
  int64_t device_end_ns;
} Marker;

/* Marker; empty without the option. */
GArray *list_markers (const Profile *profile);
