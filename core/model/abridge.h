/* Every rank lists all members of its groups, which for a job is ranks times ranks rows. */
#pragma once

#include "core/model/draft.h"

/* Sets `first_rank` and `rank_stride` of each large group whose members are evenly spaced, and
 * keeps of those only the two ends, @rank, and the ones that a task or link names. */
void msp_abridge_group_members (MspDraft *self, gint32 rank);
