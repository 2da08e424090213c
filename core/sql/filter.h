/* Pushes a query's comparisons down into the scan of a table. A filter only leaves out rows that
 * cannot match: SQLite tests the rest again, so its rules for mixed types always hold. */
#pragma once

#include "core/sql/table.h"

#define MSP_FILTER_MAX_MATCHES 4

/* Both ends are included. */
typedef struct {
  gint64 least;
  gint64 most;
} MspBounds;

typedef struct {
  MspSqlRange profiles;
  MspBounds rank;
  MspBounds id;
  MspBounds start_ns;
  struct {
    guint column;
    guint32 hash;
  } matches[MSP_FILTER_MAX_MATCHES];
  guint n_matches;
  guint label_column; /* 0, or an enumeration that must have @label */
  guint8 label;
} MspFilter;

/* The rows at @positions of @list, or if that is NULL the rows @positions themselves. */
typedef struct {
  const guint32 *list;
  MspSqlRange positions;
  const guint8 *labels; /* NULL, or a column in which only the rows with @label count */
  guint8 label;
} MspCandidates;

/* Moves on to a row that counts, unless the first is one. */
void msp_candidates_skip (MspCandidates *self);

/* Does the work of xBestIndex. */
int msp_filter_plan (const MspSqlTable *table, sqlite3_index_info *info);

/* From the arguments of xFilter. */
MspFilter msp_filter_from_plan (MspSqlTable *table, const char *plan, int n_values,
                                sqlite3_value **values);

MspCandidates msp_filter_apply (const MspFilter *self, const MspSqlTable *table, guint profile);
