#include "core/readers/captures.h"

#include "core/base/id-set.h"
#include "core/parse/number.h"
#include "core/readers/siblings.h"

/* Ranks of one run start recording within seconds of each other, and hosts' clocks rarely differ
 * by more than this. */
#define SAME_RUN_GAP_NS (G_GINT64_CONSTANT (120) * 1000000000)

typedef struct {
  GHashTable *seats; /* one for each rank, or each device of a host where ranks are unknown */
  const MspSighting *first;
  gint64 end_ns;
  gint32 number;
} Capture;

static void
note_span (MspSighting *self, gint64 start_ns, gint64 dur_ns)
{
  if (start_ns == MSP_NULL_I64)
    return;
  self->start_ns = self->start_ns == MSP_NULL_I64 ? start_ns : MIN (self->start_ns, start_ns);
  self->end_ns = MAX (self->end_ns, start_ns + MAX (dur_ns, 0));
}

static gint32
find_world_size (const MspDraft *draft)
{
  const char *recorded = msp_draft_get_metadata (draft, "distributed.world_size");
  gint64 size = recorded != NULL ? msp_parse_integer (msp_slice (recorded)) : MSP_NULL_I64;

  for (gint32 i = 0; i < draft->group_members.count; i++)
    size = MAX (size, (gint64)draft->group_members.rows[i].global_rank + 1);
  return size > 0 && size <= MSP_LARGEST_WORLD_SIZE ? (gint32)size : MSP_NULL_I32;
}

MspSighting
msp_sighting_of (const MspDraft *draft)
{
  const char *host = msp_draft_get_metadata (draft, "host.uid");
  MspSighting self = {
    .start_ns = MSP_NULL_I64,
    .end_ns = MSP_NULL_I64,
    .first_step = draft->steps.count > 0 ? draft->steps.rows[0].step : MSP_NULL_I32,
    .world_size = find_world_size (draft),
    .host_hash = host != NULL ? g_str_hash (host) : 0,
    .host_uid = host != NULL ? g_ascii_strtoull (host, NULL, 10) : 0,
    .contents = msp_siblings_contents_of (draft),
  };

  for (gint32 i = 0; i < draft->steps.count; i++)
    note_span (&self, draft->steps.rows[i].start_ns, draft->steps.rows[i].dur_ns);

  const char *end = msp_draft_get_metadata (draft, "collection.end_ns");
  if (self.start_ns == MSP_NULL_I64 && end != NULL)
    note_span (&self, msp_parse_integer (msp_slice (end)), 0);
  return self;
}

/* By time, with the timeless last. */
static int
compare_sightings (gconstpointer left, gconstpointer right)
{
  const MspSighting *a = left;
  const MspSighting *b = right;
  gint64 a_ns = a->start_ns != MSP_NULL_I64 ? a->start_ns : G_MAXINT64;
  gint64 b_ns = b->start_ns != MSP_NULL_I64 ? b->start_ns : G_MAXINT64;

  if (a_ns != b_ns)
    return a_ns < b_ns ? -1 : 1;

  int by_source = strcmp (a->profile->source, b->profile->source);
  return by_source != 0 ? by_source
                        : (a->profile->device > b->profile->device)
                              - (a->profile->device < b->profile->device);
}

static char *
seat_of (const MspSighting *sighting)
{
  const MspProfile *profile = sighting->profile;

  if (profile->rank != MSP_NULL_I32)
    return g_strdup_printf ("rank %d", profile->rank);
  return g_strdup_printf ("host %u device %d", sighting->host_hash, profile->device);
}

static gboolean
are_neighbours (const MspProfile *a, const MspProfile *b)
{
  g_autofree char *folder_a = g_path_get_dirname (a->source);
  g_autofree char *folder_b = g_path_get_dirname (b->source);

  return g_str_equal (folder_a, folder_b);
}

static gboolean
is_near_in_time (const Capture *capture, const MspSighting *sighting)
{
  return sighting->start_ns != MSP_NULL_I64 && capture->end_ns != MSP_NULL_I64
         && sighting->start_ns - SAME_RUN_GAP_NS <= capture->end_ns;
}

/* How well @sighting fits; 0 if it cannot belong. Ranks that lie side by side and recorded the
 * same steps are one run even at distant times: some host's clock is wrong. */
static int
fit (const Capture *capture, const MspSighting *sighting, const char *seat)
{
  const MspProfile *first = capture->first->profile;
  const MspProfile *profile = sighting->profile;
  gboolean has_same_steps = capture->first->first_step == sighting->first_step;
  gboolean is_beside = are_neighbours (first, profile);
  gboolean is_near = is_near_in_time (capture, sighting);
  gboolean is_timeless = sighting->start_ns == MSP_NULL_I64;

  /* The devices and processes of one file or folder. */
  if (g_str_equal (first->source, profile->source)
      && (first->device != profile->device || first->rank != profile->rank
          || profile->rank == MSP_NULL_I32))
    return 100;
  if (g_hash_table_contains (capture->seats, seat)
      || !g_str_equal (first->platform, profile->platform)
      || (first->rank == MSP_NULL_I32) != (profile->rank == MSP_NULL_I32))
    return 0;
  if (!is_near && !is_timeless && !(is_beside && has_same_steps && profile->rank != MSP_NULL_I32))
    return 0;
  return 1 + 8 * (is_near && sighting->start_ns <= capture->end_ns) + 4 * is_near + 2 * is_beside
         + has_same_steps;
}

static void
capture_free (gpointer data)
{
  Capture *capture = data;

  g_hash_table_unref (capture->seats);
  g_free (capture);
}

static Capture *
find_or_add_capture (GPtrArray *captures, const MspSighting *sighting, const char *seat)
{
  Capture *best = NULL;
  int best_fit = 1;

  /* Of equal fits the latest, which is the nearest in time. */
  for (guint i = 0; i < captures->len; i++)
    {
      int this_fit = fit (captures->pdata[i], sighting, seat);

      if (this_fit >= best_fit)
        {
          best = captures->pdata[i];
          best_fit = this_fit;
        }
    }
  if (best != NULL)
    return best;

  best = g_new0 (Capture, 1);
  *best = (Capture){ g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL), sighting,
                     MSP_NULL_I64, (gint32)captures->len };
  g_ptr_array_add (captures, best);
  return best;
}

gint32
msp_number_captures (GArray *sightings)
{
  g_autoptr (GPtrArray) captures = g_ptr_array_new_with_free_func (capture_free);

  g_array_sort (sightings, compare_sightings);
  for (guint i = 0; i < sightings->len; i++)
    {
      const MspSighting *sighting = &g_array_index (sightings, MspSighting, i);
      char *seat = seat_of (sighting);
      Capture *capture = find_or_add_capture (captures, sighting, seat);

      g_hash_table_add (capture->seats, seat);
      capture->end_ns = MAX (capture->end_ns, sighting->end_ns);
      sighting->profile->capture = capture->number;
    }
  return (gint32)captures->len;
}

static void
report_absent_ranks (const GPtrArray *members, const char *input, MspDiagnostics *diagnostics)
{
  g_autoptr (GHashTable) present = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) absent = g_array_new (FALSE, FALSE, sizeof (gint32));
  gint32 world_size = 0;

  for (guint i = 0; i < members->len; i++)
    {
      const MspSighting *sighting = members->pdata[i];
      gint32 rank = sighting->profile->rank;

      if (rank == MSP_NULL_I32 || rank >= MSP_LARGEST_WORLD_SIZE)
        return;
      g_hash_table_add (present, GINT_TO_POINTER (rank));
      world_size = MAX (world_size, MAX (sighting->world_size, rank + 1));
    }
  for (gint32 rank = 0; rank < world_size; rank++)
    if (!g_hash_table_contains (present, GINT_TO_POINTER (rank)))
      g_array_append_val (absent, rank);
  if (absent->len == 0)
    return;

  g_autofree char *ranks = msp_ids_to_text ((const gint32 *)(void *)absent->data, absent->len);
  msp_diagnostics_add (
      diagnostics, MSP_DIAGNOSTIC_WARNING, "capture.ranks-absent", input,
      MSP_FIELDS ({ "ranks", msp_text (ranks) }, { "world_size", msp_int (world_size) }));
}

static void
report_distant_times (const GPtrArray *members, MspDiagnostics *diagnostics)
{
  gint64 end_ns = MSP_NULL_I64;

  for (guint i = 0; i < members->len; i++)
    {
      const MspSighting *sighting = members->pdata[i];

      if (end_ns != MSP_NULL_I64 && sighting->start_ns != MSP_NULL_I64
          && sighting->start_ns - SAME_RUN_GAP_NS > end_ns)
        msp_diagnostics_add (
            diagnostics, MSP_DIAGNOSTIC_WARNING, "capture.distant-times", sighting->profile->source,
            MSP_FIELDS ({ "gap_s", msp_int ((sighting->start_ns - end_ns) / 1000000000) }));
      end_ns = MAX (end_ns, sighting->end_ns);
    }
}

void
msp_check_capture (const GArray *sightings, gint32 capture, const char *input,
                   MspDiagnostics *diagnostics)
{
  g_autoptr (GPtrArray) members = g_ptr_array_new ();

  for (guint i = 0; i < sightings->len; i++)
    if (g_array_index (sightings, MspSighting, i).profile->capture == capture)
      g_ptr_array_add (members, &g_array_index (sightings, MspSighting, i));
  report_absent_ranks (members, input, diagnostics);
  report_distant_times (members, diagnostics);
}
