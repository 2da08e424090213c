#include "recipe.h"

#include "notebook.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct RecipeTable {
  Recipe *recipe;
  RecipeTableSpec spec;
  bool is_text;
  MspTableWriter *exported; /* NULL until the first row, like the next */
  MspTableWriter *reported;
  size_t row_count;
  size_t report_limit;
  MspCell *scaled; /* room for one row of a text file */
};

static const char *const export_type_names[] = {
  [EXPORT_DATABASE] = "db",
  [EXPORT_TEXT] = "text",
  [EXPORT_NOTEBOOK] = "notebook",
};

static const struct {
  const char *suffix;
  double size_ns;
} text_units[] = { [TEXT_IN_US] = { "(Us)", 1e3 }, [TEXT_IN_MS] = { "(Ms)", 1e6 } };

static const char *
export_type_option (MspRun *run)
{
  return msp_text_at (msp_settings (run), "export_type");
}

static size_t
count_option (MspRun *run, const char *name)
{
  double value = msp_number_at (msp_settings (run), name);

  return value > 0 ? (size_t)MSP_MIN (value, (double)INT32_MAX) : 0;
}

Recipe *
recipe_begin (MspRun *run, const char *folder)
{
  Recipe *self = MSP_NEW (run, Recipe, 1);

  *self = (Recipe){ run, folder, EXPORT_DATABASE, .database = { run } };
  for (size_t i = 0; i < MSP_N_ELEMENTS (export_type_names); i++)
    if (msp_equals (export_type_option (run), export_type_names[i]))
      self->export_type = (ExportType)i;
  return self;
}

RecipeTable *
recipe_add_table (Recipe *self, const RecipeTableSpec *spec)
{
  RecipeTable *table = MSP_NEW (self->run, RecipeTable, 1);

  *table = (RecipeTable){
    .recipe = self,
    .spec = *spec,
    .is_text = self->export_type != EXPORT_DATABASE && spec->file != NULL,
    .report_limit = spec->report_name != NULL ? count_option (self->run, "report_rows") : 0,
    .scaled = MSP_NEW (self->run, MspCell, spec->n_columns),
  };
  MSP_PUSH (self->run, &self->tables, table);
  return table;
}

static bool
is_in_ns (const char *name)
{
  size_t length = strlen (name);

  return length > 2 && strcmp (name + length - 2, "Ns") == 0;
}

static const char *
name_in_text (const RecipeTable *table, const char *name)
{
  if (name == NULL || !is_in_ns (name))
    return name;
  return msp_format (table->recipe->run, "%.*s%s", (int)strlen (name) - 2, name,
                     text_units[table->spec.text_unit].suffix);
}

static void
open_writers (RecipeTable *table)
{
  MspRun *run = table->recipe->run;
  const RecipeTableSpec *spec = &table->spec;
  MspColumnSpec *columns = MSP_NEW (run, MspColumnSpec, spec->n_columns);

  for (size_t i = 0; i < spec->n_columns; i++)
    {
      columns[i] = spec->columns[i];
      if (table->is_text && is_in_ns (columns[i].name))
        columns[i] = (MspColumnSpec){ name_in_text (table, columns[i].name), MSP_TYPE_F64 };
      if (table->is_text && spec->text_headers != NULL)
        columns[i].header = spec->text_headers[i];
    }
  table->exported =
      msp_add_table (run, spec->name, MSP_TABLE_OMIT_IF_EMPTY, columns, spec->n_columns);
  if (!table->is_text)
    MSP_PUSH (run, &table->recipe->database.names, spec->name);
  if (table->report_limit > 0)
    table->reported =
        msp_add_table (run, spec->report_name, MSP_TABLE_IN_REPORT, spec->columns, spec->n_columns);
}

static const MspCell *
scale_for_text (RecipeTable *table, const MspCell *cells)
{
  double size_ns = text_units[table->spec.text_unit].size_ns;

  for (size_t i = 0; i < table->spec.n_columns; i++)
    if (cells[i].type == MSP_TYPE_NULL || !is_in_ns (table->spec.columns[i].name))
      table->scaled[i] = cells[i];
    else if (cells[i].type == MSP_TYPE_I64)
      table->scaled[i] = msp_real ((double)cells[i].as.integer / size_ns);
    else
      table->scaled[i] = msp_real (cells[i].as.real / size_ns);
  return table->scaled;
}

void
recipe_add_row (RecipeTable *table, const MspCell *cells, size_t n_cells)
{
  const MspHost *host = table->recipe->run->host;

  if (table->exported == NULL)
    open_writers (table);
  if (table->row_count++ < table->report_limit)
    host->add_row (table->reported, cells, (uint32_t)n_cells);
  /* A row of the wrong length goes on unscaled, for the host to refuse. */
  if (table->is_text && n_cells == table->spec.n_columns)
    cells = scale_for_text (table, cells);
  host->add_row (table->exported, cells, (uint32_t)n_cells);
}

static void
export_text_files (Recipe *self)
{
  MspRun *run = self->run;
  const char *folder = msp_format (run, RECIPE_FOLDER "/%s", self->folder);
  MSP_VEC (NotebookSection) sections = { 0 };

  for (size_t i = 0; i < self->tables.count; i++)
    {
      const RecipeTable *table = self->tables.items[i];
      const RecipeTableSpec *spec = &table->spec;

      if (!table->is_text)
        continue;
      run->host->add_export (run, &(MspExport){ sizeof (MspExport), MSP_EXPORT_CSV,
                                                msp_format (run, "%s/%s", folder, spec->file),
                                                (const char *const[]){ spec->name, NULL } });
      if (table->row_count == 0)
        continue;
      MSP_PUSH (run, &sections,
                (NotebookSection){ spec->name, spec->file, name_in_text (table, spec->chart_label),
                                   name_in_text (table, spec->chart_value) });
    }
  if (self->export_type == EXPORT_NOTEBOOK && sections.count > 0)
    export_notebook (run, msp_format (run, "%s/stats.ipynb", folder), self->folder, sections.items,
                     sections.count);
}

static void
note_table_sizes (const Recipe *self)
{
  size_t total = self->database.names.count;

  for (size_t i = 0; i < self->tables.count; i++)
    {
      const RecipeTable *table = self->tables.items[i];

      total += table->row_count;
      if (table->reported != NULL && table->row_count > table->report_limit)
        msp_add_note (self->run, MSP_NOTE_INFO, "recipes.table-cut",
                      MSP_FIELDS ({ "table", msp_text (table->spec.name) },
                                  { "shown", msp_int ((int64_t)table->report_limit) },
                                  { "rows", msp_int ((int64_t)table->row_count) }));
    }
  if (total == 0 && self->tables.count > 0)
    msp_add_note (self->run, MSP_NOTE_INFO, "recipes.nothing-listed",
                  MSP_FIELDS ({ "table", msp_text (self->tables.items[0]->spec.name) }));
}

MspStatus
recipe_finish (Recipe *self)
{
  MspRun *run = self->run;

  if (!msp_equals (export_type_option (run), export_type_names[self->export_type]))
    return msp_fail (run, "recipes.wrong-export-type",
                     MSP_FIELDS ({ "value", msp_text (export_type_option (run)) }));
  if (msp_number_at (msp_settings (run), "top_num") < 1)
    return msp_fail (run, "recipes.wrong-top-num", NULL, 0);
  note_table_sizes (self);
  /* An empty result must still replace that of an earlier run. */
  for (size_t i = 0; i < self->tables.count; i++)
    if (self->tables.items[i]->exported == NULL)
      open_writers (self->tables.items[i]);
  export_text_files (self);
  export_tables (&self->database, MSP_EXPORT_SQLITE, RECIPE_FOLDER "/" RECIPE_DATABASE);
  return MSP_OK;
}

static MspCell
describe_lack (MspRun *run, const char *reason_id, const char *table)
{
  const char *reason = run->host->text (run, reason_id, NULL, 0);

  if (table == NULL)
    return msp_text (reason);

  const char *collect = run->host->text (run, msp_format (run, "collect.%s", table), NULL, 0);

  return msp_text (run->host->text (
      run, "recipes.reason-and-remedy",
      MSP_FIELDS ({ "reason", msp_text (reason) }, { "collect", msp_text (collect) })));
}

MspStatus
recipe_lack (MspRun *run, const char *reason_id, const char *table)
{
  if (table == NULL)
    return msp_skip (run, reason_id, NULL, 0);
  return msp_skip (run, "recipes.lack",
                   MSP_FIELDS ({ "reason", describe_lack (run, reason_id, table) }));
}

void
recipe_note_lack (MspRun *run, const RankSet *ranks, const char *reason_id, const char *table)
{
  if (ranks->count > 0)
    msp_add_note (run, MSP_NOTE_MISSING_DATA, "recipes.ranks-left-out",
                  MSP_FIELDS ({ "ranks", msp_text (rank_set_abridge (run, ranks)) },
                              { "reason", describe_lack (run, reason_id, table) }));
}

bool
recipe_visit (MspRun *run, RecipeVisitor visit, void *data, const char *reason_id,
              const char *table)
{
  const int32_t *ranks = recipe_ranks (run);
  RankSet lacking = { 0 };
  bool has_any = false;

  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    if (visit (data, run->host->profile (run, i), ranks[i]))
      has_any = true;
    else
      rank_set_add (run, &lacking, ranks[i]);
  if (has_any)
    recipe_note_lack (run, &lacking, reason_id, table);
  else
    recipe_lack (run, reason_id, table);
  return has_any;
}

size_t
recipe_top_num (MspRun *run)
{
  return count_option (run, "top_num");
}

int32_t *
recipe_ranks (MspRun *run)
{
  uint32_t count = run->host->profile_count (run);
  int32_t *ranks = MSP_NEW (run, int32_t, count);

  for (uint32_t first = 0, end = 0; first < count; first = end)
    {
      MspRole role = run->host->profile (run, first)->role;
      RankSet taken = { 0 };
      int32_t free_rank = 0;

      for (; end < count && run->host->profile (run, end)->role == role; end++)
        {
          ranks[end] = run->host->profile (run, end)->rank;
          rank_set_add (run, &taken, ranks[end]);
        }
      for (uint32_t i = first; i < end; i++)
        for (; ranks[i] == MSP_NULL_I32; free_rank++)
          if (!rank_set_has (&taken, free_rank))
            ranks[i] = free_rank;
    }
  return ranks;
}

MspCell
recipe_timestamp_us (MspRun *run, int64_t time_ns)
{
  if (time_ns == MSP_NULL_I64)
    return msp_null ();

  int64_t size_ns = time_ns < 0 ? -time_ns : time_ns;

  return msp_text (msp_format (run, "%s%" PRId64 ".%03" PRId64, time_ns < 0 ? "-" : "",
                               size_ns / 1000, size_ns % 1000));
}

MspCell
recipe_rounded (double value, int places)
{
  double scale = pow (10, places);

  return msp_real (round (value * scale) / scale);
}

const char *
recipe_text_or_na (const MspStrings *strings, MspTextId id)
{
  return id != MSP_NULL_TEXT ? msp_string (strings, id) : "N/A";
}

const char *
recipe_quoted_shapes (MspRun *run, const MspStrings *strings, MspTextId id)
{
  return id != MSP_NULL_TEXT ? msp_format (run, "\"%s\"", msp_string (strings, id)) : "N/A";
}
