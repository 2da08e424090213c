/* The page's tables. They share a budget of bytes, so that its size does not follow the job's. */
#include "core/report/grid.h"
#include "core/report/page-json.h"

#define BUDGET_BYTES 1800000
#define MAX_ROWS 5000
/* A finding on more ranks than this singles none out. */
#define MAX_NAMED_RANKS 8

typedef struct {
  GString *json;
  GHashTable *named_ranks;
  gsize end_bytes; /* where the budget runs out */
  guint n_left;    /* tables */
} Writer;

static GHashTable *
find_named_ranks (const MspReport *report)
{
  GHashTable *ranks = g_hash_table_new (g_int_hash, g_int_equal);

  for (guint i = 0; i < report->findings->len; i++)
    {
      GArray *ids = ((const MspReportFinding *)report->findings->pdata[i])->ranks;

      for (guint k = 0; ids->len <= MAX_NAMED_RANKS && k < ids->len; k++)
        g_hash_table_add (ranks, &g_array_index (ids, gint32, k));
    }
  return ranks;
}

static gboolean
is_named (const Writer *self, const MspGrid *grid, guint64 row)
{
  for (guint i = 0; i < grid->n_columns; i++)
    if (grid->columns[i].type == MSP_TYPE_I64 && g_str_equal (grid->columns[i].name, "rank"))
      {
        MspCell cell = msp_grid_cell (grid, row, i);
        gint32 rank = (gint32)cell.as.integer;

        return cell.type == MSP_TYPE_I64 && g_hash_table_contains (self->named_ranks, &rank);
      }
  return FALSE;
}

static void
put_row (GString *json, const MspGrid *grid, guint64 row)
{
  msp_page_open (json, NULL, '[');
  for (guint i = 0; i < grid->n_columns; i++)
    msp_page_put (json, NULL, msp_grid_cell (grid, row, i), MSP_PAGE_CELL_CHARS);
  msp_page_close (json, ']');
}

/* The first rows and then, if some are left, those of the ranks that findings name. */
static void
put_rows (const Writer *self, const MspGrid *grid, gsize room_bytes)
{
  GString *json = self->json;
  gsize start_bytes = json->len;
  guint64 row = 0;

  for (; row < MIN (grid->n_rows, MAX_ROWS) && json->len < start_bytes + room_bytes * 3 / 4; row++)
    put_row (json, grid, row);
  for (; row < grid->n_rows && json->len < start_bytes + room_bytes; row++)
    if (is_named (self, grid, row))
      put_row (json, grid, row);
}

static void
put_table (Writer *self, const char *plugin, const char *name, const MspGrid *grid)
{
  GString *json = self->json;
  gsize left_bytes = self->end_bytes > json->len ? self->end_bytes - json->len : 0;

  msp_page_open (json, NULL, '{');
  msp_page_put_fields (json,
                       MSP_FIELDS ({ "plugin", msp_text (plugin) }, { "name", msp_text (name) },
                                   { "row_count", msp_int ((gint64)grid->n_rows) }));
  msp_page_open (json, "columns", '[');
  for (guint i = 0; i < grid->n_columns; i++)
    msp_page_put_column (json, NULL, &grid->columns[i]);
  msp_page_close (json, ']');
  msp_page_open (json, "rows", '[');
  /* Most tables are small, so one may take more than an equal share. */
  put_rows (self, grid, left_bytes / (self->n_left-- / 3 + 1));
  msp_page_close (json, ']');
  msp_page_close (json, '}');
}

void
msp_page_put_tables (GString *json, const MspReport *report)
{
  g_autoptr (GHashTable) named_ranks = find_named_ranks (report);
  g_autoptr (MspGrid) profiles = msp_grid_of_profiles (report);
  Writer self = { json, named_ranks, json->len + BUDGET_BYTES, 1 };

  for (guint i = 0; i < report->plugins->len; i++)
    self.n_left += ((const MspReportPlugin *)report->plugins->pdata[i])->outcome->tables->len;

  msp_page_open (json, "tables", '[');
  put_table (&self, NULL, "profiles", profiles);
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspOutcome *outcome = ((const MspReportPlugin *)report->plugins->pdata[i])->outcome;

      for (guint k = 0; k < outcome->tables->len; k++)
        {
          g_autoptr (MspGrid) grid = msp_grid_for_report (outcome->name, outcome->tables->pdata[k]);

          put_table (&self, outcome->name, grid->table->name, grid);
        }
    }
  msp_page_close (json, ']');
}
