/* export_summary: each rank's runtime calls and kernels as two CSV files. */
#include "calls.h"
#include "kernel-sheet.h"
#include "module.h"

#include <string.h>

#define FOLDER RECIPE_FOLDER "/ExportSummary"

static const MspColumnSpec call_columns[] = {
  { "API Name", MSP_TYPE_TEXT },    { "Total Time(ns)", MSP_TYPE_I64 },
  { "Count", MSP_TYPE_I64 },        { "Avg Time(ns)", MSP_TYPE_F64 },
  { "Min Time(ns)", MSP_TYPE_I64 }, { "Max Time(ns)", MSP_TYPE_I64 },
};

static const MspColumnSpec file_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "file", MSP_TYPE_TEXT },
  { "rows", MSP_TYPE_I64 },
};

typedef struct {
  MspRun *run;
  MspTableWriter *files;
  MspIndex folders;
  RankSet without_calls;
  RankSet without_kernels;
} Summary;

static size_t
add_call_sheet (MspRun *run, const MspProfile *profile, const char *name)
{
  Pools calls = pool_runtime_calls (run, profile);
  MspTableWriter *table = calls.list.count > 0 ? MSP_ADD_TABLE (run, name, 0, call_columns) : NULL;

  for (size_t i = 0; i < calls.list.count; i++)
    {
      const Pool *pool = &calls.list.items[i];

      MSP_ADD_ROW (run, table, msp_text (pool->key.texts[0]),
                   msp_int ((int64_t)pool->spread.sum_ns), msp_int (pool->spread.count),
                   msp_real (pool->spread.mean_ns), msp_int ((int64_t)pool->spread.min_ns),
                   msp_int ((int64_t)pool->spread.max_ns));
      msp_free (run, pool->durations.items);
    }
  return calls.list.count;
}

/* Named after the profile's own folder or file, as far as that is safe and not yet taken. */
static const char *
choose_folder (Summary *self, const MspProfile *profile)
{
  static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
  const char *slash = strrchr (profile->source, '/');
  char *name = msp_format (self->run, "%.200s", slash != NULL ? slash + 1 : profile->source);

  for (char *letter = name; *letter != '\0'; letter++)
    if (strchr (safe, *letter) == NULL || (*letter == '.' && (letter == name || letter[1] == '.')))
      *letter = '_';
  while (*name == '\0' || msp_index_find_text (&self->folders, name) != MSP_NOT_FOUND)
    name = msp_format (self->run, "%s_%u", name, profile->index);
  msp_index_add_text (self->run, &self->folders, name);
  return name;
}

static bool
export_sheet (Summary *self, const MspProfile *profile, int32_t rank, const char *folder,
              const char *file, size_t (*add_sheet) (MspRun *, const MspProfile *, const char *))
{
  MspRun *run = self->run;
  const char *name = msp_format (run, "%s_%u", file, profile->index);
  const char *path = msp_format (run, FOLDER "/%s/%s.csv", folder, file);
  size_t row_count = add_sheet (run, profile, name);

  if (row_count == 0)
    return false;
  run->host->add_export (run, &(MspExport){ sizeof (MspExport), MSP_EXPORT_CSV, path,
                                            (const char *const[]){ name, NULL } });
  MSP_ADD_ROW (run, self->files, msp_int (rank), msp_text (path), msp_int ((int64_t)row_count));
  return true;
}

static bool
export_profile (void *data, const MspProfile *profile, int32_t rank)
{
  Summary *self = data;
  const char *folder = choose_folder (self, profile);
  bool has_kernels = export_sheet (self, profile, rank, folder, "kernel_details", add_kernel_sheet);
  bool has_calls = export_sheet (self, profile, rank, folder, "api_statistic", add_call_sheet);

  if (has_calls != has_kernels)
    rank_set_add (self->run, has_calls ? &self->without_kernels : &self->without_calls, rank);
  return has_calls || has_kernels;
}

static MspStatus
reduce (MspRun *run)
{
  Summary self = { run, MSP_ADD_TABLE (run, "files", MSP_TABLE_IN_REPORT, file_columns) };

  run->host->add_export (run, &(MspExport){ sizeof (MspExport), MSP_EXPORT_FRESH_FOLDER, FOLDER });
  if (!recipe_visit (run, export_profile, &self, "recipes.no-kernels", "kernels"))
    return MSP_SKIPPED;
  recipe_note_lack (run, &self.without_kernels, "recipes.no-kernels", "kernels");
  recipe_note_lack (run, &self.without_calls, "cann_api_sum.no-calls", NULL);
  return recipe_finish (recipe_begin (run, "ExportSummary"));
}

const MspAnalyzer export_summary_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "export_summary",
  .version = PLUGIN_VERSION,
  .summary = "Writes each rank's api_statistic.csv and kernel_details.csv",
  .options = (const MspOption *const[]){ RECIPE_COMMON_OPTIONS, NULL },
  .optional_tables = (const char *const[]){ "kernels", "kernel_counters", "host_events", NULL },
  .reduce = reduce,
};
