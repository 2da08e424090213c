/* What changed, whether it is real, and whether it passes the gate. */
#pragma once

#include "changes.h"

typedef struct {
  const char *name;
  double change_ns;
} Part;

typedef enum {
  GATE_UNSET,
  GATE_PASSED,
  GATE_FAILED,
  GATE_UNDECIDED,      /* over the limit, with too few steps to tell that from noise */
  GATE_NOT_APPLICABLE, /* the sides are of one capture */
} Gate;

/* A change without a name stands for none. */
typedef struct {
  MspRun *run;
  const Sides *sides;
  StepTime time;
  Change gap; /* the step time or, between ranks, the part outside communication */
  double gap_ns;
  double gap_share; /* of the base's step time */
  bool is_notable;
  bool needs_cause;     /* it is real, or notable and untested */
  MSP_VEC (Part) parts; /* they add up to the gap; the one that explains most of it is first */
  Changes kernels;      /* those that moved with compute come first */
  Change kernel;        /* the first of them, if it is worth naming; likewise the next two */
  Change operation;
  Change module;
  const Pair *lone_pair; /* of several, the one that changed far more than the rest; or NULL */
  Gate gate;
  bool runs_other_kernels;
  bool is_damaged;
  bool has_unmarked_steps;
} Verdict;

Verdict judge (Figures *figures);

MspSeverity find_severity (const Verdict *self);

/* What undoing the change would win, where no other analysis can know it: a kernel that does the
 * same work as in another run, and takes longer. Else NaN. */
double find_recoverable_ns (const Verdict *self);
