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

static void
add_group (G_GNUC_UNUSED JsonObject *groups, const char *name, JsonNode *info, gpointer data)
{
  MspDraft *draft = data;
  gint32 group = msp_draft_group_by_name (draft, name);
  g_autofree char *role = msp_small_json_text (msp_small_json_at (info, "group_name"));
  gint64 local_rank = msp_small_json_integer (msp_small_json_at (info, "group_rank"));
  JsonNode *ranks = msp_small_json_at (info, "global_ranks");
  guint count = ranks != NULL && JSON_NODE_HOLDS_ARRAY (ranks)
                    ? json_array_get_length (json_node_get_array (ranks))
                    : 0;

  draft->comm_groups.rows[group].role = msp_draft_intern (draft, role);
  draft->comm_groups.rows[group].local_rank = msp_ascend_small_id (local_rank);
  draft->comm_groups.rows[group].member_count = count > 0 ? (gint32)count : MSP_NULL_I32;
  for (guint i = 0; i < count; i++)
    {
      gint64 rank =
          msp_small_json_integer (json_array_get_element (json_node_get_array (ranks), i));

      *msp_draft_add_to_group_members (draft) =
          (MspGroupMemberRow){ group, (gint32)i, msp_ascend_small_id (rank),
                               MSP_MEMBERSHIP_RECORDED };
    }
}

void
msp_ascend_add_metadata (MspFragment *fragment, const char *key, JsonNode *value)
{
  if (g_str_equal (key, "ENV_VARIABLES"))
    add_members (fragment->draft, "env.", value);
  else if (g_str_equal (key, "distributed_args"))
    {
      add_members (fragment->draft, "distributed.", value);
      msp_fragment_set_rank (fragment, msp_small_json_integer (msp_small_json_at (value, "rank")),
                             MSP_RANK_FROM_JOB);
    }
  else if (g_str_equal (key, "parallel_group_info") && JSON_NODE_HOLDS_OBJECT (value))
    json_object_foreach_member (json_node_get_object (value), add_group, fragment->draft);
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
add_top_level (G_GNUC_UNUSED JsonObject *root, const char *key, JsonNode *value, gpointer fragment)
{
  msp_ascend_add_metadata (fragment, key, value);
}

static gboolean
read_profiler_metadata (MspReading *reading, G_GNUC_UNUSED GError **error)
{
  g_autoptr (JsonNode) root = msp_small_json_read (reading);

  if (root != NULL)
    json_object_foreach_member (json_node_get_object (root), add_top_level,
                                metadata_fragment (reading));
  return TRUE;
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
read_profiler_info (MspReading *reading, G_GNUC_UNUSED GError **error)
{
  g_autoptr (JsonNode) root = msp_small_json_read (reading);
  MspFragment *fragment = metadata_fragment (reading);

  /* The name tells the rank even when the content is lost. */
  msp_fragment_set_rank (fragment, msp_layout_rank_of_info (reading->place->name),
                         MSP_RANK_FROM_PROFILER);
  if (root != NULL)
    add_profiler_info (fragment, root);
  return TRUE;
}

static gboolean
read_device_info (MspReading *reading, G_GNUC_UNUSED GError **error)
{
  static const Fact facts[] = {
    { "host.name", "hostname" },
    { "host.uid", "hostUid" },
    { "device.platform_version", "platform_version" },
    { "device.ai_core_num", "DeviceInfo.0.ai_core_num" },
    { "device.aiv_num", "DeviceInfo.0.aiv_num" },
    { "device.aic_frequency", "DeviceInfo.0.aic_frequency" },
  };
  g_autoptr (JsonNode) root = msp_small_json_read (reading);
  MspFragment *fragment = metadata_fragment (reading);

  add_facts (fragment->draft, root, facts, G_N_ELEMENTS (facts));
  msp_fragment_set_rank (fragment, msp_small_json_integer (msp_small_json_at (root, "rank_id")),
                         MSP_RANK_FROM_RUNTIME);
  return TRUE;
}

/* msprof spells the level `level0` or `l0`. */
static gboolean
read_run_settings (MspReading *reading, G_GNUC_UNUSED GError **error)
{
  if (reading->place->device == MSP_NULL_I32)
    return TRUE;

  g_autoptr (JsonNode) root = msp_small_json_read (reading);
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
