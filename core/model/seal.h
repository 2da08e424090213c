/* Turns a draft's rows into a block's columns. */
#pragma once

#include "core/model/block-layout.h"
#include "core/model/draft.h"

/* The header of the block that @draft will become, which tells its size. */
void msp_seal_plan (const MspDraft *draft, MspBlock *header);

/* Writes the block, freeing each table as it goes. Sets errno on failure, as those below do. */
gboolean msp_seal_write (MspDraft *draft, const MspBlock *header, const MspBlockPlace *place);

/* For columns that come from elsewhere. Completes a header that has only its row counts and says
 * which columns have values; those are then written at their offsets, and all the rest last. */
void msp_seal_lay_out (MspBlock *header, const MspStringPool *strings);
gboolean msp_seal_write_at (const MspBlockPlace *place, guint64 offset, const void *data,
                            gsize size_bytes);
/* Optional: makes it cheaper to write this part of the block. */
void msp_seal_allocate (const MspBlockPlace *place, const MspBlock *header, guint64 offset,
                        guint64 end_offset);
gboolean msp_seal_finish (const MspBlockPlace *place, const MspBlock *header,
                          const MspStringPool *strings);
