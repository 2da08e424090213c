/* Whether the index at the end of a zip or 7z is there. libarchive does not say, and takes the
 * index of a zip stored inside a cut one for the outer's. */
#pragma once

#include "core/bundle/sniff.h"

typedef enum {
  MSP_ENDING_WHOLE,
  MSP_ENDING_MISSING,
  MSP_ENDING_OF_VOLUMES, /* this is the last part of a split archive */
} MspEnding;

MspEnding msp_ending_of (int descriptor, MspPacking packing);

guint64 msp_descriptor_size_bytes (int descriptor);
