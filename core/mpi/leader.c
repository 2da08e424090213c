#include "core/mpi/leader.h"

#include "core/base/error-text.h"
#include "core/host/relay.h"
#include "core/mpi/fetcher.h"
#include "core/mpi/stop.h"

/* For each analyzer, of all processes together: results that travel before they are needed. */
#define AHEAD_BYTES ((guint64)32 << 20)

typedef struct {
  const MspPlan *plan;
  MspTeam *team;
  MspGathering *gathering;
  MspModel *model;
  MspFetcher fetcher;

  guint64 batch_bytes;
  GHashTable *calls; /* the events of each call that has arrived, by `analyzer profile` */
  char *current_key;
  GVariant *current_events; /* may be NULL */
  gsize next_event;
  GVariant *last_body;
} Leader;

static MspModel *
load (const MspLoadOptions *options, MspDiagnostics *diagnostics, gpointer data, GError **error)
{
  Leader *self = data;

  self->team->own->load = *options;
  if (!msp_team_begin (self->team, self->plan, error))
    {
      g_clear_pointer (&self->team->own->model, msp_model_free);
      return NULL;
    }
  self->model = msp_gathering_load (self->gathering, diagnostics, error);
  if (self->model != NULL)
    msp_fetcher_init (&self->fetcher, self->gathering, self->model);
  return self->model;
}

static char *
name_call (const char *analyzer, guint profile)
{
  return g_strdup_printf ("%s %u", analyzer, profile);
}

static void
keep_calls (Leader *self, GVariant *calls)
{
  const char *analyzer = NULL;
  guint32 profile = 0;
  GVariant *events = NULL;
  GVariantIter iter;

  for (g_variant_iter_init (&iter, calls);
       g_variant_iter_next (&iter, "(&su@*)", &analyzer, &profile, &events);)
    g_hash_table_insert (self->calls, name_call (analyzer, profile), events);
}

/* The run cannot go on without them. */
static void
fetch_calls (Leader *self, const char *analyzer, guint profile)
{
  guint process =
      msp_gathering_find_process (self->gathering, msp_model_profile (self->model, profile));
  GError *error = NULL;
  g_autoptr (GVariant) calls = msp_team_ask (
      self->team, process, MSP_REQUEST_CALLS,
      g_variant_new (MSP_MPI_CALLS_WANTED, analyzer, profile, self->batch_bytes), &error);

  if (calls == NULL)
    msp_stop_with_error (error);
  keep_calls (self, calls);
}

static MspEvent
replay (const char *analyzer, guint profile, gpointer data)
{
  Leader *self = data;
  g_autofree char *key = name_call (analyzer, profile);

  g_clear_pointer (&self->last_body, g_variant_unref);
  if (g_strcmp0 (key, self->current_key) != 0)
    {
      if (self->current_key != NULL)
        g_hash_table_remove (self->calls, self->current_key);
      if (!g_hash_table_contains (self->calls, key))
        fetch_calls (self, analyzer, profile);
      self->current_events = g_hash_table_lookup (self->calls, key);
      self->next_event = 0;
      g_free (self->current_key);
      self->current_key = g_steal_pointer (&key);
    }
  /* Nothing is recorded of a message that has no place in map. */
  if (self->current_events == NULL
      || self->next_event == g_variant_n_children (self->current_events))
    return (MspEvent){ .fault = MSP_FAULT_GARBLED };

  g_autoptr (GVariant) value = g_variant_get_child_value (self->current_events, self->next_event++);
  MspEvent event = msp_records_read_event (value);

  self->last_body = event.body;
  return event;
}

/* A file of the same path here could be another rank's. */
static gboolean
check_copies_are_in_reach (const Leader *self, const GPtrArray *outcomes, GError **error)
{
  for (guint i = 0; i < outcomes->len && !self->gathering->sees_all; i++)
    {
      const MspOutcome *outcome = outcomes->pdata[i];

      for (guint k = 0; k < outcome->exports->len; k++)
        if (((const MspResultExport *)outcome->exports->pdata[k])->source != NULL)
          {
            msp_error_say (error, MSP_ERROR_USAGE, "fatal.mpi-copy",
                           MSP_FIELDS ({ "name", msp_text (outcome->name) }));
            return FALSE;
          }
    }
  return TRUE;
}

static gboolean
map_everywhere (Leader *self, const MspSelection *selection, const MspRunOptions *options,
                GError **error)
{
  MspMember *own = self->team->own;

  own->selection = selection;
  own->run = *options;
  self->batch_bytes =
      MAX (MIN (AHEAD_BYTES, own->load.memory_budget_bytes / 16) / self->team->n_processes, 1);

  g_autoptr (GPtrArray) answers = msp_team_ask_all (
      self->team, MSP_REQUEST_MAP, g_variant_new_uint64 (self->batch_bytes), error);

  for (guint i = 0; answers != NULL && i < answers->len; i++)
    keep_calls (self, answers->pdata[i]);
  return answers != NULL;
}

static GPtrArray *
run (const MspSelection *selection, MspModel *model, const MspRunOptions *options, gpointer data,
     GError **error)
{
  Leader *self = data;
  const MspRelay relay = { .replay = replay, .user_data = self };
  MspRunOptions reducing = *options;

  if (!map_everywhere (self, selection, options, error))
    return NULL;
  reducing.relay = &relay;

  g_autoptr (GPtrArray) outcomes = msp_selection_run (selection, model, &reducing);

  return check_copies_are_in_reach (self, outcomes, error) ? g_steal_pointer (&outcomes) : NULL;
}

static void
print_traffic (const Leader *self)
{
  fprintf (
      stderr,
      "msprof-host: %u processes; %" G_GUINT64_FORMAT " bytes travelled, %" G_GUINT64_FORMAT
      " of them from the model; kernels or host events of %u of the %u profiles read elsewhere\n",
      self->team->n_processes, msp_exchange_traffic_bytes (self->team->exchange),
      self->fetcher.fetched_bytes, self->fetcher.n_opened, self->fetcher.n_absent);
}

MspExitStatus
msp_leader_run (MspExchange *exchange, guint n_processes, const MspOptions *options,
                const MspPipelineDefaults *defaults, GError **error)
{
  g_auto (MspPlan) plan = { 0 };

  if (!msp_plan_init (&plan, options, defaults, error))
    return MSP_EXIT_FAILURE;

  g_autoptr (MspMember) own = msp_member_new (0, plan.invocation);
  g_autoptr (MspTeam) team = msp_team_new (exchange, n_processes, own);
  g_autoptr (MspGathering) gathering = msp_gathering_new (team);
  g_autoptr (GHashTable) calls =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_variant_unref);
  Leader self = { &plan, team, gathering, .calls = calls };
  const MspEngine engine = { load, run, &self };

  plan.invocation->engine = &engine;

  MspExitStatus status = msp_pipeline_follow (&plan, defaults, error);

  if (options->is_verbose)
    print_traffic (&self);
  g_clear_pointer (&self.last_body, g_variant_unref);
  g_free (self.current_key);
  return status;
}
