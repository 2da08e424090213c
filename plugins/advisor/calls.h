/* The host's calls of one sort, such as all fetches from a data loader. */
#pragma once

#include "names.h"

typedef struct {
  MspTally tally;
  int32_t longest;   /* a row of `host_events`, or MSP_NO_ROW */
  MspIntervals time; /* merged */
  int64_t *step_ns;  /* their summed duration in each row of `steps` */
} Calls;

/* The events of @kind within the steps whose names fit @patterns. One that lies inside another is
 * part of that call. */
Calls calls_find (const Study *study, uint8_t kind, const MspValue *patterns);

/* Whether an event that encloses @row has a name that @filter accepts. */
bool call_is_inside (const Study *study, int32_t row, NameFilter *filter);
