/* The hidden files that outputs are written to before they get their names. One thread only. */
#pragma once

#include <glib.h>

/* Makes an empty one in @dir, which a signal that ends the process removes. Sets errno on NULL. */
char *msp_scratch_create (const char *dir);

/* For a program that catches such a signal itself. Safe in its handler. */
void msp_scratch_remove_all (void);

/* Removes those that processes which were killed outright have left in @dir. */
void msp_scratch_sweep (const char *dir);
