/* Reduce's first job: choosing what is compared with what. */
#pragma once

#include "partials.h"

typedef enum {
  BASE,
  NEW,
  SIDE_COUNT
} Side;

typedef enum {
  CHOICE_BASELINE,
  CHOICE_PREVIOUS_CAPTURE,
  CHOICE_RANKS,
  CHOICE_STEPS,
  CHOICE_GIVEN_STEPS,
} Choice;

/* Consecutive steps of one profile. */
typedef struct {
  const ProfileSummary *summary;
  const StepSummary *steps;
  size_t step_count;
} Member;

typedef struct {
  Member sides[SIDE_COUNT];
} Pair;

typedef struct {
  Choice choice;
  MSP_VEC (Pair) pairs;
  size_t unpaired_count[SIDE_COUNT];
  size_t candidate_count; /* the ranks among which the extremes were picked, else 0 */
  bool steps_are_given;
  /* Also where a baseline turns out to be other ranks or steps of the input's own capture. */
  bool is_one_capture;
  /* The sides define step time differently, so the device span stands in for it. */
  bool uses_device_span;
  /* The ranks send to each other, and nothing says which of them share a pipeline stage. */
  bool stages_are_unknown;
} Sides;

/* MSP_SKIPPED, explained, if there is nothing to compare. */
MspStatus choose_sides (MspRun *run, Sides *sides);

/* The mean over the member's steps; NaN if unknown. */
double mean_step_ns (const Sides *sides, Member member);

/* New less base, of the time outside communication: waiting only passes a change on to other
 * ranks. Of the whole step time where that is unknown. */
double own_change_ns (const Sides *sides, const Pair *pair);

/* The pair in which that is largest in size. */
const Pair *find_most_changed_pair (const Sides *sides);
