/* Tells the user of profiles that an analyzer passed over. */
#pragma once

#include "core/host/host.h"

/* NULL if the profile has every table that @analyzer needs. Else a skipped call, whose notes say
 * what to collect. */
MspOutcome *msp_skip_for_missing_data (const MspAnalyzerInfo *analyzer, const MspModel *model,
                                       guint profile_index, const MspCatalogue *catalogue);

/* Turns the reason of a skipped map into a note, unless the call has one already. */
void msp_note_skipped_profile (MspOutcome *call, const MspProfile *profile,
                               const MspCatalogue *catalogue);
