#include "pairing.h"

typedef struct {
  const Call *first;
  const Call *end;
} Stretch;

static uint32_t *
list_keys (MspRun *run, Stretch stretch)
{
  uint32_t *keys = MSP_NEW (run, uint32_t, (size_t)(stretch.end - stretch.first));

  for (const Call *call = stretch.first; call < stretch.end; call++)
    keys[call - stretch.first] = call->key;
  return keys;
}

/* In each gap the base's calls come first. */
static void
match_stretches (MspRun *run, const Stretch stretches[SIDE_COUNT], Matches *matches)
{
  const Call *base = stretches[BASE].first;
  const Call *target = stretches[NEW].first;
  int32_t base_count = (int32_t)(stretches[BASE].end - base);
  int32_t new_count = (int32_t)(stretches[NEW].end - target);
  uint32_t *keys[] = { list_keys (run, stretches[BASE]), list_keys (run, stretches[NEW]) };
  int32_t *partners = msp_align (run, keys[BASE], base_count, keys[NEW], new_count);
  int32_t next = 0;

  for (int32_t i = 0; i < base_count; i++)
    {
      for (; next < partners[i]; next++)
        MSP_PUSH (run, matches, (Match){ { MSP_NO_ROW, target[next].node } });

      int32_t partner = partners[i] != MSP_NO_ROW ? target[next++].node : MSP_NO_ROW;
      MSP_PUSH (run, matches, (Match){ { base[i].node, partner } });
    }
  for (; next < new_count; next++)
    MSP_PUSH (run, matches, (Match){ { MSP_NO_ROW, target[next].node } });

  msp_free (run, partners);
  msp_free (run, keys[BASE]);
  msp_free (run, keys[NEW]);
}

/* These cut the first pass, or step, off @rest. */
static Stretch
take_pass (Stretch *rest)
{
  const Call *first = rest->first;

  while (rest->first < rest->end && rest->first->is_backward == first->is_backward)
    rest->first++;
  return (Stretch){ first, rest->first };
}

static Stretch
take_step (Stretch *rest)
{
  const Call *first = rest->first;

  for (int32_t step_row = MSP_NO_ROW; rest->first < rest->end; rest->first++)
    if (step_row == MSP_NO_ROW)
      step_row = rest->first->step_row;
    else if (rest->first->step_row != MSP_NO_ROW && rest->first->step_row != step_row)
      break;
  return (Stretch){ first, rest->first };
}

static bool
is_empty (Stretch stretch)
{
  return stretch.first == stretch.end;
}

/* 0 if it has no backward pass. */
static size_t
count_passes (Stretch stretch)
{
  bool has_backward = false;
  size_t count = 0;

  for (; !is_empty (stretch); count++)
    has_backward |= take_pass (&stretch).first->is_backward;
  return has_backward ? count : 0;
}

static void
match_passes (MspRun *run, Stretch rest[SIDE_COUNT], Matches *matches)
{
  size_t counts[] = { count_passes (rest[BASE]), count_passes (rest[NEW]) };

  if (is_empty (rest[BASE]) || is_empty (rest[NEW]) || counts[BASE] == 0 || counts[NEW] == 0)
    {
      match_stretches (run, rest, matches);
      return;
    }
  if (rest[BASE].first->is_backward != rest[NEW].first->is_backward)
    {
      Side longer = counts[BASE] > counts[NEW] ? BASE : NEW;
      Stretch alone[SIDE_COUNT] = { 0 };

      alone[longer] = take_pass (&rest[longer]);
      match_stretches (run, alone, matches);
    }
  while (!is_empty (rest[BASE]) || !is_empty (rest[NEW]))
    match_stretches (run, (Stretch[]){ take_pass (&rest[BASE]), take_pass (&rest[NEW]) }, matches);
}

static bool
has_steps (const Calls *calls)
{
  for (size_t i = 0; i < calls->count; i++)
    if (calls->items[i].step_row != MSP_NO_ROW)
      return true;
  return false;
}

void
match_calls (MspRun *run, const Calls calls[SIDE_COUNT], Matches *matches)
{
  Stretch rest[SIDE_COUNT] = { 0 };

  for (Side side = BASE; side < SIDE_COUNT; side++)
    if (calls[side].count > 0)
      rest[side] = (Stretch){ calls[side].items, calls[side].items + calls[side].count };

  if (!has_steps (&calls[BASE]) || !has_steps (&calls[NEW]))
    match_passes (run, rest, matches);
  else
    while (!is_empty (rest[BASE]) || !is_empty (rest[NEW]))
      match_passes (run, (Stretch[]){ take_step (&rest[BASE]), take_step (&rest[NEW]) }, matches);
}

/* On the stack, the first match is uppermost. */
static void
push_matches (MspRun *run, const Calls calls[SIDE_COUNT], Matches *stack)
{
  size_t low = stack->count;

  match_calls (run, calls, stack);
  for (size_t high = stack->count; low + 1 < high; low++, high--)
    {
      Match first = stack->items[low];

      stack->items[low] = stack->items[high - 1];
      stack->items[high - 1] = first;
    }
}

Matches
match_trees (MspRun *run, const Calls roots[SIDE_COUNT], ListChildren list_children,
             const void *data, bool keeps_parents)
{
  Calls children[SIDE_COUNT] = { 0 };
  Matches matches = { 0 };
  Matches stack = { 0 };

  push_matches (run, roots, &stack);
  while (stack.count > 0)
    {
      Match match = stack.items[--stack.count];

      children[BASE].count = children[NEW].count = 0;

      bool descends = list_children (data, match, children);
      if (keeps_parents || !descends)
        MSP_PUSH (run, &matches, match);
      if (descends)
        push_matches (run, children, &stack);
    }
  return matches;
}
