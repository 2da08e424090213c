/* The part of JSON Schema that report.schema.json uses; GLib's stack has no validator. */
#pragma once

#include <json-glib/json-glib.h>

/* The key at which @value breaks @schema, or NULL. Unlike the standard, it also refuses a key that
 * the schema does not describe, so that the schema stays complete. */
const char *find_schema_violation (JsonObject *schema, JsonNode *value);
