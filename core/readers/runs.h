/* Tells which profiles were recorded together. */
#pragma once

#include "core/readers/captures.h"

/* Ranks of one run start recording within seconds of each other, and hosts' clocks rarely differ
 * by more than this. */
#define MSP_SAME_RUN_GAP_NS (G_GINT64_CONSTANT (120) * 1000000000)

/* Sorts @sightings by time, numbers their captures from 0, and returns how many there are. */
gint32 msp_number_captures (GArray *sightings);
