#pragma once

#include <glib.h>

/* pwrite () until all is written. FALSE with errno set. */
gboolean msp_write_at (int descriptor, guint64 offset, const void *data, gsize size_bytes);
