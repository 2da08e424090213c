/* Where the product's own files are. They are found from the running executable, so a build tree
 * works without any environment and an installed prefix may be moved. */
#pragma once

#include <glib.h>

/* Everything returned here lives until the process exits; lists end in NULL. */

/* The folders that directly hold the shipped plugins. */
const char *const *msp_locations_plugin_dirs (void);

/* The shipped configuration, the site's and the user's, of which later ones win.
 * All but the first may be absent. */
const char *const *msp_locations_config_dirs (void);

/* The executable that runs plugins. */
const char *msp_locations_worker (void);
