/* The small JSON files that describe a capture. */
#include "sdk/sample/write/files.h"

void
write_profiler_info (const Profile *profile, GString *out)
{
  const MspSampleOptions *options = profile->options;

  put (out,
       "{\"config\": {\"common_config\": {\"activities\": [\"ProfilerActivity.CPU\", "
       "\"ProfilerActivity.NPU\"], \"schedule\": {\"wait\": 0, \"active\": %d, \"warmup\": 1, "
       "\"repeat\": 1, \"skip_first\": 0}, \"record_shapes\": true, \"profile_memory\": true, "
       "\"with_stack\": true, \"with_flops\": false, \"with_modules\": true}, ",
       options->steps);
  put (out,
       "\"experimental_config\": {\"_profiler_level\": \"Level%d\", \"_aic_metrics\": %j, "
       "\"_l2_cache\": false, \"_msprof_tx\": false, \"_data_simplification\": true, "
       "\"_export_type\": [%j], \"_gc_detect_threshold\": 1.0}}, ",
       options->level, options->level > 0 ? "ACL_AICORE_PIPE_UTILIZATION" : "ACL_AICORE_NONE",
       profile->format == MSP_SAMPLE_DB ? "db" : "text");
  put (out,
       "\"end_info\": {\"collectionTimeEnd\": %l}, \"torch_npu_version\": \"2.7.1\", "
       "\"cann_version\": \"8.3.RC1\", \"rank_id\": %d}",
       profile_end (profile), profile->rank);
}

void
write_environment (const Profile *profile, GString *out)
{
  /* Variables hold for the whole run, whichever steps their fault slows. */
  Conditions conditions =
      fault_conditions (profile->sample->job, profile->rank, profile->options->fault.first_step);

  put (out,
       "{\"ASCEND_GLOBAL_LOG_LEVEL\": %j, \"HCCL_RDMA_TC\": \"\", \"HCCL_RDMA_SL\": \"\", "
       "\"ACLNN_CACHE_LIMIT\": \"100000\", \"HOST_CACHE_CAPACITY\": \"20\", "
       "\"PYTORCH_NPU_ALLOC_CONF\": \"expandable_segments:True\", \"ASCEND_LAUNCH_BLOCKING\": %j, "
       "\"HCCL_ALGO\": \"\"}",
       conditions.logging_ns > 0 ? "0" : "3", conditions.blocking_launches ? "1" : "");
}

void
write_distributed_args (const Profile *profile, GString *out)
{
  const MspSampleOptions *options = profile->options;

  put (out,
       "{\"tensor_model_parallel_size\": %d, \"pipeline_model_parallel_size\": %d, "
       "\"data_parallel_size\": %d, \"context_parallel_size\": 1, "
       "\"expert_model_parallel_size\": 1, \"sequence_parallel\": false, \"rank\": %d, "
       "\"world_size\": %d}",
       options->tensor_parallel, options->pipeline_parallel, profile->sample->job->data_parallel,
       profile->rank, options->ranks);
}

void
write_group_ranks (const Group *group, GString *out)
{
  put (out, "[");
  SAMPLE_FOREACH (int, rank, group->ranks)
    {
      put_comma (out);
      put (out, "%d", *rank);
    }
  put (out, "]");
}

void
write_parallel_groups (const Profile *profile, GString *out)
{
  const Seat *seat = &profile->sample->job->seats[profile->rank];

  put (out, "{");
  for (GroupRole role = 0; role < N_GROUP_ROLES; role++)
    {
      put_comma (out);
      put (out, "%j: {\"group_name\": %j, \"group_rank\": %d, \"global_ranks\": ",
           seat->groups[role]->name, group_role_name (role), seat->group_rank[role]);
      write_group_ranks (seat->groups[role], out);
      put (out, "}");
    }
  put (out, "}");
}

void
write_profiler_metadata (const Profile *profile, GString *out)
{
  put (out, "{\"ENV_VARIABLES\": ");
  write_environment (profile, out);
  if (profile->options->describe_groups)
    {
      put (out, ", \"distributed_args\": ");
      write_distributed_args (profile, out);
      put (out, ", \"parallel_group_info\": ");
      write_parallel_groups (profile, out);
    }
  put (out, "}");
}

void
write_device_info (const Profile *profile, GString *out)
{
  put (out,
       "{\"DeviceInfo\": [{\"id\": %d, \"aic_frequency\": \"%d\", \"aiv_frequency\": \"%d\", "
       "\"ai_core_num\": %d, \"aiv_num\": %d, \"ai_cpu_core_num\": 6}], \"rank_id\": %d, "
       "\"version\": \"1.0\", \"platform_version\": \"5\", \"hostname\": \"node%d\", "
       "\"devices\": \"%d\", \"pid\": \"%d\"}",
       profile->device, NOMINAL_MHZ, NOMINAL_MHZ, CUBE_CORES, VECTOR_CORES, profile->rank,
       profile->host, profile->device, profile->pid);
}
