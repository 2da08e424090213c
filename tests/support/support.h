/* What the test programs share. */
#pragma once

#include <glib.h>

/* A path inside the reference material: MSPROF_SHARED, else `../shared` beside the checkout.
 * If that is absent, marks the test as skipped and returns NULL. */
char *msp_test_shared_path (const char *relative_path);

/* A new, empty folder that is removed when the test ends, unless MSPROF_KEEP_SCRATCH is set. */
const char *msp_test_scratch_dir (void);

void msp_test_remove_tree (const char *path);

/* Writes @contents at @relative_path under @dir, making folders as needed; returns the path. */
char *msp_test_write_file (const char *dir, const char *relative_path, const char *contents);
