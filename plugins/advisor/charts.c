#include "charts.h"

#include <msprof/sdk.h>

#define MAX_LATE_RANKS 2
#define MAX_RANKS (MAX_LATE_RANKS + 2)
#define MAX_LANE_SPANS 600

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },  { "step", MSP_TYPE_I64 },           { "lane", MSP_TYPE_TEXT },
  { "name", MSP_TYPE_TEXT }, { "start_us", MSP_TYPE_F64, "us" }, { "dur_us", MSP_TYPE_F64, "us" },
};

typedef struct {
  const MspProfile *items[MAX_RANKS];
  size_t count;
} Chosen;

/* Times count from the step's start. */
typedef struct {
  int64_t start_ns;
  int64_t dur_ns;
  const char *name;
  int64_t count;
} Span;

typedef MSP_VEC (Span) Spans;

/* One step of one rank. */
typedef struct {
  MspRun *run;
  MspTableWriter *table;
  const MspProfile *profile;
  int32_t step;
  int64_t start_ns;
  int64_t dur_ns;
} Window;

static int
by_duration (const void *a, const void *b)
{
  return MSP_COMPARE (((const Span *)a)->dur_ns, ((const Span *)b)->dur_ns);
}

/* The row of the step of median length, or MSP_NO_ROW. */
static int32_t
find_typical_row (const MspStepView *steps, MspRun *run)
{
  Spans known = { 0 };

  for (int32_t i = 0; i < steps->count; i++)
    if (steps->start_ns[i] != MSP_NULL_I64 && steps->dur_ns[i] > 0)
      MSP_PUSH (run, &known, (Span){ .dur_ns = steps->dur_ns[i], .count = i });
  if (known.count == 0)
    return MSP_NO_ROW;
  msp_sort (run, known.items, known.count, sizeof (Span), by_duration);

  int32_t row = (int32_t)known.items[(known.count - 1) / 2].count;

  msp_free (run, known.items);
  return row;
}

static void
choose (Chosen *chosen, const MspProfile *profile)
{
  for (size_t i = 0; i < chosen->count; i++)
    if (chosen->items[i] == profile)
      return;
  if (profile != NULL)
    chosen->items[chosen->count++] = profile;
}

static void
choose_late_ranks (MspRun *run, Chosen *chosen)
{
  const MspTable *table = run->host->result_table (run, "cluster", MSP_FROM_REDUCE, "late_ranks");
  size_t count = msp_row_count (run, table);
  const int64_t *ranks = count > 0 ? msp_column_values (run, table, "rank", MSP_TYPE_I64) : NULL;

  for (size_t row = 0; ranks != NULL && row < count; row++)
    for (uint32_t i = 0; i < run->host->profile_count (run) && chosen->count < MAX_LATE_RANKS; i++)
      if (run->host->profile (run, i)->rank == ranks[row])
        choose (chosen, run->host->profile (run, i));
}

/* The late ranks, then those that spend the most and the least time outside communication. */
static Chosen
choose_ranks (MspRun *run)
{
  Chosen chosen = { 0 };
  const MspProfile *busiest = NULL;
  const MspProfile *idlest = NULL;
  int64_t most_ns = INT64_MIN;
  int64_t least_ns = INT64_MAX;

  choose_late_ranks (run, &chosen);
  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      const MspProfile *profile = run->host->profile (run, i);
      MspStepView steps = msp_view_steps (run, profile);
      int32_t row = find_typical_row (&steps, run);

      if (row == MSP_NO_ROW)
        continue;

      int64_t own_ns = steps.dur_ns[row] - MSP_MAX (steps.ledger_communication_ns[row], 0);

      busiest = own_ns > most_ns ? profile : busiest;
      idlest = own_ns <= least_ns ? profile : idlest;
      most_ns = MSP_MAX (most_ns, own_ns);
      least_ns = MSP_MIN (least_ns, own_ns);
    }
  choose (&chosen, busiest);
  choose (&chosen, idlest);
  return chosen;
}

static void
add_span (const Window *window, Spans *spans, int64_t start_ns, int64_t dur_ns, const char *name)
{
  if (start_ns == MSP_NULL_I64 || dur_ns <= 0)
    return;

  int64_t from_ns = MSP_MAX (start_ns - window->start_ns, 0);
  int64_t to_ns = MSP_MIN (start_ns - window->start_ns + dur_ns, window->dur_ns);

  if (to_ns > from_ns)
    MSP_PUSH (window->run, spans, (Span){ from_ns, to_ns - from_ns, name, 1 });
}

/* Joins the spans shorter than @grain_ns that start within that time of each other. The result is
 * as long as their work together, so that a stretch of tiny kernels does not pass for a busy one.
 * It keeps the first one's name. */
static void
join_short_spans (Spans *spans, int64_t grain_ns)
{
  size_t count = 0;
  Span *open = NULL;

  for (size_t i = 0; i < spans->count; i++)
    {
      Span span = spans->items[i];

      if (span.dur_ns < grain_ns && open != NULL && span.start_ns - open->start_ns < grain_ns)
        {
          int64_t reach_ns = MSP_MAX (open->dur_ns, span.start_ns + span.dur_ns - open->start_ns);

          open->dur_ns = MSP_MIN (open->dur_ns + span.dur_ns, reach_ns);
          open->count += span.count;
          continue;
        }
      spans->items[count++] = span;
      if (span.dur_ns < grain_ns)
        open = &spans->items[count - 1];
    }
  spans->count = count;
}

static void
write_lane (const Window *window, const char *lane, Spans *spans)
{
  MspRun *run = window->run;

  for (int64_t grain_ns = window->dur_ns / (2 * (int64_t)MAX_LANE_SPANS) + 1;
       spans->count > MAX_LANE_SPANS; grain_ns += grain_ns / 2 + 1)
    join_short_spans (spans, grain_ns);
  for (size_t i = 0; i < spans->count; i++)
    {
      const Span *span = &spans->items[i];
      const char *name = span->name;

      if (span->count > 1)
        name = run->host->text (
            run, "advisor.joined-spans",
            MSP_FIELDS ({ "name", msp_text (name) }, { "count", msp_int (span->count - 1) }));
      MSP_ADD_ROW (run, window->table, msp_int32 (window->profile->rank), msp_int32 (window->step),
                   msp_text (lane), msp_text (name), msp_us (span->start_ns),
                   msp_us (span->dur_ns));
    }
  msp_free (run, spans->items);
}

/* Pauses for garbage collection, and the outermost operators that do not just wrap the step. */
static void
write_host_lane (const Window *window)
{
  MspHostEventView events = msp_view_host_events (window->run, window->profile);
  Spans spans = { 0 };

  for (int32_t i = 0; i < events.count; i++)
    {
      int32_t parent = events.parent[i];
      bool is_outermost = parent == MSP_NO_ROW || events.kind[parent] == MSP_HOST_STEP
                          || events.dur_ns[parent] >= window->dur_ns;

      if (events.kind[i] == MSP_HOST_GC
          || (events.kind[i] == MSP_HOST_OP && is_outermost && events.dur_ns[i] < window->dur_ns))
        add_span (window, &spans, events.start_ns[i], events.dur_ns[i],
                  msp_string (events.strings, events.name[i]));
    }
  write_lane (window, "host", &spans);
}

static void
write_device_lane (const Window *window, const char *lane, uint8_t kind)
{
  MspKernelView kernels = msp_view_kernels (window->run, window->profile);
  Spans spans = { 0 };

  for (int32_t i = 0; i < kernels.count; i++)
    if (kernels.kind[i] == kind)
      add_span (window, &spans, kernels.start_ns[i], kernels.dur_ns[i],
                msp_string (kernels.strings, kernels.name[i]));
  write_lane (window, lane, &spans);
}

/* Every rank shows the first one's typical step if it has that step. */
static void
report_typical_step (MspRun *run)
{
  Chosen chosen = choose_ranks (run);
  MspTableWriter *table = NULL;
  int32_t step = MSP_NULL_I32;

  for (size_t i = 0; i < chosen.count; i++)
    {
      MspStepView steps = msp_view_steps (run, chosen.items[i]);
      int32_t row = find_typical_row (&steps, run);

      if (row == MSP_NO_ROW
          || msp_view_kernels (run, chosen.items[i]).count
                     + msp_view_host_events (run, chosen.items[i]).count
                 == 0)
        continue;
      if (table == NULL)
        {
          table = MSP_ADD_TABLE (run, "typical_step", MSP_TABLE_IN_REPORT, columns);
          step = steps.step[row];
        }
      for (int32_t k = 0; k < steps.count; k++)
        if (steps.step[k] == step && steps.start_ns[k] != MSP_NULL_I64 && steps.dur_ns[k] > 0)
          row = k;

      Window window = {
        run, table, chosen.items[i], steps.step[row], steps.start_ns[row], steps.dur_ns[row]
      };

      write_host_lane (&window);
      write_device_lane (&window, "compute", MSP_KERNEL_COMPUTE);
      write_device_lane (&window, "communication", MSP_KERNEL_COMMUNICATION);
      write_device_lane (&window, "copy", MSP_KERNEL_COPY);
    }
}

void
charts_report (MspRun *run)
{
  msp_add_chart (
      run, (MspChart){
               .kind = MSP_CHART_BARS,
               .id = "advisor.ledger",
               .table = "ledger",
               .y = "rank",
               .group = "step",
               .values = MSP_NAMES ("compute_us", "transfer_us", "wait_us", "copy_us", "idle_us"),
               .findings = MSP_NAMES ("cluster.late-rank", "cluster.stage-imbalance"),
           });
  report_typical_step (run);
  msp_add_chart (run,
                 (MspChart){
                     .kind = MSP_CHART_TIMELINE,
                     .id = "advisor.typical-step",
                     .table = "typical_step",
                     .x = "start_us",
                     .y = "lane",
                     .label = "name",
                     .group = "rank",
                     .values = MSP_NAMES ("dur_us"),
                     .findings = MSP_NAMES ("advisor.overall-summary", "advisor.slow-dataloader",
                                            "advisor.launch-bound", "advisor.host-stall",
                                            "advisor.conjectured-gc", "advisor.synchronize-stream",
                                            "cluster.late-rank", "cluster.stage-imbalance"),
                 });
}
