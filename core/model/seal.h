/* Turns a draft's rows into a block's columns. */
#pragma once

#include "core/model/block-layout.h"
#include "core/model/draft.h"

/* The header of the block that @draft will become, which tells its size. */
void msp_seal_plan (const MspDraft *draft, MspBlock *header);

/* Writes the block at @offset of @file, freeing each table as it goes. Sets errno on failure. */
gboolean msp_seal_write (MspDraft *draft, const MspBlock *header, int file, guint64 offset);
