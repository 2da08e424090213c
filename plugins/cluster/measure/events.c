/* Where each operation hangs in the rank's own work: the point from which it could run, and the
 * point that cannot be passed without it. Between the two, compute hides it. */
#include "measure.h"

enum {
  PROMPT_NS = 50000, /* work that starts this soon after an end was waiting for it */
  OVERLAP_NS = 2000, /* by this much, recorded times may overlap that did not */
};

typedef struct {
  int64_t time_ns;
  EventRecord record;
} Event;

typedef struct {
  int64_t launch_ns;
  int64_t end_ns; /* the latest of all kernels launched so far */
} Launch;

typedef struct {
  const Measure *measure;
  OperationRecord *operations;
  int32_t *next;          /* in the same group */
  int64_t *latest_end_ns; /* of the operations up to each */
  int32_t timed_count;
  MSP_VEC (Launch) launches;
  MSP_VEC (Event) events;
} Tracer;

static int
compare_launches (const void *a, const void *b)
{
  return MSP_COMPARE (((const Launch *)a)->launch_ns, ((const Launch *)b)->launch_ns);
}

static void
order_launches (Tracer *self)
{
  const MspKernelView *kernels = &self->measure->kernels;

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == MSP_KERNEL_COMPUTE && kernels->launch_ns[i] != MSP_NULL_I64
        && kernels->start_ns[i] != MSP_NULL_I64 && kernels->dur_ns[i] >= 0)
      MSP_PUSH (self->measure->run, &self->launches,
                (Launch){ kernels->launch_ns[i], kernels->start_ns[i] + kernels->dur_ns[i] });
  msp_sort (self->measure->run, self->launches.items, self->launches.count, sizeof (Launch),
            compare_launches);
  for (size_t i = 1; i < self->launches.count; i++)
    self->launches.items[i].end_ns =
        MSP_MAX (self->launches.items[i].end_ns, self->launches.items[i - 1].end_ns);
}

static void
chain_operations (Tracer *self)
{
  const Measure *measure = self->measure;
  const MspCollectiveView *ops = &measure->operations;
  size_t group_count = (size_t)msp_view_comm_groups (measure->run, measure->profile).count + 1;
  int32_t *after_last = MSP_NEW (measure->run, int32_t, group_count);
  int64_t latest_end_ns = INT64_MIN;

  for (int32_t i = 0; i < ops->count; i++)
    {
      int32_t previous = after_last[ops->comm_group[i] + 1] - 1;

      self->next[i] = MSP_NO_ROW;
      self->operations[i].previous = MSP_NO_ROW;
      self->latest_end_ns[i] = latest_end_ns;
      if (!measure_is_timed (measure, i))
        continue;
      self->timed_count = i + 1;
      self->latest_end_ns[i] = latest_end_ns = MSP_MAX (latest_end_ns, measure_end_ns (measure, i));
      self->operations[i].hidden_ns =
          msp_intervals_cover_ns (&measure->compute, ops->start_ns[i], ops->dur_ns[i]);
      after_last[ops->comm_group[i] + 1] = i + 1;
      if (previous == MSP_NO_ROW
          || measure_end_ns (measure, previous) > ops->start_ns[i] + OVERLAP_NS)
        continue;

      int64_t gap_ns = ops->start_ns[i] - measure_end_ns (measure, previous);
      self->operations[i].previous = previous;
      self->operations[i].gap_ns = gap_ns > PROMPT_NS ? gap_ns : 0;
      self->next[previous] = i;
    }
}

/* An operation that queued behind another was ready once the kernels launched before it ended. */
static int64_t
find_ready_ns (const Tracer *self, int32_t operation)
{
  const Measure *measure = self->measure;
  int32_t kernel = measure->operations.kernel[operation];
  int64_t start_ns = measure->operations.start_ns[operation];
  int64_t ready_ns = kernel != MSP_NO_ROW ? measure->kernels.launch_ns[kernel] : MSP_NULL_I64;
  size_t low = 0;

  if (self->operations[operation].previous == MSP_NO_ROW || self->operations[operation].gap_ns > 0
      || ready_ns == MSP_NULL_I64)
    return start_ns;
  for (size_t high = self->launches.count; low < high;)
    if (self->launches.items[(low + high) / 2].launch_ns < ready_ns)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  if (low > 0)
    ready_ns = MSP_MAX (ready_ns, self->launches.items[low - 1].end_ns);
  return MSP_MIN (ready_ns, start_ns);
}

static int32_t
first_start_from (const Tracer *self, int64_t time_ns)
{
  int32_t low = 0;

  for (int32_t high = self->timed_count; low < high;)
    if (self->measure->operations.start_ns[low + (high - low) / 2] < time_ns)
      low += (high - low) / 2 + 1;
    else
      high = low + (high - low) / 2;
  return low;
}

static bool
computes_at (const Measure *measure, int64_t time_ns)
{
  return msp_intervals_cover_ns (&measure->compute, time_ns - OVERLAP_NS, 1) > 0
         || msp_intervals_cover_ns (&measure->compute, time_ns - PROMPT_NS, PROMPT_NS)
                > PROMPT_NS / 2;
}

/* Whether the rank stood still until the operation ended, and not for another one's sake. */
static bool
holds_rank_up (const Tracer *self, int32_t operation)
{
  const Measure *measure = self->measure;
  const MspCollectiveView *ops = &measure->operations;
  int64_t end_ns = measure_end_ns (measure, operation);
  int32_t later = first_start_from (self, end_ns);
  bool is_brief = ops->dur_ns[operation] < PROMPT_NS && self->operations[operation].hidden_ns == 0;

  if (!is_brief && computes_at (measure, end_ns))
    return false;
  if (later == 0 || self->latest_end_ns[later - 1] <= end_ns
      || msp_intervals_cover_ns (&measure->compute, end_ns, PROMPT_NS) > 0)
    return true;
  for (; later < self->timed_count && ops->start_ns[later] <= end_ns + PROMPT_NS; later++)
    if (ops->comm_group[later] != ops->comm_group[operation] || ops->scope[later] == MSP_SCOPE_P2P)
      return true;
  return false;
}

/* gloo's thread wakes the rank first and closes its record later, by milliseconds if they share a
 * core. So a rank that stood still for most of an operation was waiting for it, even if it computes
 * again before the recorded end. Null if it did not. */
static int64_t
find_early_release_ns (const Measure *measure, int32_t operation)
{
  const MspIntervals *compute = &measure->compute;
  int64_t since_ns = measure->operations.start_ns[operation];
  int64_t end_ns = measure_end_ns (measure, operation);

  if (!msp_equals (measure->profile->platform, "cpu"))
    return MSP_NULL_I64;
  for (size_t i = msp_intervals_seek (compute, since_ns);
       i < compute->count && compute->items[i].start_ns < end_ns; i++)
    {
      if (compute->items[i].start_ns - since_ns > measure->operations.dur_ns[operation] / 2)
        return compute->items[i].start_ns;
      since_ns = compute->items[i].end_ns;
    }
  return MSP_NULL_I64;
}

/* Null for a hidden operation that the next of its group answers for. */
static int64_t
find_need_ns (const Tracer *self, int32_t operation)
{
  const Measure *measure = self->measure;
  const MspIntervals *communication = &measure->communication;
  int64_t end_ns = measure_end_ns (measure, operation);
  int32_t step_row = measure->operations.step_row[operation];
  int32_t next = self->next[operation];
  int64_t release_ns = find_early_release_ns (measure, operation);

  if (release_ns != MSP_NULL_I64)
    return release_ns;
  if (holds_rank_up (self, operation))
    return end_ns;
  if (step_row == MSP_NO_ROW || measure->records[step_row].dur_ns == MSP_NULL_I64
      || (next != MSP_NO_ROW && measure->operations.step_row[next] == step_row))
    return MSP_NULL_I64;

  size_t stretch = msp_intervals_seek (communication, end_ns);
  if (!computes_at (measure, end_ns) && stretch < communication->count)
    return communication->items[stretch].end_ns;
  return MSP_MAX (end_ns, measure->records[step_row].start_ns + measure->records[step_row].dur_ns);
}

static void
list_events (Tracer *self)
{
  const Measure *measure = self->measure;
  MspRun *run = measure->run;

  for (int32_t i = 0; i < self->timed_count; i++)
    {
      if (!measure_is_timed (measure, i))
        continue;

      int64_t ready_ns = find_ready_ns (self, i);
      int64_t need_ns = find_need_ns (self, i);
      int64_t end_ns = measure_end_ns (measure, i);

      MSP_PUSH (
          run, &self->events,
          (Event){ ready_ns,
                   { EVENT_READY, i, .slack_ns = measure->operations.start_ns[i] - ready_ns } });
      if (need_ns != MSP_NULL_I64)
        MSP_PUSH (run, &self->events,
                  (Event){ need_ns, { EVENT_NEED, i, .slack_ns = MSP_MAX (need_ns - end_ns, 0) } });
    }
  for (int32_t i = 0; i < measure->steps.count; i++)
    if (measure->records[i].dur_ns != MSP_NULL_I64)
      MSP_PUSH (run, &self->events,
                (Event){ measure->records[i].start_ns + measure->records[i].dur_ns,
                         { EVENT_STEP_END, MSP_NO_ROW, i } });
}

static int
compare_events (const void *a, const void *b)
{
  return MSP_COMPARE (((const Event *)a)->time_ns, ((const Event *)b)->time_ns);
}

static int64_t
find_blocked_ns (const Measure *measure, int64_t since_ns, int64_t time_ns)
{
  const MspIntervals *compute = &measure->compute;
  size_t after = msp_intervals_seek (compute, time_ns);

  if (after < compute->count && compute->items[after].start_ns < time_ns - OVERLAP_NS)
    return 0;
  if (after > 0)
    since_ns = MSP_MAX (since_ns, compute->items[after - 1].end_ns);
  return msp_intervals_cover_ns (&measure->communication, since_ns, time_ns - since_ns);
}

/* Without timed kernels, a step's compute is taken to be spread evenly over its own time. */
static void
measure_stretch (const Measure *measure, EventRecord *record, int64_t from_ns, int64_t to_ns)
{
  const StepRecord *step = &measure->records[record->step_row];

  from_ns = MSP_MAX (from_ns, step->start_ns);
  if (to_ns <= from_ns)
    return;
  record->compute_ns = msp_intervals_cover_ns (&measure->compute, from_ns, to_ns - from_ns);
  record->idle_ns =
      to_ns - from_ns - msp_intervals_cover_ns (&measure->busy, from_ns, to_ns - from_ns);
  if (measure->steps.origin[record->step_row] == MSP_ORIGIN_RECORDED && step->compute_ns > 0)
    {
      int64_t own_ns = record->compute_ns + record->idle_ns;

      record->compute_ns =
          (int64_t)((double)own_ns * (double)step->compute_ns / (double)step->own_ns);
      record->idle_ns = own_ns - record->compute_ns;
    }
}

static void
write_events (Tracer *self)
{
  const Measure *measure = self->measure;
  Event *events = self->events.items;
  EventRecord *records = MSP_NEW (measure->run, EventRecord, self->events.count);
  int64_t step_row = MSP_NO_ROW;
  int64_t last_need_ns = self->events.count > 0 ? events[0].time_ns : 0;

  for (size_t i = self->events.count; i-- > 0;)
    {
      step_row = events[i].record.kind == EVENT_STEP_END ? events[i].record.step_row : step_row;
      records[i] = events[i].record;
      records[i].step_row = step_row;
    }
  for (size_t i = 0; i < self->events.count; i++)
    {
      if (records[i].step_row != MSP_NO_ROW)
        measure_stretch (measure, &records[i], i > 0 ? events[i - 1].time_ns : INT64_MIN,
                         events[i].time_ns);
      if (records[i].kind != EVENT_NEED)
        continue;
      records[i].blocked_ns = find_blocked_ns (measure, last_need_ns, events[i].time_ns);
      last_need_ns = events[i].time_ns;
    }
  partial_write (measure->run, PARTIAL_EVENTS, records, self->events.count);
}

void
measure_events (const Measure *self)
{
  size_t count = (size_t)self->operations.count;
  Tracer tracer = { self, MSP_NEW (self->run, OperationRecord, count),
                    MSP_NEW (self->run, int32_t, count), MSP_NEW (self->run, int64_t, count) };

  order_launches (&tracer);
  chain_operations (&tracer);
  list_events (&tracer);
  msp_sort (self->run, tracer.events.items, tracer.events.count, sizeof (Event), compare_events);
  write_events (&tracer);
  partial_write (self->run, PARTIAL_OPERATIONS, tracer.operations, count);
}
