/* Hands the calls of all jobs to workers. A worker serves one analyzer, so that a plugin which
 * spoils its process spoils nothing else. It maps profile after profile; reduce gets a fresh one,
 * so that what a map leaves behind cannot make results depend on --jobs. */
#include "core/base/memory-shares.h"
#include "core/host/call-results.h"
#include "core/host/config-paths.h"
#include "core/host/job.h"
#include "core/host/relay.h"
#include "core/host/result-table.h"
#include "core/host/spill.h"

#include <math.h>

#define PROGRESS_PER_CALL 1000

/* Such a map takes several times as long as starting a worker. */
#define LARGE_MAP_ROWS 500000

typedef struct {
  MspJob *job;
  MspWorker *worker;
  guint32 call;
  MspOutcome *results;
  double done_share; /* of its call, as the plugin tells it */
} Assignment;

typedef struct {
  const MspModel *model;
  const MspRunOptions *options;
  GPtrArray *jobs;
  GPtrArray *assignments;
  MspPool *pool;
  MspSpill *spill;
  GVariant *model_description;
  GVariant *config;
  GVariant *texts;
} Scheduler;

/* Unlike json_gvariant_deserialize (), this cannot fail, and gives all numbers one type. */
static GVariant *
config_to_variant (JsonNode *node)
{
  GVariantBuilder items;

  if (JSON_NODE_HOLDS_OBJECT (node))
    {
      JsonObject *object = json_node_get_object (node);
      g_autoptr (GList) names = json_object_get_members (object);

      g_variant_builder_init (&items, G_VARIANT_TYPE_VARDICT);
      for (const GList *name = names; name != NULL; name = name->next)
        g_variant_builder_add (&items, "{@sv}", msp_wire_text (name->data),
                               config_to_variant (json_object_get_member (object, name->data)));
      return g_variant_builder_end (&items);
    }
  if (JSON_NODE_HOLDS_ARRAY (node))
    {
      JsonArray *array = json_node_get_array (node);

      g_variant_builder_init (&items, G_VARIANT_TYPE ("av"));
      for (guint i = 0; i < json_array_get_length (array); i++)
        g_variant_builder_add (&items, "v", config_to_variant (json_array_get_element (array, i)));
      return g_variant_builder_end (&items);
    }
  if (msp_json_holds (node, G_TYPE_STRING))
    return msp_wire_text (json_node_get_string (node));
  if (msp_json_holds (node, G_TYPE_BOOLEAN))
    return g_variant_new_boolean (json_node_get_boolean (node));
  return msp_json_is_number (node) ? g_variant_new_double (json_node_get_double (node))
                                   : g_variant_new ("()");
}

/* Serialised once, a value costs each worker's setup one copy. */
static GVariant *
serialised (GVariant *floating)
{
  g_variant_get_data (floating);
  return g_variant_ref_sink (floating);
}

static void
describe_for_workers (Scheduler *self)
{
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), self->options->config);

  self->texts = serialised (msp_catalogue_pack (self->options->catalogue));
  self->config = serialised (config_to_variant (root));
  self->model_description = serialised (msp_model_describe (self->model));
}

static void
start_call (Assignment *assignment, guint32 call)
{
  MspBudget budget;

  assignment->call = call;
  assignment->done_share = 0;
  assignment->results = msp_job_start_call (assignment->job, call, &budget);
  msp_worker_set_budget (assignment->worker, budget);
  msp_worker_send (assignment->worker, MSP_MESSAGE_CALL,
                   g_variant_new (MSP_WIRE_CALL, call, budget.memory_bytes, budget.time_s));
}

static void
start_worker (Scheduler *self, MspJob *job, guint32 call)
{
  const MspAnalyzerInfo *analyzer = msp_job_analyzer (job);
  MspProcessSpec spec = { analyzer->path, analyzer->name, self->model, self->options->is_verbose,
                          self->options->is_in_process };
  Assignment *assignment = g_new0 (Assignment, 1);

  assignment->job = job;
  assignment->worker = msp_pool_start (self->pool, &spec, assignment);
  g_ptr_array_add (self->assignments, assignment);
  msp_worker_send (assignment->worker, MSP_MESSAGE_SETUP,
                   g_variant_new ("(vut@*s@*)", self->model_description,
                                  msp_job_profile_count (job), msp_job_tables (job), self->config,
                                  msp_catalogue_language (self->options->catalogue), self->texts));
  start_call (assignment, call);
}

static void
stop_worker (Scheduler *self, Assignment *assignment)
{
  msp_pool_stop (self->pool, assignment->worker);
  g_ptr_array_remove (self->assignments, assignment);
}

/* The lowest goes first. As a rule that is the job with the fewest workers, so that analyzers run
 * side by side. But a few large maps of unequal analyzers would then leave cores idle at the end.
 * Those of one analyzer take about as long as each other, so they run together; and the reduces,
 * which nothing follows, are left to fill the gaps. */
static guint
precedence_of (const MspJob *job, guint32 call, guint capacity)
{
  if (msp_job_profile_count (job) > 2 * capacity)
    return msp_job_running_calls (job);
  if (call == MSP_FROM_REDUCE)
    return capacity;
  return msp_job_count_readable_rows (job, call) > LARGE_MAP_ROWS ? 0 : msp_job_running_calls (job);
}

/* Jobs come after their dependencies, so one pass advances them all. */
static MspJob *
pick_job (Scheduler *self, guint capacity, guint32 *picked_call)
{
  MspJob *picked = NULL;
  guint lowest = G_MAXUINT;

  for (guint i = 0; i < self->jobs->len; i++)
    {
      MspJob *job = self->jobs->pdata[i];
      guint32 call;

      if (msp_job_advance (job, &call) && precedence_of (job, call, capacity) < lowest)
        {
          lowest = precedence_of (job, call, capacity);
          picked = job;
          *picked_call = call;
        }
    }
  return picked;
}

static gboolean
keep_table (const Scheduler *self, MspOutcome *results, GVariant *table, GError **error)
{
  g_autoptr (GVariant) kept = msp_spill_keep (self->spill, table);

  return msp_call_results_add_table (results, kept, error);
}

static void
keep_ending (const Scheduler *self, MspJob *job, guint32 call, GVariant *done)
{
  g_autoptr (GVariant) kept = msp_spill_keep (self->spill, done);

  msp_job_finish_call (job, call, kept);
}

static void
replay_call (const Scheduler *self, MspJob *job, guint32 call)
{
  const MspRelay *relay = self->options->relay;
  MspBudget budget;
  MspOutcome *results = msp_job_start_call (job, call, &budget);
  g_autoptr (GError) error = NULL;
  MspEvent event;

  do
    event = relay->replay (msp_job_analyzer (job)->name, call, relay->user_data);
  while (event.fault.id == NULL && event.kind == MSP_MESSAGE_TABLE
         && keep_table (self, results, event.body, &error));

  if (event.fault.id != NULL)
    msp_job_fail_call (job, call, event.fault);
  else if (event.kind == MSP_MESSAGE_DONE)
    keep_ending (self, job, call, event.body);
  else
    msp_job_fail_call (job, call,
                       error != NULL ? MSP_FAULT_MISUSE (error->message) : MSP_FAULT_GARBLED);
}

static guint64
budget_share_bytes (const MspRunOptions *options, guint divisor)
{
  return options->memory_budget_bytes > 0 ? options->memory_budget_bytes / divisor : G_MAXUINT64;
}

static gboolean
has_room (const Scheduler *self, guint capacity)
{
  return msp_pool_size (self->pool) < capacity
         && msp_pool_resident_bytes (self->pool)
                <= budget_share_bytes (self->options, MSP_BUDGET_PER_WORKERS);
}

static void
fill_pool (Scheduler *self, guint capacity)
{
  const MspRelay *relay = self->options->relay;
  guint32 call = 0;

  for (MspJob *job; has_room (self, capacity) && (job = pick_job (self, capacity, &call));)
    if (relay != NULL && relay->replay != NULL && call != MSP_FROM_REDUCE)
      replay_call (self, job, call);
    else
      start_worker (self, job, call);
}

static void
answer_fetch (const Assignment *assignment, GVariant *request)
{
  const char *analyzer_name;
  const char *name;
  guint32 call;

  g_variant_get (request, "(&su&s)", &analyzer_name, &call, &name);

  g_autoptr (GVariant) table = msp_job_fetch_table (assignment->job, analyzer_name, call, name);

  if (table != NULL)
    msp_worker_send (assignment->worker, MSP_MESSAGE_TABLE, table);
  else
    msp_worker_send (assignment->worker, MSP_MESSAGE_NO_TABLE, NULL);
}

static void
answer_open (const Scheduler *self, const Assignment *assignment, GVariant *request)
{
  guint32 profile = 0;
  MspTableSet tables = 0;

  g_variant_get (request, "(ut)", &profile, &tables);
  if (profile < msp_job_profile_count (assignment->job))
    msp_model_block_with (self->model, profile, tables);
  msp_worker_send (assignment->worker, MSP_MESSAGE_NO_TABLE, NULL);
}

static void
finish_call (Scheduler *self, Assignment *assignment, GVariant *done)
{
  guint32 next_call;

  keep_ending (self, assignment->job, assignment->call, done);
  if (msp_job_advance (assignment->job, &next_call) && next_call != MSP_FROM_REDUCE)
    start_call (assignment, next_call);
  else
    stop_worker (self, assignment);
}

static void
fail_call (Scheduler *self, Assignment *assignment, MspFault fault)
{
  msp_job_fail_call (assignment->job, assignment->call, fault);
  stop_worker (self, assignment);
}

static void
handle_event (Scheduler *self, MspEvent event)
{
  Assignment *assignment = event.user_data;
  g_autoptr (GError) error = NULL;

  if (msp_run_is_recording (self->options)
      && (event.fault.id != NULL || event.kind != MSP_MESSAGE_PROGRESS))
    self->options->relay->record (msp_job_analyzer (assignment->job)->name, assignment->call,
                                  &event, self->options->relay->user_data);
  if (event.fault.id != NULL)
    fail_call (self, assignment, event.fault);
  else if (event.kind == MSP_MESSAGE_DONE)
    finish_call (self, assignment, event.body);
  else if (event.kind == MSP_MESSAGE_FETCH && assignment->call == MSP_FROM_REDUCE)
    answer_fetch (assignment, event.body);
  else if (event.kind == MSP_MESSAGE_OPEN && assignment->call == MSP_FROM_REDUCE)
    answer_open (self, assignment, event.body);
  else if (event.kind == MSP_MESSAGE_PROGRESS)
    assignment->done_share =
        fmin (fmax (g_variant_get_double (event.body), assignment->done_share), 1);
  else if (event.kind != MSP_MESSAGE_TABLE)
    fail_call (self, assignment, MSP_FAULT_GARBLED);
  else if (!keep_table (self, assignment->results, event.body, &error))
    fail_call (self, assignment, MSP_FAULT_MISUSE (error->message));
}

static void
stop_needless_workers (Scheduler *self)
{
  for (guint i = self->assignments->len; i-- > 0;)
    {
      Assignment *assignment = self->assignments->pdata[i];

      if (!msp_job_needs_call (assignment->job, assignment->call))
        {
          msp_job_abandon_call (assignment->job);
          stop_worker (self, assignment);
        }
    }
}

static void
report_progress (const Scheduler *self)
{
  guint64 done_calls = 0;
  guint64 total_calls = 0;

  if (self->options->progress == NULL)
    return;
  for (guint i = 0; i < self->jobs->len; i++)
    {
      done_calls += msp_job_done_calls (self->jobs->pdata[i]);
      total_calls += msp_job_total_calls (self->jobs->pdata[i]);
    }

  guint64 done = done_calls * PROGRESS_PER_CALL;

  for (guint i = 0; i < self->assignments->len; i++)
    done += (guint64)(((const Assignment *)self->assignments->pdata[i])->done_share
                      * PROGRESS_PER_CALL);
  self->options->progress (done, total_calls * PROGRESS_PER_CALL, self->options->progress_data);
}

static void
run_jobs (Scheduler *self)
{
  guint capacity = self->options->is_in_process ? 1 : msp_pool_capacity (self->options->jobs);

  for (;;)
    {
      fill_pool (self, capacity);
      report_progress (self);
      if (msp_pool_size (self->pool) == 0)
        return;
      handle_event (self, msp_pool_await (self->pool));
      stop_needless_workers (self);
    }
}

GPtrArray *
msp_selection_run (const MspSelection *self, const MspModel *model, const MspRunOptions *options)
{
  GPtrArray *outcomes = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_outcome_free);
  g_autoptr (GPtrArray) jobs = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_job_free);
  g_autoptr (GPtrArray) assignments = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (MspPool) pool = msp_pool_new ();
  g_autoptr (MspSpill) spill = msp_spill_new (budget_share_bytes (options, MSP_BUDGET_PER_RESULTS));
  Scheduler scheduler = { model, options, jobs, assignments, pool, spill };

  for (guint i = 0; i < self->items->len; i++)
    g_ptr_array_add (jobs, msp_job_new (self->items->pdata[i], jobs, model, options, spill));
  describe_for_workers (&scheduler);
  run_jobs (&scheduler);
  for (guint i = 0; i < jobs->len; i++)
    g_ptr_array_add (outcomes, msp_job_take_outcome (jobs->pdata[i]));
  g_variant_unref (scheduler.model_description);
  g_variant_unref (scheduler.config);
  g_variant_unref (scheduler.texts);
  return outcomes;
}
