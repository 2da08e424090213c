/* `capture`: asks a running job for a profile. */
#include "core/base/error-text.h"
#include "core/cli/capture/flags.h"
#include "core/cli/delivery.h"
#include "core/cli/privacy.h"
#include "core/live/capture/config-file.h"
#include "core/live/capture/wants.h"
#include "core/live/stop.h"

#include <stdlib.h>

/* The other default analyzers need switches that slow the job, and so distort its steps. */
#define DEFAULT_PLUGINS "advisor,compare"

static const MspPipelineDefaults defaults = { "msprof-report", MSP_DEFAULT_FORMATS };

typedef struct {
  MspCaptureFlags flags;
  MspOptions options;
  MspOptions planned; /* a shallow copy, with stand-ins for what is not known yet */
  char *planned_inputs[2];
  MspPlan plan;
  MspConfigFile file;
  MspDialect dialect;
  MspSwitches *switches;
  MspRequest request;
  char *profile_dir;
  MspArrivalOptions source; /* its folder is NULL if only the job knows it */
  gint64 interval_us;
  gint64 max_wait_us;
} Capture;

static void
capture_clear (Capture *self)
{
  g_free (self->profile_dir);
  g_clear_pointer (&self->switches, msp_switches_free);
  msp_config_file_clear (&self->file);
  msp_plan_clear (&self->plan);
  msp_options_clear (&self->options);
  msp_capture_flags_clear (&self->flags);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Capture, capture_clear)

static void
tell (const char *id, const char *value)
{
  msp_tell (msp_error_text (id, MSP_FIELDS ({ "value", msp_text (value) })));
}

static void
tell_of_path (const char *id, const char *path)
{
  g_autofree char *shown = msp_privacy_path (path);

  tell (id, shown);
}

static gboolean
refuse (MspError kind, const char *id, const char *value, GError **error)
{
  msp_error_say (error, kind, id, MSP_FIELDS ({ "value", msp_text (value) }));
  return FALSE;
}

/* A look at the job can fail before there is a plan, which would start this. */
static void
start_redacting (const Capture *self)
{
  const char *dir = self->flags.config_dir;
  g_autofree char *absolute = dir != NULL ? g_canonicalize_filename (dir, NULL) : NULL;

  msp_privacy_start (&self->options);
  msp_privacy_add_path (dir);
  msp_privacy_add_path (absolute);
}

static gboolean
look_at_job (Capture *self, GError **error)
{
  const MspCaptureFlags *flags = &self->flags;

  if (flags->config_dir != NULL && !msp_config_file_open (&self->file, flags->config_dir, error))
    return FALSE;

  MspDialect found = msp_config_file_dialect (&self->file);

  if (!msp_capture_flags_dialect (flags, found, &self->dialect, error))
    return FALSE;
  if (found != 0 && found != self->dialect && !flags->is_forced)
    return refuse (MSP_ERROR_USAGE, "request.other-framework",
                   found == MSP_DIALECT_TORCH           ? "torch"
                   : found == MSP_DIALECT_MINDSPORE_2_4 ? "mindspore-2.4"
                                                        : "mindspore-2.7",
                   error);

  /* The job works in another folder than we do. */
  self->profile_dir = flags->profile_dir != NULL
                          ? g_canonicalize_filename (flags->profile_dir, NULL)
                          : g_strdup (msp_config_file_profile_dir (&self->file));
  msp_privacy_add_path (self->profile_dir);
  if (self->profile_dir != NULL && g_path_is_absolute (self->profile_dir))
    self->source.dir = self->profile_dir;
  return !flags->is_waiting || self->source.dir != NULL
         || refuse (MSP_ERROR_USAGE, "request.folder-unknown", NULL, error);
}

/* A mistake in the options for the analysis must show before the job is asked. */
static gboolean
make_plan (Capture *self, GError **error)
{
  if (self->options.plugins == NULL)
    self->options.plugins = g_strdup (DEFAULT_PLUGINS);
  self->planned = self->options;
  self->planned.inputs = self->planned_inputs;
  self->planned_inputs[0] = self->flags.is_waiting ? self->profile_dir : "-";
  if (!self->flags.is_waiting)
    self->planned.output_dir = (char *)g_get_tmp_dir ();
  if (!msp_plan_init (&self->plan, &self->planned, &defaults, error))
    return FALSE;

  self->source.load = &self->plan.invocation->load;
  self->max_wait_us = G_MAXINT64;
  return msp_patience_parse (&self->flags.patience, &self->source, &self->interval_us, error)
         && msp_parse_seconds ("--max-wait", self->flags.max_wait, &self->max_wait_us, error);
}

static char *
make_request (Capture *self, GError **error)
{
  self->switches = msp_switches_new (self->dialect);
  self->request = (MspRequest){ self->switches, .profile_dir = self->profile_dir };
  for (char **setting = self->flags.switches; setting != NULL && *setting != NULL; setting++)
    if (!msp_switches_set (self->switches, *setting, error))
      return NULL;
  if (self->dialect == MSP_DIALECT_TORCH && self->options.ranks != NULL)
    {
      self->request.ranks = self->source.load->ranks;
      msp_switches_require (self->switches, "async_mode", "true");
    }
  if (!msp_capture_flags_steps (&self->flags, &self->request, error)
      || !msp_switches_serve (self->switches, self->plan.selection, self->plan.config, error)
      || !msp_switches_reconcile (self->switches, error))
    return NULL;
  if (self->flags.is_waiting
      && !json_object_get_boolean_member (msp_switches_values (self->switches), "analyse"))
    {
      refuse (MSP_ERROR_USAGE, "request.wait-unparsed", NULL, error);
      return NULL;
    }
  return msp_request_to_json (&self->request, error);
}

typedef struct {
  const char *dir;
  char *collecting;
} Search;

static void
note_if_collecting (const char *path, gpointer data)
{
  Search *search = data;
  MspPieceLook look;

  if (search->collecting == NULL && msp_piece_look (search->dir, path, &look)
      && look.stage == MSP_PIECE_COLLECTING)
    search->collecting = g_build_filename (search->dir, path, NULL);
}

static gboolean
check_mindspore_is_ready (const Capture *self, GError **error)
{
  gint64 earlier_step = msp_config_file_start_step (&self->file);
  Search search = { self->source.dir };

  if (self->dialect == MSP_DIALECT_MINDSPORE_2_7 && !msp_request_path_is_plain (self->file.path))
    return refuse (MSP_ERROR_USAGE, "request.odd-path", self->file.path, error);
  if (self->flags.is_forced || earlier_step == 0)
    return TRUE;
  if (earlier_step == self->request.start_step)
    return refuse (MSP_ERROR_USAGE, "request.same-start", self->flags.start_step, error);
  if (search.dir == NULL)
    tell ("request.may-be-busy", NULL);
  else
    msp_pieces_find (search.dir, note_if_collecting, &search);

  g_autofree char *collecting = search.collecting;

  return collecting == NULL || refuse (MSP_ERROR_OUTPUT, "request.busy", collecting, error);
}

static void
warn_of_torch_checks (const Capture *self)
{
  g_autofree char *dir = g_path_get_dirname (self->file.path);
  const char *dirs[] = { dir, self->source.dir };

  for (guint i = 0; i < G_N_ELEMENTS (dirs) && dirs[i] != NULL; i++)
    if (!msp_request_path_is_plain (dirs[i]) || g_file_test (dirs[i], G_FILE_TEST_IS_SYMLINK))
      tell_of_path ("request.odd-path-torch", dirs[i]);
}

static gboolean
ask (const Capture *self, const char *json, GError **error)
{
  gboolean is_torch = self->dialect == MSP_DIALECT_TORCH;
  uid_t owner = msp_config_file_guess_owner (&self->file);
  g_autofree char *switches = msp_switches_list_changed (self->switches);
  g_autofree char *path = msp_privacy_path (self->file.path);
  const MspRequest *request = &self->request;

  if (!msp_capture_flags_owner (&self->flags, &owner, error)
      || (!is_torch && !check_mindspore_is_ready (self, error))
      || !msp_config_file_replace (&self->file, json, self->dialect, owner, error))
    return FALSE;

  msp_tell (msp_error_text (
      request->start_step == MSP_NEXT_STEP ? "request.asked-next" : "request.asked",
      MSP_FIELDS ({ "first", msp_int (request->start_step) },
                  { "last", msp_int (request->start_step + request->step_count - 1) },
                  { "count", msp_int (request->step_count) }, { "path", msp_text (path) },
                  { "switches", msp_text (switches) })));
  if (is_torch)
    warn_of_torch_checks (self);
  if (!self->file.exists)
    tell (is_torch ? "request.no-job-torch" : "request.no-job", NULL);
  else if (self->dialect == MSP_DIALECT_MINDSPORE_2_7
           && (self->file.content == NULL || (self->file.status.st_mode & (S_IWGRP | S_IWOTH))))
    tell ("request.poller-dead", NULL);
  else if (request->start_step != MSP_NEXT_STEP)
    tell (is_torch ? "request.lead-torch" : "request.lead", NULL);
  return TRUE;
}

static MspArrival *
await_arrival (const Capture *self, MspArrivals *arrivals, GError **error)
{
  gint64 start_us = g_get_monotonic_time ();

  tell_of_path ("request.waiting", self->source.dir);
  for (gint64 now_us = start_us;; now_us = g_get_monotonic_time ())
    {
      g_autoptr (GError) cause = NULL;

      /* The job may not have made its folder yet. */
      if (!msp_arrivals_poll (arrivals, now_us, &cause)
          && !g_error_matches (cause, MSP_ERROR, MSP_ERROR_INPUT))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return NULL;
        }

      MspArrival *arrival = msp_arrivals_next (arrivals);

      if (arrival != NULL)
        return arrival;
      if (now_us - start_us >= self->max_wait_us)
        {
          g_autoptr (GPtrArray) waiting = msp_arrivals_waiting (arrivals);

          refuse (MSP_ERROR_INPUT, waiting->len > 0 ? "request.unfinished" : "request.gave-up",
                  self->source.dir, error);
          return NULL;
        }
      msp_stop_sleep (MIN (self->interval_us, self->max_wait_us - (now_us - start_us)));
    }
}

static MspExitStatus
ask_and_wait (const Capture *self, const char *json, GError **error)
{
  g_autoptr (MspWatchState) state = msp_watch_state_open (NULL, self->source.dir, error);

  if (state == NULL)
    return MSP_EXIT_FAILURE;

  g_autoptr (MspArrivals) arrivals = msp_arrivals_new (&self->source, state);

  msp_arrivals_ignore_present (arrivals);

  g_autoptr (MspArrival) arrival =
      ask (self, json, error) ? await_arrival (self, arrivals, error) : NULL;

  if (arrival == NULL)
    return MSP_EXIT_FAILURE;

  g_auto (GStrv) inputs = msp_pieces_paths (arrival->pieces, self->source.dir);
  MspOptions options = self->options;

  options.inputs = inputs;
  return msp_pipeline_run (&options, &defaults, error);
}

static void
print_environment (const char *json)
{
  g_autofree char *quoted = g_shell_quote (json);

  printf ("export MS_PROFILER_OPTIONS=%s\n", quoted);
  if (g_getenv ("PROFILING_MODE") != NULL)
    tell ("request.profiling-mode", NULL);
}

MspExitStatus
msp_command_capture (char **arguments, GError **error)
{
  g_auto (Capture) self = { 0 };

  if (!msp_capture_flags_parse (&self.flags, &self.options, arguments, error))
    return MSP_EXIT_FAILURE;
  if (self.options.is_answered)
    return MSP_EXIT_OK;
  start_redacting (&self);

  g_autofree char *json =
      look_at_job (&self, error) && make_plan (&self, error) ? make_request (&self, error) : NULL;

  if (json == NULL)
    return MSP_EXIT_FAILURE;

  g_autofree char *unmet = msp_switches_list_unmet (self.switches);

  if (unmet != NULL)
    tell ("request.unmet", unmet);
  if (self.flags.is_waiting)
    return ask_and_wait (&self, json, error);
  if (self.flags.is_printing_env)
    print_environment (json);
  else if (self.flags.is_dry_run)
    fputs (json, stdout);
  else if (!ask (&self, json, error))
    return MSP_EXIT_FAILURE;
  return MSP_EXIT_OK;
}
