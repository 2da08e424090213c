/* Rule packs: JSON files whose rules the advisor runs. docs/rule-packs.md has the format. */
#pragma once

#include "core/cli/invocation.h"

/* Reads `rules/` beside each plugin and in each configuration folder, and then each --rules, and
 * checks every rule. The rules and their parameters go into the advisor's section of the
 * configuration, and their texts into the catalogue. Fails with MSP_ERROR_USAGE, naming the file
 * and the rule. */
gboolean msp_rule_packs_load (MspInvocation *invocation, const MspRegistry *registry,
                              GError **error);

/* Has the advisor declare the tables that those rules read. Call it after --set is applied. */
void msp_rule_packs_declare_tables (MspInvocation *invocation);
