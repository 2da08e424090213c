/* Tries each suspected cause by replaying the job without it. */
#pragma once

#include "excess.h"
#include "waits.h"

typedef struct {
  Inquiry *inquiry;
  WaitTotals waits;
  Excess *excesses;
  Change proven; /* all that findings have claimed so far */
  double proven_ns;
  MspTableWriter *kernel_table;
} Trial;

/* What @change alone gains. 0 if that is too little to report, or if the causes proven so far
 * account for it: a rank that only passes a delay on is no cause. */
Outcome trial_weigh (const Trial *self, const Change *change);

/* Counts @change among the proven causes. */
void trial_accept (Trial *self, const Change *change);

/* Evidence and remedy grow piece by piece. */
typedef struct {
  MspFinding finding;
  MSP_VEC (MspField) evidence;
  MspBuffer remedy;
  bool is_doubtful; /* then it is never high */
} Draft;

void draft_add (const Trial *trial, Draft *self, const MspField *fields, uint32_t n_fields);

/* Appends the catalogue's text @id to the remedy, filled from the evidence so far. */
void draft_say (const Trial *trial, Draft *self, const char *id);

/* Sets severity and recoverable time from @gain_ns, and adds the finding. */
void draft_report (const Trial *trial, Draft *self, double gain_ns);
