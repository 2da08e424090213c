/* Reads MSPTI's packed activity records. */
#pragma once

#include <msprof/monitor.h>
#include <stdbool.h>
#include <stddef.h>

/* MSPTI's number for one MSPMON_KIND_*. */
uint32_t mspmon_mspti_kind (MspmonKind kind);

/* Stores the record at @bytes if it is of one of @kinds. Its buffer has @room bytes from there. */
void mspmon_mspti_record_take (const uint8_t *bytes, size_t room, MspmonKind kinds,
                               bool has_domains);
