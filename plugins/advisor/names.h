/* Matching the profile's texts against lists of the configuration. */
#pragma once

#include "study.h"

/* Whether @text fits one of @patterns, in which `*` stands for any text and case is ignored. */
bool matches_pattern (const MspValue *patterns, const char *text);

/* The same for pooled texts, each of which is matched only once. */
typedef struct {
  const MspStrings *strings;
  const MspValue *patterns;
  uint8_t *verdicts;
} NameFilter;

NameFilter name_filter_new (const Study *study, const MspValue *patterns);
bool name_filter_accepts (NameFilter *filter, MspTextId name);
