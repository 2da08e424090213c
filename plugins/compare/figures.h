/* Both sides' figures for every key, as means for one step of one rank. */
#pragma once

#include "sides.h"

/* NaN is unknown. */
typedef struct {
  double calls;
  double total_ns;
  double min_ns; /* of one call */
  double max_ns;
  double error_ns; /* the standard error of the total; unknown with one step */
} Figure;

typedef struct {
  Key key;
  Figure sides[SIDE_COUNT];
} Entry;

typedef struct {
  MspRun *run;
  const Sides *sides;      /* NULL for sums */
  MSP_VEC (Entry) entries; /* the base's keys as first seen, then those only on the new side */
  MspIndex index;
  MspBuffer spelling;
  uint32_t unlisted_sections; /* recorded, but without entries, since nothing would read them */
  /* How many profiles stand behind each section. Where some pairs record it on both sides, only
   * those count, so that the sides cover the same ranks. */
  size_t profile_count[SECTION_COUNT][SIDE_COUNT];
} Figures;

Figures gather_figures (MspRun *run, const Sides *sides);

/* The figures of two recorders that sum their steps. */
Figures gather_sums (MspRun *run, Recorder recorders[SIDE_COUNT]);

/* For a key that neither side has: 0 where its section is recorded, else unknown. */
Entry find_entry (Figures *figures, Key key);

bool both_record (const Figures *figures, Section section);

typedef MSP_VEC (Entry) Entries;

/* A copy of the entries of one section. */
Entries list_section (const Figures *figures, Section section);

/* New less base. */
double change_ns (const Entry *entry);

/* Of one call; NaN without any. */
double average_ns (const Figure *figure);

/* New over base; 1 for 0 over 0. */
double ratio (double base, double target);

/* The step time, or the device span where that stands in for it, and the parts that add up to it.
 */
typedef struct {
  Entry total;
  Entry compute;
  Entry communication;
  Entry idle;
  Entry own_work;  /* compute and idle */
  Entry peer_wait; /* within communication */
} StepTime;

#define STEP_PART_COUNT 4

StepTime find_step_time (Figures *figures);

/* The first of shapes, types and names, from @finest on, by which both sides' kernels can be
 * matched; SECTION_COUNT if there is none. */
Section kernel_section (const Figures *figures, Section finest);
