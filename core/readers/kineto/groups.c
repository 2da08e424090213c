/* Process groups, which `distributedInfo` lists and newer collective kernels name. */
#include "core/readers/kineto/trace.h"

#include "core/model/groups.h"

enum {
  MAX_UNLISTED_MEMBERS = 1 << 20
};

/* A few bytes can ask for any number of members, in any number of groups. */
static gboolean
has_room_for (const MspDraft *draft, gint64 member_count)
{
  return member_count > 0 && member_count <= MAX_UNLISTED_MEMBERS - draft->group_members.count;
}

static void
set_role (MspDraft *draft, gint32 group, const char *description)
{
  if (description != NULL && *description != '\0' && !g_str_equal (description, "undefined"))
    draft->comm_groups.rows[group].role = msp_draft_intern (draft, description);
}

static void
add_member (MspDraft *draft, gint32 group, gint32 local_rank, gint64 rank, guint8 membership)
{
  *msp_draft_add_to_group_members (draft) =
      (MspGroupMemberRow){ group, local_rank, msp_gpu_small_id (rank), membership };
}

/* `[0, 2, 4]`. Long lists are written as `[0, 2, 4, ..., 126]`: their middle follows from an even
 * stride that reaches the last rank. */
static void
add_members_from_text (MspDraft *draft, gint32 group, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text + (*text == '['), ",", -1);
  gint64 count = draft->comm_groups.rows[group].member_count;
  gint32 listed = 0;

  for (; words[listed] != NULL && g_ascii_isdigit (*g_strchug (words[listed])); listed++)
    add_member (draft, group, listed, g_ascii_strtoll (words[listed], NULL, 10),
                MSP_MEMBERSHIP_RECORDED);
  if (listed < 2 || words[listed] == NULL || words[listed + 1] == NULL
      || !has_room_for (draft, count))
    return;

  const MspGroupMemberRow *end = draft->group_members.rows + draft->group_members.count;
  gint64 first = end[-listed].global_rank;
  gint64 stride = end[1 - listed].global_rank - first;
  if (first + stride * (count - 1) == g_ascii_strtoll (words[listed + 1], NULL, 10))
    for (gint32 member = listed; member < count; member++)
      add_member (draft, group, member, first + stride * member, MSP_MEMBERSHIP_INFERRED);
}

gint32
msp_kineto_group_of_kernel (MspKinetoTrace *self, const MspTraceEvent *event)
{
  MspDraft *draft = self->process.draft;
  MspSlice name = msp_trace_arg (event, "Process Group Name");

  if (name.length == 0)
    return MSP_NO_ROW;

  MspTextId name_id = msp_string_pool_add (draft->strings, name.data, name.length);
  gint32 group = msp_row_map_get (self->groups_by_name, name_id);
  if (group != MSP_NO_ROW)
    return group;

  g_autofree char *own_name = msp_slice_dup (name);
  g_autofree char *role = msp_slice_dup (msp_trace_arg (event, "Process Group Description"));
  g_autofree char *ranks = msp_slice_dup (msp_trace_arg (event, "Process Group Ranks"));

  group = msp_draft_group_by_name (draft, own_name);
  msp_row_map_set (self->groups_by_name, name_id, group);
  set_role (draft, group, role);
  draft->comm_groups.rows[group].member_count =
      msp_gpu_small_id (msp_trace_integer_arg (event, "Group size"));
  add_members_from_text (draft, group, ranks);
  return group;
}

static guint
length_of (JsonNode *array)
{
  return array != NULL && JSON_NODE_HOLDS_ARRAY (array)
             ? json_array_get_length (json_node_get_array (array))
             : 0;
}

static void
add_configured_group (MspDraft *draft, JsonNode *config)
{
  g_autofree char *name = msp_small_json_text (msp_small_json_at (config, "pg_name"));
  g_autofree char *role = msp_small_json_text (msp_small_json_at (config, "pg_desc"));
  gint32 size = msp_gpu_small_id (msp_small_json_integer (msp_small_json_at (config, "pg_size")));
  JsonNode *ranks = msp_small_json_at (config, "ranks");

  if (name == NULL)
    return;

  gint32 group = msp_draft_group_by_name (draft, name);
  set_role (draft, group, role);
  if (length_of (ranks) > 0 || size > 0)
    draft->comm_groups.rows[group].member_count = size > 0 ? size : (gint32)length_of (ranks);
  for (guint i = 0; i < length_of (ranks); i++)
    add_member (draft, group, (gint32)i,
                msp_small_json_integer (json_array_get_element (json_node_get_array (ranks), i)),
                MSP_MEMBERSHIP_RECORDED);
}

/* PyTorch leaves the list empty for a group of all ranks. */
static void
fill_world_groups (MspDraft *draft, gint64 world_size)
{
  g_autofree guint8 *has_members = g_new0 (guint8, draft->comm_groups.count + 1);

  for (gint32 i = 0; i < draft->group_members.count; i++)
    has_members[draft->group_members.rows[i].comm_group] = TRUE;
  for (gint32 group = 0; group < draft->comm_groups.count; group++)
    if (!has_members[group] && draft->comm_groups.rows[group].member_count == world_size
        && has_room_for (draft, world_size))
      for (gint32 rank = 0; rank < world_size; rank++)
        add_member (draft, group, rank, rank, MSP_MEMBERSHIP_RECORDED);
}

void
msp_kineto_complete_groups (MspKinetoTrace *self)
{
  MspDraft *draft = self->process.draft;
  JsonNode *configs = msp_small_json_at (self->header, "distributedInfo.pg_config");
  gint64 rank = msp_kineto_header_integer (self, "distributedInfo.rank");

  for (guint i = 0; i < length_of (configs); i++)
    add_configured_group (draft, json_array_get_element (json_node_get_array (configs), i));
  fill_world_groups (draft, msp_kineto_header_integer (self, "distributedInfo.world_size"));

  for (gint32 i = 0; i < draft->group_members.count; i++)
    if (draft->group_members.rows[i].global_rank == rank)
      draft->comm_groups.rows[draft->group_members.rows[i].comm_group].local_rank =
          draft->group_members.rows[i].local_rank;

  /* Where the job has one group only, a collective need not name it. */
  if (length_of (configs) == 1 && draft->comm_groups.count == 1)
    for (gint32 i = 0; i < draft->collectives.count; i++)
      draft->collectives.rows[i].comm_group = 0;
}
