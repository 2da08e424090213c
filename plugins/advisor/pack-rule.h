/* Rules that are data. The command line reads and checks the packs, and leaves each rule under
 * `packs.<id>` in the configuration; docs/rule-packs.md has the format. */
#pragma once

#include "check.h"

/* Returns the outcome, as for the table `rules`. */
const char *pack_rule_run (Check *check, const MspValue *rule);
