#include "host/roles.h"

#include <string.h>

#define KIND_COUNT (MSP_HOST_OS + 1)

/* The first row that fits an event's kind and name gives its role. */
static const struct {
  uint8_t kind;
  Role role;
  const char *names; /* the path of a list of patterns; NULL takes any name */
} castings[] = {
  { MSP_HOST_GC, ROLE_GC },
  { MSP_HOST_PYTHON, ROLE_PYTHON },
  { MSP_HOST_MODULE, ROLE_PYTHON },
  { MSP_HOST_OP, ROLE_LOADING, "slow-dataloader.events" },
  { MSP_HOST_OP, ROLE_COMPILING, "ledger.compile_events" },
  { MSP_HOST_OP, ROLE_BLOCKING, "ledger.blocking_operators" },
  { MSP_HOST_OP, ROLE_OPERATOR, "ledger.operators" },
  { MSP_HOST_ENQUEUE, ROLE_LAUNCHING },
  { MSP_HOST_DEQUEUE, ROLE_LAUNCHING },
  { MSP_HOST_RUNTIME, ROLE_COMPILING, "op-dispatch.compile_calls" },
  { MSP_HOST_RUNTIME, ROLE_COMPILING, "ledger.compile_events" },
  { MSP_HOST_RUNTIME, ROLE_DISPATCHING, "op-dispatch.calls" },
  { MSP_HOST_RUNTIME, ROLE_ALLOCATING, "memory-ops.allocating_calls" },
  { MSP_HOST_RUNTIME, ROLE_ALLOCATING, "memory-ops.freeing_calls" },
  { MSP_HOST_RUNTIME, ROLE_BLOCKING, "ledger.blocking_calls" },
  { MSP_HOST_RUNTIME, ROLE_COPYING, "ledger.copy_calls" },
  { MSP_HOST_RUNTIME, ROLE_LAUNCHING },
};

static Role
role_by_name (const Study *study, uint8_t kind, MspTextId name)
{
  for (size_t i = 0; i < MSP_N_ELEMENTS (castings); i++)
    if (castings[i].kind == kind
        && (castings[i].names == NULL
            || msp_matches_pattern (msp_value_at (study->settings, castings[i].names),
                                    msp_string (study->events.strings, name))))
      return castings[i].role;
  return ROLE_NONE;
}

/* Events come in start order, so the set stays merged and small. */
static void
extend (MspRun *run, MspIntervals *set, int64_t start_ns, int64_t dur_ns)
{
  MspInterval *last = set->count > 0 ? &set->items[set->count - 1] : NULL;

  if (start_ns == MSP_NULL_I64 || dur_ns <= 0)
    return;
  if (last != NULL && start_ns <= last->end_ns)
    last->end_ns = MSP_MAX (last->end_ns, start_ns + dur_ns);
  else
    msp_intervals_add (run, set, start_ns, dur_ns);
}

const Roles *
roles_assign (const Study *study)
{
  MspRun *run = study->run;
  const MspHostEventView *events = &study->events;
  Roles *roles = MSP_NEW (run, Roles, 1);

  roles->of_event = MSP_NEW (run, uint8_t, events->count);
  if (events->count == 0)
    return roles;

  uint8_t (*known)[KIND_COUNT] = msp_alloc (run, events->strings->count, sizeof *known);
  double set_up_ns = 1e3 * msp_number_at (study->settings, "ledger.set_up_call_us");
  /* Operators such as `item` block only on a tensor of the device. They stand in for the
   * runtime's calls where those were not recorded. */
  bool operators_block = !study_is_of_cpu (study)
                         && memchr (events->kind, MSP_HOST_RUNTIME, (size_t)events->count) == NULL;

  memset (known, ROLE_COUNT, events->strings->count * sizeof *known);
  for (int32_t i = 0; i < events->count; i++)
    {
      uint8_t kind = events->kind[i] < KIND_COUNT ? events->kind[i] : 0;
      uint8_t *named = &known[events->name[i]][kind];

      if (*named == ROLE_COUNT)
        *named = role_by_name (study, kind, events->name[i]);

      Role role = *named;
      if (role == ROLE_BLOCKING && kind == MSP_HOST_OP && !operators_block)
        role = ROLE_OPERATOR;
      if (role == ROLE_LAUNCHING && kind == MSP_HOST_RUNTIME
          && (double)events->dur_ns[i] >= set_up_ns)
        role = ROLE_SETTING_UP;
      roles->of_event[i] = role;
      extend (run, &roles->time[role], events->start_ns[i], events->dur_ns[i]);
    }
  msp_free (run, known);
  return roles;
}
