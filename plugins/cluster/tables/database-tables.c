#include "database-tables.h"

#include "amounts.h"
#include "json-writer.h"
#include "matrix.h"
#include "records.h"

#include <msprof/lib/emit.h>
#include <stdlib.h>
#include <string.h>

#define JOB_ARGUMENT_PREFIX "distributed."

static const MspColumnSpec group_columns[] = {
  { "type", MSP_TYPE_TEXT },     { "rank_set", MSP_TYPE_TEXT }, { "group_name", MSP_TYPE_TEXT },
  { "group_id", MSP_TYPE_TEXT }, { "pg_name", MSP_TYPE_TEXT },
};

static const MspColumnSpec time_columns[] = {
  { "step", MSP_TYPE_TEXT },
  { "rank_id", MSP_TYPE_I64 },
  { "hccl_op_name", MSP_TYPE_TEXT },
  { "group_name", MSP_TYPE_TEXT },
  { "start_timestamp", MSP_TYPE_F64, "us" },
  { "elapsed_time", MSP_TYPE_F64, "ms" },
  { "transit_time", MSP_TYPE_F64, "ms" },
  { "wait_time", MSP_TYPE_F64, "ms" },
  { "synchronization_time", MSP_TYPE_F64, "ms" },
  { "idle_time", MSP_TYPE_F64, "ms" },
  { "synchronization_time_ratio", MSP_TYPE_F64 },
  { "wait_time_ratio", MSP_TYPE_F64 },
};

static const MspColumnSpec bandwidth_columns[] = {
  { "step", MSP_TYPE_TEXT },
  { "rank_id", MSP_TYPE_I64 },
  { "hccl_op_name", MSP_TYPE_TEXT },
  { "group_name", MSP_TYPE_TEXT },
  { "band_type", MSP_TYPE_TEXT },
  { "transit_size", MSP_TYPE_F64, "MB" },
  { "transit_time", MSP_TYPE_F64, "ms" },
  { "bandwidth", MSP_TYPE_F64, "GB/s" },
  { "large_packet_ratio", MSP_TYPE_F64 },
  { "package_size", MSP_TYPE_F64, "MB" },
  { "count", MSP_TYPE_I64 },
  { "total_duration", MSP_TYPE_F64, "ms" },
};

static const MspColumnSpec matrix_columns[] = {
  { "step", MSP_TYPE_TEXT },
  { "hccl_op_name", MSP_TYPE_TEXT },
  { "group_name", MSP_TYPE_TEXT },
  { "src_rank", MSP_TYPE_F64 },
  { "dst_rank", MSP_TYPE_F64 },
  { "transport_type", MSP_TYPE_TEXT },
  { "op_name", MSP_TYPE_TEXT },
  { "transit_size", MSP_TYPE_F64, "MB" },
  { "transit_time", MSP_TYPE_F64, "ms" },
  { "bandwidth", MSP_TYPE_F64, "GB/s" },
};

static const MspColumnSpec host_columns[] = {
  { "hostUid", MSP_TYPE_TEXT },
  { "hostName", MSP_TYPE_TEXT },
};

static const MspColumnSpec device_columns[] = {
  { "rankId", MSP_TYPE_I64 },
  { "deviceId", MSP_TYPE_I64 },
  { "hostUid", MSP_TYPE_TEXT },
  { "profilePath", MSP_TYPE_TEXT },
};

static const MspColumnSpec base_info_columns[] = {
  { "key", MSP_TYPE_TEXT },
  { "value", MSP_TYPE_TEXT },
};

MspTableWriter *
lazy_table_writer (LazyTable *table)
{
  MspRun *run = table->list->run;

  if (table->writer == NULL)
    {
      table->writer = msp_add_table (run, table->name, 0, table->columns, table->n_columns);
      MSP_PUSH (run, &table->list->names, table->name);
    }
  return table->writer;
}

static void
add_row (LazyTable *table, const MspCell *cells, size_t n_cells)
{
  if (table->list->divert != NULL)
    table->list->divert (table, cells, n_cells);
  else
    table->list->run->host->add_row (lazy_table_writer (table), cells, (uint32_t)n_cells);
}

#define ADD_ROW(table, ...)                                                                        \
  add_row ((table), (const MspCell[]){ __VA_ARGS__ },                                              \
           sizeof ((const MspCell[]){ __VA_ARGS__ }) / sizeof (MspCell))

void
export_tables (TableList *list, MspExportKind kind, const char *path)
{
  if (list->names.count == 0)
    return;
  MSP_PUSH (list->run, &list->names, NULL);
  list->run->host->add_export (list->run,
                               &(MspExport){ sizeof (MspExport), kind, path, list->names.items });
  list->names.count--;
}

void
add_group_table (const Usage *usage, TableList *list)
{
  MspRun *run = usage->run;
  LazyTable table = LAZY_TABLE (list, "CommunicationGroupMapping", group_columns);

  for (int scope = MSP_SCOPE_COLLECTIVE; scope <= MSP_SCOPE_P2P; scope++)
    for (size_t i = 0; i < usage->groups.count; i++)
      {
        const UsedGroup *group = &usage->groups.items[i];

        if (group->users_by_scope[scope].count == 0)
          continue;

        const char *ranks = rank_set_join (run, listed_ranks (group, scope), ",");

        ADD_ROW (&table, msp_text (scope_name (scope)), msp_text (msp_format (run, "(%s)", ranks)),
                 msp_text (group->hash), msp_text (group->name), msp_text (group->role));
      }
}

/* A double cannot hold nanoseconds since the epoch, so the microseconds are converted apart. */
static double
timestamp_us (int64_t time_ns)
{
  int64_t whole_us = time_ns / 1000;

  return time_ns == MSP_NULL_I64 ? 0 : (double)whole_us + (double)(time_ns % 1000) / 1e3;
}

/* A start of 0 means none. Only totals have ratios; Insight works out the others. */
static void
add_time_row (const Usage *usage, LazyTable *table, const Record *record, const StepName *step)
{
  ADD_ROW (table, msp_text (step->text), msp_int (record->user->rank), msp_text (record->name),
           msp_text (usage->groups.items[record->group].hash),
           msp_real (timestamp_us (record->start_ns)), millions (record->elapsed_ns),
           millions (record->transit_ns), millions (record->wait_ns), millions (record->sync_ns),
           millions (record->idle_ns),
           msp_real (record->is_total ? share_beside_transit (record, record->sync_ns) : 0),
           msp_real (record->is_total ? share_beside_transit (record, record->wait_ns) : 0));
}

/* A row for each packet size; a transfer without packets has one of zeros. */
static void
add_bandwidth_rows (const Usage *usage, LazyTable *table, const Record *record,
                    const StepName *step)
{
  static const Packet no_packet = { 0 };

  for (const Transfer *transfer = record->transfers; transfer != NULL; transfer = transfer->next)
    for (const Packet *packet = transfer->packets != NULL ? transfer->packets : &no_packet;
         packet != NULL; packet = packet->next)
      ADD_ROW (table, msp_text (step->text), msp_int (record->user->rank), msp_text (record->name),
               msp_text (usage->groups.items[record->group].hash), msp_text (transfer->transport),
               millions (transfer->size_bytes), millions (transfer->transit_ns),
               msp_real (transfer->bandwidth_gbps), msp_real (transfer->large_packet_ratio),
               millions (packet->size_bytes), msp_int (packet->count),
               millions (packet->transit_ns));
}

void
add_time_and_bandwidth_tables (const Usage *usage, TableList *time_list, TableList *bandwidth_list)
{
  LazyTable times = LAZY_TABLE (time_list, "ClusterCommunicationTime", time_columns);
  LazyTable bandwidths =
      LAZY_TABLE (bandwidth_list, "ClusterCommunicationBandwidth", bandwidth_columns);
  Records records = { 0 };

  for (size_t i = 0; i < usage->users.count; i++)
    {
      records.count = 0;
      gather_records (usage, &usage->users.items[i], false, &records);
      for (size_t k = 0; k < records.count; k++)
        {
          StepName step = name_step (records.items[k].step);

          add_time_row (usage, &times, &records.items[k], &step);
          add_bandwidth_rows (usage, &bandwidths, &records.items[k], &step);
        }
    }
}

void
add_matrix_table (const Usage *usage, TableList *list)
{
  LazyTable table = LAZY_TABLE (list, "ClusterCommunicationMatrix", matrix_columns);
  Matrix matrix = gather_matrix (usage, FORM_DATABASE);

  for (size_t i = 0; i < matrix.count; i++)
    {
      const MatrixEntry *entry = &matrix.items[i];
      StepName step = name_step (entry->step);

      ADD_ROW (&table, msp_text (step.text), msp_text (entry->name),
               msp_text (usage->groups.items[entry->group].hash), msp_int (entry->src_rank),
               msp_int (entry->dst_rank), msp_text (entry->transport), msp_text (entry->op_name),
               millions (entry->size_bytes), millions (entry->transit_ns),
               msp_real (quotient (entry->size_bytes, entry->transit_ns)));
    }
}

void
add_host_tables (const Usage *usage, TableList *list)
{
  MspRun *run = usage->run;
  LazyTable hosts = LAZY_TABLE (list, "HostInfo", host_columns);
  LazyTable devices = LAZY_TABLE (list, "RankDeviceMap", device_columns);
  MspIndex seen = { 0 };

  for (size_t i = 0; i < usage->users.count; i++)
    {
      const MspProfile *profile = usage->users.items[i].profile;
      const char *uid = msp_metadata (run, profile, "host.uid");
      size_t n_seen = seen.keys.count;

      /* Some of msprof's text exports record only the name. */
      if (uid == NULL)
        uid = msp_metadata (run, profile, "host.name");
      if (uid == NULL)
        continue;
      if (msp_index_add_text (run, &seen, uid) == n_seen)
        MSP_ADD_ROW (run, lazy_table_writer (&hosts), msp_text (uid),
                     msp_text (msp_metadata (run, profile, "host.name")));

      /* A folder inside an archive has no path of its own. */
      char *path = realpath (profile->source, NULL);

      MSP_ADD_ROW (run, lazy_table_writer (&devices), msp_int (usage->users.items[i].rank),
                   msp_int32 (profile->device), msp_text (uid),
                   msp_text (path != NULL ? path : profile->source));
      free (path);
    }
}

/* The model keeps metadata as text; Insight needs the sizes as integers and a true boolean. */
static void
put_job_argument (JsonWriter *json, const char *name, const char *value)
{
  size_t n_digits = strspn (value, "0123456789");
  bool is_integer = n_digits > 0 && value[n_digits] == '\0' && (value[0] != '0' || n_digits == 1);

  if (is_integer || msp_equals (value, "true") || msp_equals (value, "false"))
    json_put_literal (json, name, value);
  else
    json_put_text (json, name, value);
}

/* NULL if the profile does not describe its parallelism. */
static const char *
spell_job_arguments (MspRun *run, const MspProfile *profile)
{
  MspMetadataView rows = msp_view_metadata (run, profile);
  JsonWriter json = { run };

  if (msp_metadata (run, profile, JOB_ARGUMENT_PREFIX "tensor_model_parallel_size") == NULL)
    return NULL;

  json_open (&json, NULL, '{');
  for (int32_t i = 0; i < rows.count; i++)
    {
      const char *name = msp_string (rows.strings, rows.name[i]);

      if (msp_starts_with (name, JOB_ARGUMENT_PREFIX)
          && !msp_equals (name, JOB_ARGUMENT_PREFIX "rank"))
        put_job_argument (&json, name + strlen (JOB_ARGUMENT_PREFIX),
                          msp_string (rows.strings, rows.value[i]));
    }
  json_close (&json, '}');
  return json.buffer.text;
}

void
add_base_info_table (const Usage *usage, TableList *list)
{
  LazyTable table = LAZY_TABLE (list, "ClusterBaseInfo", base_info_columns);
  const char *arguments = NULL;

  for (size_t i = 0; i < usage->users.count && arguments == NULL; i++)
    arguments = spell_job_arguments (usage->run, usage->users.items[i].profile);
  if (arguments != NULL)
    MSP_ADD_ROW (usage->run, lazy_table_writer (&table), msp_text ("distributed_args"),
                 msp_text (arguments));
}
