/* What a profile's main allocator held over time. */
#pragma once

#include <msprof/sdk.h>

/* The totals from this moment to the next point. */
typedef struct {
  int64_t time_ns;
  int64_t allocated_bytes;
  int64_t reserved_bytes; /* or null */
  int32_t step_row;
} Point;

typedef struct {
  MSP_VEC (Point) points; /* in time order; none if the profile has no such data */
  size_t peak;            /* the first of the highest points */
  int64_t most_reserved_bytes;
  MspTextId component;  /* of the samples that it was made from, if it was */
  bool is_graph_engine; /* the allocator is CANN's, not the framework's */
  bool is_summed;       /* no totals were recorded, so memory older than the capture is left out */
} Curve;

Curve curve_read (MspRun *run, const MspProfile *profile);

/* Whether a row of `allocations` is a block of the curve's allocator. */
bool curve_owns (const Curve *self, const MspAllocationView *allocations, int32_t row);

/* The first point at or after @time_ns; the count of points if there is none. */
size_t curve_seek (const Curve *self, int64_t time_ns);

static inline const Point *
curve_peak (const Curve *self)
{
  return &self->points.items[self->peak];
}

/* The model has dropped absurdly large sizes, but not negative ones. */
static inline bool
is_plausible_size (int64_t size_bytes)
{
  return size_bytes >= 0;
}

static inline int64_t
plausible_or_null (int64_t size_bytes)
{
  return is_plausible_size (size_bytes) ? size_bytes : MSP_NULL_I64;
}
