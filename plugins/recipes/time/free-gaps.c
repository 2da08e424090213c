/* free_analysis: each rank's longest gaps without compute or communication, and their causes. */
#include "module.h"

/* A launch that trails its operator by this much more than the one before it was held up. */
#define HELD_UP_NS 50000

static const MspColumnSpec columns[] = {
  { "rankId", MSP_TYPE_I64 },
  { "startTime(us)", MSP_TYPE_TEXT },
  { "endTime(us)", MSP_TYPE_TEXT },
  { "duration(us)", MSP_TYPE_F64 },
  { "pytorchIdleTime(us)", MSP_TYPE_F64 },
  { "cannIdleTime(us)", MSP_TYPE_F64 },
  { "reason", MSP_TYPE_TEXT },
};

static const char *const text_headers[] = {
  "Rank ID",      "Start Time(us)",        "End Time(us)",
  "Duration(us)", "Pytorch Idle Time(us)", "Cann Idle Time(us)",
  "Reason",
};

static const RecipeTableSpec spec = { "FreeAnalysis", "gaps", "free_analysis.csv",
                                      RECIPE_COLUMNS (columns), .text_headers = text_headers };

typedef struct {
  MspInterval span;
  int32_t before; /* the kernels at its two ends */
  int32_t after;
} Gap;

typedef MSP_VEC (Gap) Gaps;

typedef struct {
  const char *reason;
  int64_t framework_idle_ns; /* null unless the host's calls are the cause, like the next */
  int64_t runtime_idle_ns;
} Verdict;

typedef struct {
  MspRun *run;
  RecipeTable *table;
  MspKernelView kernels;
  MspControlTaskView controls;
  MspHostEventView events;
  int64_t untraced_count;
  struct {
    int32_t rank;
    int64_t dur_ns;
    const char *reason;
  } longest;
} Inquiry;

static int64_t
length_ns (MspInterval span)
{
  return span.end_ns - span.start_ns;
}

static int
compare_lengths (const void *a, const void *b)
{
  return MSP_COMPARE (length_ns (((const Gap *)b)->span), length_ns (((const Gap *)a)->span));
}

/* The device was not idle during steps that were not recorded or not selected. */
static bool
skips_steps (const MspKernelView *kernels, int32_t before, int32_t after)
{
  return kernels->step[before] != MSP_NULL_I32
         && (int64_t)kernels->step[after] > (int64_t)kernels->step[before] + 1;
}

/* False if the profile has no work to find gaps in. */
static bool
find_gaps (MspRun *run, const MspKernelView *kernels, Gaps *gaps)
{
  int32_t last = MSP_NO_ROW;
  int64_t end_ns = 0;

  for (int32_t i = 0; i < kernels->count; i++)
    {
      if (kernels->kind[i] == MSP_KERNEL_COPY || kernels->start_ns[i] == MSP_NULL_I64
          || kernels->dur_ns[i] < 0)
        continue;
      if (last != MSP_NO_ROW && kernels->start_ns[i] > end_ns && !skips_steps (kernels, last, i))
        MSP_PUSH (run, gaps, (Gap){ { end_ns, kernels->start_ns[i] }, last, i });
      if (last == MSP_NO_ROW || kernels->start_ns[i] + kernels->dur_ns[i] >= end_ns)
        {
          last = i;
          end_ns = kernels->start_ns[i] + kernels->dur_ns[i];
        }
    }
  msp_sort (run, gaps->items, gaps->count, sizeof (Gap), compare_lengths);
  return last != MSP_NO_ROW;
}

/* The tasks that lie wholly within a gap. */
typedef struct {
  MspRun *run;
  MspInterval gap;
  MspIntervals spans;
  MspIndex names;
  MSP_VEC (int64_t) counts;
} Occupants;

static void
consider_task (Occupants *self, int64_t start_ns, int64_t dur_ns, const char *name)
{
  if (start_ns <= self->gap.start_ns || dur_ns < 0 || start_ns + dur_ns >= self->gap.end_ns)
    return;

  size_t number = msp_index_add_text (self->run, &self->names, name);

  if (number == self->counts.count)
    MSP_PUSH (self->run, &self->counts, 0);
  self->counts.items[number]++;
  msp_intervals_add (self->run, &self->spans, start_ns, dur_ns);
}

static int64_t
longest_rest_ns (Occupants *self)
{
  int64_t from_ns = self->gap.start_ns;
  int64_t longest_ns = 0;

  msp_intervals_merge (&self->spans);
  for (size_t i = 0; i < self->spans.count; i++)
    {
      longest_ns = MSP_MAX (longest_ns, self->spans.items[i].start_ns - from_ns);
      from_ns = self->spans.items[i].end_ns;
    }
  return MSP_MAX (longest_ns, self->gap.end_ns - from_ns);
}

/* NULL if there are none. */
static const char *
describe_occupants (const Inquiry *self, const Gap *gap)
{
  const MspKernelView *kernels = &self->kernels;
  const MspControlTaskView *controls = &self->controls;
  Occupants found = { self->run, gap->span };
  MspBuffer list = { 0 };

  for (int32_t i = gap->before + 1; i < gap->after; i++)
    consider_task (&found, kernels->start_ns[i], kernels->dur_ns[i],
                   msp_string (kernels->strings, kernels->name[i]));
  for (int32_t i = 0; i < controls->count && controls->start_ns[i] < gap->span.end_ns; i++)
    consider_task (&found, controls->start_ns[i], controls->dur_ns[i],
                   msp_string (controls->strings, controls->name[i]));
  for (size_t i = 0; i < found.counts.count; i++)
    msp_append (self->run, &list, "%s%.*s (%lld)", i > 0 ? ", " : "",
                (int)found.names.keys.items[i].size_bytes,
                (const char *)found.names.keys.items[i].bytes, (long long)found.counts.items[i]);
  if (list.text == NULL)
    return NULL;
  return self->run->host->text (self->run, "free_analysis.other-tasks",
                                MSP_FIELDS ({ "tasks", msp_text (list.text) },
                                            { "rest_us", msp_us (longest_rest_ns (&found)) }));
}

/* How the host issued a kernel. */
typedef struct {
  MspCell op_name;
  int64_t op_end_ns;
  MspInterval launch;
} Issue;

static bool
is_timed (const MspHostEventView *events, int32_t row)
{
  return row != MSP_NO_ROW && events->start_ns[row] != MSP_NULL_I64 && events->dur_ns[row] >= 0;
}

static bool
trace_issue (const Inquiry *self, int32_t kernel, Issue *issue)
{
  const MspHostEventView *events = &self->events;
  int32_t op = self->kernels.op[kernel];
  int32_t launch = self->kernels.launch[kernel];

  if (!is_timed (events, op) || !is_timed (events, launch))
    return false;
  *issue =
      (Issue){ msp_pooled_text (events->strings, events->name[op]),
               events->start_ns[op] + events->dur_ns[op],
               { events->start_ns[launch], events->start_ns[launch] + events->dur_ns[launch] } };
  return true;
}

static Verdict
blame_host (MspRun *run, const Issue *before, const Issue *after)
{
  Verdict verdict = { NULL, after->op_end_ns - before->op_end_ns,
                      after->launch.end_ns - before->launch.end_ns };
  int64_t hold_up_ns =
      (after->launch.start_ns - after->op_end_ns) - (before->launch.start_ns - before->op_end_ns);
  int64_t between_ns = after->launch.start_ns - before->launch.end_ns;
  int64_t launch_ns = MSP_MAX (length_ns (before->launch), length_ns (after->launch));
  const char *id = "free_analysis.long-launch";

  if (hold_up_ns < HELD_UP_NS)
    id = "free_analysis.framework";
  else if (between_ns >= launch_ns)
    id = "free_analysis.between-launches";
  verdict.reason = run->host->text (
      run, id,
      MSP_FIELDS ({ "before", before->op_name }, { "after", after->op_name },
                  { "between_us", msp_us (between_ns) }, { "launch_us", msp_us (launch_ns) }));
  return verdict;
}

static Verdict
judge (Inquiry *self, const Gap *gap)
{
  Verdict verdict = { describe_occupants (self, gap), MSP_NULL_I64, MSP_NULL_I64 };
  Issue before;
  Issue after;

  if (verdict.reason != NULL)
    return verdict;
  if (trace_issue (self, gap->before, &before) && trace_issue (self, gap->after, &after))
    return blame_host (self->run, &before, &after);
  self->untraced_count++;
  verdict.reason = self->run->host->text (self->run, "free_analysis.unknown", NULL, 0);
  return verdict;
}

static bool
list_gaps (void *data, const MspProfile *profile, int32_t rank)
{
  Inquiry *self = data;
  MspRun *run = self->run;
  Gaps gaps = { 0 };

  self->kernels = msp_view_kernels (run, profile);
  self->controls = msp_view_control_tasks (run, profile);
  self->events = msp_view_host_events (run, profile);
  if (!find_gaps (run, &self->kernels, &gaps))
    return false;
  for (size_t i = 0; i < gaps.count && i < recipe_top_num (run); i++)
    {
      MspInterval span = gaps.items[i].span;
      Verdict verdict = judge (self, &gaps.items[i]);

      RECIPE_ADD_ROW (self->table, msp_int (rank), recipe_timestamp_us (run, span.start_ns),
                      recipe_timestamp_us (run, span.end_ns), msp_us (length_ns (span)),
                      msp_us (verdict.framework_idle_ns), msp_us (verdict.runtime_idle_ns),
                      msp_text (verdict.reason));
      if (length_ns (span) <= self->longest.dur_ns)
        continue;
      self->longest.rank = rank;
      self->longest.dur_ns = length_ns (span);
      self->longest.reason = verdict.reason;
    }
  msp_free (run, gaps.items);
  return true;
}

static MspStatus
reduce (MspRun *run)
{
  Recipe *recipe = recipe_begin (run, "FreeAnalysis");
  Inquiry self = { run, recipe_add_table (recipe, &spec) };

  if (!recipe_visit (run, list_gaps, &self, "recipes.no-kernels", "kernels"))
    return MSP_SKIPPED;
  if (self.untraced_count > 0)
    msp_add_note (run, MSP_NOTE_MISSING_DATA, "recipes.untraced-gaps",
                  MSP_FIELDS ({ "count", msp_int (self.untraced_count) }));
  if (self.longest.dur_ns > 0)
    msp_add_finding (run, (MspFinding){ .id = "free_analysis.longest", .table = "gaps" },
                     MSP_FIELDS ({ "rank", msp_int (self.longest.rank) },
                                 { "gap_us", msp_us (self.longest.dur_ns) },
                                 { "reason", msp_text (self.longest.reason) }));
  return recipe_finish (recipe);
}

const MspAnalyzer free_analysis_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "free_analysis",
  .version = PLUGIN_VERSION,
  .summary = "Lists each rank's longest idle gaps, with what held the device up",
  .options =
      (const MspOption *const[]){ RECIPE_COMMON_OPTIONS, RECIPE_TOP_NUM_OPTION ("10"), NULL },
  .needed_tables = (const char *const[]){ "kernels", NULL },
  .optional_tables = (const char *const[]){ "control_tasks", "host_events", NULL },
  .reduce = reduce,
};
