/* A plugin as a vendor wrote it for ABI 1: it uses every call, and is never changed. */
#include <msprof/plugin.h>
#include <msprof/schema.h>

#include <stdio.h>
#include <string.h>

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void
testify (MspRun *run, const char *subject, const MspField *fields, uint32_t n_fields)
{
  MspFinding finding = { .struct_size = sizeof finding,
                         .id = "witness.saw",
                         .subject = subject,
                         .evidence = fields,
                         .n_evidence = n_fields,
                         .title = "Seen" };

  run->host->add_finding (run, &finding);
}

static const void *
values_of (MspRun *run, const MspTable *table, const char *name, MspType type)
{
  MspColumn column = { .struct_size = sizeof column };

  return table != NULL && run->host->column (table, name, &column) && column.type == type
             ? column.values
             : NULL;
}

static MspTableWriter *
add_table (MspRun *run, const char *name, const MspColumnSpec *columns, uint32_t n_columns)
{
  MspTableSpec spec = {
    sizeof spec, MSP_TABLE_IN_REPORT, name, columns, n_columns, sizeof *columns
  };

  return run->host->add_table (run, &spec);
}

static MspStatus
map_kernels (MspRun *run, const MspProfile *profile)
{
  static const MspColumnSpec columns[] = {
    { "rank", MSP_TYPE_I64 },
    { "name", MSP_TYPE_TEXT, .header = "Kernel" },
    { "dur_us", MSP_TYPE_F64, "us" },
    { "is_compute", MSP_TYPE_BOOL },
    { "stream", MSP_TYPE_I64, .null_text = "N/A" },
  };
  const MspTable *kernels = run->host->model_table (run, profile, "kernels");
  const MspTextId *names = values_of (run, kernels, "name", MSP_TYPE_TEXT);
  const int64_t *dur_ns = values_of (run, kernels, "dur_ns", MSP_TYPE_I64);
  const uint8_t *kinds = values_of (run, kernels, "kind", MSP_TYPE_ENUM);
  const int32_t *streams = values_of (run, kernels, "stream", MSP_TYPE_I32);
  MspTableWriter *table = add_table (run, "kernels", columns, MSP_N_ELEMENTS (columns));

  if (names == NULL || dur_ns == NULL || kinds == NULL || streams == NULL)
    return MSP_FAILED;
  for (uint64_t i = 0; i < run->host->row_count (kernels); i++)
    {
      MspCell cells[] = { msp_int32 (profile->rank),
                          msp_pooled_text (run->host->strings (kernels), names[i]),
                          msp_us (dur_ns[i]), msp_bool (kinds[i] == MSP_KERNEL_COMPUTE),
                          msp_int32 (streams[i]) };

      run->host->add_row (table, cells, MSP_N_ELEMENTS (cells));
      run->host->progress (run, i, run->host->row_count (kernels));
    }
  return MSP_OK;
}

static MspStatus
reduce_kernels (MspRun *run)
{
  static const int32_t ids[] = { 1 };
  const MspField evidence[] = { { "rank", msp_int (1) } };
  MspFinding finding = {
    .struct_size = sizeof finding,
    .severity = MSP_SEVERITY_HIGH,
    .id = "source.slow",
    .recoverable_us = msp_real (20),
    .evidence = evidence,
    .n_evidence = 1,
    .ranks = ids,
    .n_ranks = 1,
    .steps = ids,
    .n_steps = 1,
    .table = "kernels",
    .title = "Rank {rank} is slow",
    .remedy = "Look at it",
  };
  MspChart chart = { .struct_size = sizeof chart,
                     .kind = MSP_CHART_BARS,
                     .id = "source.times",
                     .table = "kernels",
                     .y = "name",
                     .group = "rank",
                     .values = NAMES ("dur_us"),
                     .title = "Times" };

  run->host->add_finding (run, &finding);
  run->host->add_chart (run, &chart);
  return run->host->result_table (run, NULL, 0, "kernels") != NULL ? MSP_OK : MSP_FAILED;
}

static void
see_profiles (MspRun *run)
{
  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      const MspProfile *profile = run->host->profile (run, i);
      const MspFile *file = run->host->file (run, profile, 0);
      char *subject = run->host->resize (run, NULL, 32);

      (void)snprintf (subject, 32, "profile %u", profile->index);
      testify (
          run, subject,
          MSP_FIELDS (
              { "role", msp_int (profile->role) }, { "capture", msp_int (profile->capture) },
              { "rank", msp_int32 (profile->rank) }, { "device", msp_int32 (profile->device) },
              { "format", msp_text (profile->format) },
              { "platform", msp_text (profile->platform) },
              { "source", msp_text (profile->source) },
              { "damage_count", msp_int (profile->damage_count) },
              { "path", msp_text (file != NULL ? file->path : NULL) },
              { "bytes", msp_text (file != NULL ? file->bytes : NULL) },
              { "size_bytes", file != NULL ? msp_int ((int64_t)file->size_bytes) : msp_null () }));
      run->host->resize (run, subject, 0);
    }
}

static void
expect_column (MspRun *run, const char *table, const char *name, MspType type)
{
  const MspProfile *profile = run->host->profile (run, 0);

  if (values_of (run, run->host->model_table (run, profile, table), name, type) == NULL)
    testify (run, name, MSP_FIELDS ({ "missing_from", msp_text (table) }));
}

static void
see_schema (MspRun *run)
{
  const char *table;

#define EXPECT_COLUMN(type, name, detail, description)                                             \
  expect_column (run, table, #name, MSP_TYPE_##type);
#define EXPECT_TABLE(ID, name, Type, description)                                                  \
  table = #name;                                                                                   \
  MSP_##ID##_COLUMNS (EXPECT_COLUMN)
  MSP_TABLES (EXPECT_TABLE)
}

/* @path ends in NULL. */
static const MspValue *
look_up (const MspValue *value, const char *const *path)
{
  static const MspValue absent = { sizeof absent };

  if (*path == NULL)
    return value;
  for (uint32_t i = 0; value->kind == MSP_VALUE_MAP && i < value->n_items; i++)
    if (strcmp (value->items[i]->key, *path) == 0)
      return look_up (value->items[i], path + 1);
  return &absent;
}

/* A built plugin has the helper library inside it, and that reads these. */
static void
see_shared_settings (MspRun *run)
{
  static const char *const paths[][5] = {
    { "chips", "models", "Ascend910B3", "names" },
    { "source", "library_frames" },
    { "kernel-classes", "backward" },
    { "kernel-classes", "operators", "attention" },
    { "kernel-classes", "operators", "conv" },
    { "kernel-classes", "operators", "matmul" },
    { "kernel-classes", "types", "page_attention" },
    { "kernel-classes", "types", "attention" },
    { "kernel-classes", "types", "conv_prefixes" },
    { "kernel-classes", "types", "matmul" },
    { "kernel-classes", "names", "mc2" },
    { "kernel-classes", "names", "copy_prefixes" },
    { "kernel-classes", "names", "tensor_move" },
    { "kernel-classes", "names", "trans" },
    { "kernel-classes", "names", "ascend_cube" },
    { "kernel-classes", "names", "gpu_cube" },
    { "kernel-classes", "cores", "cube" },
    { "kernel-classes", "task_types", "cube" },
    { "kernel-classes", "task_types", "cube_or_mixed" },
    { "kernel-classes", "task_types", "vector" },
  };

  for (size_t i = 0; i < MSP_N_ELEMENTS (paths); i++)
    if (look_up (run->host->config (run, paths[i][0]), paths[i] + 1)->kind != MSP_VALUE_LIST)
      testify (run, paths[i][1],
               MSP_FIELDS ({ "missing_from", msp_text (paths[i][0]) },
                           { "key", msp_text (paths[i][2]) }));
}

static void
see_options (MspRun *run)
{
  const MspValue *own = run->host->config (run, NULL);

  testify (run, "options",
           MSP_FIELDS ({ "analyzer", msp_text (run->analyzer) },
                       { "share", msp_real (look_up (own, NAMES ("share"))->number) },
                       { "word", msp_text (look_up (own, NAMES ("word"))->text) },
                       { "has_advice",
                         msp_bool (run->host->text (run, "collect.kernels", NULL, 0) != NULL) }));
}

static MspStatus
see_results (MspRun *run)
{
  MspQuerySpec spec = { .struct_size = sizeof spec,
                        .text = "SELECT sum (dur_ns) AS total_ns FROM kernels WHERE name = :name",
                        .parameters = (const MspField[]){ { "name", msp_text ("mm") } },
                        .n_parameters = 1 };
  const MspQueryResult *result = run->host->query (run, &spec);
  const MspTable *joined = run->host->result_table (run, "source", MSP_FROM_REPORT, "kernels");
  const MspTable *findings =
      run->host->result_table (run, "source", MSP_FROM_REPORT, MSP_FINDINGS_TABLE);
  const MspTextId *titles = values_of (run, findings, "title", MSP_TYPE_TEXT);
  MspColumn total = { .struct_size = sizeof total };

  if (result->error != NULL || titles == NULL || !run->host->column_at (result->table, 0, &total))
    return MSP_FAILED;
  testify (run, "results",
           MSP_FIELDS ({ total.name, msp_int (*(const int64_t *)total.values) },
                       { "has_values", msp_int (total.has_values) },
                       { "joined_rows", msp_int ((int64_t)run->host->row_count (joined)) },
                       { "title", msp_pooled_text (run->host->strings (findings), titles[0]) }));
  return MSP_OK;
}

static void
write_files (MspRun *run)
{
  static const MspColumnSpec columns[] = { { "count", MSP_TYPE_I64, .header = "Count" },
                                           { "gap", MSP_TYPE_F64, .null_text = "N/A" } };
  MspExport table = { .struct_size = sizeof table,
                      .kind = MSP_EXPORT_CSV,
                      .path = "witness/table.csv",
                      .tables = NAMES ("counts") };
  MspExport bytes = { .struct_size = sizeof bytes,
                      .kind = MSP_EXPORT_BYTES,
                      .path = "witness/bytes.txt",
                      .bytes = "abc",
                      .n_bytes = 2 };

  run->host->add_row (add_table (run, "counts", columns, 2),
                      (const MspCell[]){ msp_int (7), msp_null () }, 2);
  run->host->add_export (run, &table);
  run->host->add_export (run, &bytes);
}

static MspStatus
reduce_witness (MspRun *run)
{
  MspNote note = { sizeof note, MSP_NOTE_WARNING, "witness.note",
                   MSP_FIELDS ({ "count", msp_int (3) }), "Noted {count}" };

  run->host->log (run, "logged");
  run->host->add_note (run, &note);
  see_profiles (run);
  see_schema (run);
  see_shared_settings (run);
  see_options (run);
  write_files (run);
  return see_results (run);
}

static MspStatus
skip (MspRun *run)
{
  run->host->explain (run, "Only {count} steps", MSP_FIELDS ({ "count", msp_int (1) }));
  return MSP_SKIPPED;
}

static const MspAnalyzer source = { .struct_size = sizeof source,
                                    .name = "source",
                                    .version = "1.0",
                                    .needed_tables = NAMES ("kernels"),
                                    .map = map_kernels,
                                    .reduce = reduce_kernels };
static const MspAnalyzer skipper = {
  .struct_size = sizeof skipper, .name = "skipper", .version = "1.1", .reduce = skip
};
static const MspOption share = { sizeof share, MSP_OPTION_SHARE, "share", "3%", "A share" };
static const MspOption word = { sizeof word, MSP_OPTION_TEXT, "word", NULL, "A word" };

#define NAME_TABLE(ID, name, Type, description) #name,

static const MspAnalyzer witness = {
  .struct_size = sizeof witness,
  .flags = MSP_ANALYZER_USES_BASELINE,
  .name = "witness",
  .version = "1.2",
  .options = (const MspOption *const[]){ &share, &word, NULL },
  .optional_tables = (const char *const[]){ MSP_TABLES (NAME_TABLE) NULL },
  .needed_analyzers = NAMES ("source"),
  .optional_analyzers = NAMES ("skipper"),
  .reduce = reduce_witness,
  .file_patterns = NAMES ("*.acme"),
};

MSP_DEFINE_PLUGIN (&source, &skipper, &witness);
