/* Finds the diagnostic codes that the product's source uses. */
#pragma once

#include <glib.h>

/* The text of each C file of the product, by its path. */
GHashTable *codes_read_sources (const char *root);

/* Each code, with one path of @sources that uses it. A code is a literal such as "area.what" that
 * is passed for a parameter `const char *code`, assigned to `code`, or leads a row of a table whose
 * first member is `code`. */
GHashTable *codes_find_uses (GHashTable *sources);
