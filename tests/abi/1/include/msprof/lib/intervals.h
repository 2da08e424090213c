/* Sets of time. Work on several streams overlaps, so lengths come from unions, never sums. */
#ifndef MSPROF_LIB_INTERVALS_H
#define MSPROF_LIB_INTERVALS_H

#include <msprof/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
} MspInterval;

/* Start from `{ 0 }`, add in any order, then merge once before anything else. */
typedef struct {
  MspInterval *items;
  size_t count;
  size_t capacity;
} MspIntervals;

/* Passes over a span whose start or duration is null. */
void msp_intervals_add (MspRun *run, MspIntervals *set, int64_t start_ns, int64_t dur_ns);

/* Leaves the set sorted, with no two intervals touching and none empty. */
void msp_intervals_merge (MspIntervals *set);

int64_t msp_intervals_length_ns (const MspIntervals *set);

/* The position of the first interval that ends after @time_ns; the count if there is none. */
size_t msp_intervals_seek (const MspIntervals *set, int64_t time_ns);

/* How much of one span the set covers; 0 if the span has a null. */
int64_t msp_intervals_cover_ns (const MspIntervals *set, int64_t start_ns, int64_t dur_ns);

/* The length of the intersection, without building it. Pass the smaller set first. */
int64_t msp_intervals_overlap_ns (const MspIntervals *a, const MspIntervals *b);

MspIntervals msp_intervals_union (MspRun *run, const MspIntervals *a, const MspIntervals *b);
MspIntervals msp_intervals_intersect (MspRun *run, const MspIntervals *a, const MspIntervals *b);
MspIntervals msp_intervals_subtract (MspRun *run, const MspIntervals *a, const MspIntervals *b);

#ifdef __cplusplus
}
#endif

#endif
