/* The line of the user's own code behind an event. */
#pragma once

#include "study.h"

/* The innermost frame outside the libraries, such as `train.py(354): main`. NULL if no stacks were
 * recorded or @event_row is MSP_NO_ROW. */
const char *source_of_event (const Study *study, int32_t event_row);
const char *source_of_kernel (const Study *study, int32_t kernel_row);
