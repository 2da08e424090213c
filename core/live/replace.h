/* For files that are replaced again and again while others read them. Only one process may do so,
 * and then one fixed temporary name will do, which takes over what a killed process left. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Errors of the stream are the caller's to notice, so this need not check. */
typedef gboolean (*MspContentFunc) (FILE *stream, gconstpointer data, GError **error);

/* A failure leaves @path as it was. Unless @is_durable, it does not wait for the disk. */
gboolean msp_replace_file (const char *path, gboolean is_durable, MspContentFunc write,
                           gconstpointer data, GError **error);
