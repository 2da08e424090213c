/* Whether a difference is beyond the variation between the steps of each side. */
#pragma once

#include "figures.h"

#include <math.h>

typedef enum {
  KIND_UNKNOWN, /* a side did not record it */
  KIND_DURATION,
  KIND_CALLS,
  KIND_RESHAPED,
  KIND_NEW,
  KIND_VANISHED,
} ChangeKind;

typedef struct {
  Entry entry;
  double margin_ns; /* half the width of the interval; NaN if a side has one step */
  bool is_real;
  ChangeKind kind;
} Change;

/* For a family of differences that are looked at together. */
typedef struct {
  double step_counts[SIDE_COUNT]; /* the fewest of any profile */
  double risk;                    /* of each one */
  double floor_share;
  double *limits; /* Student's, by degrees of freedom; 0 until needed */
} NoiseTest;

NoiseTest new_noise_test (const Figures *figures, size_t family_size);

Change test_change (const NoiseTest *self, const Entry *entry);

static inline bool
is_noise (const Change *change)
{
  return !change->is_real && !isnan (change->margin_ns);
}

#define NOISE_COLUMNS                                                                              \
  { "margin_us", MSP_TYPE_F64, "us" }, { "is_real", MSP_TYPE_BOOL }

#define NOISE_CELLS(change)                                                                        \
  msp_real ((change)->margin_ns / 1e3),                                                            \
      isnan ((change)->margin_ns) ? msp_null () : msp_bool ((change)->is_real)
