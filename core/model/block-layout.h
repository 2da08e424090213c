/* How a block lies in memory. Every position is an offset from its start. */
#pragma once

#include "core/model/block.h"

#define MSP_BLOCK_MAX_COLUMNS 40
#define MSP_BLOCK_ALIGNMENT 8

/* Columns without values take no room of their own: all of one type share a run of nulls. */
typedef struct {
  guint64 row_count;
  guint64 columns_with_values; /* a bit for each column */
  guint64 column_offsets[MSP_BLOCK_MAX_COLUMNS];
} MspBlockTable;

struct MspBlock {
  guint64 size_bytes;
  guint64 string_count;
  guint64 string_offsets_offset;
  guint64 string_bytes_offset;
  MspBlockTable tables[MSP_N_TABLES];
};
