/* The typed options that analyzers declare. */
#pragma once

#include "core/host/registry.h"

#include <json-glib/json-glib.h>

/* @text as --set spells it; NULL if it is not of @type. */
JsonNode *msp_option_parse (MspOptionType type, const char *text);

/* Such as "a whole number". */
const char *msp_option_type_description (MspOptionType type);

/* Checks the values that @config gives the analyzer's options, and adds the defaults of the rest.
 * Fails with MSP_ERROR_USAGE. */
gboolean msp_options_settle (const MspAnalyzerInfo *analyzer, JsonObject *config, GError **error);

/* Adds to @tables those that @config lists under the analyzer's `extra_tables`.
 * Fails with MSP_ERROR_USAGE. */
gboolean msp_options_add_extra_tables (const MspAnalyzerInfo *analyzer, JsonObject *config,
                                       MspTableSet *tables, GError **error);
