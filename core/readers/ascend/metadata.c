#include "core/readers/ascend/metadata.h"

#include "core/model/groups.h"
#include "core/parse/number.h"
#include "core/readers/ascend/ascend.h"
#include "core/readers/ascend/values.h"
#include "core/readers/small-json.h"

static void
add_members (MspDraft *draft, const char *prefix, JsonNode *object)
{
  JsonObjectIter iter;
  const char *key = NULL;
  JsonNode *value = NULL;

  if (object == NULL || !JSON_NODE_HOLDS_OBJECT (object))
    return;

  json_object_iter_init_ordered (&iter, json_node_get_object (object));
  while (json_object_iter_next_ordered (&iter, &key, &value))
    {
      /* Private attributes are written with their underscore. */
      g_autofree char *name = g_strconcat (prefix, key + (key[0] == '_'), NULL);

      msp_small_json_to_metadata (draft, name, value);
    }
}

static gint32
small_id_at (MspJson *json, const MspJsonNode *node)
{
  return msp_ascend_small_id (msp_parse_integer (msp_json_text (json, node)));
}

/* It lists every rank of a job, so it is read without building a tree. */
static void
add_group (MspDraft *draft, MspJson *json, const MspJsonNode *info)
{
  g_autofree char *name = msp_small_json_valid_text (info->key);
  gint32 group = msp_draft_group_by_name (draft, name);
  MspSlice role = msp_json_text (json, msp_json_member (info, "group_name"));
  const MspJsonNode *ranks = msp_json_member (info, "global_ranks");
  MspCommGroupRow *row = &draft->comm_groups.rows[group];
  gint32 count = 0;

  if (role.length > 0)
    row->role = msp_string_pool_add (draft->strings, role.data, role.length);
  row->local_rank = small_id_at (json, msp_json_member (info, "group_rank"));
  if (ranks != NULL && ranks->type == MSP_JSON_ARRAY)
    MSP_JSON_FOREACH (rank, ranks)
      *msp_draft_add_to_group_members (draft) =
          (MspGroupMemberRow){ group, count++, small_id_at (json, rank), MSP_MEMBERSHIP_RECORDED };
  row->member_count = count > 0 ? count : MSP_NULL_I32;
}

void
msp_ascend_add_metadata (MspFragment *fragment, const char *key, MspJson *json,
                         const MspJsonNode *node)
{
  if (g_str_equal (key, "parallel_group_info") && node->type == MSP_JSON_OBJECT)
    {
      MSP_JSON_FOREACH (info, node)
        add_group (fragment->draft, json, info);
      return;
    }

  g_autoptr (JsonNode) value = msp_small_json_from_node (json, node);

  if (g_str_equal (key, "ENV_VARIABLES"))
    add_members (fragment->draft, "env.", value);
  else if (g_str_equal (key, "distributed_args"))
    {
      add_members (fragment->draft, "distributed.", value);
      msp_fragment_set_rank (fragment, msp_small_json_integer (msp_small_json_at (value, "rank")),
                             MSP_RANK_FROM_JOB);
    }
  else
    {
      g_autofree char *name = g_strconcat ("user.", key, NULL);

      msp_small_json_to_metadata (fragment->draft, name, value);
    }
}

static MspFragment *
metadata_fragment (MspReading *reading)
{
  return msp_reading_fragment (reading, NULL, 0, MSP_NULL_I32);
}

static void
add_top_level (MspJson *json, const MspJsonNode *root, gpointer reading)
{
  MspFragment *fragment = metadata_fragment (reading);

  MSP_JSON_FOREACH (member, root)
    {
      g_autofree char *key = msp_small_json_valid_text (member->key);

      msp_ascend_add_metadata (fragment, key, json, member);
    }
}

static gboolean
read_profiler_metadata (MspReading *reading, GError **error)
{
  return msp_small_json_visit (reading, add_top_level, reading, error);
}

typedef struct {
  const char *name;
  const char *path;
} Fact;

static void
add_facts (MspDraft *draft, JsonNode *root, const Fact *facts, gsize count)
{
  for (gsize i = 0; i < count; i++)
    msp_small_json_to_metadata (draft, facts[i].name, msp_small_json_at (root, facts[i].path));
}

static void
add_profiler_info (MspFragment *fragment, JsonNode *root)
{
  static const Fact facts[] = {
    { "level", "config.experimental_config._profiler_level" },
    { "level", "profiler_parameters.profiler_level" },
    { "cann_version", "cann_version" },
    { "framework_version", "torch_npu_version" },
    { "framework_version", "ms_version" },
    { "collection.end_ns", "end_info.collectionTimeEnd" },
  };
  MspDraft *draft = fragment->draft;

  add_facts (draft, root, facts, G_N_ELEMENTS (facts));
  if (msp_small_json_at (root, "ms_version") != NULL)
    msp_draft_set_metadata (draft, "framework", "mindspore");
  else if (msp_small_json_at (root, "config.common_config") != NULL)
    msp_draft_set_metadata (draft, "framework", "pytorch");
  add_members (draft, "config.", msp_small_json_at (root, "config.common_config"));
  add_members (draft, "config.", msp_small_json_at (root, "config.experimental_config"));
  add_members (draft, "config.", msp_small_json_at (root, "profiler_parameters"));
  msp_fragment_set_rank (fragment, msp_small_json_integer (msp_small_json_at (root, "rank_id")),
                         MSP_RANK_FROM_PROFILER);
}

static gboolean
read_profiler_info (MspReading *reading, GError **error)
{
  g_autoptr (JsonNode) root = NULL;
  MspFragment *fragment = metadata_fragment (reading);

  if (!msp_small_json_read (reading, &root, error))
    return FALSE;
  /* The name tells the rank even when the content is lost. */
  msp_fragment_set_rank (fragment, msp_layout_rank_of_info (reading->place->name),
                         MSP_RANK_FROM_PROFILER);
  if (root != NULL)
    add_profiler_info (fragment, root);
  return TRUE;
}

static gboolean
read_device_info (MspReading *reading, GError **error)
{
  static const Fact facts[] = {
    { "host.name", "hostname" },
    { "host.uid", "hostUid" },
    { "device.platform_version", "platform_version" },
    { "device.ai_core_num", "DeviceInfo.0.ai_core_num" },
    { "device.aiv_num", "DeviceInfo.0.aiv_num" },
    { "device.aic_frequency", "DeviceInfo.0.aic_frequency" },
  };
  g_autoptr (JsonNode) root = NULL;
  MspFragment *fragment = metadata_fragment (reading);

  if (!msp_small_json_read (reading, &root, error))
    return FALSE;
  add_facts (fragment->draft, root, facts, G_N_ELEMENTS (facts));
  msp_fragment_set_rank (fragment, msp_small_json_integer (msp_small_json_at (root, "rank_id")),
                         MSP_RANK_FROM_RUNTIME);
  return TRUE;
}

/* msprof spells the level `level0` or `l0`. */
static gboolean
read_run_settings (MspReading *reading, GError **error)
{
  g_autoptr (JsonNode) root = NULL;

  if (reading->place->device == MSP_NULL_I32)
    return TRUE;
  if (!msp_small_json_read (reading, &root, error))
    return FALSE;

  g_autofree char *written = msp_small_json_text (msp_small_json_at (root, "prof_level"));

  if (written != NULL && msp_name_matches (written, "l*0|l*1|l*2"))
    {
      g_autofree char *level = g_strconcat ("Level", written + strlen (written) - 1, NULL);
      MspFragment *fragment = metadata_fragment (reading);

      /* A framework's word goes before that of the msprof run within it. */
      fragment->is_fallback = TRUE;
      msp_draft_set_metadata (fragment->draft, "level", level);
    }
  return TRUE;
}

const MspReader msp_ascend_run_settings_reader = {
  .file_names = "sample.json",
  .read = read_run_settings,
};

const MspReader msp_ascend_profiler_info_reader = {
  .file_names = "profiler_info.json|profiler_info_*.json",
  .read = read_profiler_info,
};

const MspReader msp_ascend_profiler_metadata_reader = {
  .file_names = "profiler_metadata.json",
  .read = read_profiler_metadata,
};

const MspReader msp_ascend_device_info_reader = {
  .file_names = "info.json.*",
  .read = read_device_info,
};
