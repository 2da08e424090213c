/* Splits each operation into waiting for the last rank and transfer. */
#pragma once

#include "peer-waits.h"

/* Fills in the inquiry from `early_ns` on. Needs `has_slow_link`. */
void attendance_take (Inquiry *self, const PeerWaits *waits);
