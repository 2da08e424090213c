/* A GInputStream over a function. */
#pragma once

#include <gio/gio.h>

/* Returns the bytes read, 0 at the end, or -1 with @error set. */
typedef gssize (*MspPullFunc) (gpointer data, void *buffer, gsize size_bytes, GError **error);

GInputStream *msp_pull_stream_new (MspPullFunc pull, gpointer data);
