/* The checks. Those of a study need a curve with points. */
#pragma once

#include "holders.h"
#include "verdicts.h"

/* growth.c */
void measure_step_levels (Study *study);
void check_growth (Study *study);

/* temporaries.c */
void check_temporaries (Study *study);

/* pressure.c */
void check_capacity (Study *study);
void check_fragmentation (Study *study);

/* ranks.c, in reduce */
void check_balance (MspRun *run);
void note_ranks_without_data (MspRun *run);
