/* communication_group_map, communication_time_sum and communication_matrix_sum: tables of the
 * cluster command, each on its own. */
#include "analyzers.h"
#include "tables/holdings.h"

#include <string.h>

static const struct {
  const char *name;
  const char *report_name;
  const char *path;
} known_tables[] = {
  { "CommunicationGroupMapping", "groups", NULL },
  { "ClusterCommunicationTime", "times", TIME_CSV },
  { "ClusterCommunicationBandwidth", "bandwidths", BANDWIDTH_CSV },
  { "ClusterCommunicationMatrix", "links", MATRIX_CSV },
};

typedef struct {
  Recipe *recipe;
  RecipeTable *tables[MSP_N_ELEMENTS (known_tables)];
  TableList list;
  int64_t row_count;
} Sums;

static void
take_row (LazyTable *table, const MspCell *cells, size_t n_cells)
{
  Sums *self = table->list->divert_data;

  for (size_t i = 0; i < MSP_N_ELEMENTS (known_tables); i++)
    {
      const char *path = known_tables[i].path;

      if (!msp_equals (table->name, known_tables[i].name))
        continue;
      if (self->tables[i] == NULL)
        self->tables[i] = recipe_add_table (
            self->recipe, &(RecipeTableSpec){ table->name, known_tables[i].report_name,
                                              path != NULL ? strchr (path, '/') + 1 : NULL,
                                              table->columns, table->n_columns });
      recipe_add_row (self->tables[i], cells, n_cells);
      self->row_count++;
    }
}

static Sums *
begin (MspRun *run, const char *folder)
{
  Sums *self = MSP_NEW (run, Sums, 1);

  self->recipe = recipe_begin (run, folder);
  self->list = (TableList){ run, .divert = take_row, .divert_data = self };
  return self;
}

static MspStatus
finish (const Sums *self, const char *finding_id, const char *table)
{
  msp_add_finding (self->recipe->run, (MspFinding){ .id = finding_id, .table = table },
                   MSP_FIELDS ({ "rows", msp_int (self->row_count) }));
  return recipe_finish (self->recipe);
}

static MspStatus
map_groups (MspRun *run)
{
  Layout layout = layout_read (run);
  Usage usage = gather_usage (&layout);
  Sums *self = begin (run, "CommunicationGroupMap");

  if (!check_holdings (&usage, (Holdings){ .has_times = true }))
    return recipe_lack (run, "recipes.no-communication-analysis", "transfers");
  add_group_table (&usage, &self->list);
  return finish (self, "communication_group_map.listed", "groups");
}

static MspStatus
sum_times (MspRun *run)
{
  Layout layout = layout_read (run);
  Usage usage = gather_usage (&layout);
  Sums *self = begin (run, "CommunicationTimeSum");

  if (!check_holdings (&usage, (Holdings){ .has_times = true }))
    return recipe_lack (run, "recipes.no-communication-analysis", "transfers");
  add_time_and_bandwidth_tables (&usage, &self->list, &self->list);

  /* Beside text files, the groups get a database in their folder. */
  TableList beside = { run };

  add_group_table (&usage, self->recipe->export_type == EXPORT_DATABASE ? &self->recipe->database
                                                                        : &beside);
  export_tables (&beside, MSP_EXPORT_SQLITE,
                 RECIPE_FOLDER "/CommunicationTimeSum/" RECIPE_DATABASE);
  return finish (self, "communication_time_sum.listed", "times");
}

static MspStatus
sum_matrix (MspRun *run)
{
  Layout layout = layout_read (run);
  Usage usage = gather_usage (&layout);
  Sums *self = begin (run, "CommMatrixSum");

  if (!check_holdings (&usage, (Holdings){ .has_links = true }))
    return recipe_lack (run, "communication_matrix_sum.no-links", "links");
  add_matrix_table (&usage, &self->list);
  if (self->row_count == 0)
    return recipe_lack (run, "communication_matrix_sum.no-ends", "group_members");
  return finish (self, "communication_matrix_sum.listed", "links");
}

static const MspOption *const options[] = { RECIPE_COMMON_OPTIONS, NULL };

const MspAnalyzer group_map_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_SKIMS,
  .name = "communication_group_map",
  .version = PLUGIN_VERSION,
  .summary = "Lists the communication groups and their ranks",
  .options = options,
  .optional_tables = (const char *const[]){ LAYOUT_TABLES, "links", NULL },
  .reduce = map_groups,
};

const MspAnalyzer time_sum_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_SKIMS,
  .name = "communication_time_sum",
  .version = PLUGIN_VERSION,
  .summary = "Lists each rank's communication times and bandwidths",
  .options = options,
  .optional_tables = (const char *const[]){ LAYOUT_TABLES, "links", "transfers", "packets", NULL },
  .reduce = sum_times,
};

const MspAnalyzer matrix_sum_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_SKIMS,
  .name = "communication_matrix_sum",
  .version = PLUGIN_VERSION,
  .summary = "Lists the traffic on each link between ranks",
  .options = options,
  .optional_tables = (const char *const[]){ LAYOUT_TABLES, "links", NULL },
  .reduce = sum_matrix,
};
