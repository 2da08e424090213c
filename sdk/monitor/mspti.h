/* The subscription to CANN's libmspti.so, which is loaded at run time. */
#pragma once

#include <msprof/monitor.h>

/* @path is as in MspmonOptions. For markers alone, an MSPTI that was not named is used only if the
 * job has loaded it and it is free. On failure nothing stays subscribed. */
MspmonStatus mspmon_mspti_start (const char *path, MspmonKind kinds);

/* These two put what MSPTI holds into the store, and do nothing without a subscription. */
MspmonStatus mspmon_mspti_flush (void);
MspmonStatus mspmon_mspti_stop (void);

/* The kinds of the last start that succeeded. */
MspmonKind mspmon_mspti_kinds (void);

void mspmon_mspti_reset_in_child (void);
