/* Where the damage that the bundle finds meets what the readers made of it. */
#pragma once

#include "core/readers/reader.h"

/* Ends the reading of a file, and moves its diagnostics to @all. If its container failed, the walk
 * says so once: the reader's echoes are dropped, and so is data that cannot be trusted. */
void msp_damage_settle (MspReading *reading, MspDiagnostics *all);

/* Sets @error to the first damage in @inputs whose code matches the pattern @codes, as the reason
 * why nothing could be loaded. FALSE if there is none. */
gboolean msp_damage_explain (MspDiagnostics *diagnostics, const char *const *inputs,
                             const char *codes, GError **error);

/* Of what a pass over the inputs has noted, keeps that files changed, which the next cannot see. */
void msp_damage_keep_changes (MspDiagnostics *kept, MspDiagnostics *of_pass);
