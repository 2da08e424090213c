/* msMonitor's JSON lines. Each function writes one with its newline at @out, which has room for
 * MSPMON_MAX_LINE_BYTES, and returns its end. */
#pragma once

#include "sdk/monitor/store.h"

/* An escaped byte takes six. */
#define MSPMON_MAX_LINE_BYTES (6 * (MSPMON_NAME_BYTES + 4 * MSPMON_LABEL_BYTES) + 512)

/* @record is from the store. */
char *mspmon_jsonl_record (char *out, const MspmonRecord *record);
char *mspmon_jsonl_rank (char *out, int64_t rank, uint64_t device_bits);
char *mspmon_jsonl_dropped (char *out, uint64_t count);
