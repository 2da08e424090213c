/* One file or folder may hold several processes, each with its own devices. */
#pragma once

#include "core/readers/reader.h"

/* Arrays that borrow the @fragments, one for each process, in their order. */
GPtrArray *msp_group_by_process (const GPtrArray *fragments);
