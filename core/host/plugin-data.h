/* What a vendor ships beside `acme.so` in `acme.d/`, which is laid out like the configuration. */
#pragma once

#include "core/base/catalogue.h"
#include "core/host/registry.h"

#include <json-glib/json-glib.h>

/* Adds the settings and texts that @config and @catalogue lack, so that installing a plugin changes
 * nothing that is there. The analyzers of a plugin with a faulty file get a load failure. */
void msp_plugin_data_merge (MspRegistry *registry, JsonObject *config, MspCatalogue *catalogue);

/* Where it would lie; @plugin_path ends in `.so`. */
char *msp_plugin_data_folder (const char *plugin_path);

/* The folders of the plugins that can be used. */
GPtrArray *msp_plugin_data_folders (const MspRegistry *registry);
