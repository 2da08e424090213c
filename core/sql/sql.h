/* Read-only SQL over the model. Its tables are SQLite virtual tables on the mapped blocks. */
#pragma once

#include "core/model/model.h"

/* One thread at a time. A query that was stopped or ran out of memory is MSP_ERROR_LIMIT, and every
 * other failure MSP_ERROR_USAGE. */
typedef struct MspSql MspSql;
typedef struct MspQuery MspQuery;

/* Its tables are empty until it is shown a model. */
MspSql *msp_sql_new (GError **error);
void msp_sql_free (MspSql *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSql, msp_sql_free)

/* These borrow @model, and no query may be open. The first sorts the leading @n_profiles into the
 * schemas by role; with the second, the plain table names hold one profile of any role. */
void msp_sql_show_profiles (MspSql *self, const MspModel *model, guint n_profiles);
void msp_sql_show_profile (MspSql *self, const MspModel *model, guint index);

/* Prepares the first statement of *@text and moves *@text past it. Returns NULL without an error
 * if only blanks and comments are left. */
MspQuery *msp_sql_prepare (MspSql *self, const char **text, GError **error);
void msp_query_free (MspQuery *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspQuery, msp_query_free)

/* Whether @text ends where a statement ends. */
gboolean msp_sql_is_complete (const char *text);

/* The tables that it reads. */
MspTableSet msp_query_tables (const MspQuery *self);

/* The tables that its columns point into. Unless they are loaded too, those may read as null. */
MspTableSet msp_query_linked_tables (const MspQuery *self);

/* Copies the value of each `:name` in the query from @fields. One that is not there is an error. */
gboolean msp_query_bind (MspQuery *self, const MspField *fields, guint32 n_fields, GError **error);

/* Asked every few thousand steps of SQLite's machine. TRUE makes the query fail. */
typedef gboolean (*MspQueryStopFunc) (gpointer user_data);
void msp_query_set_stop (MspQuery *self, MspQueryStopFunc should_stop, gpointer user_data);

/* FALSE after the last row, or with @error set. */
gboolean msp_query_next (MspQuery *self, GError **error);

guint msp_query_column_count (const MspQuery *self);
const char *msp_query_column_name (const MspQuery *self, guint column);
/* The type of the table column that it repeats; MSP_TYPE_NULL for an expression. */
MspType msp_query_column_type (const MspQuery *self, guint column);

/* A text, which need not be valid UTF-8, lives until the next row. */
MspCell msp_query_cell (const MspQuery *self, guint column);
