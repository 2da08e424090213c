/* Several files each name a group in their own way; these make one row of it. */
#pragma once

#include "core/model/draft.h"

/* The row with this hash, or with the hash of this id string, added if need be. */
gint32 msp_draft_group_by_hash (MspDraft *self, const char *hash);
gint32 msp_draft_group_by_name (MspDraft *self, const char *name);

/* Notes in @same_groups, which starts as the table's row numbers, that two rows are one group.
 * Either may be MSP_NO_ROW. Groups whose hashes differ stay apart. */
void msp_groups_equate (const MspDraft *self, gint32 *same_groups, gint32 a, gint32 b);

void msp_groups_merge (MspDraft *self, gint32 *same_groups);
