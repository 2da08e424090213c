#include "core/readers/captures.h"

#include "core/base/id-set.h"
#include "core/parse/number.h"
#include "core/readers/runs.h"
#include "core/readers/siblings.h"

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
    .last_step = MSP_NULL_I32,
    .world_size = find_world_size (draft),
    .host_hash = host != NULL ? g_str_hash (host) : 0,
    .host_uid = host != NULL ? g_ascii_strtoull (host, NULL, 10) : 0,
    .contents = msp_siblings_contents_of (draft),
  };

  for (gint32 i = 0; i < draft->steps.count; i++)
    {
      note_span (&self, draft->steps.rows[i].start_ns, draft->steps.rows[i].dur_ns);
      self.last_step = MAX (self.last_step, draft->steps.rows[i].step);
    }

  const char *end = msp_draft_get_metadata (draft, "collection.end_ns");
  if (self.start_ns == MSP_NULL_I64 && end != NULL)
    note_span (&self, msp_parse_integer (msp_slice (end)), 0);
  return self;
}

static void
report_absent_ranks (const GPtrArray *members, const MspIdSet *chosen, const char *input,
                     MspDiagnostics *diagnostics)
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
    if (!g_hash_table_contains (present, GINT_TO_POINTER (rank))
        && msp_id_set_contains (chosen, rank))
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
          && sighting->start_ns - MSP_SAME_RUN_GAP_NS > end_ns)
        msp_diagnostics_add (
            diagnostics, MSP_DIAGNOSTIC_WARNING, "capture.distant-times", sighting->profile->source,
            MSP_FIELDS ({ "gap_s", msp_int ((sighting->start_ns - end_ns) / 1000000000) }));
      end_ns = MAX (end_ns, sighting->end_ns);
    }
}

void
msp_check_capture (const GArray *sightings, gint32 capture, const MspIdSet *ranks,
                   const char *input, MspDiagnostics *diagnostics)
{
  g_autoptr (GPtrArray) members = g_ptr_array_new ();

  for (guint i = 0; i < sightings->len; i++)
    if (g_array_index (sightings, MspSighting, i).profile->capture == capture)
      g_ptr_array_add (members, &g_array_index (sightings, MspSighting, i));

  guint assumed_count = ((const MspSighting *)members->pdata[0])->assumed_rank_count;
  if (assumed_count > 0)
    msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "capture.ranks-assumed", input,
                         MSP_FIELDS ({ "count", msp_int (assumed_count) }));
  report_absent_ranks (members, ranks, input, diagnostics);
  report_distant_times (members, diagnostics);
}
