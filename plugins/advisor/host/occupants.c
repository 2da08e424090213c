#include "host/occupants.h"

#include "host/roles.h"
#include "source.h"

#define NAMED_OCCUPANTS 3

bool
occupant_is_call (const Study *study, int32_t row)
{
  Role role = study->roles->of_event[row];

  return role != ROLE_NONE && role != ROLE_PYTHON && role != ROLE_GC;
}

static int
compare_occupants (const void *a, const void *b)
{
  return MSP_COMPARE (((const Occupant *)b)->own_ns, ((const Occupant *)a)->own_ns);
}

static int64_t *
measure_own_times (const Study *study, const MspIntervals *time,
                   bool (*counts) (const Study *study, int32_t row))
{
  const MspHostEventView *events = &study->events;
  int64_t *own_ns = MSP_NEW (study->run, int64_t, events->count);

  for (int32_t i = 0; i < events->count; i++)
    {
      if (!counts (study, i))
        continue;

      int64_t cover_ns = msp_intervals_cover_ns (time, events->start_ns[i], events->dur_ns[i]);
      int32_t outer = events->parent[i];

      while (outer != MSP_NO_ROW && !counts (study, outer))
        outer = events->parent[outer];
      own_ns[i] += cover_ns;
      if (outer != MSP_NO_ROW)
        own_ns[outer] -= cover_ns;
    }
  return own_ns;
}

static bool
counts_any (const Study *study, bool (*counts) (const Study *study, int32_t row))
{
  for (int32_t i = 0; i < study->events.count; i++)
    if (counts (study, i))
      return true;
  return false;
}

Occupants
occupants_of (const Study *study, const MspIntervals *time,
              bool (*counts) (const Study *study, int32_t row))
{
  const MspHostEventView *events = &study->events;
  Occupants occupants = { 0 };

  if (!counts_any (study, counts))
    return occupants;

  int64_t *own_ns = measure_own_times (study, time, counts);
  uint32_t *number_of_name = MSP_NEW (study->run, uint32_t, events->strings->count);

  for (int32_t i = 0; i < events->count; i++)
    {
      uint32_t *number = &number_of_name[events->name[i]];

      if (own_ns[i] <= 0)
        continue;
      if (*number == 0)
        {
          MSP_PUSH (study->run, &occupants,
                    (Occupant){ msp_string (events->strings, events->name[i]) });
          *number = (uint32_t)occupants.count;
        }

      Occupant *occupant = &occupants.items[*number - 1];
      occupant->calls++;
      occupant->own_ns += own_ns[i];
      if (own_ns[i] > occupant->costliest_ns)
        {
          occupant->costliest = i;
          occupant->costliest_ns = own_ns[i];
        }
    }
  msp_free (study->run, own_ns);
  msp_free (study->run, number_of_name);
  msp_sort (study->run, occupants.items, occupants.count, sizeof (Occupant), compare_occupants);
  return occupants;
}

const char *
occupants_name (const Study *study, const Occupants *occupants)
{
  MspBuffer names = { 0 };

  for (size_t i = 0; i < MSP_MIN (occupants->count, NAMED_OCCUPANTS); i++)
    msp_append_item (study->run, &names, ", ", occupants->items[i].name);
  return names.text;
}

void
occupants_emit (Check *check, const Occupants *occupants, const char *table_name,
                const char *time_column)
{
  const Study *study = check->study;
  const MspColumnSpec columns[] = {
    { "rank", MSP_TYPE_I64 },    { "name", MSP_TYPE_TEXT },
    { "calls", MSP_TYPE_F64 },   { time_column, MSP_TYPE_F64, "us" },
    { "source", MSP_TYPE_TEXT },
  };

  if (occupants->count == 0)
    return;

  MspTableWriter *table = MSP_ADD_TABLE (study->run, table_name, MSP_TABLE_IN_REPORT, columns);
  for (size_t i = 0; i < check_row_limit (check, occupants->count); i++)
    {
      const Occupant *occupant = &occupants->items[i];

      MSP_ADD_ROW (study->run, table, study_rank (study), msp_text (occupant->name),
                   msp_real ((double)occupant->calls / MSP_MAX (study->steps.count, 1)),
                   study_per_step_us (study, occupant->own_ns),
                   msp_text (source_of_event (study, occupant->costliest)));
    }
}

int32_t
occupant_of_span (const Study *study, MspInterval span)
{
  const MspHostEventView *events = &study->events;
  int32_t shortest = MSP_NO_ROW;

  for (int32_t i = 0; i < events->count && events->start_ns[i] != MSP_NULL_I64
                      && events->start_ns[i] < span.end_ns;
       i++)
    {
      int64_t end_ns = MSP_MIN (events->start_ns[i] + known_ns (events->dur_ns[i]), span.end_ns);
      int64_t overlap_ns = end_ns - MSP_MAX (events->start_ns[i], span.start_ns);

      /* Other threads sit in system calls all the time. */
      if (overlap_ns > (span.end_ns - span.start_ns) / 2 && events->kind[i] != MSP_HOST_STEP
          && events->kind[i] != MSP_HOST_OS
          && (shortest == MSP_NO_ROW || events->dur_ns[i] <= events->dur_ns[shortest]))
        shortest = i;
    }
  return shortest;
}
