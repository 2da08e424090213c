/* Opens a plugin and reads its descriptors. If that fails, the worker declines the file and ends.
 */
#pragma once

#include <glib.h>
#include <msprof/plugin.h>

/* The file's MspAnalyzer items, in this host's layout. The file stays open. */
GArray *msp_plugin_file_open (const char *path);

/* A floating list of MSP_WIRE_ANALYZER. */
GVariant *msp_plugin_file_describe (const GArray *analyzers);
