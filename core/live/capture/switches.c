#include "core/live/capture/switches.h"

#include "core/base/error.h"

#include <string.h>

typedef enum {
  FLAG,
  CHOICE,
  LIST,
  COUNT,
  NUMBER,
  OBJECT,
} Type;

enum {
  V24 = MSP_DIALECT_MINDSPORE_2_4,
  V27 = MSP_DIALECT_MINDSPORE_2_7,
  PT = MSP_DIALECT_TORCH,
  ENV24 = MSP_DIALECT_ENV_2_4,
  ENV27 = MSP_DIALECT_ENV_2_7,
  PTX = PT | 1 << 8, /* within `experimental_config` */
  OLD = V24 | ENV24,
  NEW = V27 | ENV27,
};

typedef struct {
  const char *name;
  Type type;
  guint dialects;
  const char *initial; /* JSON */
  const char *choices; /* NULL for any text */
} Switch;

static const Switch switches[] = {
  { "analyse", FLAG, V24 | V27 | PT, "true" },
  { "async_mode", FLAG, V24 | V27 | PT, "false" },
  { "warmup", COUNT, PT, "0" },
  { "activities", LIST, OLD | NEW | PT, "[]", "CPU,NPU" },
  { "profiler_level", CHOICE, OLD | NEW | PTX, "\"Level0\"", "LevelNone,Level0,Level1,Level2" },
  { "aic_metrics", CHOICE, OLD | NEW | PTX, "\"AiCoreNone\"",
    "AiCoreNone,PipeUtilization,ArithmeticUtilization,Memory,MemoryL0,MemoryUB,"
    "ResourceConflictRatio,L2Cache,MemoryAccess" },
  { "export_type", LIST, NEW | PTX, "[\"text\"]", "text,db" },
  { "data_simplification", FLAG, OLD | NEW | PTX, "true" },
  { "profile_memory", FLAG, ENV24 | NEW | PT, "false" },
  { "record_shapes", FLAG, NEW | PT, "false" },
  { "with_stack", FLAG, OLD | NEW | PT, "false" },
  { "with_flops", FLAG, PT, "false" },
  { "with_modules", FLAG, PT, "false" },
  { "parallel_strategy", FLAG, OLD | NEW, "false" },
  { "profile_communication", FLAG, OLD, "false" },
  { "profile_framework", CHOICE, OLD, "\"off\"", "off,time,all" },
  { "l2_cache", FLAG, ENV24 | NEW | PTX, "false" },
  { "mstx", FLAG, NEW | PTX, "false" },
  { "mstx_domain_include", LIST, NEW | PTX, "[]" },
  { "mstx_domain_exclude", LIST, NEW | PTX, "[]" },
  { "host_sys", LIST, NEW | PTX, "[]", "cpu,mem,disk,network,osrt,numa" },
  { "sys_io", FLAG, NEW | PTX, "false" },
  { "sys_interconnection", FLAG, NEW | PTX, "false" },
  { "op_attr", FLAG, PTX, "false" },
  { "record_op_args", FLAG, PTX, "false" },
  { "gc_detect_threshold", NUMBER, PTX, "null" },
  { "metadata", OBJECT, PT, "{}" },
  { "data_process", FLAG, ENV24 | ENV27, "false" },
  { "hbm_ddr", FLAG, ENV27, "false" },
  { "pcie", FLAG, ENV27, "false" },
  { "sync_enable", FLAG, ENV24 | ENV27, "true" },
};

/* If the first is on, or has this value, then the second is required to be that. */
static const struct {
  const char *name;
  const char *value;
  const char *needed_name;
  const char *needed_value;
} dependencies[] = {
  { "aic_metrics", NULL, "profiler_level", "Level1" },
  { "aic_metrics", NULL, "activities", "NPU" },
  { "l2_cache", NULL, "activities", "NPU" },
  { "record_shapes", NULL, "activities", "CPU" },
  { "with_stack", NULL, "activities", "CPU" },
  { "with_modules", NULL, "activities", "CPU" },
  { "with_flops", NULL, "activities", "CPU" },
  { "mstx_domain_include", NULL, "mstx", "true" },
  { "mstx_domain_exclude", NULL, "mstx", "true" },
  { "profiler_level", "LevelNone", "mstx", "true" },
  { "op_attr", NULL, "export_type", "db" },
  { "host_sys", NULL, "data_simplification", "false" },
  { "async_mode", NULL, "analyse", "true" },
};

struct MspSwitches {
  MspDialect dialect;
  JsonObject *values;
  gboolean is_by_hand[G_N_ELEMENTS (switches)];
  gboolean is_unmet[G_N_ELEMENTS (switches)];
};

static const Switch *
find_switch (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (switches); i++)
    if (g_str_equal (switches[i].name, name))
      return &switches[i];
  return NULL;
}

MspSwitches *
msp_switches_new (MspDialect dialect)
{
  MspSwitches *self = g_new0 (MspSwitches, 1);

  self->dialect = dialect;
  self->values = json_object_new ();
  for (guint i = 0; i < G_N_ELEMENTS (switches); i++)
    if (switches[i].dialects & dialect)
      json_object_set_member (self->values, switches[i].name,
                              json_from_string (switches[i].initial, NULL));
  return self;
}

void
msp_switches_free (MspSwitches *self)
{
  json_object_unref (self->values);
  g_free (self);
}

MspDialect
msp_switches_dialect (const MspSwitches *self)
{
  return self->dialect;
}

JsonObject *
msp_switches_values (const MspSwitches *self)
{
  return self->values;
}

gboolean
msp_switch_is_experimental (const char *name)
{
  return (find_switch (name)->dialects & PTX) == PTX;
}

/* In any case, and torch_npu's `Level_none` too. -1 if it is none of them. @spelling may be NULL.
 */
static int
find_choice (const Switch *which, const char *text, char **spelling)
{
  g_auto (GStrv) choices = g_strsplit (which->choices, ",", -1);
  const char *wanted = g_ascii_strcasecmp (text, "Level_none") == 0 ? "LevelNone" : text;

  for (int i = 0; choices[i] != NULL; i++)
    if (g_ascii_strcasecmp (choices[i], wanted) == 0)
      {
        if (spelling != NULL)
          *spelling = g_strdup (choices[i]);
        return i;
      }
  return -1;
}

int
msp_switches_position (const MspSwitches *self, const char *name)
{
  return find_choice (find_switch (name), json_object_get_string_member (self->values, name), NULL);
}

static gboolean
contains (JsonArray *list, const char *item)
{
  for (guint i = 0; i < json_array_get_length (list); i++)
    if (g_str_equal (json_array_get_string_element (list, i), item))
      return TRUE;
  return FALSE;
}

static gboolean
list_has (const MspSwitches *self, const char *name, const char *item)
{
  return json_object_has_member (self->values, name)
         && contains (json_object_get_array_member (self->values, name), item);
}

static gboolean
add_items (const Switch *which, JsonArray *list, const char *text)
{
  g_auto (GStrv) items = g_strsplit (text, ",", -1);

  for (char **item = items; *item != NULL; item++)
    {
      g_autofree char *spelling = which->choices == NULL ? g_strdup (*item) : NULL;

      if (spelling != NULL ? spelling[0] == '\0'
                           : find_choice (which, g_strstrip (*item), &spelling) < 0)
        return FALSE;
      if (!contains (list, spelling))
        json_array_add_string_element (list, spelling);
    }
  return TRUE;
}

/* NULL if @text is no value of that switch. */
static JsonNode *
parse_value (const Switch *which, const char *text)
{
  g_autoptr (JsonArray) list = json_array_new ();
  g_autoptr (JsonNode) object = which->type == OBJECT ? json_from_string (text, NULL) : NULL;
  g_autofree char *spelling = NULL;
  gboolean is_true = g_ascii_strcasecmp (text, "true") == 0;
  gint64 count = 0;
  char *end = NULL;
  double number = g_ascii_strtod (text, &end);

  if (which->type == FLAG && (is_true || g_ascii_strcasecmp (text, "false") == 0))
    return json_node_init_boolean (json_node_alloc (), is_true);
  if (which->type == CHOICE && find_choice (which, text, &spelling) >= 0)
    return json_node_init_string (json_node_alloc (), spelling);
  if (which->type == LIST && add_items (which, list, text))
    return json_node_init_array (json_node_alloc (), list);
  if (which->type == COUNT && g_ascii_string_to_signed (text, 10, 0, G_MAXINT32, &count, NULL))
    return json_node_init_int (json_node_alloc (), count);
  if (which->type == NUMBER && end != text && *end == '\0' && number >= 0 && number < 1e9)
    return json_node_init_double (json_node_alloc (), number);
  if (which->type == NUMBER && g_str_equal (text, "null"))
    return json_node_new (JSON_NODE_NULL);
  return object != NULL && JSON_NODE_HOLDS_OBJECT (object) ? g_steal_pointer (&object) : NULL;
}

static gboolean
refuse_name (const MspSwitches *self, const char *name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (switches); i++)
    if (switches[i].dialects & self->dialect)
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", switches[i].name);
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
               "--switch: this profiler has no '%s' here; it has %s", name, names->str);
  return FALSE;
}

gboolean
msp_switches_set (MspSwitches *self, const char *setting, GError **error)
{
  static const char *const expected[] = {
    [FLAG] = "true or false",   [CHOICE] = "one of",         [LIST] = "a list of",
    [COUNT] = "a whole number", [NUMBER] = "a number of ms", [OBJECT] = "a JSON object",
  };
  g_autofree char *name = g_strdelimit (g_strndup (setting, strcspn (setting, "=")), "-", '_');
  const char *text = strchr (setting, '=') != NULL ? strchr (setting, '=') + 1 : NULL;
  const Switch *which = find_switch (name);

  if (which == NULL || !(which->dialects & self->dialect))
    return refuse_name (self, name, error);
  if (text == NULL && which->type == FLAG)
    text = "true";

  JsonNode *value =
      text != NULL && g_utf8_validate (text, -1, NULL) ? parse_value (which, text) : NULL;

  if (value == NULL)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--switch %s: the value must be %s%s%s", name,
                   expected[which->type], which->type == CHOICE || which->type == LIST ? " " : "",
                   which->choices != NULL ? which->choices
                   : which->type == LIST  ? "names, joined by commas"
                                          : "");
      return FALSE;
    }
  json_object_set_member (self->values, name, value);
  self->is_by_hand[which - switches] = TRUE;
  return TRUE;
}

static gboolean
meets (const MspSwitches *self, const Switch *which, const char *value)
{
  if (which->type == LIST)
    return list_has (self, which->name, value);
  if (which->type == CHOICE)
    return msp_switches_position (self, which->name) >= find_choice (which, value, NULL);

  g_autoptr (JsonNode) wanted = parse_value (which, value);

  return json_node_equal (json_object_get_member (self->values, which->name), wanted);
}

void
msp_switches_require (MspSwitches *self, const char *name, const char *value)
{
  const Switch *which = find_switch (name);

  g_assert (which != NULL);
  if (!(which->dialects & self->dialect))
    self->is_unmet[which - switches] = TRUE;
  else if (self->is_by_hand[which - switches] || meets (self, which, value))
    return;
  else if (which->type == LIST)
    add_items (which, json_object_get_array_member (self->values, name), value);
  else
    json_object_set_member (self->values, name, parse_value (which, value));
}

static gboolean
is_changed (const MspSwitches *self, const Switch *which)
{
  g_autoptr (JsonNode) initial = json_from_string (which->initial, NULL);

  return (which->dialects & self->dialect)
         && !json_node_equal (json_object_get_member (self->values, which->name), initial);
}

static gboolean
follow_dependency (MspSwitches *self, guint row, GError **error)
{
  const Switch *which = find_switch (dependencies[row].name);
  const Switch *needed = find_switch (dependencies[row].needed_name);
  const char *value = dependencies[row].value;

  if (!is_changed (self, which) || !(needed->dialects & self->dialect)
      || (value != NULL
          && (self->dialect != MSP_DIALECT_TORCH
              || !g_str_equal (json_object_get_string_member (self->values, which->name), value))))
    return TRUE;

  msp_switches_require (self, needed->name, dependencies[row].needed_value);
  if (meets (self, needed, dependencies[row].needed_value))
    return TRUE;
  /* What only an analysis asked for gives way to the user's word. */
  if (!self->is_by_hand[which - switches])
    {
      json_object_set_member (self->values, which->name, json_from_string (which->initial, NULL));
      return TRUE;
    }
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--switch: that %s needs %s=%s", which->name,
               needed->name, dependencies[row].needed_value);
  return FALSE;
}

static gboolean
is_empty (const MspSwitches *self, const char *name)
{
  return json_object_has_member (self->values, name)
         && json_array_get_length (json_object_get_array_member (self->values, name)) == 0;
}

static const char *
find_contradiction (const MspSwitches *self)
{
  if (is_empty (self, "activities") || is_empty (self, "export_type"))
    return "neither activities nor export_type may be empty";
  if (is_changed (self, find_switch ("mstx_domain_include"))
      && is_changed (self, find_switch ("mstx_domain_exclude")))
    return "with mstx_domain_include, the profiler ignores mstx_domain_exclude; give one";
  if (self->dialect != MSP_DIALECT_TORCH && list_has (self, "host_sys", "numa"))
    return "only torch_npu has numa in host_sys";
  if ((self->dialect & OLD) && !list_has (self, "activities", "NPU"))
    return "MindSpore 2.4 always records the NPU";
  return NULL;
}

gboolean
msp_switches_reconcile (MspSwitches *self, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (dependencies); i++)
    if (!follow_dependency (self, i, error))
      return FALSE;
  if ((self->dialect & OLD) && list_has (self, "activities", "CPU"))
    msp_switches_require (self, "profile_framework", "time");

  const char *contradiction = find_contradiction (self);

  if (contradiction != NULL)
    g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--switch: %s", contradiction);
  return contradiction == NULL;
}

char *
msp_switches_list_unmet (const MspSwitches *self)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (switches); i++)
    if (self->is_unmet[i])
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", switches[i].name);
  return g_string_free (names, names->len == 0);
}

char *
msp_switches_list_changed (const MspSwitches *self)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (switches); i++)
    {
      if (!is_changed (self, &switches[i]))
        continue;

      g_autofree char *value =
          json_to_string (json_object_get_member (self->values, switches[i].name), FALSE);

      g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "", switches[i].name);
      if (g_str_equal (value, "true"))
        continue;
      g_string_append_c (text, '=');
      for (const char *letter = value; *letter != '\0'; letter++)
        if (switches[i].type == OBJECT || strchr ("\"[]", *letter) == NULL)
          g_string_append_c (text, *letter);
    }
  return g_string_free (text, FALSE);
}
