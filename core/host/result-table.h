/* Result tables on their way between workers and the host: built by rows, sent as columns. */
#pragma once

#include "core/host/results.h"

/* A view of a MSP_WIRE_TABLE, which is checked first. Fails with MSP_ERROR_PLUGIN. */
MspResultTable *msp_result_table_new (GVariant *message, GError **error);

/* Borrowed. */
GVariant *msp_result_table_message (const MspResultTable *self);

/* The position of the column @name, or -1 if there is none or @name is NULL. */
int msp_result_table_find_column (const MspResultTable *table, const char *name);

/* The one of the MspResultTable in @tables that has @name, or NULL. */
MspResultTable *msp_result_tables_find (const GPtrArray *tables, const char *name);

/* The rows of each MspResultTable of @parts in turn. Fails if their columns differ. */
MspResultTable *msp_result_tables_join (const GPtrArray *parts, GError **error);

typedef struct MspTableBuilder MspTableBuilder;

/* Copies its arguments. */
MspTableBuilder *msp_table_builder_new (const char *name, guint32 flags,
                                        const MspColumnSpec *columns, guint n_columns);
void msp_table_builder_free (MspTableBuilder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspTableBuilder, msp_table_builder_free)

gboolean msp_table_builder_add_row (MspTableBuilder *self, const MspCell *cells, guint n_cells,
                                    GError **error);

/* A full reference to a MSP_WIRE_TABLE. After this the builder can only be freed. */
GVariant *msp_table_builder_end (MspTableBuilder *self, GError **error);

static inline gsize
msp_result_value_size (MspType type)
{
  return type == MSP_TYPE_TEXT ? sizeof (MspTextId) : sizeof (gint64);
}
