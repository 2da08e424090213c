/* All that an analyzer emitted as one flat list of values, to be compared with another run's. */
#pragma once

#include "core/host/results.h"

typedef struct MspValues MspValues;

MspValues *msp_values_new (const MspOutcome *outcome);
void msp_values_free (MspValues *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspValues, msp_values_free)

/* The first difference, as `place: value / place: value`; NULL if there is none. */
char *msp_values_find_difference (const MspValues *self, const MspValues *other);

/* The first number that only arithmetic on an integer null explains, as `place: value`; else NULL.
 * @sound, from the same profiles without nulls, tells which sizes are natural. */
char *msp_values_find_null_trace (const MspValues *self, const MspValues *sound);
