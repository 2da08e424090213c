/* Slices of an export hold different rows and a second export the same ones. Their names do not
 * reliably tell which, so the rows themselves are compared. */
#pragma once

#include "core/model/draft.h"

/* Moves the rows of @others, an array of MspDraft from one file each, into @self. A row that an
 * earlier file already had counts once. */
void msp_absorb_without_repeats (MspDraft *self, const GPtrArray *others);
