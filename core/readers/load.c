#include "core/readers/load.h"

#include "core/readers/intake.h"
#include "core/readers/roles.h"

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

static gboolean
load_side (MspModel *model, const MspSide *side, MspDiagnostics *diagnostics, GError **error)
{
  g_autoptr (MspDiagnostics) of_reading = msp_diagnostics_new ();
  g_autoptr (GArray) sightings = msp_intake (side->inputs, side->options, model, of_reading, error);

  if (sightings == NULL || !msp_give_roles (sightings, side, diagnostics, error))
    {
      msp_diagnostics_take (diagnostics, of_reading);
      return FALSE;
    }
  msp_keep_relevant_diagnostics (sightings, side, of_reading, diagnostics);
  return TRUE;
}

MspModel *
msp_load (const char *const *inputs, const char *baseline, const MspLoadOptions *options,
          MspDiagnostics *diagnostics, GError **error)
{
  g_autoptr (MspModel) model = msp_model_new (options->memory_budget_bytes);
  MspLoadOptions baseline_options = *options;
  const char *baseline_inputs[] = { baseline, NULL };
  MspSide target = { inputs, options, MSP_ROLE_TARGET, .offers_previous = baseline == NULL };
  MspSide base = { baseline_inputs, &baseline_options, MSP_ROLE_BASELINE };

  /* Another run counts its steps and captures in its own way, so only the ranks are narrowed. */
  baseline_options.steps = NULL;
  baseline_options.capture = MSP_NEWEST_CAPTURE;

  if (!load_side (model, &target, diagnostics, error)
      || (baseline != NULL && !load_side (model, &base, diagnostics, error)))
    return NULL;
  return msp_model_freeze (model, error) ? g_steal_pointer (&model) : NULL;
}
