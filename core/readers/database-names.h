/* A database's table of texts by id, such as its string table or one of its enums. */
#pragma once

#include "core/readers/database.h"

typedef struct MspNames MspNames;

/* Empty if the table is missing. */
MspNames *msp_names_read (MspDatabase *database, const char *table, const char *id_column,
                          const char *text_column);
void msp_names_free (MspNames *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspNames, msp_names_free)

/* Followed by a NUL. An id that is null or absent has no data and no length. */
MspSlice msp_names_get (const MspNames *self, gint64 id);

/* The texts are numbered from 0, so that callers can keep arrays beside them.
 * MSP_NO_ROW for an id that is null or absent. */
gint32 msp_names_find (const MspNames *self, gint64 id);
gint32 msp_names_count (const MspNames *self);
MspSlice msp_names_at (const MspNames *self, gint32 number);
