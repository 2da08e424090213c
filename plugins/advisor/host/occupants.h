/* Which host events fill a set of time. */
#pragma once

#include "check.h"

/* The events of one name. */
typedef struct {
  const char *name;
  int64_t calls;
  int64_t own_ns;    /* within the set, less that of the counted events that they enclose */
  int32_t costliest; /* a row of `host_events` */
  int64_t costliest_ns;
} Occupant;

typedef MSP_VEC (Occupant) Occupants;

/* Counts the events for which @counts holds. The largest comes first, and none is empty. */
Occupants occupants_of (const Study *study, const MspIntervals *time,
                        bool (*counts) (const Study *study, int32_t row));

/* Operators, the task queue and the runtime's calls. */
bool occupant_is_call (const Study *study, int32_t row);

/* The first few names, joined; NULL if there are none. */
const char *occupants_name (const Study *study, const Occupants *occupants);

/* A table of details, with figures for one step. */
void occupants_emit (Check *check, const Occupants *occupants, const char *table_name,
                     const char *time_column);

/* The shortest event that covers most of @span, or MSP_NO_ROW. */
int32_t occupant_of_span (const Study *study, MspInterval span);
