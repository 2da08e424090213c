/* Checks one rule of a pack, and turns it into what the advisor's pack-rule.c runs. */
#pragma once

#include "core/base/catalogue.h"
#include "core/sql/sql.h"

#include <json-glib/json-glib.h>

/* All of it is borrowed. */
typedef struct {
  MspSql *sql;
  JsonObject *section;  /* the advisor's */
  JsonObject *built_in; /* the same as shipped, whose keys no rule may take */
  MspCatalogue *catalogue;
  const char *file;
} MspPackTarget;

/* A rule replaces one of the same id from another file. Fails with MSP_ERROR_USAGE. */
gboolean msp_pack_rule_add (const MspPackTarget *target, JsonNode *rule, GError **error);
