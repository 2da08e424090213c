/* The page's charts. Each carries its own rows, `[group, x, y, label, values...]`, since its table
 * may be cut. Where not all groups fit the budget, their mean still covers them all. */
#include "core/host/charts.h"
#include "core/host/result-table.h"
#include "core/report/page-json.h"

#include <math.h>

#define BUDGET_BYTES 2000000
#define MAX_LABEL_CHARS 160

typedef enum {
  PART_GROUP,
  PART_X,
  PART_Y,
  PART_LABEL,
  N_PARTS,
} Part;

static const char *const part_names[N_PARTS] = { "group", "x", "y", "label" };

typedef struct {
  GString *json;
  gsize end_bytes;
  const MspChart *chart;
  const MspResultTable *table;
  int parts[N_PARTS]; /* columns, or -1 */
  guint *values;
  guint n_values;
} Writer;

/* The rows with one x and y. */
typedef struct {
  guint64 first_row;
  guint n_rows;
  double sums[]; /* NaN until a row has a value */
} Tally;

static MspCell
part_cell (const Writer *self, guint64 row, Part part)
{
  return self->parts[part] < 0 ? msp_null ()
                               : msp_result_table_cell (self->table, row, (guint)self->parts[part]);
}

/* NaN for what cannot be drawn. */
static double
value_at (const Writer *self, guint64 row, guint value)
{
  MspCell cell = msp_result_table_cell (self->table, row, self->values[value]);

  if (cell.type == MSP_TYPE_I64)
    return (double)cell.as.integer;
  return cell.type == MSP_TYPE_F64 && isfinite (cell.as.real) ? cell.as.real : NAN;
}

/* Replaces @key with the spelling of the parts from @first to @last. */
static const char *
spell_parts (const Writer *self, guint64 row, Part first, Part last, GString *key)
{
  g_string_truncate (key, 0);
  for (Part part = first; part <= last; part++)
    msp_page_put (key, NULL, part_cell (self, row, part), MAX_LABEL_CHARS);
  return key->str;
}

/* With @tally, its sums over @divisor stand for the row's values. */
static void
put_row (const Writer *self, guint64 row, const Tally *tally, double divisor)
{
  msp_page_open (self->json, NULL, '[');
  for (Part part = 0; part < N_PARTS; part++)
    msp_page_put (self->json, NULL, part_cell (self, row, part), MAX_LABEL_CHARS);
  for (guint i = 0; i < self->n_values; i++)
    msp_page_put (self->json, NULL,
                  msp_real (tally != NULL ? tally->sums[i] / divisor : value_at (self, row, i)), 0);
  msp_page_close (self->json, ']');
}

static guint
count_groups (const Writer *self)
{
  g_autoptr (GHashTable) groups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) key = g_string_new (NULL);

  for (guint64 row = 0; row < self->table->n_rows; row++)
    g_hash_table_add (groups, g_strdup (spell_parts (self, row, PART_GROUP, PART_GROUP, key)));
  return g_hash_table_size (groups);
}

static GPtrArray *
tally_rows (const Writer *self)
{
  GPtrArray *tallies = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) by_place = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) key = g_string_new (NULL);

  for (guint64 row = 0; row < self->table->n_rows; row++)
    {
      Tally *tally = g_hash_table_lookup (by_place, spell_parts (self, row, PART_X, PART_Y, key));

      if (tally == NULL)
        {
          tally = g_malloc0 (sizeof (Tally) + self->n_values * sizeof (double));
          tally->first_row = row;
          g_ptr_array_add (tallies, tally);
          g_hash_table_insert (by_place, g_strdup (key->str), tally);
        }
      for (guint i = 0; i < self->n_values; i++)
        {
          double value = value_at (self, row, i);

          if (tally->n_rows == 0 || isnan (tally->sums[i]))
            tally->sums[i] = value;
          else if (!isnan (value))
            tally->sums[i] += value;
        }
      tally->n_rows++;
    }
  return tallies;
}

static int
compare_highest_first (gconstpointer a, gconstpointer b)
{
  double first = fmax ((*(Tally *const *)a)->sums[0], -INFINITY);
  double second = fmax ((*(Tally *const *)b)->sums[0], -INFINITY);

  return (first < second) - (first > second);
}

/* A heat map counts a group without the cell as 0, and gives up its faintest cells first. */
static void
put_means (const Writer *self, guint n_groups)
{
  g_autoptr (GPtrArray) tallies = tally_rows (self);
  gboolean is_sparse =
      self->chart->kind == MSP_CHART_HEAT_MAP && !(self->chart->flags & MSP_CHART_LOW_IS_BAD);

  if (is_sparse)
    g_ptr_array_sort (tallies, compare_highest_first);
  msp_page_put (self->json, "mean_count", msp_int (tallies->len), 0);
  msp_page_open (self->json, "means", '[');
  for (guint i = 0; i < tallies->len && self->json->len < self->end_bytes; i++)
    {
      const Tally *tally = tallies->pdata[i];

      put_row (self, tally->first_row, tally, is_sparse ? n_groups : tally->n_rows);
    }
  msp_page_close (self->json, ']');
}

/* The first row of the run of one group that holds the highest value. */
static guint64
find_peak_group (const Writer *self)
{
  g_autoptr (GString) group = g_string_new (NULL);
  g_autoptr (GString) other = g_string_new (NULL);
  guint64 row = 0;

  for (guint64 i = 1; i < self->table->n_rows; i++)
    if (value_at (self, i, 0) > fmax (value_at (self, row, 0), -INFINITY))
      row = i;
  spell_parts (self, row, PART_GROUP, PART_GROUP, group);
  while (row > 0
         && g_str_equal (group->str, spell_parts (self, row - 1, PART_GROUP, PART_GROUP, other)))
    row--;
  return row;
}

/* A line starts with its peak, which a cut must not take. With means, it is all rows or none. */
static void
put_rows (const Writer *self, gboolean has_means)
{
  guint64 n_rows = self->table->n_rows;
  guint64 first = self->chart->kind == MSP_CHART_LINE ? find_peak_group (self) : 0;
  guint64 count = 0;

  msp_page_open (self->json, "rows", '[');

  gsize start_bytes = self->json->len;

  for (; count < n_rows && self->json->len < self->end_bytes; count++)
    put_row (self, (first + count) % n_rows, NULL, 1);
  if (has_means && count < n_rows)
    g_string_truncate (self->json, start_bytes);
  msp_page_close (self->json, ']');
}

static void
put_chart (GString *json, const MspReportChart *item, gsize room_bytes)
{
  const MspChart *chart = item->chart;
  const MspResultTable *table = msp_outcome_find_table (item->outcome, chart->table);
  const char *columns[N_PARTS] = { chart->group, chart->x, chart->y, chart->label };
  guint n_values = g_strv_length ((char **)chart->values);
  g_autofree guint *values = g_new0 (guint, n_values + 1);
  Writer self = {
    json, json->len + room_bytes, chart, table, .values = values, .n_values = n_values
  };

  msp_page_open (json, NULL, '{');
  msp_page_put_fields (
      json,
      MSP_FIELDS (
          { "id", msp_text (chart->id) }, { "kind", msp_text (msp_chart_kind_name (chart->kind)) },
          { "title", msp_text (item->title) }, { "caption", msp_text (item->caption) },
          { "plugin", msp_text (item->outcome->name) }, { "table", msp_text (chart->table) },
          { "low_is_bad", msp_bool ((chart->flags & MSP_CHART_LOW_IS_BAD) != 0) },
          { "row_count", msp_int ((gint64)table->n_rows) }));
  for (Part part = 0; part < N_PARTS; part++)
    {
      self.parts[part] = msp_result_table_find_column (table, columns[part]);
      msp_page_put_column (json, part_names[part],
                           self.parts[part] >= 0 ? &table->columns[self.parts[part]] : NULL);
    }
  msp_page_open (json, "values", '[');
  for (guint i = 0; i < n_values; i++)
    {
      values[i] = (guint)msp_result_table_find_column (table, chart->values[i]);
      msp_page_put_column (json, NULL, &table->columns[values[i]]);
    }
  msp_page_close (json, ']');

  guint n_groups =
      chart->kind == MSP_CHART_BARS || chart->kind == MSP_CHART_HEAT_MAP ? count_groups (&self) : 0;

  if (n_groups > 1)
    put_means (&self, n_groups);
  put_rows (&self, n_groups > 1);
  msp_page_close (json, '}');
}

void
msp_page_put_charts (GString *json, const MspReport *report)
{
  gsize end_bytes = json->len + BUDGET_BYTES;

  msp_page_open (json, "charts", '[');
  for (guint i = 0; i < report->charts->len; i++)
    {
      gsize left_bytes = end_bytes > json->len ? end_bytes - json->len : 0;

      /* Some charts are tiny, so one may take more than an equal share. */
      put_chart (json, report->charts->pdata[i], left_bytes / ((report->charts->len - i) / 2 + 1));
    }
  msp_page_close (json, ']');
}
