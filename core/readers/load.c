#include "core/readers/load.h"

#include "core/base/machine.h"
#include "core/readers/intake.h"
#include "core/readers/roles.h"
#include "core/readers/saved/saving.h"

MspLoadOptions
msp_load_options_default (void)
{
  return (MspLoadOptions){
    .tables = MSP_ALL_TABLES,
    .jobs = g_get_num_processors (),
    .memory_budget_bytes = msp_machine_memory_bytes () / 2,
    .limits = MSP_DEFAULT_LIMITS,
    .capture = MSP_NEWEST_CAPTURE,
  };
}

/* Another run counts its steps and captures in its own way, so only the ranks are narrowed. */
MspLoadOptions
msp_load_options_for_baseline (const MspLoadOptions *options)
{
  MspLoadOptions narrowed = *options;

  narrowed.steps = NULL;
  narrowed.capture = MSP_NEWEST_CAPTURE;
  return narrowed;
}

static gboolean
load_side (MspModel *model, const MspSide *side, MspDiagnostics *diagnostics, GError **error)
{
  g_autoptr (MspDiagnostics) of_reading = msp_diagnostics_new ();
  g_autoptr (GArray) sightings = msp_intake (side->inputs, side->options, model, of_reading, error);

  if (sightings != NULL && side->options->saving != NULL)
    return msp_saving_choose (side->options->saving, sightings, side, of_reading, diagnostics,
                              error);
  if (sightings == NULL || !msp_give_roles (sightings, side, diagnostics, error))
    {
      msp_diagnostics_take (diagnostics, of_reading);
      return FALSE;
    }
  msp_keep_relevant_diagnostics (sightings, side, of_reading, diagnostics);
  return TRUE;
}

/* One of two sides that are read at once. They share the user's terminal, and so a lock. */
typedef struct Half {
  MspModel *model;
  MspSide side;
  const MspLoadOptions *given;
  MspLoadOptions options;
  GMutex *lock;
  const struct Half *other;
  guint64 done_bytes;
  guint64 total_bytes;
  MspDiagnostics *diagnostics;
  GError *error;
} Half;

static void
show_joint_progress (guint64 done_bytes, guint64 total_bytes, gpointer half)
{
  Half *self = half;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);
  gboolean is_known = total_bytes > 0 && self->other->total_bytes > 0;

  self->done_bytes = done_bytes;
  self->total_bytes = total_bytes;
  self->given->progress (done_bytes + self->other->done_bytes,
                         is_known ? total_bytes + self->other->total_bytes : 0,
                         self->given->progress_data);
}

static const char *
ask_in_turn (const char *archive_path, gpointer half)
{
  Half *self = half;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);

  return self->given->passphrase (archive_path, self->given->passphrase_data);
}

static gpointer
load_half (gpointer half)
{
  Half *self = half;

  self->given = self->side.options;
  self->options = *self->given;
  self->options.jobs = (self->given->jobs + (self->side.role == MSP_ROLE_TARGET)) / 2;
  self->options.progress = self->given->progress != NULL ? show_joint_progress : NULL;
  self->options.passphrase = self->given->passphrase != NULL ? ask_in_turn : NULL;
  self->options.progress_data = self->options.passphrase_data = self;
  self->side.options = &self->options;
  load_side (self->model, &self->side, self->diagnostics, &self->error);
  return NULL;
}

/* One large trace keeps only one thread busy, so each side gets half of the threads. What is
 * reported is the same as if the baseline had been read second. */
static gboolean
load_side_by_side (MspModel *model, MspSide target, MspSide base, MspDiagnostics *diagnostics,
                   GError **error)
{
  g_autoptr (MspDiagnostics) of_base = msp_diagnostics_new ();
  GMutex lock;
  Half halves[] = {
    { model, target, .lock = &lock, .other = &halves[1], .diagnostics = diagnostics },
    { model, base, .lock = &lock, .other = &halves[0], .diagnostics = of_base },
  };

  g_mutex_init (&lock);
  GThread *thread = g_thread_try_new ("read", load_half, &halves[1], NULL);
  load_half (&halves[0]);
  if (thread != NULL)
    g_thread_join (thread);
  else
    load_half (&halves[1]);
  g_mutex_clear (&lock);

  if (halves[0].error != NULL)
    g_clear_error (&halves[1].error);
  else
    msp_diagnostics_take (diagnostics, of_base);

  GError *cause = halves[0].error != NULL ? halves[0].error : halves[1].error;
  if (cause != NULL)
    g_propagate_error (error, cause);
  return cause == NULL;
}

MspModel *
msp_load (const char *const *inputs, const char *baseline, const MspLoadOptions *options,
          MspDiagnostics *diagnostics, GError **error)
{
  g_autoptr (MspModel) model = msp_model_new (options->memory_budget_bytes);
  MspLoadOptions baseline_options = msp_load_options_for_baseline (options);
  const char *baseline_inputs[] = { baseline, NULL };
  MspSide target = { inputs, options, MSP_ROLE_TARGET, .offers_previous = baseline == NULL };
  MspSide base = { baseline_inputs, &baseline_options, MSP_ROLE_BASELINE };

  if (options->baseline_parts != NULL)
    base.inputs = options->baseline_parts;

  /* A mistyped input must not have to wait for the baseline. */
  gboolean is_loaded =
      baseline != NULL && options->jobs > 1 && g_file_test (inputs[0], G_FILE_TEST_EXISTS)
          ? load_side_by_side (model, target, base, diagnostics, error)
          : load_side (model, &target, diagnostics, error)
                && (baseline == NULL || load_side (model, &base, diagnostics, error));

  return is_loaded && msp_model_freeze (model, error) ? g_steal_pointer (&model) : NULL;
}
