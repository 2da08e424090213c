/* Metadata files, as json-glib trees. Any node passed in may be NULL. */
#pragma once

#include "core/parse/json.h"
#include "core/readers/reader.h"

#include <json-glib/json-glib.h>

/* Sets @root to the file's top-level object, or to NULL once the reason has been reported. Our
 * scanner reads it, so it is repaired as a trace is, and fails only on a passed limit. */
gboolean msp_small_json_read (MspReading *reading, JsonNode **root, GError **error);

/* The same without a tree: @visit gets the object as the scanner took it, if there is one. */
typedef void (*MspSmallJsonFunc) (MspJson *json, const MspJsonNode *root, gpointer data);
gboolean msp_small_json_visit (MspReading *reading, MspSmallJsonFunc visit, gpointer data,
                               GError **error);

/* A copy that is valid UTF-8. */
char *msp_small_json_valid_text (MspSlice text);

/* A value that the scanner has just taken, as a tree. */
JsonNode *msp_small_json_from_node (MspJson *json, const MspJsonNode *node);

/* @path is keys and array positions joined by dots. NULL if nothing is there. */
JsonNode *msp_small_json_at (JsonNode *root, const char *path);

/* A string as it is, and any other value as JSON; NULL for null. */
char *msp_small_json_text (JsonNode *node);

/* From a number or a string; null otherwise. */
gint64 msp_small_json_integer (JsonNode *node);

void msp_small_json_to_metadata (MspDraft *draft, const char *name, JsonNode *node);
