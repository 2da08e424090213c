/* A stream copied to a private file without a name, for readers that must seek. */
#pragma once

#include <gio/gio.h>

typedef struct {
  int descriptor;
  char *path; /* by which this process can open it again */
} MspSpool;

/* NULL with MSP_ERROR_OUTPUT if the copy could not be made. If only @stream fails, the result holds
 * what came before, and @error is set too. */
MspSpool *msp_spool_new (GInputStream *stream, GError **error);
void msp_spool_free (MspSpool *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSpool, msp_spool_free)
