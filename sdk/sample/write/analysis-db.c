/* analysis.db */
#include "sdk/sample/write/database.h"
#include "sdk/sample/write/transfers.h"

#define STEP_SCHEMA                                                                                \
  "CREATE TABLE StepTraceTime (deviceId INTEGER, step TEXT, computing NUMERIC,"                    \
  " communication_not_overlapped NUMERIC, overlapped NUMERIC, communication NUMERIC,"              \
  " free NUMERIC, stage NUMERIC, bubble NUMERIC,"                                                  \
  " communication_not_overlapped_and_exclude_receive NUMERIC, preparing NUMERIC);"

static const char full_schema[] = STEP_SCHEMA
    "CREATE TABLE CommAnalyzerTime (hccl_op_name TEXT, group_name TEXT, start_timestamp NUMERIC,"
    " elapse_time NUMERIC, transit_time NUMERIC, wait_time NUMERIC, synchronization_time NUMERIC,"
    " idle_time NUMERIC, step TEXT, type TEXT);"
    "CREATE TABLE CommAnalyzerBandwidth (hccl_op_name TEXT, group_name TEXT, transport_type TEXT,"
    " transit_size NUMERIC, transit_time NUMERIC, bandwidth NUMERIC, large_packet_ratio NUMERIC,"
    " package_size NUMERIC, count NUMERIC, total_duration NUMERIC, step TEXT, type TEXT);"
    "CREATE TABLE CommAnalyzerMatrix (hccl_op_name TEXT, group_name TEXT, src_rank TEXT,"
    " dst_rank TEXT, transport_type TEXT, transit_size NUMERIC, transit_time NUMERIC,"
    " bandwidth NUMERIC, step TEXT, type TEXT, op_name TEXT);";

/* The columns that the three communication tables share. */
typedef struct {
  char group[24];
  char step[16];
} Keys;

static Keys
keys_of (const Task *op)
{
  Keys keys;

  g_snprintf (keys.group, sizeof keys.group, "%" G_GUINT64_FORMAT, group_of (op)->hash);
  g_snprintf (keys.step, sizeof keys.step, "step%d", op->step);
  return keys;
}

/* Nanoseconds as ms, or bytes as MB. */
static Value
millions (int64_t value)
{
  return DB_REAL ((double)value / 1e6);
}

static void
add_steps (Database *db, const Profile *profile)
{
  for (int step = 1; step <= profile->options->steps; step++)
    {
      Value row[2 + N_STEP_COLUMNS] = { DB_INT (profile->device), DB_INT (step) };
      int64_t columns_ns[N_STEP_COLUMNS];

      ascend_step_columns (msp_sample_step (profile->sample, profile->rank, step), columns_ns);
      for (int i = 0; i < N_STEP_COLUMNS; i++)
        row[2 + i] = DB_REAL ((double)columns_ns[i] / 1e3);
      database_insert (db, "StepTraceTime", row, G_N_ELEMENTS (row));
    }
}

static void
add_bandwidth (Database *db, const Task *op, const char *transport, const LinkTotal *link,
               const Packets *packets)
{
  Keys keys = keys_of (op);

  DB_INSERT (db, "CommAnalyzerBandwidth", DB_TEXT (op->name), DB_TEXT (keys.group),
             DB_TEXT (transport), millions (link->bytes), millions (link->transit_ns),
             DB_REAL (gigabytes_per_s (link->bytes, link->transit_ns)),
             DB_REAL ((double)link->large_count / link->count), millions (packets->bytes),
             DB_INT (packets->count), millions (packets->total_ns), DB_TEXT (keys.step),
             DB_TEXT (op_category (op)));
}

static void
add_link (Database *db, const Task *op, const char *transport, const LinkTotal *link)
{
  if (link->count > 0)
    SAMPLE_FOREACH (Packets, packets, link->packets)
      add_bandwidth (db, op, transport, link, packets);
}

static void
add_operation (Database *db, const Profile *profile, const Task *op)
{
  g_auto (OpTotal) total = { 0 };
  Keys keys = keys_of (op);

  op_total_add (&total, profile->recording, op);
  DB_INSERT (db, "CommAnalyzerTime", DB_TEXT (op->name), DB_TEXT (keys.group),
             DB_REAL ((double)profile_time (profile, op->start_ns) / 1e3),
             millions (total.elapsed_ns), millions (total.transit_ns), millions (total.wait_ns),
             millions (total.synchronization_ns),
             millions (total.elapsed_ns - total.transit_ns - total.wait_ns), DB_TEXT (keys.step),
             DB_TEXT (op_category (op)));
  add_link (db, op, "RDMA", &total.rdma);
  add_link (db, op, "HCCS", &total.hccs);
  if (total.hccs.count > 0)
    add_bandwidth (
        db, op, "SDMA",
        &(LinkTotal){ total.hccs.bytes, total.hccs.transit_ns, .count = total.hccs.count },
        &(Packets){ 0 });
}

static void
add_matrix (Database *db, const Recording *recording, const Task *tasks, guint n_tasks)
{
  g_autoptr (GArray) cells = matrix_cells (recording, tasks, n_tasks);

  SAMPLE_FOREACH (MatrixCell, cell, cells)
    {
      g_autofree char *name = matrix_cell_name (cell);
      Keys keys = keys_of (cell->op);

      DB_INSERT (db, "CommAnalyzerMatrix", DB_TEXT (name), DB_TEXT (keys.group),
                 DB_INT (local_rank_of (cell->op)), DB_INT (cell->peer),
                 DB_TEXT (matrix_cell_transport (cell)), millions (cell->bytes),
                 millions (cell->transit_ns),
                 DB_REAL (gigabytes_per_s (cell->bytes, cell->transit_ns)), DB_TEXT (keys.step),
                 DB_TEXT (op_category (cell->op)), DB_TEXT (matrix_cell_op_name (cell)));
    }
}

static void
add_communication (Database *db, const Profile *profile)
{
  const Recording *recording = profile->recording;

  SAMPLE_FOREACH (Task, task, recording->tasks)
    if (task_communicates (task))
      add_operation (db, profile, task);
  for (guint first = 0, count = 0; first < recording->tasks->len; first += count)
    {
      count = count_tasks_of_step (recording, first);
      add_matrix (db, recording, &g_array_index (recording->tasks, Task, first), count);
    }
}

void
write_analysis_db (const Profile *profile, GString *out)
{
  Database *db =
      database_new (profile_analyses_communication (profile) ? full_schema : STEP_SCHEMA);

  add_steps (db, profile);
  if (profile_analyses_communication (profile))
    add_communication (db, profile);
  database_finish (db, out);
}
