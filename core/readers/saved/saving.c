#include "core/readers/saved/saving.h"

#include "core/readers/saved/facts.h"

struct MspSaving {
  gboolean fixes_ranks;
  GArray *sightings;    /* in the order of the frozen model */
  GHashTable *captures; /* the numbers of those that are kept */
};

MspSaving *
msp_saving_new (gboolean fixes_ranks)
{
  MspSaving *self = g_new0 (MspSaving, 1);

  self->fixes_ranks = fixes_ranks;
  self->sightings = g_array_new (FALSE, FALSE, sizeof (MspSighting));
  self->captures = g_hash_table_new (NULL, NULL);
  return self;
}

void
msp_saving_free (MspSaving *self)
{
  g_array_unref (self->sightings);
  g_hash_table_unref (self->captures);
  g_free (self);
}

static void
leave_out_other_captures (MspSaving *self, const GArray *sightings, int capture)
{
  for (guint i = 0; i < sightings->len; i++)
    {
      MspProfile *profile = g_array_index (sightings, MspSighting, i).profile;

      if (capture != MSP_NEWEST_CAPTURE && profile->capture != capture)
        profile->role = MSP_ROLE_LEFT_OUT;
      if (profile->role == MSP_ROLE_LEFT_OUT)
        continue;
      profile->role = MSP_ROLE_TARGET;
      g_hash_table_add (self->captures, GINT_TO_POINTER (profile->capture));
    }
}

static void
keep (MspSaving *self, MspSighting sighting, gboolean was_unranked)
{
  if (was_unranked && !self->fixes_ranks)
    {
      sighting.profile->rank = MSP_NULL_I32;
      sighting.assumed_rank_count = 0;
    }
  /* Models are ordered by capture, so this order holds in a redacted copy too. */
  sighting.profile->capture = (gint32)self->sightings->len;
  sighting.profile = NULL;
  g_array_append_val (self->sightings, sighting);
}

gboolean
msp_saving_choose (MspSaving *self, GArray *sightings, const MspSide *side,
                   MspDiagnostics *of_reading, MspDiagnostics *kept, GError **error)
{
  /* These are found afresh by whoever opens the file. */
  g_autoptr (MspDiagnostics) of_captures = msp_diagnostics_new ();
  g_autoptr (GHashTable) unranked = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < sightings->len; i++)
    if (g_array_index (sightings, MspSighting, i).profile->rank == MSP_NULL_I32)
      g_hash_table_add (unranked, g_array_index (sightings, MspSighting, i).profile);
  if (!msp_give_roles (sightings, side, of_captures, error))
    return FALSE;
  leave_out_other_captures (self, sightings, side->options->capture);
  msp_keep_relevant_diagnostics (sightings, side, of_reading, kept);

  for (guint i = 0; i < sightings->len; i++)
    {
      const MspSighting *sighting = &g_array_index (sightings, MspSighting, i);
      const MspProfile *profile = sighting->profile;

      if (profile->role != MSP_ROLE_LEFT_OUT)
        keep (self, *sighting, g_hash_table_contains (unranked, profile));
      else if (sighting->lacks_chosen_steps
               && msp_id_set_contains (side->options->ranks, profile->rank)
               && g_hash_table_contains (self->captures, GINT_TO_POINTER (profile->capture)))
        msp_diagnostics_add (kept, MSP_DIAGNOSTIC_WARNING, "profile.lacks-steps", profile->source,
                             NULL, 0);
    }
  return TRUE;
}

guint
msp_saving_capture_count (const MspSaving *self)
{
  return g_hash_table_size (self->captures);
}

void
msp_saving_write (const MspLoadOptions *options, const MspModel *model, const char *const *origins,
                  MspDiagnostics *diagnostics, FILE *stream)
{
  const MspSaving *self = options->saving;
  const GPtrArray *all = msp_diagnostics_list (diagnostics);
  g_autoptr (GPtrArray) of_inputs = g_ptr_array_new ();
  g_autofree MspSavedProfile *profiles = g_new (MspSavedProfile, self->sightings->len);

  /* A plugin that is broken here says nothing about the profiles. */
  for (guint i = 0; i < all->len; i++)
    if (!g_str_has_prefix (((const MspDiagnostic *)all->pdata[i])->code, "plugin."))
      g_ptr_array_add (of_inputs, all->pdata[i]);

  g_assert (msp_model_total_count (model) == self->sightings->len);
  for (guint i = 0; i < self->sightings->len; i++)
    {
      profiles[i].block = msp_model_block (model, i);
      profiles[i].facts =
          msp_facts_describe_profile (&g_array_index (self->sightings, MspSighting, i),
                                      msp_model_profile (model, i), profiles[i].block);
    }
  msp_saved_write (stream, msp_facts_describe_file (origins, options->file_patterns, of_inputs),
                   profiles, self->sightings->len);
}
