/* Containers are told by their first bytes, since names are changed freely on the way to us. */
#pragma once

#include "core/bundle/flow.h"

typedef enum {
  MSP_PACKING_NONE,
  MSP_PACKING_GZIP,
  MSP_PACKING_XZ,
  MSP_PACKING_ZSTD,
  MSP_PACKING_BZIP2,
  MSP_PACKING_TAR,
  MSP_PACKING_ZIP,
  MSP_PACKING_7Z,
  MSP_PACKING_RAR,
  MSP_PACKING_SPLIT,   /* one volume of several */
  MSP_PACKING_FOREIGN, /* a container that we do not read */
} MspPacking;

/* Peeks into @flow. A workbook is not a container. */
MspPacking msp_sniff_packing (MspFlow *flow, const char *path);

static inline gboolean
msp_packing_is_compression (MspPacking packing)
{
  return packing >= MSP_PACKING_GZIP && packing <= MSP_PACKING_BZIP2;
}

/* @path less a `.gz`, `.xz`, `.zst` or `.bz2`. */
char *msp_path_without_compression (const char *path);

/* @path less a `.zip`, `.tar.gz` or the like; NULL if it has no such ending. */
char *msp_path_without_archive (const char *path);
