/* The time and memory that one call of an analyzer may take, from the section `host`. */
#pragma once

#include <json-glib/json-glib.h>

#define MSP_HOST_SECTION "host"

/* The keys that are set for all analyzers, or for one under `analyzers.<name>`. */
#define MSP_TIME_LIMIT_KEY "time_limit_s"
#define MSP_MEMORY_LIMIT_KEY "memory_limit_mb"

#define MSP_LOAD_TIME_KEY "load_time_s"

typedef struct {
  double time_s;
  guint64 memory_bytes;
} MspBudget;

/* Fails with MSP_ERROR_USAGE. The functions below need a configuration that passed this. */
gboolean msp_budget_check_config (JsonObject *config, GError **error);

/* For a call that can read @n_rows rows of the model. */
MspBudget msp_budget_for (JsonObject *config, const char *analyzer_name, guint64 n_rows);

/* For opening a plugin and reading its descriptors. */
MspBudget msp_budget_for_loading (JsonObject *config);
