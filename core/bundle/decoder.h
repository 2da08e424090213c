/* The content of a gzip, xz, zstd or bzip2 stream. */
#pragma once

#include "core/bundle/sniff.h"

typedef struct MspDecoder MspDecoder;

/* Borrows @source. */
MspDecoder *msp_decoder_new (MspPacking packing, MspFlow *source);
void msp_decoder_free (MspDecoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspDecoder, msp_decoder_free)

/* How many bytes of the source it has used. */
guint64 msp_decoder_offset (const MspDecoder *self);

/* An MspPullFunc. It fails with an MSP_HARM, or with the error of the source. */
gssize msp_decoder_pull (gpointer decoder, void *buffer, gsize size_bytes, GError **error);
