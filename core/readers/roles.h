/* Which of the profiles that were read are analysed, and as what. */
#pragma once

#include "core/readers/captures.h"
#include "core/readers/load.h"

/* The inputs, or the baseline. */
typedef struct {
  const char *const *inputs;
  const MspLoadOptions *options;
  MspRole role;
  gboolean offers_previous; /* the capture before the chosen one gets a role too */
} MspSide;

/* Captures are numbered before ranks and steps are chosen, so a number always means the same run.
 * Fails if the choice leaves nothing. */
gboolean msp_give_roles (GArray *sightings, const MspSide *side, MspDiagnostics *diagnostics,
                         GError **error);

/* Copies from @all to @kept what does not concern only profiles that nobody will see. */
void msp_keep_relevant_diagnostics (const GArray *sightings, const MspSide *side,
                                    MspDiagnostics *all, MspDiagnostics *kept);
