#pragma once

#include "sdk/monitor/store.h"

/* Writes a file as mspmon_save () describes. */
MspmonStatus mspmon_save_snapshot (MspmonSnapshot *snapshot, const char *path, MspmonKind kinds,
                                   int64_t rank);
