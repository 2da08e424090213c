/* One profile's memory, as the tables and rules of map see it. */
#pragma once

#include "blocks.h"
#include "device.h"

/* The allocated totals within one step. */
typedef struct {
  int32_t step_row;
  int64_t lowest_bytes;
  int64_t highest_bytes;
  int64_t end_bytes;
  int64_t reserved_bytes; /* the most; or null */
} StepLevel;

typedef struct {
  MspRun *run;
  const MspProfile *profile;
  const MspValue *settings;
  MspStepView steps;
  MspHostEventView events;
  MspAllocationView allocations;
  MspSourceFinder sources;

  Curve curve;
  Device device;
  Blocks blocks;
  Blocks alive;               /* at the peak, largest first */
  MspIndex operator_names;    /* numbers the names below */
  size_t *operator_of_block;  /* for each row of `allocations` that is among @blocks */
  MSP_VEC (StepLevel) levels; /* of the marked steps that have points, in time order */

  MspTableWriter *verdicts;
} Study;

/* What the job cannot do without: its peak, and the memory outside the allocator. */
static inline int64_t
study_needed_bytes (const Study *self)
{
  return curve_peak (&self->curve)->allocated_bytes + MSP_MAX (self->device.outside_bytes, 0);
}

/* Whether that nearly fills the device, so that any saving matters. */
static inline bool
study_is_tight (const Study *self)
{
  return self->device.capacity_bytes != MSP_NULL_I64
         && (double)study_needed_bytes (self)
                >= msp_number_at (self->settings, "capacity.tight_share")
                       * (double)self->device.capacity_bytes;
}

static inline int32_t
study_step_id (const Study *self, int32_t step_row)
{
  return step_row != MSP_NO_ROW ? self->steps.step[step_row] : MSP_NULL_I32;
}

/* How many rows a table lists for each rank. */
static inline size_t
listed_rows (MspRun *run)
{
  double rows = msp_number_at (msp_settings (run), "top");

  return rows >= 1 ? (size_t)MSP_MIN (rows, INT32_MAX) : 1;
}
