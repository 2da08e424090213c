/* Checks what mspmon_start () is given. */
#pragma once

#include <msprof/monitor.h>

MspmonStatus mspmon_parse_kinds (const char *list, MspmonKind *kinds);

/* @given may be NULL, or from a newer header. @options gets the defaults filled in. */
MspmonStatus mspmon_complete_options (const MspmonOptions *given, MspmonOptions *options);
