/* The members around the events: the job, the devices and the profiler's settings. */
#include "core/readers/kineto/trace.h"

#include "core/readers/layout.h"

#define SWITCHES "record_shapes|with_stack|profile_memory|with_modules|with_flops"
#define VERSIONS "cuda_*_version|cupti_version|hip_*_version|roctracer_version"

void
msp_kineto_read_header_member (MspKinetoTrace *self, MspJson *json, MspSlice key)
{
  g_autofree char *name = msp_slice_dup (key);

  if (!g_utf8_validate (name, -1, NULL)
      || !msp_name_matches (
          name,
          "baseTimeNanoseconds|distributedInfo|deviceProperties|host_name|" SWITCHES "|" VERSIONS))
    return;

  const MspJsonNode *node = msp_json_take (json);
  if (node != NULL)
    json_object_set_member (json_node_get_object (self->header), name,
                            msp_small_json_from_node (json, node));
}

gint64
msp_kineto_header_integer (const MspKinetoTrace *self, const char *path)
{
  return msp_small_json_integer (msp_small_json_at (self->header, path));
}

static void
add_setting (G_GNUC_UNUSED JsonObject *header, const char *key, JsonNode *value, gpointer draft)
{
  if (msp_name_matches (key, VERSIONS))
    msp_small_json_to_metadata (draft, key, value);
  else if (msp_name_matches (key, SWITCHES))
    {
      g_autofree char *name = g_strconcat ("config.", key, NULL);
      g_autofree char *text = msp_small_json_text (value);

      if (text != NULL)
        msp_draft_set_metadata (draft, name, msp_name_matches (text, "0|false") ? "false" : "true");
    }
}

/* Older traces do not state their switches, but what they hold shows them. */
static void
add_evident_switches (const MspKinetoTrace *self, MspDraft *draft)
{
  if (self->has_shapes)
    msp_draft_set_metadata (draft, "config.record_shapes", "true");
  if (self->has_stacks)
    msp_draft_set_metadata (draft, "config.with_stack", "true");
  if (self->memory_events->len > 0)
    msp_draft_set_metadata (draft, "config.profile_memory", "true");
}

/* ROCm's kernels name a device by another number than this list does; the first then stands in. */
static JsonNode *
find_properties (const MspKinetoTrace *self, gint32 device)
{
  JsonNode *list = msp_small_json_at (self->header, "deviceProperties");

  if (list == NULL || !JSON_NODE_HOLDS_ARRAY (list))
    return NULL;
  for (guint i = 0; i < json_array_get_length (json_node_get_array (list)); i++)
    {
      JsonNode *properties = json_array_get_element (json_node_get_array (list), i);

      if (msp_small_json_integer (msp_small_json_at (properties, "id")) == device)
        return properties;
    }
  return msp_small_json_at (list, "0");
}

static void
describe_device (const MspKinetoTrace *self, MspFragment *fragment)
{
  JsonNode *properties = find_properties (self, fragment->device);
  MspDraft *draft = fragment->draft;

  msp_small_json_to_metadata (draft, "chip", msp_small_json_at (properties, "name"));
  msp_small_json_to_metadata (draft, "device.memory_bytes",
                              msp_small_json_at (properties, "totalGlobalMem"));
  msp_small_json_to_metadata (draft, "device.sm_count", msp_small_json_at (properties, "numSms"));

  const char *chip = msp_draft_get_metadata (draft, "chip");
  if (self->has_hip_calls || msp_small_json_at (self->header, "roctracer_version") != NULL
      || (chip != NULL && g_str_has_prefix (chip, "AMD")))
    fragment->platform = "rocm";
}

void
msp_kineto_describe (const MspKinetoTrace *self, MspFragment *fragment)
{
  static const char *const facts[][2] = {
    { "distributed.world_size", "distributedInfo.world_size" },
    { "distributed.backend", "distributedInfo.backend" },
    { "nccl_version", "distributedInfo.nccl_version" },
    { "host.name", "host_name" },
    { "host.uid", "host_name" },
  };
  MspDraft *draft = fragment->draft;

  msp_draft_set_metadata (draft, "framework", "pytorch");
  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    msp_small_json_to_metadata (draft, facts[i][0], msp_small_json_at (self->header, facts[i][1]));
  json_object_foreach_member (json_node_get_object (self->header), add_setting, draft);
  add_evident_switches (self, draft);
  msp_fragment_set_rank (fragment, msp_kineto_header_integer (self, "distributedInfo.rank"),
                         MSP_RANK_FROM_PROFILER);
  if (self->uses_device)
    describe_device (self, fragment);
  else
    fragment->platform = "cpu";
}
