/* What all recipes share: their options, and tables that go both into the report and into
 * msprof-analyze's files. A recipe's reduce reads:
 *
 *   Recipe *recipe = recipe_begin (run, "HcclSum");
 *   RecipeTable *table = recipe_add_table (recipe, &spec);
 *
 *   RECIPE_ADD_ROW (table, msp_text (type), SPREAD_CELLS (spread));
 *   return recipe_finish (recipe);
 *
 * --rank_list and --step_id are the host's --ranks and --steps, so a recipe sees only what they
 * select. */
#pragma once

#include "spread.h"
#include "tables/database-tables.h"

#include <msprof/sdk.h>

#define RECIPE_FOLDER "cluster_analysis_output"
#define RECIPE_DATABASE "cluster_analysis.db"

#define RECIPE_OPTION(type, name, default_value, help)                                             \
  (&(const MspOption){ sizeof (MspOption), MSP_OPTION_##type, (name), (default_value), (help) })

/* Every recipe's list of options starts with these. */
#define RECIPE_COMMON_OPTIONS                                                                      \
  RECIPE_OPTION (TEXT, "export_type", "db", "db, text or notebook"),                               \
      RECIPE_OPTION (INTEGER, "report_rows", "500",                                                \
                     "The most rows of a table in the report; the exported files have all")

#define RECIPE_TOP_NUM_OPTION(default_value)                                                       \
  RECIPE_OPTION (INTEGER, "top_num", (default_value), "How many to list")

typedef enum {
  EXPORT_DATABASE,
  EXPORT_TEXT,
  EXPORT_NOTEBOOK, /* the text files, and a notebook that shows them */
} ExportType;

/* What a text file makes of a column whose name ends in `Ns`. */
typedef enum {
  TEXT_IN_US,
  TEXT_IN_MS,
} TextUnit;

typedef struct {
  const char *name;        /* in the database */
  const char *report_name; /* NULL keeps it out of the report; it must differ from @name */
  const char *file;        /* for text, in the recipe's folder; NULL keeps it in the database */
  const MspColumnSpec *columns;
  size_t n_columns;
  TextUnit text_unit;
  const char *chart_label; /* with @chart_value, the columns of a bar chart in the notebook */
  const char *chart_value;
  const char *const *text_headers; /* one for each column, if the text file has names of its own */
} RecipeTableSpec;

#define RECIPE_COLUMNS(array) (array), MSP_N_ELEMENTS (array)

typedef struct RecipeTable RecipeTable;

typedef struct {
  MspRun *run;
  const char *folder;
  ExportType export_type;
  TableList database; /* all that goes into cluster_analysis.db; a recipe may add to it directly */
  MSP_VEC (RecipeTable *) tables;
} Recipe;

/* In reduce. @folder holds the text files, within cluster_analysis_output. */
Recipe *recipe_begin (MspRun *run, const char *folder);

/* @spec is copied. Without rows, a table leaves the database and its text file is just a header.
 * Add the rows that matter most first: the report takes only the first `report_rows`. */
RecipeTable *recipe_add_table (Recipe *self, const RecipeTableSpec *spec);
void recipe_add_row (RecipeTable *table, const MspCell *cells, size_t n_cells);

#define RECIPE_ADD_ROW(table, ...)                                                                 \
  recipe_add_row ((table), (const MspCell[]){ __VA_ARGS__ },                                       \
                  sizeof ((const MspCell[]){ __VA_ARGS__ }) / sizeof (MspCell))

/* Adds the exports, and says so if there was nothing to list. Fails on a wrong common option. */
MspStatus recipe_finish (Recipe *self);

/* `return recipe_lack (run, "hccl_sum.no-groups", "comm_groups");` skips the profile, or in reduce
 * the recipe, with the text @reason_id and then how to collect @table, unless that is NULL.
 * A command whose recipe is skipped exits with 3. `needed_tables` does this for an empty table. */
MspStatus recipe_lack (MspRun *run, const char *reason_id, const char *table);

/* Says the same of some ranks, if there are any, while the recipe goes on with the others. */
void recipe_note_lack (MspRun *run, const RankSet *ranks, const char *reason_id, const char *table);

/* @rank is the profile's among recipe_ranks (). */
typedef bool (*RecipeVisitor) (void *data, const MspProfile *profile, int32_t rank);

/* Calls @visit for each profile, and notes the lack of those for which it returns false.
 * False if that is all of them: return MSP_SKIPPED then, for which the reason has been given. */
bool recipe_visit (MspRun *run, RecipeVisitor visit, void *data, const char *reason_id,
                   const char *table);

/* The option `top_num`. */
size_t recipe_top_num (MspRun *run);

/* For each profile. The files need a rank, so a profile without one gets the lowest number that is
 * free on its side. */
int32_t *recipe_ranks (MspRun *run);

/* A time since the epoch as exact microseconds, which a double cannot hold. */
MspCell recipe_timestamp_us (MspRun *run, int64_t time_ns);

/* To @places decimals. */
MspCell recipe_rounded (double value, int places);

/* `N/A` for the null text. */
const char *recipe_text_or_na (const MspStrings *strings, MspTextId id);

/* The same, with the quotes that the profiler puts around shapes. */
const char *recipe_quoted_shapes (MspRun *run, const MspStrings *strings, MspTextId id);
