#include "core/live/capture/request.h"

#include "core/base/error.h"

#include <string.h>

#define MAX_REQUEST_BYTES (1 << 20)
#define MAX_RANK 65536

gboolean
msp_request_path_is_plain (const char *path)
{
  if (!g_utf8_validate (path, -1, NULL))
    return FALSE;
  for (const char *rest = path; *rest != '\0'; rest = g_utf8_next_char (rest))
    {
      gunichar letter = g_utf8_get_char (rest);

      if (!g_ascii_isalnum (*rest) && strchr (" ./_-~", *rest) == NULL
          && (letter < 0x4e00 || letter > 0x9fa5))
        return FALSE;
    }
  return TRUE;
}

static void
copy_switches (const MspRequest *self, JsonObject *object, JsonObject *experimental)
{
  JsonObject *values = msp_switches_values (self->switches);
  g_autoptr (GList) names = json_object_get_members (values);

  for (const GList *name = names; name != NULL; name = name->next)
    json_object_set_member (msp_switch_is_experimental (name->data) ? experimental : object,
                            name->data, json_object_dup_member (values, name->data));
}

static void
spell_for_torch (const MspRequest *self, JsonObject *object)
{
  JsonObject *experimental = json_object_new ();
  JsonArray *ranks = json_array_new ();
  gint64 warmup = json_object_get_int_member (msp_switches_values (self->switches), "warmup");

  /* Its count begins with the warm-up. */
  json_object_set_int_member (object, "start_step",
                              self->start_step == MSP_NEXT_STEP ? -1 : self->start_step - warmup);
  json_object_set_int_member (object, "active", self->step_count);
  json_object_set_string_member (object, "prof_dir", self->profile_dir ? self->profile_dir : "./");
  copy_switches (self, object, experimental);
  for (gint32 rank = 0; self->ranks != NULL && rank < MAX_RANK; rank++)
    if (msp_id_set_contains (self->ranks, rank))
      json_array_add_int_element (ranks, rank);
  json_object_set_boolean_member (object, "is_rank", self->ranks != NULL);
  json_object_set_array_member (object, "rank_list", ranks);

  if (msp_switches_position (self->switches, "profiler_level") == 0)
    json_object_set_string_member (experimental, "profiler_level", "Level_none");
  /* Older releases know only this name. */
  json_object_set_boolean_member (experimental, "msprof_tx",
                                  json_object_get_boolean_member (experimental, "mstx"));
  json_object_set_object_member (object, "experimental_config", experimental);
}

/* MindSpore 2.4 counts its choices from -1, for none. */
static void
spell_as_index (const MspRequest *self, JsonObject *object, const char *name, const char *key)
{
  json_object_remove_member (object, name);
  json_object_set_int_member (object, key, msp_switches_position (self->switches, name) - 1);
}

static void
spell_for_mindspore (const MspRequest *self, JsonObject *object)
{
  json_object_set_int_member (object, "start_step", self->start_step);
  json_object_set_int_member (object, "stop_step", self->start_step + self->step_count - 1);
  copy_switches (self, object, object);
  json_object_set_int_member (object, "analyse_mode",
                              !json_object_get_boolean_member (object, "analyse")     ? -1
                              : json_object_get_boolean_member (object, "async_mode") ? 1
                                                                                      : 0);
  json_object_remove_member (object, "async_mode");
  if (msp_switches_dialect (self->switches) == MSP_DIALECT_MINDSPORE_2_7)
    {
      /* Without it, a capture can abort. */
      json_object_set_string_member (object, "prof_path",
                                     self->profile_dir ? self->profile_dir : "./");
      return;
    }
  json_object_remove_member (object, "analyse");
  json_object_remove_member (object, "activities");
  spell_as_index (self, object, "profiler_level", "profiler_level");
  spell_as_index (self, object, "aic_metrics", "aicore_metrics");
  spell_as_index (self, object, "profile_framework", "profile_framework");
}

static void
spell_for_environment (const MspRequest *self, JsonObject *object)
{
  json_object_set_boolean_member (object, "start", TRUE);
  if (self->profile_dir != NULL)
    json_object_set_string_member (object, "output_path", self->profile_dir);
  copy_switches (self, object, object);
  if (msp_switches_dialect (self->switches) == MSP_DIALECT_ENV_2_7)
    return;
  json_object_remove_member (object, "activities");
  spell_as_index (self, object, "aic_metrics", "aicore_metrics");
  if (msp_switches_position (self->switches, "profiler_level") == 0)
    json_object_remove_member (object, "profiler_level");
  if (msp_switches_position (self->switches, "profile_framework") == 0)
    json_object_set_null_member (object, "profile_framework");
}

static const char *
find_torch_mistake (const MspRequest *self)
{
  JsonObject *values = msp_switches_values (self->switches);

  if (self->start_step != MSP_NEXT_STEP
      && self->start_step <= json_object_get_int_member (values, "warmup"))
    return "the warm-up would have to begin before step 1";
  if (self->ranks != NULL && json_object_get_boolean_member (values, "analyse")
      && !json_object_get_boolean_member (values, "async_mode"))
    return "with --ranks, torch_npu parses only with async_mode";
  return NULL;
}

static const char *
find_mistake (const MspRequest *self)
{
  MspDialect dialect = msp_switches_dialect (self->switches);

  if (self->profile_dir != NULL && !g_utf8_validate (self->profile_dir, -1, NULL))
    return "the path of --profile-dir is not UTF-8";
  if (dialect == MSP_DIALECT_TORCH)
    return find_torch_mistake (self);
  if (self->start_step == MSP_NEXT_STEP)
    return "only torch_npu can start at the next step";
  if (dialect != MSP_DIALECT_MINDSPORE_2_4 && self->profile_dir != NULL
      && !msp_request_path_is_plain (self->profile_dir))
    return "MindSpore takes only letters, digits, Chinese, blanks and ./_-~ in --profile-dir";
  return NULL;
}

char *
msp_request_to_json (const MspRequest *self, GError **error)
{
  MspDialect dialect = msp_switches_dialect (self->switches);
  gboolean is_file = !(dialect & (MSP_DIALECT_ENV_2_4 | MSP_DIALECT_ENV_2_7));
  const char *mistake = find_mistake (self);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);

  if (!is_file)
    spell_for_environment (self, object);
  else if (dialect == MSP_DIALECT_TORCH)
    spell_for_torch (self, object);
  else
    spell_for_mindspore (self, object);

  g_autofree char *json = json_to_string (node, is_file);

  if (mistake == NULL && strlen (json) + 1 >= MAX_REQUEST_BYTES)
    mistake = "the request would pass the 1 MiB that the profiler reads";
  if (mistake == NULL)
    return g_strconcat (json, is_file ? "\n" : "", NULL);
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "capture: %s", mistake);
  return NULL;
}
