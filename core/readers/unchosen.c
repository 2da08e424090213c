#include "core/readers/unchosen.h"

#include "core/readers/layout.h"

#include <msprof/types.h>

/* A folder that names several ranks has a null one. */
static GHashTable *
find_ranks_by_root (const GPtrArray *paths)
{
  GHashTable *ranks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < paths->len; i++)
    {
      g_auto (MspPlace) place = msp_place_of (paths->pdata[i]);
      gint32 rank = msp_layout_rank_of_info (place.name);

      if (rank != MSP_NULL_I32)
        g_hash_table_insert (
            ranks, g_strdup (place.root),
            GINT_TO_POINTER (g_hash_table_contains (ranks, place.root) ? MSP_NULL_I32 : rank));
    }
  return ranks;
}

static gboolean
is_a_chosen_rank_in_every_capture (GHashTable *ranks_by_root, const MspIdSet *ranks)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);
  GHashTableIter iter;
  gpointer rank = NULL;
  guint most = 0;
  guint most_chosen = 0;

  for (g_hash_table_iter_init (&iter, ranks_by_root); g_hash_table_iter_next (&iter, NULL, &rank);)
    {
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, rank)) + 1;

      g_hash_table_insert (counts, rank, GUINT_TO_POINTER (count));
      most = MAX (most, count);
      if (msp_id_set_contains (ranks, GPOINTER_TO_INT (rank)))
        most_chosen = MAX (most_chosen, count);
    }
  return most_chosen == most;
}

static gboolean
must_be_read (G_GNUC_UNUSED gpointer root, gpointer rank, gpointer ranks)
{
  return GPOINTER_TO_INT (rank) == MSP_NULL_I32
         || msp_id_set_contains (ranks, GPOINTER_TO_INT (rank));
}

GHashTable *
msp_unchosen_find (const GPtrArray *paths, const MspIdSet *ranks)
{
  GHashTable *roots = find_ranks_by_root (paths);

  if (is_a_chosen_rank_in_every_capture (roots, ranks))
    g_hash_table_foreach_remove (roots, must_be_read, (gpointer)ranks);
  else
    g_hash_table_remove_all (roots);
  return roots;
}

gboolean
msp_unchosen_holds (GHashTable *roots, const char *path)
{
  g_auto (MspPlace) place = msp_place_of (path);
  g_autofree char *outer = msp_layout_outer_root (place.root);

  /* A loose file beside the settings may be another rank's. */
  if (!place.marks_framework && !place.is_msprof)
    return FALSE;
  return g_hash_table_contains (roots, outer != NULL ? outer : place.root);
}
