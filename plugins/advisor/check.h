/* One rule at work on one profile: its settings, and how it reports. */
#pragma once

#include "study.h"

typedef struct {
  const Study *study;
  const char *rule_id;
  const MspValue *settings; /* the configuration's member named after the rule */
  bool *concerns_step;      /* for each row of `steps`; the next finding takes these */
  uint32_t finding_count;
  const char *bad_setting; /* the path of one that is missing or of the wrong type */
} Check;

/* A finding's title is the catalogue's `advisor.<rule>[.<variant>].title`. Its remedy is
 * `advisor.<rule>[.<variant>].advice`, then @more_advice, then the source line. */
typedef struct {
  const char *subject;
  const char *variant;
  int64_t gain_ns;      /* over all steps, from gain.h; null if unknown */
  MspSeverity severity; /* used only when the gain is null */
  const char *source;
  const char *table;
  const char *more_advice;
} Advice;

/* A wrong setting fails the analyzer, since a rule without its threshold would pass for clear. */
double check_number (Check *check, const char *key);
const MspValue *check_list (Check *check, const char *key);
const MspValue *check_map (Check *check, const char *key);

/* How many rows a table of details gets for one profile. */
size_t check_row_limit (Check *check, size_t row_count);

/* By the thresholds under `severity`; low if @step_share is unknown. */
MspSeverity check_severity (Check *check, double step_share);

/* @step_row may be MSP_NO_ROW. */
void check_mark_step (Check *check, int32_t step_row);

/* Appends the catalogue's `advisor.<rule>.<key>` as a sentence. False if there is none. */
bool check_append_text (Check *check, MspBuffer *buffer, const char *key, const MspField *fields,
                        uint32_t n_fields);

/* Adds `step_share` and `source` to the evidence. */
void check_report (Check *check, Advice advice, const MspField *evidence, uint32_t n_evidence);
