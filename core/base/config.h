/* The configuration: named sections, each a JSON object. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct MspConfig MspConfig;

/* Merges `<section>.json` of each of @dirs (NULL-terminated), then @file, whose top-level keys are
 * sections and which may be NULL. Objects merge key by key; any other value replaces the earlier
 * one. Fails with MSP_ERROR_USAGE. */
MspConfig *msp_config_load (const char *const *dirs, const char *file, GError **error);
void msp_config_free (MspConfig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspConfig, msp_config_free)

/* Borrowed. An object whose members are the sections. */
JsonNode *msp_config_root (const MspConfig *self);

/* Borrowed; NULL if there is no such section. */
JsonObject *msp_config_section (const MspConfig *self, const char *section);

/* Reads a file that holds one JSON object. Fails with MSP_ERROR_USAGE, naming file and position. */
JsonObject *msp_config_read_object (const char *path, GError **error);

/* The paths of the `*.json` files in @dir, sorted; none if it is absent. */
GPtrArray *msp_config_list_files (const char *dir);
