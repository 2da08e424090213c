/* A profile, or a part of one, while it is being built: growing arrays of rows, and their texts. */
#pragma once

#include "core/base/string-pool.h"
#include "core/model/tables.h"

typedef struct {
  void *data;
  gint32 count;
  gint32 capacity;
} MspRows;

/* The grain of a pass over rows that is shared: enough work to pay for starting a thread. */
#define MSP_SHARED_ROWS 16384

/* Each table is there by id, and by name with its type: `draft->kernels.rows[i]`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument names a member. */
#define MSP_DRAFT_TABLE(ID, name, Type, description)                                               \
  struct {                                                                                         \
    Msp##Type##Row *rows;                                                                          \
    gint32 count;                                                                                  \
    gint32 capacity;                                                                               \
  } name;
/* NOLINTEND(bugprone-macro-parentheses) */
typedef struct {
  MspStringPool *strings;
  union {
    MspRows tables[MSP_N_TABLES];
    struct {
      MSP_STORED_TABLES (MSP_DRAFT_TABLE)
    };
  };
} MspDraft;
#undef MSP_DRAFT_TABLE

MspDraft *msp_draft_new (void);
void msp_draft_free (MspDraft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspDraft, msp_draft_free)

/* Appends a row of nulls, which stays in place until the table next changes. */
void *msp_draft_add_row (MspDraft *self, MspTableId table);

/* The same with a type: msp_draft_add_to_kernels (draft) gives an MspKernelRow. */
#define MSP_DRAFT_ADDER(ID, name, Type, description)                                               \
  static inline Msp##Type##Row *msp_draft_add_to_##name (MspDraft *self)                           \
  {                                                                                                \
    return msp_draft_add_row (self, MSP_TABLE_##ID);                                               \
  }
MSP_STORED_TABLES (MSP_DRAFT_ADDER)
#undef MSP_DRAFT_ADDER

static inline MspTextId
msp_draft_intern (MspDraft *self, const char *text)
{
  return msp_string_pool_add_string (self->strings, text);
}

/* Valid until the next text is interned. */
static inline const char *
msp_draft_text (const MspDraft *self, MspTextId id)
{
  return msp_string_pool_get (self->strings, id);
}

/* The first value set for a name stays. */
void msp_draft_set_metadata (MspDraft *self, const char *name, const char *value);
const char *msp_draft_get_metadata (const MspDraft *self, const char *name);

/* Moves the rows of @other behind those of @self, keeping the links among them. */
void msp_draft_absorb (MspDraft *self, MspDraft *other);

/* Moves row i of @table to @new_rows[i], and every link to it along. */
void msp_draft_reorder (MspDraft *self, MspTableId table, const gint32 *new_rows);

/* Merges each row i into row @targets[i], which is i to keep it and MSP_NO_ROW to drop it.
 * A target must itself be kept. It keeps its values, and the rows merged into it fill its nulls
 * and hand it the links to them. */
void msp_draft_merge_rows (MspDraft *self, MspTableId table, const gint32 *targets);

/* 0, 1, 2... for each row: the targets that keep everything, to be edited and freed. */
gint32 *msp_draft_row_numbers (const MspDraft *self, MspTableId table);

void msp_draft_clear_table (MspDraft *self, MspTableId table);

/* Drops the rows of @table whose link @column points nowhere. */
void msp_draft_drop_orphans (MspDraft *self, MspTableId table, const char *column);

/* The grain for sharing a few tasks on @self: 1, or all of them if it is too small to pay. */
gsize msp_draft_task_grain (const MspDraft *self);

MspDraft *msp_draft_copy (const MspDraft *self);

/* A column that is only known by name: its value in row i lies at @first + i * @stride.
 * @first is NULL if the table lacks the column or has no rows. */
typedef struct {
  char *first;
  gsize stride;
} MspStridedColumn;

MspStridedColumn msp_draft_column (const MspDraft *self, MspTableId table, const char *name);

#define MSP_STRIDED(column, Type, row)                                                             \
  (*(Type *)(void *)((column).first + (gsize)(row) * (column).stride))
