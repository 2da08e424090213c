/* Loading for `import`: every chosen profile is kept, and nothing is settled that more inputs could
 * later change. */
#pragma once

#include "core/readers/roles.h"

#include <stdio.h>

/* Ranks that are assumed depend on which devices are seen together. With @fixes_ranks they are
 * saved as assumed now; otherwise as unknown, to be assumed again. */
MspSaving *msp_saving_new (gboolean fixes_ranks);
void msp_saving_free (MspSaving *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSaving, msp_saving_free)

/* Stands for msp_give_roles () and msp_keep_relevant_diagnostics (). The model is then good only
 * for the call below. */
gboolean msp_saving_choose (MspSaving *self, GArray *sightings, const MspSide *side,
                            MspDiagnostics *of_reading, MspDiagnostics *kept, GError **error);

guint msp_saving_capture_count (const MspSaving *self);

/* @model is the one that was loaded with @options, or its redacted copy. The caller checks @stream
 * for errors. */
void msp_saving_write (const MspLoadOptions *options, const MspModel *model,
                       const char *const *origins, MspDiagnostics *diagnostics, FILE *stream);
