#include "core/host/charts.h"

#include "core/base/error.h"
#include "core/host/result-table.h"

typedef enum {
  OPTIONAL,
  ANY_TYPE,
  NUMERIC,
} Need;

typedef struct {
  const char *name;
  Need x;
  Need y;
  Need label;
  guint n_values; /* 0: one or more */
} Kind;

static const Kind kinds[] = {
  [MSP_CHART_BARS] = { "bars", .y = ANY_TYPE },
  [MSP_CHART_HEAT_MAP] = { "heat-map", .x = ANY_TYPE, .y = ANY_TYPE, .n_values = 1 },
  [MSP_CHART_LINE] = { "line", .x = NUMERIC },
  [MSP_CHART_ICICLE] = { "icicle", .y = NUMERIC, .label = ANY_TYPE, .n_values = 1 },
  [MSP_CHART_WATERFALL] = { "waterfall", .label = ANY_TYPE, .n_values = 2 },
  [MSP_CHART_TIMELINE] = { "timeline", .x = NUMERIC, .y = ANY_TYPE, .label = ANY_TYPE,
                           .n_values = 1 },
};

MspChart *
msp_chart_new (GVariant *message)
{
  MspChart *self = g_new0 (MspChart, 1);

  self->struct_size = sizeof *self;
  g_variant_get (message, "(uu&s&sm&sm&sm&sm&sm&s^a&s^a&s)", &self->kind, &self->flags, &self->id,
                 &self->table, &self->title, &self->x, &self->y, &self->label, &self->group,
                 &self->values, &self->findings);
  return self;
}

void
msp_chart_free (MspChart *self)
{
  g_free ((gpointer)self->values);
  g_free ((gpointer)self->findings);
  g_free (self);
}

const char *
msp_chart_kind_name (MspChartKind kind)
{
  return kinds[kind].name;
}

/* @table may be NULL. */
static gboolean
check_column (const MspResultTable *table, const char *part, const char *name, Need need,
              GError **error)
{
  int position = table != NULL ? msp_result_table_find_column (table, name) : -1;

  if (name == NULL && need != OPTIONAL)
    g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN, "its kind needs a column as %s", part);
  else if (name != NULL && table != NULL && position < 0)
    g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN, "its table has no column '%s'", name);
  else if (position >= 0 && need == NUMERIC && table->columns[position].type != MSP_TYPE_I64
           && table->columns[position].type != MSP_TYPE_F64)
    g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN, "the column '%s' is not numeric", name);
  else
    return TRUE;
  return FALSE;
}

static const char *
find_fault (const MspChart *chart)
{
  guint n_values = g_strv_length ((char **)chart->values);

  if (*chart->id == '\0' || *chart->table == '\0')
    return "it needs an id and a table";
  if (chart->kind < MSP_CHART_BARS || chart->kind >= G_N_ELEMENTS (kinds))
    return "its kind is unknown";
  if (n_values == 0
      || (kinds[chart->kind].n_values != 0 && n_values != kinds[chart->kind].n_values))
    return "it has the wrong number of values for its kind";
  return NULL;
}

static gboolean
check_chart (const MspChart *chart, const MspResultTable *table, GError **error)
{
  const char *fault = find_fault (chart);

  if (fault != NULL)
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_PLUGIN, fault);
      return FALSE;
    }
  for (const char *const *name = chart->values; *name != NULL; name++)
    if (!check_column (table, "a value", *name, NUMERIC, error))
      return FALSE;

  const Kind *kind = &kinds[chart->kind];

  return check_column (table, "x", chart->x, kind->x, error)
         && check_column (table, "y", chart->y, kind->y, error)
         && check_column (table, "label", chart->label, kind->label, error)
         && check_column (table, "group", chart->group, OPTIONAL, error);
}

gboolean
msp_charts_settle (MspOutcome *outcome, GError **error)
{
  g_autoptr (GHashTable) ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < outcome->charts->len;)
    {
      const MspChart *chart = outcome->charts->pdata[i];
      const MspResultTable *table = msp_outcome_find_table (outcome, chart->table);

      if (!check_chart (chart, table, error))
        {
          g_prefix_error (error, "chart '%s': ", chart->id);
          return FALSE;
        }
      if (table == NULL)
        g_ptr_array_add (outcome->tableless_charts, g_ptr_array_steal_index (outcome->charts, i));
      else if (table->n_rows > 0 && g_hash_table_add (ids, g_strdup (chart->id)))
        i++;
      else
        g_ptr_array_remove_index (outcome->charts, i);
    }
  return TRUE;
}
