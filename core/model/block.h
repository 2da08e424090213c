/* A sealed profile: one relocatable run of bytes holding typed columns and a string pool. */
#pragma once

#include "core/model/tables.h"

typedef struct MspBlock MspBlock;

/* Where a new block goes. */
typedef struct {
  int file;
  guint64 offset;
  gboolean is_in_memory;
} MspBlockPlace;

/* Writes a whole block. If that fails at @place, it sets errno and leaves @error unset. */
typedef gboolean (*MspBlockWriteFunc) (const MspBlockPlace *place, gpointer data, GError **error);

guint64 msp_block_row_count (const MspBlock *self, MspTableId table);

/* @column is a position in the table's schema. A column without values still reads as nulls. */
MspColumn msp_block_column (const MspBlock *self, MspTableId table, guint column);

/* The values of a column that the schema is known to have. */
const void *msp_block_values (const MspBlock *self, MspTableId table, const char *column);

MspStrings msp_block_strings (const MspBlock *self);

/* A value of the metadata table, or NULL. */
const char *msp_block_metadata (const MspBlock *self, const char *name);
