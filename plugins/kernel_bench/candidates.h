/* Cuts the records into candidates, and measures and ranks them. */
#pragma once

#include "records.h"

/* Each candidate ran `warmup` and then `active` times. */
typedef struct {
  size_t warmup;
  size_t active;
} Schedule;

/* The records must be a whole number of runs. */
void candidates_report (MspRun *run, const MspProfile *profile, const Records *records,
                        Schedule schedule);
