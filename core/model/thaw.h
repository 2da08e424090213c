/* From a sealed block back to a draft. */
#pragma once

#include "core/model/block.h"
#include "core/model/draft.h"

typedef const char *(*MspRewriteFunc) (gconstpointer data, const char *text);

/* Each text passes through @rewrite, unless that is NULL. */
MspDraft *msp_draft_from_block (const MspBlock *block, MspRewriteFunc rewrite, gconstpointer data);
