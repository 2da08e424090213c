#include "core/readers/roles.h"

#include "core/base/error-text.h"
#include "core/readers/layout.h"
#include "core/readers/runs.h"
#include "core/readers/siblings.h"

static MspProfile *
profile_at (const GArray *sightings, guint index)
{
  return g_array_index (sightings, MspSighting, index).profile;
}

/* A baseline from a single card has no rank to choose by, and serves any. */
static void
leave_out_other_ranks (const GArray *sightings, const MspSide *side)
{
  for (guint i = 0; i < sightings->len; i++)
    {
      MspProfile *profile = profile_at (sightings, i);

      if (!msp_id_set_contains (side->options->ranks, profile->rank)
          && (profile->rank != MSP_NULL_I32 || side->role != MSP_ROLE_BASELINE))
        profile->role = MSP_ROLE_LEFT_OUT;
    }
}

/* The newest capture up to @last of which something is left, or -1. */
static gint32
newest_left (const GArray *sightings, gint32 last)
{
  gint32 newest = -1;

  for (guint i = 0; i < sightings->len; i++)
    if (profile_at (sightings, i)->role != MSP_ROLE_LEFT_OUT
        && profile_at (sightings, i)->capture <= last)
      newest = MAX (newest, profile_at (sightings, i)->capture);
  return newest;
}

static void
give_role (const GArray *sightings, gint32 capture, MspRole role)
{
  for (guint i = 0; i < sightings->len; i++)
    if (profile_at (sightings, i)->capture == capture
        && profile_at (sightings, i)->role == MSP_ROLE_NONE)
      profile_at (sightings, i)->role = role;
}

static void
widen (gint32 range[2], gint32 first, gint32 last)
{
  if (first == MSP_NULL_I32)
    return;
  range[0] = range[0] == MSP_NULL_I32 ? first : MIN (range[0], first);
  range[1] = MAX (range[1], last);
}

static char *
describe_range (const char *noun, const gint32 range[2])
{
  const char *id = range[0] == range[1] ? "fatal.range-of-one" : "fatal.range";

  return msp_error_text (range[0] == MSP_NULL_I32 ? "fatal.range-of-none" : id,
                         MSP_FIELDS ({ "noun", msp_text (noun) }, { "first", msp_int (range[0]) },
                                     { "last", msp_int (range[1]) }));
}

static gboolean
refuse_choice (const GArray *sightings, gint32 capture, const MspSide *side, GError **error)
{
  gint32 ranks[2] = { MSP_NULL_I32, MSP_NULL_I32 };
  gint32 steps[2] = { MSP_NULL_I32, MSP_NULL_I32 };

  for (guint i = 0; i < sightings->len; i++)
    {
      const MspSighting *sighting = &g_array_index (sightings, MspSighting, i);

      if (sighting->profile->capture != capture)
        continue;
      widen (ranks, sighting->profile->rank, sighting->profile->rank);
      widen (steps, sighting->first_step, sighting->last_step);
    }

  g_autofree char *rank_text = describe_range ("rank", ranks);
  g_autofree char *step_text = describe_range ("step", steps);
  msp_error_say (error, MSP_ERROR_INPUT, "fatal.no-choice",
                 MSP_FIELDS ({ "input", msp_text (side->inputs[0]) },
                             { "capture", msp_int (capture) }, { "ranks", msp_text (rank_text) },
                             { "steps", msp_text (step_text) }));
  return FALSE;
}

static void
report_capture (const GArray *sightings, gint32 capture, gint32 count, const MspSide *side,
                MspDiagnostics *diagnostics)
{
  /* What is true of several inputs together is true of none of them. */
  const char *input = side->inputs[1] == NULL ? side->inputs[0] : NULL;

  if (count > 1 && side->options->capture == MSP_NEWEST_CAPTURE)
    msp_diagnostics_add (
        diagnostics, MSP_DIAGNOSTIC_WARNING,
        capture == count - 1 ? "capture.newest-chosen" : "capture.older-chosen", input,
        MSP_FIELDS ({ "capture", msp_int (capture) }, { "count", msp_int (count) }));
  for (guint i = 0; i < sightings->len; i++)
    {
      const MspSighting *sighting = &g_array_index (sightings, MspSighting, i);

      if (sighting->profile->capture == capture && sighting->lacks_chosen_steps
          && msp_id_set_contains (side->options->ranks, sighting->profile->rank))
        msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "profile.lacks-steps",
                             sighting->profile->source, NULL, 0);
    }
  msp_siblings_report_gaps (sightings, capture, input, diagnostics);
  msp_check_capture (sightings, capture, side->options->ranks, input, diagnostics);
}

gboolean
msp_give_roles (GArray *sightings, const MspSide *side, MspDiagnostics *diagnostics, GError **error)
{
  gint32 count = msp_number_captures (sightings);
  gboolean is_named = side->options->capture != MSP_NEWEST_CAPTURE;
  gint32 wanted = is_named ? side->options->capture : count - 1;

  if (wanted >= count)
    {
      msp_error_say (error, MSP_ERROR_USAGE, "fatal.no-capture",
                     MSP_FIELDS ({ "input", msp_text (side->inputs[0]) },
                                 { "capture", msp_int (wanted) }, { "last", msp_int (count - 1) }));
      msp_error_add_code (error, "capture.unknown");
      return FALSE;
    }
  msp_siblings_assume_ranks (sightings);
  leave_out_other_ranks (sightings, side);

  gint32 capture = newest_left (sightings, wanted);
  if (capture < 0 || (is_named && capture != wanted))
    return refuse_choice (sightings, wanted, side, error);

  give_role (sightings, capture, side->role);
  if (side->offers_previous)
    give_role (sightings, newest_left (sightings, capture - 1), MSP_ROLE_PREVIOUS);
  report_capture (sightings, capture, count, side, diagnostics);
  return TRUE;
}

/* The sources that hold only such profiles. */
static GHashTable *
find_unseen_sources (const GArray *sightings, gboolean reports_all_captures)
{
  GHashTable *sources = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < sightings->len; i++)
    g_hash_table_add (sources, (gpointer)profile_at (sightings, i)->source);
  for (guint i = 0; i < sightings->len; i++)
    {
      MspRole role = profile_at (sightings, i)->role;

      if (role != MSP_ROLE_LEFT_OUT && (role != MSP_ROLE_NONE || reports_all_captures))
        g_hash_table_remove (sources, profile_at (sightings, i)->source);
    }
  return sources;
}

/* Only the profiler's own layout proves that a file belongs to the profile of its folder. */
static gboolean
is_of_source (GHashTable *sources, const char *file)
{
  g_auto (MspPlace) place = msp_place_of (file);
  g_autofree char *outer = msp_layout_outer_root (place.root);

  if (g_hash_table_contains (sources, file))
    return TRUE;
  return (place.marks_framework || place.is_msprof)
         && (g_hash_table_contains (sources, place.root)
             || (outer != NULL && g_hash_table_contains (sources, outer)));
}

void
msp_keep_relevant_diagnostics (const GArray *sightings, const MspSide *side, MspDiagnostics *all,
                               MspDiagnostics *kept)
{
  g_autoptr (GHashTable) unseen =
      find_unseen_sources (sightings, side->options->reports_all_captures);
  const GPtrArray *list = msp_diagnostics_list (all);

  for (guint i = 0; i < list->len; i++)
    {
      const MspDiagnostic *item = list->pdata[i];

      /* A broken container may have cost other profiles too. */
      if (item->file == NULL || g_str_has_prefix (item->code, "bundle.")
          || !is_of_source (unseen, item->file))
        msp_diagnostics_add (kept, item->level, item->code, item->file, item->fields,
                             item->n_fields);
    }
}
