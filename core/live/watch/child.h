/* Work done in a forked copy of this process, which must have no threads. Whatever a capture does
 * to the reader, and whatever memory it takes, ends with that copy. */
#pragma once

#include <glib.h>

typedef struct MspChild MspChild;

/* Runs in the child. @result is zeroed, and shared with the parent. */
typedef void (*MspChildFunc) (gpointer result, gconstpointer data);

/* Fails with MSP_ERROR_LIMIT. The child dies with its parent. */
MspChild *msp_child_start (MspChildFunc work, gconstpointer data, gsize result_bytes,
                           GError **error);

/* Waits for it and frees it. If the work ran to its end, fills @result and returns NULL; else
 * returns what ended it. A stop request ends it at once. */
const char *msp_child_finish (MspChild *self, gpointer result);
