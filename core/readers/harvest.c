#include "core/readers/harvest.h"

#include "core/base/error-text.h"
#include "core/bundle/bundle.h"
#include "core/readers/captures.h"
#include "core/readers/damage.h"

MspHarvest
msp_harvest_new (const char *const *inputs)
{
  return (MspHarvest){ g_array_new (FALSE, FALSE, sizeof (MspSighting)), msp_census_new (),
                       g_new0 (guint32, g_strv_length ((char **)inputs)) };
}

void
msp_harvest_clear (MspHarvest *self)
{
  g_clear_pointer (&self->sightings, g_array_unref);
  g_clear_pointer (&self->census, msp_census_free);
  g_clear_pointer (&self->yields, g_free);
}

static gboolean
has_yielded (const MspHarvest *self, const char *const *inputs, MspYield yield)
{
  for (gsize i = 0; inputs[i] != NULL; i++)
    if (self->yields[i] & yield)
      return TRUE;
  return FALSE;
}

/* Among several inputs, as a shell's `*` gives, one without a profile is only a warning. */
gboolean
msp_harvest_check (const MspHarvest *self, const char *const *inputs, MspDiagnostics *diagnostics,
                   GError **error)
{
  gboolean has_any = has_yielded (self, inputs, MSP_YIELD_DATA);

  /* A cut archive can look like a profile that was never exported, so its damage comes first. */
  if ((!has_any && msp_damage_explain (diagnostics, inputs, "bundle.*", error))
      || !msp_census_report (self->census, diagnostics, error)
      || (!has_any && msp_damage_explain (diagnostics, inputs, "*", error)))
    return FALSE;
  if (!has_any || self->sightings->len == 0)
    {
      g_autofree char *first = msp_bundle_display_path (inputs[0]);
      g_autofree char *input =
          inputs[1] == NULL
              ? g_strdup (first)
              : msp_error_text ("fatal.other-inputs", MSP_FIELDS ({ "input", msp_text (first) }));

      msp_error_say (error, MSP_ERROR_INPUT,
                     has_yielded (self, inputs, MSP_YIELD_OTHER_RANKS) ? "fatal.other-ranks"
                                                                       : "fatal.foreign",
                     MSP_FIELDS ({ "input", msp_text (input) }));
      return FALSE;
    }

  for (gsize i = 0; inputs[i] != NULL; i++)
    if (self->yields[i] == 0)
      msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "input.no-profile", inputs[i], NULL,
                           0);
  return TRUE;
}

static gboolean
can_be_read_again (const char *const *inputs)
{
  for (; *inputs != NULL; inputs++)
    if (g_str_equal (*inputs, "-")
        || (g_file_test (*inputs, G_FILE_TEST_EXISTS)
            && !g_file_test (*inputs, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)))
      return FALSE;
  return TRUE;
}

/* A lone memory table is a profile whatever is asked of it, and must not be called foreign. */
gboolean
msp_harvest_needs_all_tables (const MspHarvest *self, const char *const *inputs)
{
  return !has_yielded (self, inputs, MSP_YIELD_DATA)
         && has_yielded (self, inputs, MSP_YIELD_OTHER_TABLES) && can_be_read_again (inputs);
}
