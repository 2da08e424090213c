/* The flat JSON objects that frameworks put in mstx messages and metadata. */
#pragma once

#include <msprof/sdk.h>

/* The text or number under @key, or NULL. Some versions escape the quotes, as in `{\"count\": 4}`,
 * which no JSON parser takes. */
const char *message_field (MspRun *run, const char *message, const char *key);

/* The same as a count; null if it is none. */
int64_t message_count (MspRun *run, const char *message, const char *key);
