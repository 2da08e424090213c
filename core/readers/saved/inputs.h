/* The saved models among the inputs. They yield what raw files do, sightings and diagnostics, so
 * captures and roles are settled afterwards for all alike. */
#pragma once

#include "core/readers/load.h"
#include "core/readers/reader.h"

extern const MspReader msp_saved_reader;

/* Any thread may read into it. Borrows its arguments. */
MspSavedInputs *msp_saved_inputs_new (const MspLoadOptions *options, MspModel *model);
void msp_saved_inputs_free (MspSavedInputs *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSavedInputs, msp_saved_inputs_free)

/* Once all is read, adds their profiles to the @sightings of the raw files. */
gboolean msp_saved_inputs_join (MspSavedInputs *self, GArray *sightings,
                                MspDiagnostics *diagnostics, GError **error);
