#include "sdk/sample/write/profiler-db.h"

static const char schema[] =
    "CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);"
    "CREATE TABLE META_DATA (name TEXT, value TEXT);"
    "CREATE TABLE SESSION_TIME_INFO (startTimeNs INTEGER, endTimeNs INTEGER);"
    "CREATE TABLE NPU_INFO (id INTEGER, name TEXT);"
    "CREATE TABLE HOST_INFO (hostUid TEXT, hostName TEXT);"
    "CREATE TABLE RANK_DEVICE_MAP (rankId INTEGER, deviceId INTEGER);"
    "CREATE TABLE ENUM_API_TYPE (id INTEGER PRIMARY KEY, name TEXT);"
    "CREATE TABLE ENUM_HCCL_DATA_TYPE (id INTEGER PRIMARY KEY, name TEXT);"
    "CREATE TABLE ENUM_HCCL_LINK_TYPE (id INTEGER PRIMARY KEY, name TEXT);"
    "CREATE TABLE ENUM_HCCL_TRANSPORT_TYPE (id INTEGER PRIMARY KEY, name TEXT);"
    "CREATE TABLE ENUM_HCCL_RDMA_TYPE (id INTEGER PRIMARY KEY, name TEXT);"
    "CREATE TABLE STEP_TIME (id INTEGER, startNs INTEGER, endNs INTEGER);"
    "CREATE TABLE PYTORCH_API (startNs TEXT, endNs TEXT, globalTid INTEGER, connectionId INTEGER,"
    " name INTEGER, sequenceNumber INTEGER, fwdThreadId INTEGER, inputDtypes INTEGER,"
    " inputShapes INTEGER, callchainId INTEGER, type INTEGER);"
    "CREATE TABLE PYTORCH_CALLCHAINS (id INTEGER, stack INTEGER, stackDepth INTEGER);"
    "CREATE TABLE CONNECTION_IDS (id INTEGER, connectionId INTEGER);"
    "CREATE TABLE CANN_API (startNs INTEGER, endNs INTEGER, type INTEGER, globalTid INTEGER,"
    " connectionId INTEGER PRIMARY KEY, name INTEGER);"
    "CREATE TABLE GC_RECORD (startNs INTEGER, endNs INTEGER, globalTid INTEGER);"
    "CREATE TABLE MEMORY_RECORD (component INTEGER, timestamp INTEGER, totalAllocated INTEGER,"
    " totalReserved INTEGER, totalActive INTEGER, streamPtr INTEGER, deviceId INTEGER);"
    "CREATE TABLE OP_MEMORY (name INTEGER, size INTEGER, allocationTime INTEGER,"
    " releaseTime INTEGER, activeReleaseTime INTEGER, duration INTEGER, activeDuration INTEGER,"
    " allocationTotalAllocated INTEGER, allocationTotalReserved INTEGER,"
    " allocationTotalActive INTEGER, releaseTotalAllocated INTEGER, releaseTotalReserved INTEGER,"
    " releaseTotalActive INTEGER, streamPtr INTEGER, deviceId INTEGER);"
    "CREATE TABLE TASK (startNs INTEGER, endNs INTEGER, deviceId INTEGER, connectionId INTEGER,"
    " globalTaskId INTEGER, globalPid INTEGER, taskType INTEGER, contextId INTEGER,"
    " streamId INTEGER, taskId INTEGER, modelId INTEGER);"
    "CREATE TABLE COMPUTE_TASK_INFO (name INTEGER, globalTaskId INTEGER PRIMARY KEY,"
    " blockDim INTEGER, mixBlockDim INTEGER, taskType INTEGER, opType INTEGER,"
    " inputFormats INTEGER, inputDataTypes INTEGER, inputShapes INTEGER, outputFormats INTEGER,"
    " outputDataTypes INTEGER, outputShapes INTEGER, attrInfo INTEGER, opState INTEGER,"
    " hf32Eligible INTEGER);"
    "CREATE TABLE TASK_PMU_INFO (globalTaskId INTEGER, name INTEGER, value NUMERIC);"
    "CREATE TABLE COMMUNICATION_OP (opName INTEGER, startNs INTEGER, endNs INTEGER,"
    " connectionId INTEGER, groupName INTEGER, opId INTEGER PRIMARY KEY, relay INTEGER,"
    " retry INTEGER, dataType INTEGER, algType INTEGER, count NUMERIC, opType INTEGER);"
    "CREATE TABLE COMMUNICATION_TASK_INFO (name INTEGER, globalTaskId INTEGER, taskType INTEGER,"
    " planeId INTEGER, groupName INTEGER, notifyId INTEGER, rdmaType INTEGER, srcRank INTEGER,"
    " dstRank INTEGER, transportType INTEGER, size INTEGER, dataType INTEGER, linkType INTEGER,"
    " opId INTEGER);"
    "CREATE TABLE AICORE_FREQ (deviceId INTEGER, timestampNs NUMERIC, freq INTEGER);"
    "CREATE TABLE HBM (deviceId INTEGER, timestampNs NUMERIC, bandwidth NUMERIC, hbmId INTEGER,"
    " type INTEGER);"
    "CREATE TABLE NPU_MEM (type INTEGER, ddr NUMERIC, hbm NUMERIC, timestampNs INTEGER,"
    " deviceId INTEGER);";

static const char marker_schema[] =
    "CREATE TABLE MSTX_EVENTS (startNs INTEGER, endNs INTEGER, eventType INTEGER, rangeId INTEGER,"
    " category INTEGER, message INTEGER, globalTid INTEGER, endGlobalTid INTEGER,"
    " domainId INTEGER, connectionId INTEGER);";

static const struct {
  const char *table;
  int id;
  const char *name;
} enums[] = {
  { "ENUM_API_TYPE", 10000, "node" },
  { "ENUM_API_TYPE", 20000, "acl" },
  { "ENUM_API_TYPE", 50001, "op" },
  { "ENUM_API_TYPE", 50002, "queue" },
  { "ENUM_API_TYPE", 50003, "trace" },
  { "ENUM_HCCL_DATA_TYPE", 11, "BFP16" },
  { "ENUM_HCCL_DATA_TYPE", 65535, "INVALID_TYPE" },
  { "ENUM_HCCL_LINK_TYPE", 0, "ON_CHIP" },
  { "ENUM_HCCL_LINK_TYPE", 1, "HCCS" },
  { "ENUM_HCCL_LINK_TYPE", 3, "ROCE" },
  { "ENUM_HCCL_LINK_TYPE", 65535, "INVALID_TYPE" },
  { "ENUM_HCCL_TRANSPORT_TYPE", 0, "SDMA" },
  { "ENUM_HCCL_TRANSPORT_TYPE", 1, "RDMA" },
  { "ENUM_HCCL_TRANSPORT_TYPE", 2, "LOCAL" },
  { "ENUM_HCCL_RDMA_TYPE", 0, "RDMA_SEND_NOTIFY" },
  { "ENUM_HCCL_RDMA_TYPE", 1, "RDMA_SEND_PAYLOAD" },
  { "ENUM_HCCL_RDMA_TYPE", 65535, "INVALID_TYPE" },
};

Value
profiler_db_enum (const char *table, const char *name)
{
  for (size_t i = 0; i < G_N_ELEMENTS (enums); i++)
    if (g_str_equal (enums[i].name, name) && g_str_equal (enums[i].table, table))
      return DB_INT (enums[i].id);
  g_assert_not_reached ();
}

static void
add_metadata (const ProfilerDb *self, const char *name, void (*write) (const Profile *, GString *))
{
  write (self->profile, g_string_truncate (self->scratch, 0));
  DB_INSERT (self->db, "META_DATA", DB_TEXT (name), DB_TEXT (self->scratch->str));
}

static void
describe_capture (const ProfilerDb *self)
{
  const Profile *profile = self->profile;

  for (size_t i = 0; i < G_N_ELEMENTS (enums); i++)
    DB_INSERT (self->db, enums[i].table, DB_INT (enums[i].id), DB_TEXT (enums[i].name));
  DB_INSERT (self->db, "SESSION_TIME_INFO", DB_INT (profile_start (profile)),
             DB_INT (profile_end (profile)));
  DB_INSERT (self->db, "NPU_INFO", DB_INT (profile->device), DB_TEXT ("Ascend910B"));
  DB_INSERT (self->db, "RANK_DEVICE_MAP", DB_INT (profile->rank), DB_INT (profile->device));
  put (g_string_truncate (self->scratch, 0), "node%d", profile->host);
  DB_INSERT (self->db, "HOST_INFO", DB_INT (1000 + profile->host), DB_TEXT (self->scratch->str));

  DB_INSERT (self->db, "META_DATA", DB_TEXT ("SCHEMA_VERSION"), DB_TEXT ("1.1.0"));
  add_metadata (self, "ENV_VARIABLES", write_environment);
  if (profile->options->describe_groups)
    {
      add_metadata (self, "distributed_args", write_distributed_args);
      add_metadata (self, "parallel_group_info", write_parallel_groups);
    }
}

void
write_profiler_db (const Profile *profile, GString *out)
{
  g_autoptr (GString) scratch = g_string_new (NULL);
  g_autofree char *tables = g_strconcat (schema, profile->options->mstx ? marker_schema : "", NULL);
  ProfilerDb self = { profile, profile->recording, database_new (tables), scratch };

  describe_capture (&self);
  profiler_db_add_host (&self);
  profiler_db_add_device (&self);
  database_finish (self.db, out);
}
