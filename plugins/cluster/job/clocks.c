/* All ranks leave a collective at about the same instant, so the difference of its recorded ends
 * is the difference of their clocks. Short operations show that best. */
#include "clocks.h"

#include <math.h>
#include <stdlib.h>

/* Ranks of one host differ by this much in when they see an operation end. */
static const double END_SCATTER_NS = 50e3;

/* Clocks are named after their first node. */
typedef struct {
  int32_t from;
  int32_t to;
  int64_t offset_ns;
  int64_t doubt_ns; /* of one reading, the operation's shortest duration; of a tie, the scatter */
} Tie;

typedef MSP_VEC (Tie) Ties;

/* A node without a recorded host may have a clock of its own. Containers share names, not ids. */
static int32_t *
name_clocks (const Layout *layout)
{
  MspRun *run = layout->run;
  int32_t *clock_of = MSP_NEW (run, int32_t, (size_t)layout->node_count);
  int32_t *first_of_host = MSP_NEW (run, int32_t, (size_t)layout->node_count);
  MspIndex hosts = { 0 };

  for (int32_t i = 0; i < layout->node_count; i++)
    {
      const Node *node = &layout->nodes[i];
      const char *uid = msp_metadata (run, node->profile, "host.uid");
      size_t known = hosts.keys.count;

      clock_of[i] = i;
      if (node->host == NULL || node->repeats_card)
        continue;

      size_t host = msp_index_add_text (run, &hosts, uid != NULL ? uid : node->host);
      if (host == known)
        first_of_host[host] = i;
      clock_of[i] = first_of_host[host];
    }
  return clock_of;
}

static void
read_meeting (const Matching *matching, const Meeting *meeting, const int32_t *clock_of,
              Ties *readings)
{
  const Operation *first = matching_member (matching, meeting, 0);
  int64_t shortest_ns = first->dur_ns;

  for (int32_t i = 1; i < meeting->count; i++)
    shortest_ns = MSP_MIN (shortest_ns, matching_member (matching, meeting, i)->dur_ns);
  for (int32_t i = 1; i < meeting->count; i++)
    {
      const Operation *other = matching_member (matching, meeting, i);
      Tie reading = { clock_of[first->node], clock_of[other->node],
                      other->start_ns + other->dur_ns - first->start_ns - first->dur_ns,
                      shortest_ns };

      if (reading.from != reading.to && (operation_synchronizes (first) || first->is_p2p))
        MSP_PUSH (matching->layout->run, readings, reading);
    }
}

static int
compare_doubts (const void *a, const void *b)
{
  return MSP_COMPARE (((const Tie *)a)->doubt_ns, ((const Tie *)b)->doubt_ns);
}

static int
compare_readings (const void *left, const void *right)
{
  const Tie *a = left;
  const Tie *b = right;

  if (a->from != b->from)
    return MSP_COMPARE (a->from, b->from);
  return a->to != b->to ? MSP_COMPARE (a->to, b->to) : compare_doubts (a, b);
}

/* The median over the shorter third of the operations; 0 if their scatter could explain it. */
static Tie
summarize (const Tie *readings, size_t count, double *scratch)
{
  size_t used = MSP_MIN (count, MSP_MAX (count / 3, 3));
  Tie tie = readings[0];

  for (size_t i = 0; i < used; i++)
    scratch[i] = (double)(readings[i].offset_ns - readings[0].offset_ns);

  double median_ns = msp_quantile (scratch, used, 0.5);
  double scatter_ns = msp_quantile (scratch, used, 0.75) - msp_quantile (scratch, used, 0.25);

  tie.offset_ns += llround (median_ns);
  tie.doubt_ns = llround (fmax (used > 1 ? scatter_ns : (double)tie.doubt_ns, END_SCATTER_NS));
  if (llabs (tie.offset_ns) <= 2 * tie.doubt_ns)
    tie.offset_ns = 0;
  return tie;
}

static Ties
find_ties (const Matching *matching, const int32_t *clock_of)
{
  MspRun *run = matching->layout->run;
  Ties ties = { 0 };
  size_t count = 0;

  for (size_t i = 0; i < matching->meetings.count; i++)
    read_meeting (matching, &matching->meetings.items[i], clock_of, &ties);
  msp_sort (run, ties.items, ties.count, sizeof (Tie), compare_readings);

  double *scratch = MSP_NEW (run, double, ties.count);
  for (size_t first = 0, end = 0; first < ties.count; first = end)
    {
      while (end < ties.count && ties.items[end].from == ties.items[first].from
             && ties.items[end].to == ties.items[first].to)
        end++;
      ties.items[count++] = summarize (&ties.items[first], end - first, scratch);
    }
  ties.count = count;
  msp_sort (run, ties.items, ties.count, sizeof (Tie), compare_doubts);
  msp_free (run, scratch);
  return ties;
}

/* Points @node straight at the root of its tree, shortening the path on the way. */
static Clock
resolve (Clock *clocks, int32_t node)
{
  Clock *clock = &clocks[node];

  while (clocks[clock->reference].reference != clock->reference)
    {
      const Clock *parent = &clocks[clock->reference];

      clock->offset_ns += parent->offset_ns;
      clock->uncertainty_ns = MSP_MAX (clock->uncertainty_ns, parent->uncertainty_ns);
      clock->reference = parent->reference;
    }
  return *clock;
}

Clock *
clocks_estimate (const Matching *matching)
{
  const Layout *layout = matching->layout;
  int32_t *clock_of = name_clocks (layout);
  Ties ties = find_ties (matching, clock_of);
  Clock *clocks = MSP_NEW (layout->run, Clock, (size_t)layout->node_count);

  for (int32_t i = 0; i < layout->node_count; i++)
    clocks[i] = (Clock){ 0, MSP_NULL_I64, clock_of[i] };

  /* The surest ties come first, and one that closes a loop adds nothing. */
  for (size_t i = 0; i < ties.count; i++)
    {
      const Tie *tie = &ties.items[i];
      Clock from = resolve (clocks, tie->from);
      Clock to = resolve (clocks, tie->to);
      int64_t offset_ns = from.offset_ns + tie->offset_ns - to.offset_ns;

      if (from.reference < to.reference)
        clocks[to.reference] = (Clock){ offset_ns, tie->doubt_ns, from.reference };
      else if (to.reference < from.reference)
        clocks[from.reference] = (Clock){ -offset_ns, tie->doubt_ns, to.reference };
    }
  for (int32_t i = 0; i < layout->node_count; i++)
    resolve (clocks, i);
  msp_free (layout->run, ties.items);
  return clocks;
}
