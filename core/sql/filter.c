#include "core/sql/filter.h"

#include "core/sql/value-index.h"

#include <math.h>
#include <string.h>

/* Guesses of the share of a profile's rows that a comparison keeps. */
#define SHARE_OF_ONE_BOUND 0.25
#define SHARE_OF_COMMON_VALUE 0.1
#define ROWS_OF_RARE_VALUE 4.0

/* Looking through an enumeration's bytes is far cheaper than indexing them. */
#define LABEL_SCANS_BEFORE_INDEX 64

/* A plan is a text with two letters for each comparison: the column and the operator. */
#define FIRST_COLUMN_LETTER '0'
G_STATIC_ASSERT (MSP_SQL_FIRST_OWN_COLUMN + 64 + FIRST_COLUMN_LETTER < 127);

static const MspBounds unbounded = { G_MININT64, G_MAXINT64 };

static gboolean
is_ordered (const MspSqlTable *table, int column)
{
  return column == MSP_SQL_PROFILE || column == MSP_SQL_RANK || column == table->start_column
         || (column == MSP_SQL_ID && table->id != MSP_SQL_PROFILES);
}

static gboolean
can_push_down (const MspSqlTable *table, sqlite3_index_info *info, int position)
{
  const struct sqlite3_index_constraint *constraint = &info->aConstraint[position];
  int column = constraint->iColumn;

  if (!constraint->usable || column < 0)
    return FALSE;
  if (constraint->op == SQLITE_INDEX_CONSTRAINT_GT || constraint->op == SQLITE_INDEX_CONSTRAINT_GE
      || constraint->op == SQLITE_INDEX_CONSTRAINT_LT
      || constraint->op == SQLITE_INDEX_CONSTRAINT_LE)
    return is_ordered (table, column);
  if (constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
    return FALSE;
  return is_ordered (table, column)
         || (table->id != MSP_SQL_PROFILES && column >= MSP_SQL_FIRST_OWN_COLUMN
             && msp_sql_column (table->id, (guint)column)->type != MSP_TYPE_F64
             && g_ascii_strcasecmp (sqlite3_vtab_collation (info, position), "BINARY") == 0);
}

typedef struct {
  double profiles_tested;
  double profiles_read;
  double rows_per_profile;
} Estimate;

static Estimate
estimate_full_scan (const MspSqlTable *table)
{
  MspSqlRange profiles = table->sql->profiles[table->schema];
  double n_profiles = MAX (profiles.end - profiles.first, 1);
  double n_rows = 1;

  for (guint profile = profiles.first; profile < profiles.end; profile++)
    n_rows += msp_sql_table_row_count (table, profile);
  return (Estimate){ n_profiles, n_profiles, n_rows / n_profiles };
}

static void
estimate_equality (Estimate *self, const MspSqlTable *table, int column)
{
  const MspColumnSchema *schema = msp_sql_column (table->id, (guint)column);
  gboolean names_profile =
      column == MSP_SQL_PROFILE || column == MSP_SQL_ID || schema->type == MSP_TYPE_ROW;

  if (names_profile)
    self->profiles_tested = 1;
  if (names_profile || column == MSP_SQL_RANK)
    self->profiles_read = 1;

  if (column == MSP_SQL_ID)
    self->rows_per_profile = MIN (self->rows_per_profile, 1);
  else if (schema->type == MSP_TYPE_ROW || schema->type == MSP_TYPE_I64)
    self->rows_per_profile = MIN (self->rows_per_profile, ROWS_OF_RARE_VALUE);
  else if (column >= MSP_SQL_FIRST_OWN_COLUMN)
    self->rows_per_profile *= SHARE_OF_COMMON_VALUE;
}

int
msp_filter_plan (const MspSqlTable *table, sqlite3_index_info *info)
{
  Estimate estimate = estimate_full_scan (table);
  double search_cost = log2 (estimate.rows_per_profile + 2) / 4;
  char *plan = sqlite3_malloc (2 * info->nConstraint + 1);
  int n_used = 0;

  if (plan == NULL)
    return SQLITE_NOMEM;
  info->idxStr = plan;
  info->needToFreeIdxStr = TRUE;

  for (int i = 0; i < info->nConstraint; i++)
    {
      const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];

      if (!can_push_down (table, info, i))
        continue;
      *plan++ = (char)(FIRST_COLUMN_LETTER + constraint->iColumn);
      *plan++ = (char)('A' + constraint->op);
      info->aConstraintUsage[i].argvIndex = ++n_used;
      if (constraint->op == SQLITE_INDEX_CONSTRAINT_EQ)
        estimate_equality (&estimate, table, constraint->iColumn);
      else if (constraint->iColumn < MSP_SQL_N_PROFILE_COLUMNS)
        estimate.profiles_read = MAX (estimate.profiles_read * SHARE_OF_ONE_BOUND, 1);
      else
        estimate.rows_per_profile *= SHARE_OF_ONE_BOUND;
    }
  *plan = '\0';

  /* The unit is the handing of one row to SQLite. */
  double n_rows = estimate.profiles_read * estimate.rows_per_profile;

  info->estimatedRows = (sqlite3_int64)ceil (n_rows);
  info->estimatedCost =
      1 + n_rows + estimate.profiles_read * search_cost + estimate.profiles_tested / 16;
  return SQLITE_OK;
}

/* The integers nearest below and above a number; FALSE for anything else. */
static gboolean
round_outwards (sqlite3_value *value, MspBounds *bounds)
{
  if (sqlite3_value_type (value) == SQLITE_INTEGER)
    {
      bounds->least = bounds->most = sqlite3_value_int64 (value);
      return TRUE;
    }
  if (sqlite3_value_type (value) != SQLITE_FLOAT || fabs (sqlite3_value_double (value)) > 9e18)
    return FALSE;
  bounds->least = (gint64)floor (sqlite3_value_double (value));
  bounds->most = (gint64)ceil (sqlite3_value_double (value));
  return TRUE;
}

static void
narrow (MspBounds *self, int op, sqlite3_value *value)
{
  MspBounds given;

  if (!round_outwards (value, &given))
    return;
  if (op != SQLITE_INDEX_CONSTRAINT_LT && op != SQLITE_INDEX_CONSTRAINT_LE)
    self->least = MAX (self->least, given.least);
  if (op != SQLITE_INDEX_CONSTRAINT_GT && op != SQLITE_INDEX_CONSTRAINT_GE)
    self->most = MIN (self->most, given.most);
}

static void
narrow_range (MspSqlRange *self, gint64 least, gint64 most)
{
  self->first = (guint)CLAMP (least, (gint64)self->first, (gint64)self->end);
  if (most < (gint64)self->end)
    self->end = (guint)MAX (most + 1, (gint64)self->first);
}

static void
match_label (MspFilter *self, const MspSqlTable *table, guint column, const char *text)
{
  for (guint i = 0; table->labels[column][i] != NULL; i++)
    if (g_str_equal (table->labels[column][i], text))
      {
        self->label_column = column;
        self->label = (guint8)(i + 1);
        return;
      }
  self->profiles.end = self->profiles.first;
}

static void
add_match (MspFilter *self, MspSqlTable *table, guint column, sqlite3_value *value)
{
  MspType type = msp_sql_column (table->id, column)->type;
  gboolean is_text = type == MSP_TYPE_TEXT || type == MSP_TYPE_ENUM;
  guint64 bit = G_GUINT64_CONSTANT (1) << (column - MSP_SQL_FIRST_OWN_COLUMN);
  MspCell cell = msp_null ();
  MspBounds number;

  if (is_text && sqlite3_value_type (value) == SQLITE_TEXT)
    cell = msp_text ((const char *)sqlite3_value_text (value));
  else if (!is_text && round_outwards (value, &number))
    cell = msp_int (number.least);
  if (cell.type == MSP_TYPE_NULL)
    return;

  if (type == MSP_TYPE_ROW)
    narrow_range (&self->profiles, cell.as.integer / MSP_IDS_PER_PROFILE,
                  cell.as.integer / MSP_IDS_PER_PROFILE);

  if (type == MSP_TYPE_ENUM && table->label_scan_count < LABEL_SCANS_BEFORE_INDEX)
    {
      table->label_scan_count++;
      match_label (self, table, column, cell.as.text);
      return;
    }

  /* An index pays only when a column is searched again. */
  if ((table->compared & bit) && self->n_matches < MSP_FILTER_MAX_MATCHES)
    {
      self->matches[self->n_matches].column = column;
      self->matches[self->n_matches++].hash = msp_value_hash (cell);
    }
  table->compared |= bit;
}

MspFilter
msp_filter_from_plan (MspSqlTable *table, const char *plan, int n_values, sqlite3_value **values)
{
  MspFilter self = { table->sql->profiles[table->schema], unbounded, unbounded, unbounded };
  MspBounds profile = unbounded;

  for (int i = 0; i < n_values; i++)
    {
      int column = *plan++ - FIRST_COLUMN_LETTER;
      int op = *plan++ - 'A';

      if (sqlite3_value_type (values[i]) == SQLITE_NULL)
        self.profiles.end = self.profiles.first;
      else if (column == MSP_SQL_PROFILE)
        narrow (&profile, op, values[i]);
      else if (column == MSP_SQL_RANK)
        narrow (&self.rank, op, values[i]);
      else if (column == MSP_SQL_ID)
        narrow (&self.id, op, values[i]);
      else if (column == table->start_column)
        narrow (&self.start_ns, op, values[i]);
      else
        add_match (&self, table, (guint)column, values[i]);
    }
  self.id = (MspBounds){ MAX (self.id.least, 0), MAX (self.id.most, -1) };
  narrow_range (&self.profiles, profile.least, profile.most);
  narrow_range (&self.profiles, self.id.least / MSP_IDS_PER_PROFILE,
                self.id.most / MSP_IDS_PER_PROFILE);
  return self;
}

/* The first of @rows that starts after @time_ns, or has no start. */
static guint
find_later_row (const gint64 *starts_ns, MspSqlRange rows, gint64 time_ns)
{
  while (rows.first < rows.end)
    {
      guint middle = rows.first + (rows.end - rows.first) / 2;

      if (starts_ns[middle] != MSP_NULL_I64 && starts_ns[middle] <= time_ns)
        rows.first = middle + 1;
      else
        rows.end = middle;
    }
  return rows.first;
}

static guint
count_rows_before (const guint32 *list, guint length, guint row)
{
  guint count = 0;

  while (count < length)
    {
      guint middle = count + (length - count) / 2;

      if (list[middle] < row)
        count = middle + 1;
      else
        length = middle;
    }
  return count;
}

static const MspValueIndex *
get_index (const MspSqlTable *table, guint profile, guint column)
{
  const MspBlock *block =
      msp_model_block_with (table->sql->model, profile, MSP_TABLE_BIT (table->id));
  MspColumn stored = msp_block_column (block, table->id, column - MSP_SQL_FIRST_OWN_COLUMN);

  if (!stored.has_values)
    return NULL;

  MspValueIndex *index = g_hash_table_lookup (table->sql->indexes, stored.values);

  if (index == NULL)
    {
      MspSqlValues values = msp_sql_table_values (table, profile, column);

      index = msp_value_index_new (&values, msp_sql_table_row_count (table, profile));
      g_hash_table_insert (table->sql->indexes, (gpointer)stored.values, index);
    }
  return index;
}

static MspCandidates
pick_rarest_match (const MspFilter *self, const MspSqlTable *table, guint profile, MspSqlRange rows)
{
  MspCandidates best = { NULL, rows };

  for (guint i = 0; i < self->n_matches && best.positions.end - best.positions.first > 1; i++)
    {
      const MspValueIndex *index = get_index (table, profile, self->matches[i].column);
      guint length = 0;

      if (index == NULL)
        return (MspCandidates){ 0 };

      const guint32 *list = msp_value_index_find (index, self->matches[i].hash, &length);
      MspSqlRange positions = { count_rows_before (list, length, rows.first),
                                count_rows_before (list, length, rows.end) };

      if (positions.end - positions.first < best.positions.end - best.positions.first)
        best = (MspCandidates){ list, positions };
    }
  return best;
}

void
msp_candidates_skip (MspCandidates *self)
{
  MspSqlRange *positions = &self->positions;

  if (self->labels == NULL || positions->first >= positions->end)
    return;
  if (self->list != NULL)
    {
      while (positions->first < positions->end
             && self->labels[self->list[positions->first]] != self->label)
        positions->first++;
      return;
    }

  const guint8 *found =
      memchr (self->labels + positions->first, self->label, positions->end - positions->first);
  positions->first = found != NULL ? (guint)(found - self->labels) : positions->end;
}

MspCandidates
msp_filter_apply (const MspFilter *self, const MspSqlTable *table, guint profile)
{
  gint32 rank = msp_model_profile (table->sql->model, profile)->rank;

  if (rank < self->rank.least || rank > self->rank.most)
    return (MspCandidates){ 0 };

  gint64 first_id = profile * MSP_IDS_PER_PROFILE;
  MspSqlRange rows = { 0, msp_sql_table_row_count (table, profile) };

  narrow_range (&rows, self->id.least - first_id, self->id.most - first_id);
  if (self->start_ns.least != unbounded.least || self->start_ns.most != unbounded.most)
    {
      const gint64 *starts_ns =
          msp_sql_table_values (table, profile, (guint)table->start_column).values;

      if (self->start_ns.least != unbounded.least)
        rows.first = find_later_row (starts_ns, rows, self->start_ns.least - 1);
      rows.end = find_later_row (starts_ns, rows, self->start_ns.most);
    }

  MspCandidates candidates = pick_rarest_match (self, table, profile, rows);
  if (self->label_column != 0 && candidates.positions.first < candidates.positions.end)
    {
      candidates.labels = msp_sql_table_values (table, profile, self->label_column).values;
      candidates.label = self->label;
      msp_candidates_skip (&candidates);
    }
  return candidates;
}
