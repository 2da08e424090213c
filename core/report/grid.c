#include "core/report/grid.h"

#include "core/base/id-set.h"
#include "core/report/text.h"

#define COLUMNS(...)                                                                               \
  (const MspColumnSpec[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const MspColumnSpec[]){ __VA_ARGS__ }))
#define CELLS(...)                                                                                 \
  (const MspCell[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const MspCell[]){ __VA_ARGS__ }))

static MspGrid *
grid_new (const char *name, const MspColumnSpec *columns, guint n_columns)
{
  MspGrid *self = g_new0 (MspGrid, 1);

  self->name = g_strdup (name);
  self->columns = g_memdup2 (columns, n_columns * sizeof *columns);
  self->n_columns = n_columns;
  self->cells = g_array_new (FALSE, FALSE, sizeof (MspCell));
  self->texts = g_string_chunk_new (1024);
  return self;
}

void
msp_grid_free (MspGrid *self)
{
  g_string_chunk_free (self->texts);
  g_array_unref (self->cells);
  g_free (self->columns);
  g_free (self->name);
  g_free (self);
}

MspGrid *
msp_grid_for_export (const MspResultTable *table)
{
  MspGrid *self = grid_new (table->name, table->columns, table->n_columns);

  self->table = table;
  self->n_rows = table->n_rows;
  return self;
}

MspGrid *
msp_grid_for_report (const char *plugin, const MspResultTable *table)
{
  MspGrid *self = msp_grid_for_export (table);

  g_free (self->name);
  self->name = g_strjoin ("_", plugin, table->name, NULL);
  for (guint i = 0; i < self->n_columns; i++)
    {
      self->columns[i].header = NULL;
      self->columns[i].group = NULL;
      self->columns[i].null_text = NULL;
    }
  return self;
}

static void
add_row (MspGrid *self, const MspCell *cells, guint n_cells)
{
  g_assert (n_cells == self->n_columns);
  for (guint i = 0; i < n_cells; i++)
    {
      MspCell cell = cells[i];

      if (cell.type == MSP_TYPE_TEXT)
        {
          g_autofree char *valid = g_utf8_make_valid (cell.as.text, -1);

          cell.as.text = g_string_chunk_insert (self->texts, valid);
        }
      g_array_append_val (self->cells, cell);
    }
  self->n_rows++;
}

static char *
spell_ids (const GArray *ids)
{
  return ids->len > 0 ? msp_ids_to_text ((const gint32 *)(gpointer)ids->data, ids->len) : NULL;
}

static MspGrid *
grid_of_findings (const MspReport *report)
{
  MspGrid *self = grid_new (
      "findings",
      COLUMNS ({ "finding", MSP_TYPE_I64 }, { "id", MSP_TYPE_TEXT }, { "subject", MSP_TYPE_TEXT },
               { "severity", MSP_TYPE_TEXT }, { "recoverable_us", MSP_TYPE_F64, "us" },
               { "ranks", MSP_TYPE_TEXT }, { "steps", MSP_TYPE_TEXT }, { "title", MSP_TYPE_TEXT },
               { "remedy", MSP_TYPE_TEXT }, { "plugin", MSP_TYPE_TEXT }));

  for (guint i = 0; i < report->findings->len; i++)
    {
      const MspReportFinding *finding = report->findings->pdata[i];
      const MspFinding *leader = finding->leader;
      g_autofree char *ranks = spell_ids (finding->ranks);
      g_autofree char *steps = spell_ids (finding->steps);

      add_row (self,
               CELLS (msp_int (i + 1), msp_text (leader->id), msp_text (leader->subject),
                      msp_text (msp_severity_name (finding->severity)), finding->recoverable_us,
                      msp_text (ranks), msp_text (steps), msp_text (finding->title),
                      msp_text (finding->remedy), msp_text (finding->plugin)));
    }
  return self;
}

static MspGrid *
grid_of_evidence (const MspReport *report)
{
  /* The values have no one type. */
  MspGrid *self =
      grid_new ("evidence", COLUMNS ({ "finding", MSP_TYPE_I64 }, { "name", MSP_TYPE_TEXT },
                                     { "value", MSP_TYPE_NULL }));

  for (guint i = 0; i < report->findings->len; i++)
    {
      const MspFinding *leader = ((const MspReportFinding *)report->findings->pdata[i])->leader;

      for (guint32 k = 0; k < leader->n_evidence; k++)
        add_row (self, CELLS (msp_int (i + 1), msp_text (leader->evidence[k].name),
                              leader->evidence[k].value));
    }
  return self;
}

MspGrid *
msp_grid_of_profiles (const MspReport *report)
{
  MspGrid *self = grid_new (
      "profiles",
      COLUMNS ({ "role", MSP_TYPE_TEXT }, { "capture", MSP_TYPE_I64 }, { "rank", MSP_TYPE_I64 },
               { "device", MSP_TYPE_I64 }, { "format", MSP_TYPE_TEXT },
               { "step_count", MSP_TYPE_I64 }, { "step_us", MSP_TYPE_F64, "us" },
               { "compute_us", MSP_TYPE_F64, "us" }, { "communication_us", MSP_TYPE_F64, "us" },
               { "copy_us", MSP_TYPE_F64, "us" }, { "idle_us", MSP_TYPE_F64, "us" },
               { "source", MSP_TYPE_TEXT }));

  for (guint i = 0; i < report->profiles->len; i++)
    {
      const MspReportProfile *item = report->profiles->pdata[i];
      const MspProfile *profile = item->profile;

      add_row (self, CELLS (msp_text (msp_role_name (profile->role)), msp_int32 (profile->capture),
                            msp_int32 (profile->rank), msp_int32 (profile->device),
                            msp_text (profile->format), msp_int (item->n_marked_steps),
                            item->step_us, item->part_us[MSP_PART_COMPUTE],
                            item->part_us[MSP_PART_COMMUNICATION], item->part_us[MSP_PART_COPY],
                            item->part_us[MSP_PART_IDLE], msp_text (profile->source)));
    }
  return self;
}

static MspGrid *
grid_of_plugins (const MspReport *report)
{
  MspGrid *self =
      grid_new ("plugins", COLUMNS ({ "name", MSP_TYPE_TEXT }, { "version", MSP_TYPE_TEXT },
                                    { "status", MSP_TYPE_TEXT }, { "reason", MSP_TYPE_TEXT }));

  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];
      const MspOutcome *outcome = plugin->outcome;

      add_row (self,
               CELLS (msp_text (outcome->name), msp_text (outcome->version),
                      msp_text (msp_status_name (outcome->status)), msp_text (plugin->reason)));
    }
  return self;
}

static MspGrid *
grid_of_remarks (const MspReport *report)
{
  MspGrid *self =
      grid_new ("diagnostics", COLUMNS ({ "kind", MSP_TYPE_TEXT }, { "code", MSP_TYPE_TEXT },
                                        { "file", MSP_TYPE_TEXT }, { "plugin", MSP_TYPE_TEXT },
                                        { "ranks", MSP_TYPE_TEXT }, { "message", MSP_TYPE_TEXT }));

  for (guint i = 0; i < report->remarks->len; i++)
    {
      const MspRemark *remark = report->remarks->pdata[i];
      g_autofree char *ranks = spell_ids (remark->ranks);

      add_row (self, CELLS (msp_text (msp_remark_kind_name (remark->kind)), msp_text (remark->code),
                            msp_text (remark->file), msp_text (remark->plugin), msp_text (ranks),
                            msp_text (remark->message)));
    }
  return self;
}

GPtrArray *
msp_grids_of_report (const MspReport *report)
{
  GPtrArray *grids = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_grid_free);
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_ptr_array_add (grids, grid_of_findings (report));
  g_ptr_array_add (grids, grid_of_evidence (report));
  g_ptr_array_add (grids, msp_grid_of_profiles (report));
  g_ptr_array_add (grids, grid_of_plugins (report));
  g_ptr_array_add (grids, grid_of_remarks (report));
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspOutcome *outcome = ((const MspReportPlugin *)report->plugins->pdata[i])->outcome;

      for (guint k = 0; k < outcome->tables->len; k++)
        g_ptr_array_add (grids, msp_grid_for_report (outcome->name, outcome->tables->pdata[k]));
    }

  /* The names become those of files and of SQL tables. */
  for (guint i = 0; i < grids->len; i++)
    {
      MspGrid *grid = grids->pdata[i];
      g_autofree char *name = g_strdelimit (grid->name, "/\\", '_');

      grid->name = msp_text_make_unique (names, name, 80);
    }
  for (guint i = 0; i < grids->len; i++)
    ((MspGrid *)grids->pdata[i])->has_byte_order_mark =
        g_str_equal (msp_catalogue_language (report->catalogue), "zh");
  return grids;
}
