/* The entries of a section, tested and ranked. */
#pragma once

#include "noise.h"

typedef MSP_VEC (Change) Changes;

/* Real changes come first, and then the larger. A @direction above or below 0 puts the changes
 * that go that way before all others. */
Changes list_changes (const Figures *figures, Section section, double direction);

/* As the tables spell it; NULL if unknown. */
const char *change_kind_name (ChangeKind kind);
