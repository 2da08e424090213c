#pragma once

#include <msprof/monitor.h>

/* Sets what mspmon_error () gives this thread, and returns @status. */
MspmonStatus mspmon_fail (MspmonStatus status, const char *format, ...)
    __attribute__ ((format (printf, 2, 3)));
