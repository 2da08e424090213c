/* What the benchmark needs to know about an input, found without the product's help. */
#pragma once

#include <glib.h>

typedef enum {
  MSP_PACKING_NONE, /* a folder or a plain file */
  MSP_PACKING_ZIP,
  MSP_PACKING_TAR,
} MspPacking;

MspPacking msp_input_packing (const char *path);

/* The files under a folder, or the file itself. */
GPtrArray *msp_input_files (const char *path);

/* The size of all its files, with archives and compressed files counted unpacked. */
guint64 msp_input_bytes (const char *path);
