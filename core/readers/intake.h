/* Reads inputs into sealed profiles that have no capture or role yet. */
#pragma once

#include "core/readers/captures.h"
#include "core/readers/load.h"

/* Returns an MspSighting for each profile added to @model. Fails if an input yields none. */
GArray *msp_intake (const char *const *inputs, const MspLoadOptions *options, MspModel *model,
                    MspDiagnostics *diagnostics, GError **error);
