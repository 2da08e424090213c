#include "core/host/budget.h"

#include "core/base/error.h"
#include "core/base/machine.h"
#include "core/host/config-paths.h"

#define BYTES_PER_MB (1024.0 * 1024.0)
#define MAX_MEMORY_MB 1e12

static const char *const required_keys[] = {
  MSP_LOAD_TIME_KEY,
  "automatic.time_s",
  "automatic.time_s_per_million_rows",
  "automatic.memory_mb",
  "automatic.memory_mb_per_million_rows",
  "automatic.max_share_of_ram",
};

/* 0 if it is not set. */
static double
number_at (JsonObject *section, const char *path)
{
  JsonNode *node = msp_config_path_get (section, path);

  return msp_json_is_number (node) ? json_node_get_double (node) : 0;
}

static gboolean
check_positive (const char *path, JsonNode *node, GError **error)
{
  if (msp_json_is_number (node) && json_node_get_double (node) > 0)
    return TRUE;
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, MSP_HOST_SECTION ".%s must be a number above 0",
               path);
  return FALSE;
}

gboolean
msp_budget_check_config (JsonObject *config, GError **error)
{
  JsonObject *section = msp_config_ensure_object (config, MSP_HOST_SECTION);
  g_autoptr (GPtrArray) paths = msp_config_leaf_paths (section);

  for (gsize i = 0; i < G_N_ELEMENTS (required_keys); i++)
    if (!check_positive (required_keys[i], msp_config_path_get (section, required_keys[i]), error))
      return FALSE;
  for (guint i = 0; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      JsonNode *node = msp_config_path_get (section, path);

      if ((g_str_has_suffix (path, MSP_TIME_LIMIT_KEY)
           || g_str_has_suffix (path, MSP_MEMORY_LIMIT_KEY))
          && !JSON_NODE_HOLDS_NULL (node) && !check_positive (path, node, error))
        return FALSE;
    }
  return TRUE;
}

/* The analyzer's own limit, else the common one, else @automatic. */
static double
limit_for (JsonObject *section, const char *analyzer_name, const char *key, double automatic)
{
  g_autofree char *own_path = g_strdup_printf ("analyzers.%s.%s", analyzer_name, key);
  double limit = number_at (section, own_path);

  if (limit <= 0)
    limit = number_at (section, key);
  return limit > 0 ? limit : automatic;
}

MspBudget
msp_budget_for (JsonObject *config, const char *analyzer_name, guint64 n_rows)
{
  JsonObject *section = msp_config_ensure_object (config, MSP_HOST_SECTION);
  guint64 whole_millions = n_rows / 1000000;
  double millions = (double)whole_millions;
  double ram_mb = (double)msp_machine_memory_bytes () / BYTES_PER_MB;
  double time_s = number_at (section, "automatic.time_s")
                  + millions * number_at (section, "automatic.time_s_per_million_rows");
  double memory_mb = number_at (section, "automatic.memory_mb")
                     + millions * number_at (section, "automatic.memory_mb_per_million_rows");

  memory_mb = MIN (memory_mb, ram_mb * number_at (section, "automatic.max_share_of_ram"));
  memory_mb = limit_for (section, analyzer_name, MSP_MEMORY_LIMIT_KEY, memory_mb);
  return (MspBudget){ limit_for (section, analyzer_name, MSP_TIME_LIMIT_KEY, time_s),
                      (guint64)(MIN (memory_mb, MAX_MEMORY_MB) * BYTES_PER_MB) };
}

MspBudget
msp_budget_for_loading (JsonObject *config)
{
  MspBudget budget = msp_budget_for (config, "", 0);

  budget.time_s =
      number_at (msp_config_ensure_object (config, MSP_HOST_SECTION), MSP_LOAD_TIME_KEY);
  return budget;
}
