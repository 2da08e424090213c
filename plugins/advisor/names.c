#include "names.h"

enum {
  VERDICT_UNTESTED,
  VERDICT_REJECTED,
  VERDICT_ACCEPTED
};

NameFilter
name_filter_new (const Study *study, const MspValue *patterns)
{
  const MspStrings *strings = study->kernels.strings;

  return (NameFilter){ strings, patterns, MSP_NEW (study->run, uint8_t, strings->count) };
}

bool
name_filter_accepts (NameFilter *filter, MspTextId name)
{
  uint8_t *verdict = &filter->verdicts[name];

  if (*verdict == VERDICT_UNTESTED)
    *verdict = msp_matches_pattern (filter->patterns, msp_string (filter->strings, name))
                   ? VERDICT_ACCEPTED
                   : VERDICT_REJECTED;
  return *verdict == VERDICT_ACCEPTED;
}
