/* Runs the recorded job again with something changed. Each rank keeps its order of work and
 * operations, and an operation still starts when its last rank comes. So a gain passes from rank
 * to rank as the delay did, compute still hides what it hid, and the next bottleneck ends it. */
#pragma once

#include "inquiry.h"

/* Where nobody waits for an absent rank. Its tensor-parallel peers set its pace everywhere else. */
typedef enum {
  PUNCTUAL_NOWHERE,
  PUNCTUAL_IN_TENSOR_GROUP,
  PUNCTUAL_EVERYWHERE,
} Punctuality;

/* What is taken out of the job. */
typedef struct {
  double *compute_cut;      /* for each node and step: a share of its compute; negative adds */
  double *idle_cut;         /* likewise, of its idle time */
  double *head_start_ns;    /* for each node: how much earlier it begins */
  double *transfer_cut;     /* for each meeting: a share of its transfer */
  Punctuality *punctuality; /* for each absentee */
  bool has_runaway;         /* one is PUNCTUAL_EVERYWHERE */
} Change;

Change change_new (const Inquiry *inquiry);
void change_free (const Inquiry *inquiry, Change *self);

/* Takes out what either does. */
void change_add (const Inquiry *inquiry, Change *self, const Change *other);

typedef struct {
  double gain_ns;       /* for one step */
  double *step_gain_ns; /* for each job step */
  int32_t held_count;   /* ranks that wait noticeably less */
} Outcome;

Outcome replay (const Inquiry *inquiry, const Change *change);
