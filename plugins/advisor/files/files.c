#include "files/files.h"

#include "files/problems.h"

#include <math.h>
#include <string.h>

#define TUNED_PER_TABLE 10

typedef struct {
  MspRun *run;
  MSP_VEC (const char *) sheets;
  MspIndex sheet_names;
  MspIndex copied; /* analyzer and table */
} Book;

static const char *const sources[] = { "advisor", "cluster", "compare", NULL };

static const MspColumnSpec problem_columns[] = {
  { "category", MSP_TYPE_TEXT },      { "description", MSP_TYPE_TEXT },
  { "suggestion", MSP_TYPE_TEXT },    { "problem count", MSP_TYPE_F64 },
  { "total_time(us)", MSP_TYPE_F64 }, { "time ratio", MSP_TYPE_F64 },
  { "income(us)", MSP_TYPE_F64 },     { "income ratio", MSP_TYPE_F64 },
};

static const MspTable *
joined_table (MspRun *run, const char *analyzer, const char *name)
{
  return run->host->result_table (run, analyzer, MSP_FROM_REPORT, name);
}

/* The name that msprof-analyze has for the rule, else the finding's id. */
static const char *
category_of (MspRun *run, const char *id)
{
  const char *name = run->host->text (run, msp_format (run, "%s.category", id), NULL, 0);

  return name != NULL ? name : id;
}

static MspCell
cell_at (MspRun *run, const MspTable *table, const MspColumn *column, size_t row)
{
  if (column->type == MSP_TYPE_F64)
    return msp_real (((const double *)column->values)[row]);
  if (column->type == MSP_TYPE_TEXT)
    return msp_pooled_text (run->host->strings (table), ((const MspTextId *)column->values)[row]);
  return msp_int (((const int64_t *)column->values)[row]);
}

static void
copy_table (MspRun *run, const MspTable *table, const char *name)
{
  MSP_VEC (MspColumn) columns = { 0 };
  MSP_VEC (MspColumnSpec) specs = { 0 };

  for (MspColumn column = { sizeof column };
       run->host->column_at (table, (uint32_t)columns.count, &column);)
    {
      MSP_PUSH (run, &columns, column);
      MSP_PUSH (run, &specs, (MspColumnSpec){ column.name, column.type });
    }

  MspTableWriter *copy = msp_add_table (run, name, 0, specs.items, specs.count);
  MspCell *cells = MSP_NEW (run, MspCell, columns.count);

  for (size_t row = 0; row < msp_row_count (run, table); row++)
    {
      for (size_t i = 0; i < columns.count; i++)
        cells[i] = cell_at (run, table, &columns.items[i], row);
      run->host->add_row (copy, cells, (uint32_t)columns.count);
    }
}

static bool
is_new (MspRun *run, MspIndex *index, const char *key)
{
  size_t count = index->keys.count;

  return msp_index_add_text (run, index, key) == count;
}

static void
add_sheet (Book *book, const char *analyzer, const char *table_name, const char *title)
{
  MspRun *run = book->run;
  const char *full_name = msp_format (run, "%s.%s", analyzer, table_name);
  const MspTable *table = joined_table (run, analyzer, table_name);

  if (msp_row_count (run, table) == 0 || !is_new (run, &book->copied, full_name))
    return;
  if (!is_new (run, &book->sheet_names, title))
    title = msp_format (run, "%s %zu", title, book->sheets.count);
  copy_table (run, table, title);
  MSP_PUSH (run, &book->sheets, title);
}

/* The time of one rank's steps, as a mean over the ranks. */
static double
mean_capture_us (MspRun *run)
{
  uint32_t profile_count = run->host->profile_count (run);
  double total_us = 0;

  for (uint32_t i = 0; i < profile_count; i++)
    {
      MspStepView steps = msp_view_steps (run, run->host->profile (run, i));

      for (int32_t row = 0; row < steps.count; row++)
        total_us += steps.dur_ns[row] != MSP_NULL_I64 ? (double)steps.dur_ns[row] / 1e3 : 0;
    }
  return total_us > 0 ? total_us / profile_count : NAN;
}

static void
export_workbook (MspRun *run, const char *path)
{
  Problems problems = problems_gather (run, sources);
  const char *first_sheet = category_of (run, "advisor.problems");
  MspTableWriter *table = MSP_ADD_TABLE (run, first_sheet, 0, problem_columns);
  double capture_us = mean_capture_us (run);
  Book book = { run };

  MSP_PUSH (run, &book.sheets, first_sheet);
  is_new (run, &book.sheet_names, first_sheet);
  add_sheet (&book, "advisor", "summary", category_of (run, "advisor.overall-summary"));
  add_sheet (&book, "advisor", "ledger", "ledger");
  for (size_t i = 0; i < problems.count; i++)
    {
      const Problem *problem = &problems.items[i];
      const char *category = category_of (run, problem->id);

      MSP_ADD_ROW (run, table, msp_text (category), msp_text (problem->title),
                   msp_text (problem->remedy), msp_real (problem->count),
                   msp_real (problem->time_us), msp_real (problem->time_us / capture_us),
                   msp_real (problem->recoverable_us), msp_real (problem->step_share));
      add_sheet (&book, problem->analyzer, problem->table, category);
    }
  add_sheet (&book, "advisor", "resources", "resources");
  add_sheet (&book, "advisor", "rules", "rules");
  MSP_PUSH (run, &book.sheets, NULL);
  run->host->add_export (
      run, &(MspExport){ sizeof (MspExport), MSP_EXPORT_XLSX, path, book.sheets.items });
}

static void
append_json_text (MspRun *run, MspBuffer *json, const char *text)
{
  msp_append (run, json, "%s\"", json->length > 0 ? ", " : "");
  for (const unsigned char *byte = (const unsigned char *)text; *byte != '\0'; byte++)
    if (*byte < ' ' || *byte == '"' || *byte == '\\')
      msp_append (run, json, "\\u%04x", *byte);
    else
      msp_append (run, json, "%c", *byte);
  msp_append (run, json, "\"");
}

/* Each rank lists its costliest kernels first. */
static void
append_tuned_names (MspRun *run, const char *table_name, MspIndex *seen, MspBuffer *json)
{
  for (uint32_t profile = 0; profile < run->host->profile_count (run); profile++)
    {
      const MspTable *table = run->host->result_table (run, "advisor", profile, table_name);
      const MspTextId *names =
          table != NULL ? msp_column_values (run, table, "name", MSP_TYPE_TEXT) : NULL;
      MspIndex own = { 0 };

      for (size_t i = 0;
           names != NULL && i < msp_row_count (run, table) && own.keys.count < TUNED_PER_TABLE; i++)
        {
          const char *name = msp_string (run->host->strings (table), names[i]);

          if (is_new (run, &own, name) && is_new (run, seen, name))
            append_json_text (run, json, name);
        }
    }
}

static void
export_tuning_file (MspRun *run, const char *path)
{
  MspIndex seen = { 0 };
  MspBuffer names = { 0 };

  append_tuned_names (run, "block_dim_kernels", &seen, &names);
  append_tuned_names (run, "unbound_kernels", &seen, &names);
  if (names.text == NULL)
    return;

  const char *json = msp_format (run, "{\"tune_ops_name\": [%s]}\n", names.text);
  run->host->add_export (run, &(MspExport){ sizeof (MspExport), MSP_EXPORT_BYTES, path,
                                            .bytes = json, .n_bytes = strlen (json) });
}

static MspStatus
write_files (MspRun *run)
{
  const char *stamp = msp_text_at (msp_settings (run), "stamp");

  if (stamp == NULL || strchr (stamp, '/') != NULL)
    return msp_fail (run, "advisor.bad-stamp", NULL, 0);

  export_workbook (run, msp_format (run, "log/mstt_advisor_%s.xlsx", stamp));
  export_tuning_file (run, msp_format (run, "operator_tuning_file_%s.cfg", stamp));
  return MSP_OK;
}

static const MspOption stamp_option = { sizeof (MspOption), MSP_OPTION_TEXT, "stamp", "result",
                                        "The end of the files' names" };

const MspAnalyzer advisor_files_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "advisor-files",
  .version = PLUGIN_VERSION,
  .summary = "The workbook and tuning file of msprof-analyze's advisor",
  .options = (const MspOption *const[]){ &stamp_option, NULL },
  .needed_analyzers = (const char *const[]){ "advisor", NULL },
  .optional_analyzers = (const char *const[]){ "cluster", "compare", NULL },
  .reduce = write_files,
};
