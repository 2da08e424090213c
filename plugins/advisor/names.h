/* Matching the profile's texts against lists of the configuration. */
#pragma once

#include "study.h"

/* As msp_matches_pattern (), for pooled texts, each of which is matched only once. */
typedef struct {
  const MspStrings *strings;
  const MspValue *patterns;
  uint8_t *verdicts;
} NameFilter;

NameFilter name_filter_new (const Study *study, const MspValue *patterns);
bool name_filter_accepts (NameFilter *filter, MspTextId name);
