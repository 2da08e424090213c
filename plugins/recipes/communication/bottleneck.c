/* communication_bottleneck: for one rank's longest communication operations, which rank came late
 * and whether its device or its host held it up. */
#include "analyzers.h"
#include "job.h"
#include "lag.h"

#define TEXT(run, id, ...)                                                                         \
  (run)->host->text ((run), "communication_bottleneck." id, MSP_FIELDS (__VA_ARGS__))

enum {
  LEVEL_WITHIN_NS = 1000000
};

static const double LEAST_GAP_SHARE = 0.05;

static const MspColumnSpec columns[] = {
  { "start_us", MSP_TYPE_TEXT, .header = "startTime(us)" },
  { "end_us", MSP_TYPE_TEXT, .header = "endTime(us)" },
  { "duration_us", MSP_TYPE_F64, "us", "duration(us)" },
  { "communicationOp", MSP_TYPE_TEXT },
  { "slowRankId", MSP_TYPE_I64 },
  { "fastRankId", MSP_TYPE_I64 },
  { "reason", MSP_TYPE_TEXT },
};

static const char *const text_headers[] = {
  "Start Time(us)", "End Time(us)", "Duration(us)", "Communication Op",
  "Slow Rank ID",   "Fast Rank ID", "Reason",
};

static const RecipeTableSpec spec = { "CommunicationBottleneck", "operations",
                                      "communication_bottleneck.csv", RECIPE_COLUMNS (columns),
                                      .text_headers = text_headers };

/* One rank's way to the operation. */
typedef struct {
  MspRun *run;
  const MspProfile *profile;
  const Operation *operation;
  int64_t shift_ns; /* to the late rank's clock: both leave the operation together */
} Side;

static void
add_event (const Side *side, Events *events, Event event, int64_t until_ns)
{
  if (event.start_ns == MSP_NULL_I64 || event.dur_ns < 0
      || event.start_ns + event.dur_ns > until_ns)
    return;
  event.start_ns += side->shift_ns;
  MSP_PUSH (side->run, events, event);
}

static Events
list_device_events (const Side *side)
{
  MspKernelView view = msp_view_kernels (side->run, side->profile);
  Events events = { 0 };

  for (int32_t i = 0; i < view.count; i++)
    add_event (side, &events,
               (Event){ msp_string (view.strings, view.name[i]), view.start_ns[i], view.dur_ns[i] },
               side->operation->start_ns);
  return events;
}

/* A host runs ahead of its device, so its events count up to the operation's launch. */
static Events
list_host_events (const Side *side, bool wants_runtime)
{
  MspHostEventView view = msp_view_host_events (side->run, side->profile);
  int32_t kernel = msp_view_collectives (side->run, side->profile).kernel[side->operation->row];
  MspKernelView kernels = msp_view_kernels (side->run, side->profile);
  int64_t until_ns = side->operation->start_ns;
  Events events = { 0 };

  if (kernel != MSP_NO_ROW && kernels.launch_ns[kernel] != MSP_NULL_I64)
    until_ns = kernels.launch_ns[kernel];
  if (kernel != MSP_NO_ROW && kernels.op[kernel] != MSP_NO_ROW && !wants_runtime)
    until_ns = view.start_ns[kernels.op[kernel]];
  for (int32_t i = 0; i < view.count && view.start_ns[i] <= until_ns; i++)
    if (wants_runtime ? view.kind[i] == MSP_HOST_RUNTIME
                      : view.kind[i] == MSP_HOST_OP || view.kind[i] == MSP_HOST_GC)
      add_event (
          side, &events,
          (Event){ msp_string (view.strings, view.name[i]), view.start_ns[i], view.dur_ns[i] },
          until_ns);
  return events;
}

/* How long the device worked between @from_ns and the operation. */
static int64_t
busy_ns (const Side *side, int64_t from_ns)
{
  MspKernelView view = msp_view_kernels (side->run, side->profile);
  int64_t own_from_ns = from_ns - side->shift_ns;
  MspIntervals work = { 0 };

  for (int32_t i = 0; i < view.count && view.start_ns[i] < side->operation->start_ns; i++)
    msp_intervals_add (side->run, &work, view.start_ns[i], view.dur_ns[i]);
  msp_intervals_merge (&work);

  int64_t length_ns =
      msp_intervals_cover_ns (&work, own_from_ns, side->operation->start_ns - own_from_ns);

  msp_free (side->run, work.items);
  return length_ns;
}

/* A device whose kernels were not recorded must not pass for an idle one. */
static bool
has_compute_kernels (const Side *side)
{
  MspKernelView view = msp_view_kernels (side->run, side->profile);

  for (int32_t i = 0; i < view.count; i++)
    if (view.kind[i] == MSP_KERNEL_COMPUTE)
      return true;
  return false;
}

static Trail
follow (MspRun *run, Events late, Events punctual, int64_t lateness_ns)
{
  Trail trail = follow_lag (run, &late, &punctual, MSP_MIN (LEVEL_WITHIN_NS, lateness_ns / 2));

  msp_free (run, late.items);
  msp_free (run, punctual.items);
  return trail;
}

static const char *
describe_trail (MspRun *run, const Trail *trail)
{
  return TEXT (run, "trail", { "longer", msp_text (trail->excess.name) },
               { "excess_us", msp_us (trail->excess.amount_ns) },
               { "later", msp_text (trail->lag.name) },
               { "lag_us", msp_us (trail->lag.amount_ns) });
}

static const char *
describe_host (const Side *late, const Side *punctual, int64_t lateness_ns)
{
  MspRun *run = late->run;
  Trail framework =
      follow (run, list_host_events (late, false), list_host_events (punctual, false), lateness_ns);

  if (!framework.has_pairs)
    return run->host->text (run, "communication_bottleneck.no-host-events", NULL, 0);
  if (!framework.is_level)
    return run->host->text (run, "communication_bottleneck.never-level", NULL, 0);

  Trail runtime =
      follow (run, list_host_events (late, true), list_host_events (punctual, true), lateness_ns);

  if (!runtime.is_level || runtime.excess.amount_ns < lateness_ns / 4)
    return describe_trail (run, &framework);
  return TEXT (run, "with-runtime", { "detail", msp_text (describe_trail (run, &framework)) },
               { "longer", msp_text (runtime.excess.name) },
               { "excess_us", msp_us (runtime.excess.amount_ns) });
}

/* The lateness is the device's if it worked that much longer; otherwise it had nothing to do. */
static const char *
explain_lateness (const Job *job, const Operation *slow, const Operation *fast)
{
  MspRun *run = job->run;
  const Node *nodes = job->layout.nodes;
  int64_t lateness_ns = fast->dur_ns - slow->dur_ns;
  MspField late_us = { "late_us", msp_us (lateness_ns) };
  Side late = { run, nodes[slow->node].profile, slow, 0 };
  Side punctual = { run, nodes[fast->node].profile, fast,
                    slow->start_ns - fast->start_ns - lateness_ns };

  if (slow->is_p2p || nodes[slow->node].stage != nodes[fast->node].stage)
    return TEXT (run, "other-stage", late_us);

  Trail device =
      follow (run, list_device_events (&late), list_device_events (&punctual), lateness_ns);

  if (!device.has_pairs || !has_compute_kernels (&late) || !has_compute_kernels (&punctual))
    return TEXT (run, "too-little-data", late_us);

  int64_t excess_ns =
      busy_ns (&late, device.late_start_ns) - busy_ns (&punctual, device.punctual_start_ns);

  if (excess_ns <= lateness_ns / 2)
    return TEXT (run, "host-bound", late_us,
                 { "detail", msp_text (describe_host (&late, &punctual, lateness_ns)) });
  return TEXT (run, "device-bound", late_us, { "excess_us", msp_us (excess_ns) },
               { "detail", msp_text (describe_trail (run, &device)) });
}

static void
name_slow_rank (const Job *job, const Operation *slow, const char *reason)
{
  msp_add_finding (job->run,
                   (MspFinding){ .id = "communication_bottleneck.late",
                                 .ranks = &job->ranks[slow->node],
                                 .n_ranks = 1,
                                 .table = spec.report_name },
                   MSP_FIELDS ({ "rank", msp_int (job->ranks[slow->node]) },
                               { "name", msp_text (slow->name) }, { "reason", msp_text (reason) }));
}

/* The longest operation that a rank was clearly late for makes a finding. */
static void
add_operation (const Job *job, const Operation *own, RecipeTable *table, bool *has_finding)
{
  MspRun *run = job->run;
  const Meeting *meeting = &job->matching.meetings.items[own->meeting];
  const Operation *slow = job_shortest (job, meeting);
  const Operation *fast = job_longest (job, meeting);
  bool has_slow_rank =
      fast->dur_ns > slow->dur_ns
      && (double)(fast->dur_ns - slow->dur_ns) >= LEAST_GAP_SHARE * (double)fast->dur_ns;
  const char *reason = TEXT (run, "even", { "share", msp_real (LEAST_GAP_SHARE) });

  if (meeting->count == 1)
    reason = run->host->text (run, "communication_bottleneck.alone", NULL, 0);
  else if (has_slow_rank)
    reason = explain_lateness (job, slow, fast);
  if (has_slow_rank && !*has_finding && fast->dur_ns - slow->dur_ns >= LEVEL_WITHIN_NS)
    {
      name_slow_rank (job, slow, reason);
      *has_finding = true;
    }
  RECIPE_ADD_ROW (
      table, recipe_timestamp_us (run, own->start_ns),
      recipe_timestamp_us (run, own->start_ns + own->dur_ns), msp_us (own->dur_ns),
      msp_text (own->name), has_slow_rank ? msp_int (job->ranks[slow->node]) : msp_null (),
      has_slow_rank ? msp_int (job->ranks[fast->node]) : msp_null (), msp_text (reason));
}

static int
compare_durations (const void *a, const void *b)
{
  return MSP_COMPARE ((*(const Operation *const *)b)->dur_ns,
                      (*(const Operation *const *)a)->dur_ns);
}

/* Unless one is asked for, the lowest rank; NO_NODE if the one asked for is absent. */
static int32_t
find_own_node (const Job *job, const MspValue *asked)
{
  if (asked == NULL || asked->kind != MSP_VALUE_NUMBER)
    return 0;
  for (int32_t node = 0; node < job->layout.node_count; node++)
    if (job->ranks[node] == asked->number)
      return node;
  return NO_NODE;
}

static MspStatus
reduce (MspRun *run)
{
  Job *job = job_read (run);
  const MspValue *asked = msp_value_at (msp_settings (run), "rank_id");
  int32_t node = find_own_node (job, asked);
  MSP_VEC (const Operation *) own = { 0 };

  if (node == NO_NODE)
    return msp_skip (run, "communication_bottleneck.no-such-rank",
                     MSP_FIELDS ({ "rank", msp_int ((int64_t)asked->number) }));
  if (job_match (job) != MSP_OK)
    return MSP_SKIPPED;
  for (int32_t i = job->matching.first_of_node[node]; i < job->matching.first_of_node[node + 1];
       i++)
    if (job->matching.operations[i].meeting != MSP_NO_ROW)
      MSP_PUSH (run, &own, &job->matching.operations[i]);
  if (own.count == 0)
    return msp_skip (run, "communication_bottleneck.silent-rank",
                     MSP_FIELDS ({ "rank", msp_int (job->ranks[node]) }));

  /* msprof-analyze spells the folder so. */
  Recipe *recipe = recipe_begin (run, "CommunicatonBottleneckAnalysis");
  RecipeTable *table = recipe_add_table (recipe, &spec);
  bool has_finding = false;

  msp_sort (run, (void *)own.items, own.count, sizeof (const Operation *), compare_durations);
  for (size_t i = 0; i < MSP_MIN (own.count, recipe_top_num (run)); i++)
    add_operation (job, own.items[i], table, &has_finding);
  return recipe_finish (recipe);
}

static const MspOption *const options[] = {
  RECIPE_COMMON_OPTIONS,
  RECIPE_TOP_NUM_OPTION ("10"),
  RECIPE_OPTION (INTEGER, "rank_id", NULL,
                 "Whose operations to take; by default the lowest rank's"),
  NULL,
};

const MspAnalyzer bottleneck_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "communication_bottleneck",
  .version = PLUGIN_VERSION,
  .summary = "Says which rank held up the longest communication operations, and why",
  .options = options,
  .optional_tables = (const char *const[]){ MATCHING_TABLES, "kernels", "host_events", NULL },
  .reduce = reduce,
};
