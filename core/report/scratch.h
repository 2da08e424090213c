/* The files that outputs are written to before they get their names. One thread only. */
#pragma once

#include <glib.h>

/* Opens one without any name, which linkat () can later put on the file system of @dir.
 * -1 if that file system cannot do so, or descriptors are running short. */
int msp_scratch_open_nameless (const char *dir);

/* Makes an empty hidden one in @dir, and adopts it. Sets errno on NULL. */
char *msp_scratch_create (const char *dir);

/* An unused hidden name in @dir, of the kind that a sweep knows. */
char *msp_scratch_invent_path (const char *dir);
gboolean msp_scratch_owns_name (const char *name);

/* Has a signal that ends the process remove this file, or this folder if it is empty. */
void msp_scratch_adopt (const char *path);

/* For a program that catches such a signal itself. Safe in its handler. */
void msp_scratch_remove_all (void);

/* Removes the hidden ones that processes which were killed outright have left in @dir. */
void msp_scratch_sweep (const char *dir);
