/* An analyzer's tables say most of what it needs, and `capture.needs` says the rest. The switches
 * for each need are those by which core/report/needs.c tells that it was collected. */
#include "core/live/capture/wants.h"

#include "core/base/error.h"
#include "core/host/selection.h"
#include "core/report/needs.h"

#include <string.h>

/* For the needs that no metadata shows, spelt like those that it does. */
static const struct {
  const char *need;
  const char *switches;
} unrecorded[] = {
  { "steps", "activities=CPU activities=NPU" },
  { "collectives", "activities=NPU" },
  { "groups", "level=Level1" },
  { "gc", "gc_detect_threshold=1" },
  { "markers", "mstx=true" },
  { "host-system", "host_sys=cpu host_sys=mem" },
};

/* The tables that no need stands for. */
static const struct {
  MspTableId table;
  const char *need;
} alike[] = {
  { MSP_TABLE_CONTROL_TASKS, "kernels" },
  { MSP_TABLE_COLLECTIVE_TASKS, "peer-waits" },
  { MSP_TABLE_PACKETS, "transfers" },
  { MSP_TABLE_OP_TOTALS, "kernel-shapes" },
  { MSP_TABLE_STATIC_ALLOCATIONS, "allocations" },
};

/* These hold many unrelated kinds of data, so only a need that is named turns one on. */
#define MIXED_TABLES (MSP_TABLE_BIT (MSP_TABLE_COUNTER_SERIES) | MSP_TABLE_BIT (MSP_TABLE_MARKERS))

/* Each `name=patterns` is met by its first pattern. */
static void
require_all (MspSwitches *self, const char *switches)
{
  g_auto (GStrv) words = g_strsplit_set (switches != NULL ? switches : "", "= ", -1);

  for (char **word = words; word[0] != NULL && word[1] != NULL; word += 2)
    {
      const char *name = g_str_has_prefix (*word, "config.") ? *word + strlen ("config.") : *word;
      char *value = word[1] + strspn (word[1], "*");

      value[strcspn (value, "*|")] = '\0';
      msp_switches_require (self, g_str_equal (name, "level") ? "profiler_level" : name,
                            g_str_equal (name, "aic_metrics") ? "PipeUtilization" : value);
    }
}

static gboolean
require_need (MspSwitches *self, const char *name)
{
  gboolean is_old =
      (msp_switches_dialect (self) & (MSP_DIALECT_MINDSPORE_2_4 | MSP_DIALECT_ENV_2_4)) != 0;

  for (guint i = 0; i < G_N_ELEMENTS (unrecorded); i++)
    if (g_strcmp0 (unrecorded[i].need, name) == 0)
      require_all (self, unrecorded[i].switches);
  for (guint i = 0; i < msp_n_needs; i++)
    if (g_strcmp0 (msp_needs[i].name, name) == 0)
      {
        require_all (self, msp_needs[i].switches);
        if (is_old
            && (msp_needs[i].is_about_collectives || msp_needs[i].table == MSP_TABLE_COLLECTIVES))
          msp_switches_require (self, "profile_communication", "true");
        return TRUE;
      }
  return FALSE;
}

static void
require_tables (MspSwitches *self, MspTableSet tables)
{
  for (guint i = 0; i < G_N_ELEMENTS (alike); i++)
    if (tables & MSP_TABLE_BIT (alike[i].table))
      require_need (self, alike[i].need);
  for (guint i = 0; i < msp_n_needs; i++)
    if (tables & MSP_TABLE_BIT (msp_needs[i].table))
      {
        require_need (self, msp_needs[i].name);
        tables &= ~MSP_TABLE_BIT (msp_needs[i].table);
      }
}

static JsonNode *
member_of (JsonNode *node, const char *name)
{
  return node != NULL && JSON_NODE_HOLDS_OBJECT (node)
             ? json_object_get_member (json_node_get_object (node), name)
             : NULL;
}

static gboolean
require_named (MspSwitches *self, JsonNode *names)
{
  if (!JSON_NODE_HOLDS_ARRAY (names))
    return FALSE;
  for (guint i = 0; i < json_array_get_length (json_node_get_array (names)); i++)
    {
      JsonNode *name = json_array_get_element (json_node_get_array (names), i);

      if (json_node_get_value_type (name) != G_TYPE_STRING
          || !require_need (self, json_node_get_string (name)))
        return FALSE;
    }
  return TRUE;
}

gboolean
msp_switches_serve (MspSwitches *self, const MspSelection *selection, JsonObject *config,
                    GError **error)
{
  JsonNode *needs = member_of (json_object_get_member (config, "capture"), "needs");

  for (guint i = 0; i < selection->items->len; i++)
    {
      const MspSelected *item = selection->items->pdata[i];
      JsonNode *names = member_of (needs, item->analyzer->name);

      require_tables (self, (item->tables & ~MIXED_TABLES) | item->analyzer->needed_tables
                                | MSP_TABLE_BIT (MSP_TABLE_STEPS));
      if (names != NULL && !require_named (self, names))
        {
          g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
                       "the setting capture.needs.%s must list kinds of data, such as [\"stacks\"]",
                       item->analyzer->name);
          return FALSE;
        }
    }
  return TRUE;
}
