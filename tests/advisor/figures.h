/* The figures in a row of the reference material, written as `name=value name=value`. */
#pragma once

#include <glib.h>

/* The first value of that name, or NULL. */
char *find_figure (const char *figures, const char *name);

/* Fails the test if there is none. */
double figure_number (const char *figures, const char *name);
