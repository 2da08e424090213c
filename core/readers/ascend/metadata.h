/* The profiler's settings and the job's layout, which text and databases hold as the same JSON. */
#pragma once

#include "core/parse/json.h"
#include "core/readers/reader.h"

/* Takes in one top-level entry of profiler_metadata.json: `ENV_VARIABLES`, `distributed_args`,
 * `parallel_group_info`, or one that the user added. */
void msp_ascend_add_metadata (MspFragment *fragment, const char *key, MspJson *json,
                              const MspJsonNode *node);
