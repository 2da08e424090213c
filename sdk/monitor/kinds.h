/* The kinds of record, as msMonitor names them. */
#pragma once

#include <msprof/monitor.h>
#include <stddef.h>

#define MSPMON_KIND_COUNT 7

/* @kind is one MSPMON_KIND_*. */
const char *mspmon_kind_name (MspmonKind kind);

/* 0 if there is none of that name. */
MspmonKind mspmon_kind_from_name (const char *name, size_t length);
