#include "core/readers/load.h"

#include "core/base/error.h"
#include "core/readers/intake.h"
#include "core/readers/siblings.h"

#include <unistd.h>

MspLoadOptions
msp_load_options_default (void)
{
  guint64 memory_bytes = (guint64)sysconf (_SC_PHYS_PAGES) * (guint64)sysconf (_SC_PAGESIZE);

  return (MspLoadOptions){
    .tables = MSP_ALL_TABLES,
    .jobs = g_get_num_processors (),
    .memory_budget_bytes = memory_bytes / 4,
    .limits = MSP_DEFAULT_LIMITS,
    .capture = MSP_NEWEST_CAPTURE,
  };
}

static void
give_role (const GArray *sightings, gint32 capture, MspRole role)
{
  for (guint i = 0; i < sightings->len; i++)
    {
      MspProfile *profile = g_array_index (sightings, MspSighting, i).profile;

      if (profile->capture == capture)
        profile->role = role;
    }
}

/* Returns the capture that it gave @role, or -1. */
static gint32
pick_capture (GArray *sightings, const char *input, const MspLoadOptions *options, MspRole role,
              MspDiagnostics *diagnostics, GError **error)
{
  gint32 count = msp_number_captures (sightings);
  gint32 capture = options->capture != MSP_NEWEST_CAPTURE ? options->capture : count - 1;

  if (capture < 0 || capture >= count)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "%s: no capture %d; its captures are 0 to %d",
                   input, capture, count - 1);
      msp_error_add_code (error, "capture.unknown");
      return -1;
    }
  if (count > 1 && options->capture == MSP_NEWEST_CAPTURE)
    msp_diagnostics_add (
        diagnostics, MSP_DIAGNOSTIC_WARNING, "capture.newest-chosen", input,
        MSP_FIELDS ({ "capture", msp_int (capture) }, { "count", msp_int (count) }));
  msp_siblings_assume_ranks (sightings, capture, input, diagnostics);
  msp_siblings_report_gaps (sightings, capture, input, diagnostics);
  if (options->ranks == NULL)
    msp_check_capture (sightings, capture, input, diagnostics);
  give_role (sightings, capture, role);
  return capture;
}

/* Another run counts its steps and captures in its own way, so only the ranks are narrowed. */
static gboolean
load_baseline (MspModel *model, const char *baseline, MspLoadOptions options,
               MspDiagnostics *diagnostics, GError **error)
{
  const char *inputs[] = { baseline, NULL };

  options.steps = NULL;
  options.capture = MSP_NEWEST_CAPTURE;

  g_autoptr (GArray) sightings = msp_intake (inputs, &options, model, diagnostics, error);
  return sightings != NULL
         && pick_capture (sightings, baseline, &options, MSP_ROLE_BASELINE, diagnostics, error)
                >= 0;
}

MspModel *
msp_load (const char *const *inputs, const char *baseline, const MspLoadOptions *options,
          MspDiagnostics *diagnostics, GError **error)
{
  g_autoptr (MspModel) model = msp_model_new (options->memory_budget_bytes);
  g_autoptr (GArray) sightings = msp_intake (inputs, options, model, diagnostics, error);

  if (sightings == NULL)
    return NULL;

  gint32 capture =
      pick_capture (sightings, inputs[0], options, MSP_ROLE_TARGET, diagnostics, error);
  if (capture < 0)
    return NULL;
  if (baseline == NULL)
    give_role (sightings, capture - 1, MSP_ROLE_PREVIOUS);
  else if (!load_baseline (model, baseline, *options, diagnostics, error))
    return NULL;
  return msp_model_freeze (model, error) ? g_steal_pointer (&model) : NULL;
}
