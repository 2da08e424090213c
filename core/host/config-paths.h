/* Dotted paths into a section of the configuration. A member's own name may hold dots too. */
#pragma once

#include <json-glib/json-glib.h>

/* Borrowed; NULL if there is none. */
JsonNode *msp_config_path_get (JsonObject *object, const char *path);

/* Takes over @value, making objects on the way as needed. */
void msp_config_path_set (JsonObject *object, const char *path, JsonNode *value);

/* The member @name, which first becomes an empty object if it is no object. */
JsonObject *msp_config_ensure_object (JsonObject *object, const char *name);

/* The paths of all values that are not objects. */
GPtrArray *msp_config_leaf_paths (JsonObject *object);

/* @node may be NULL. */
gboolean msp_json_holds (JsonNode *node, GType type);
gboolean msp_json_is_number (JsonNode *node);
