#include "rank-database.h"

#include <string.h>

static const MspColumnSpec operation_columns[] = {
  { "name", MSP_TYPE_TEXT },      { "type", MSP_TYPE_TEXT },      { "group_name", MSP_TYPE_TEXT },
  { "data_type", MSP_TYPE_TEXT }, { "algorithm", MSP_TYPE_TEXT }, { "start_ns", MSP_TYPE_I64 },
  { "end_ns", MSP_TYPE_I64 },     { "connection", MSP_TYPE_I64 }, { "elements", MSP_TYPE_I64 },
  { "pair_id", MSP_TYPE_TEXT },
};

static const MspColumnSpec pass_columns[] = {
  { "name", MSP_TYPE_TEXT },
  { "startNs", MSP_TYPE_I64 },
  { "endNs", MSP_TYPE_I64 },
  { "type", MSP_TYPE_I64 },
};

/* The scripts read the operations from the table `staged`. */
static const char build_script[] =
    "CREATE TABLE IF NOT EXISTS STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);"
    "CREATE TABLE IF NOT EXISTS ENUM_HCCL_DATA_TYPE (id INTEGER PRIMARY KEY, name TEXT);"
    "CREATE TEMP TABLE words (word TEXT PRIMARY KEY, id INTEGER);"
    "INSERT OR IGNORE INTO words (word) SELECT name FROM staged UNION SELECT type FROM staged"
    " UNION SELECT group_name FROM staged UNION SELECT algorithm FROM staged;"
    "DELETE FROM words WHERE word IS NULL;"
    "INSERT INTO STRING_IDS (id, value) SELECT"
    " (SELECT coalesce (max (id), -1) FROM STRING_IDS) + row_number () OVER (ORDER BY word), word"
    " FROM words WHERE word NOT IN (SELECT value FROM STRING_IDS WHERE value IS NOT NULL);"
    "REPLACE INTO words SELECT value, id FROM STRING_IDS WHERE value IN (SELECT word FROM words);"
    "INSERT INTO ENUM_HCCL_DATA_TYPE (name) SELECT DISTINCT upper (data_type) FROM staged"
    " WHERE data_type IS NOT NULL"
    " AND upper (data_type) NOT IN (SELECT upper (name) FROM ENUM_HCCL_DATA_TYPE);"
    "DROP TABLE IF EXISTS COMMUNICATION_OP;"
    "CREATE TABLE COMMUNICATION_OP (opName INTEGER, startNs INTEGER, endNs INTEGER,"
    " connectionId INTEGER, groupName INTEGER, opId INTEGER PRIMARY KEY, relay INTEGER,"
    " retry INTEGER, dataType INTEGER, algType INTEGER, count NUMERIC, opType INTEGER);"
    "INSERT INTO COMMUNICATION_OP SELECT (SELECT id FROM words WHERE word = name), start_ns,"
    " end_ns, connection, (SELECT id FROM words WHERE word = group_name), rowid - 1, NULL, NULL,"
    " (SELECT id FROM ENUM_HCCL_DATA_TYPE e WHERE upper (e.name) = upper (data_type)),"
    " (SELECT id FROM words WHERE word = algorithm), elements,"
    " (SELECT id FROM words WHERE word = type) FROM staged;";

static const char pair_script[] =
    "ALTER TABLE COMMUNICATION_OP ADD COLUMN opConnectionId TEXT;"
    "CREATE INDEX staged_by_start ON staged (start_ns);"
    "UPDATE COMMUNICATION_OP SET opConnectionId = (SELECT pair_id FROM staged"
    " WHERE start_ns = startNs AND name = (SELECT value FROM STRING_IDS WHERE id = opName));";

RankDatabases
rank_databases_new (const Job *job, const char *folder)
{
  const char *first = job->layout.nodes[0].profile->source;
  size_t length = strlen (first);

  for (int32_t node = 1; node < job->layout.node_count; node++)
    {
      const char *other = job->layout.nodes[node].profile->source;
      size_t same = 0;

      while (same < length && other[same] == first[same])
        same++;
      length = same;
    }
  while (length > 0 && first[length - 1] != '/')
    length--;
  return (RankDatabases){ job, folder, length };
}

/* Leaves out the parts of @path that an export's must not have. */
static void
append_path (MspRun *run, MspBuffer *buffer, const char *path)
{
  for (size_t length = 0; *path != '\0'; path += length + (path[length] == '/'))
    {
      length = strcspn (path, "/");
      if (strspn (path, ".") < length)
        msp_append (run, buffer, "/%.*s", (int)length, path);
    }
}

static const char *
choose_path (RankDatabases *self, int32_t node, const char *source)
{
  MspRun *run = self->job->run;
  const char *origin = source != NULL ? source : self->job->layout.nodes[node].profile->source;
  MspBuffer path = { 0 };
  size_t known = self->paths.keys.count;

  msp_append (run, &path, RECIPE_FOLDER "/%s", self->folder);
  append_path (run, &path, origin + MSP_MIN (self->root_length, strlen (origin)));
  if (source == NULL)
    msp_append (run, &path, ".db");
  if (msp_index_add_text (run, &self->paths, path.text) == known)
    return path.text;
  /* One file can hold several devices. */
  return msp_format (run, "%s.%d.db", path.text, node);
}

static const char *
stage_operations (MspRun *run, int32_t node, const CommOps *ops, bool wants_all)
{
  const char *name = msp_format (run, "staged@%d", node);
  MspTableWriter *table = MSP_ADD_TABLE (run, name, 0, operation_columns);

  for (size_t i = 0; i < ops->count; i++)
    {
      const CommOp *op = &ops->items[i];

      if (wants_all || op->pair_id != NULL)
        MSP_ADD_ROW (run, table, msp_text (op->name), msp_text (op->type), msp_text (op->group),
                     msp_text (op->data_type), msp_text (op->algorithm), msp_int (op->start_ns),
                     msp_int (op->end_ns), msp_int (op->connection_id), msp_int (op->element_count),
                     msp_text (op->pair_id));
    }
  return name;
}

static const char *
stage_passes (MspRun *run, int32_t node, const Passes *passes)
{
  const char *name = msp_format (run, "StepTaskInfo@%d", node);
  MspTableWriter *table = MSP_ADD_TABLE (run, name, 0, pass_columns);

  for (size_t i = 0; i < passes->count; i++)
    MSP_ADD_ROW (run, table, msp_text (passes->items[i].name), msp_int (passes->items[i].start_ns),
                 msp_int (passes->items[i].end_ns), msp_int (passes->items[i].type));
  return name;
}

void
rank_databases_add (RankDatabases *self, int32_t node, const Additions *additions)
{
  MspRun *run = self->job->run;
  const char *source = msp_metadata (run, self->job->layout.nodes[node].profile, "database");
  const CommOps *ops = additions->built.count > 0 ? &additions->built : &additions->recorded;
  bool builds = ops->count > 0 && (source == NULL || ops == &additions->built);
  const char *tables[3] = { NULL };
  size_t table_count = 0;
  const char *script = NULL;

  if (ops->count > 0)
    {
      tables[table_count++] = stage_operations (run, node, ops, builds);
      script = msp_format (run, "%s%sDROP TABLE staged;", builds ? build_script : "",
                           ops == &additions->recorded ? pair_script : "");
    }
  if (additions->passes.count > 0)
    tables[table_count++] = stage_passes (run, node, &additions->passes);
  if (table_count > 0)
    run->host->add_export (run, &(MspExport){ sizeof (MspExport), MSP_EXPORT_DATABASE_COPY,
                                              choose_path (self, node, source), tables,
                                              .source = source, .script = script });
}
