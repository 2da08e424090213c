/* Archives are told by their first bytes, since names are changed freely on the way to us. */
#pragma once

#include <glib.h>

#define MSP_SNIFF_BYTES 512

gboolean msp_looks_like_archive (const char *head, gsize length);
