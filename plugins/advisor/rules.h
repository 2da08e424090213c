/* The rules. A new one is a row in rules.c, a file in rules/, a member of config/advisor.json and
 * its texts in the catalogues. */
#pragma once

#include "check.h"

typedef struct {
  const char *id;                       /* appears in reports, so it is never renamed */
  bool (*applies) (const Study *study); /* NULL if it suits every job */
  uint32_t needs;                       /* NEEDS () joined by `|` */
  void (*check) (Check *check);
} Rule;

extern const Rule rules[];
extern const size_t rule_count;

/* False if the rule is switched off, or outside the group that the option `group` names. */
bool rule_is_wanted (const MspValue *settings, const char *id);

/* Such as `ASCEND_LAUNCH_BLOCKING=1`; NULL if the profile records none. */
const char *find_variable_slowing_launches (const Study *study);

/* Emits the tables `resources` and `system_calls`. */
void summarize_resources (Check *check);

void check_overall_summary (Check *check);
void check_env_vars (Check *check);
void check_aicpu (Check *check);
void check_byte_alignment (Check *check);
void check_op_dispatch (Check *check);
void check_slow_dataloader (Check *check);
void check_synchronize_stream (Check *check);
void check_conjectured_gc (Check *check);
void check_memory_ops (Check *check);
void check_launch_bound (Check *check);
void check_host_stall (Check *check);
void check_warm_up (Check *check);
void check_saturated_resource (Check *check);
void check_affinity_api (Check *check);
