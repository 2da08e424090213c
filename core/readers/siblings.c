#include "core/readers/siblings.h"

#include "core/base/id-set.h"

#include <string.h>

#define HAS_KERNELS (1u << 30)

/* Saved models store these bits, so the list only grows at its end. */
static const struct {
  const char *file_name; /* where Ascend's text export keeps it */
  MspTableId table;
  const char *column; /* a row needs a value here; NULL if any row will do */
} contents[] = {
  { "trace_view.json", MSP_TABLE_HOST_EVENTS, NULL },
  { "kernel_details.csv", MSP_TABLE_KERNELS, "core" },
  { "step_trace_time.csv", MSP_TABLE_RECORDED_STEPS, NULL },
  { "communication.json", MSP_TABLE_COLLECTIVES, "recorded_elapsed_ns" },
  { "communication_matrix.json", MSP_TABLE_LINKS, NULL },
  { "memory_record.csv", MSP_TABLE_MEMORY_SAMPLES, NULL },
  { "operator_memory.csv", MSP_TABLE_ALLOCATIONS, NULL },
};

static gboolean
has_value (const MspDraft *draft, MspTableId table, const char *name)
{
  MspStridedColumn column = msp_draft_column (draft, table, name);
  MspType type = msp_table_schema (table)->columns[msp_table_find_column (table, name)].type;

  for (gint32 i = 0; i < draft->tables[table].count; i++)
    if (!msp_value_is_null (type, &MSP_STRIDED (column, char, i)))
      return TRUE;
  return FALSE;
}

guint
msp_siblings_contents_of (const MspDraft *draft)
{
  guint bits = draft->kernels.count > 0 ? HAS_KERNELS : 0;

  for (guint i = 0; i < G_N_ELEMENTS (contents); i++)
    if (contents[i].column != NULL ? has_value (draft, contents[i].table, contents[i].column)
                                   : draft->tables[contents[i].table].count > 0)
      bits |= 1u << i;
  return bits;
}

static int
compare_seats (gconstpointer left, gconstpointer right)
{
  const MspSighting *a = *(const MspSighting *const *)left;
  const MspSighting *b = *(const MspSighting *const *)right;

  if (a->profile->capture != b->profile->capture)
    return a->profile->capture < b->profile->capture ? -1 : 1;
  if (a->host_uid != b->host_uid)
    return a->host_uid < b->host_uid ? -1 : 1;
  return (a->profile->device > b->profile->device) - (a->profile->device < b->profile->device);
}

void
msp_siblings_assume_ranks (const GArray *sightings)
{
  g_autoptr (GPtrArray) unranked = g_ptr_array_new ();

  /* A capture's profiles all have a rank, or none has. */
  for (guint i = 0; i < sightings->len; i++)
    {
      MspSighting *sighting = &g_array_index (sightings, MspSighting, i);

      if (sighting->profile->rank == MSP_NULL_I32 && sighting->profile->device != MSP_NULL_I32
          && g_str_equal (sighting->profile->platform, "ascend"))
        g_ptr_array_add (unranked, sighting);
    }
  g_ptr_array_sort (unranked, compare_seats);

  MspSighting **seats = (MspSighting **)unranked->pdata;
  for (guint first = 0, end = 0; first < unranked->len; first = end)
    {
      while (end < unranked->len && seats[end]->profile->capture == seats[first]->profile->capture)
        end++;
      if (end - first < 2)
        continue;
      for (guint i = first; i < end; i++)
        {
          seats[i]->profile->rank = (gint32)(i - first);
          seats[i]->assumed_rank_count = end - first;
        }
    }
}

static int
compare_ranks (gconstpointer left, gconstpointer right)
{
  return (*(const gint32 *)left > *(const gint32 *)right)
         - (*(const gint32 *)left < *(const gint32 *)right);
}

/* Spells the ranks that lack entry @content of the list above; NULL if none does, or all do. */
static char *
ranks_without (const GArray *sightings, gint32 capture, guint content)
{
  guint bit = 1u << content;
  g_autoptr (GArray) lacking = g_array_new (FALSE, FALSE, sizeof (gint32));
  gboolean has_any = FALSE;

  for (guint i = 0; i < sightings->len; i++)
    {
      const MspSighting *sighting = &g_array_index (sightings, MspSighting, i);
      const MspProfile *profile = sighting->profile;

      if (profile->capture != capture || profile->rank == MSP_NULL_I32
          || profile->role == MSP_ROLE_LEFT_OUT || !g_str_has_suffix (profile->format, "-text"))
        continue;
      /* A rank without any kernels has a warning of its own. */
      if (contents[content].table == MSP_TABLE_KERNELS && (sighting->contents & HAS_KERNELS) == 0)
        continue;
      has_any |= (sighting->contents & bit) != 0;
      if ((sighting->contents & bit) == 0)
        g_array_append_val (lacking, profile->rank);
    }
  if (!has_any || lacking->len == 0)
    return NULL;
  g_array_sort (lacking, compare_ranks);
  return msp_ids_to_text ((const gint32 *)(void *)lacking->data, lacking->len);
}

void
msp_siblings_report_gaps (const GArray *sightings, gint32 capture, const char *input,
                          MspDiagnostics *diagnostics)
{
  char *lacking[G_N_ELEMENTS (contents)];

  for (guint i = 0; i < G_N_ELEMENTS (contents); i++)
    lacking[i] = ranks_without (sightings, capture, i);

  /* Files that the same ranks lack share a warning. */
  for (guint i = 0; i < G_N_ELEMENTS (contents); i++)
    {
      g_autofree char *ranks = lacking[i];
      g_autoptr (GString) files = g_string_new (contents[i].file_name);

      if (ranks == NULL)
        continue;
      for (guint j = i + 1; j < G_N_ELEMENTS (contents); j++)
        if (g_strcmp0 (ranks, lacking[j]) == 0)
          {
            g_string_append_printf (files, ", %s", contents[j].file_name);
            g_clear_pointer (&lacking[j], g_free);
          }
      msp_diagnostics_add (
          diagnostics, MSP_DIAGNOSTIC_WARNING, "capture.files-missing", input,
          MSP_FIELDS ({ "ranks", msp_text (ranks) }, { "files", msp_text (files->str) }));
    }
}
