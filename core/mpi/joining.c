#include "core/mpi/joining.h"

#include <string.h>

typedef struct {
  MspHome home;
  guint32 unit;
  guint64 size_bytes;
  MspProfile profile; /* its texts point into the answer */
  MspSighting sighting;
  gboolean is_copy;
  gboolean shares_path;
} Find;

static GArray *
read_finds (const GPtrArray *answers)
{
  GArray *finds = g_array_new (FALSE, FALSE, sizeof (Find));

  for (guint process = 0; process < answers->len; process++)
    {
      g_autoptr (GVariant) list = g_variant_get_child_value (answers->pdata[process], 0);

      for (gsize i = 0; i < g_variant_n_children (list); i++)
        {
          g_autoptr (GVariant) profile = NULL;
          g_autoptr (GVariant) sighting = NULL;
          Find find = { { process } };

          g_variant_get_child (list, i, "(@ruut@ay)", &profile, &find.home.number, &find.unit,
                               &find.size_bytes, &sighting);
          find.profile = msp_mpi_read_profile (profile);
          memcpy (&find.sighting, g_variant_get_data (sighting), sizeof find.sighting);
          g_array_append_val (finds, find);
        }
    }
  return finds;
}

/* NULL if too little is known of it to call another the same. */
static char *
describe_recording (const Find *find)
{
  const MspProfile *profile = &find->profile;
  const MspSighting *sighting = &find->sighting;
  gboolean is_timed = sighting->start_ns != MSP_NULL_I64;

  if (!is_timed && profile->rank == MSP_NULL_I32)
    return NULL;
  return g_strdup_printf ("%s %d %d %u %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %d %d %u %u %s",
                          profile->format, profile->rank, profile->device, profile->damage_count,
                          sighting->start_ns, sighting->end_ns, sighting->first_step,
                          sighting->last_step, sighting->host_hash, sighting->contents,
                          is_timed ? "" : profile->source);
}

/* Copies that one process sees side by side are two profiles, as they are for one host. */
static void
mark_copies (GArray *finds, const MspAllotment *allotment)
{
  g_autoptr (GHashTable) firsts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < finds->len; i++)
    {
      Find *find = &g_array_index (finds, Find, i);
      g_autofree char *recording = describe_recording (find);
      const Find *first = recording != NULL ? g_hash_table_lookup (firsts, recording) : NULL;

      if (first != NULL)
        find->is_copy = !msp_allotment_are_seen_together (
            allotment, first->home.process, first->unit, find->home.process, find->unit);
      else if (recording != NULL)
        g_hash_table_insert (firsts, g_steal_pointer (&recording), find);
    }
}

static void
mark_shared_paths (GArray *finds)
{
  g_autoptr (GHashTable) firsts = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) shared = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < finds->len; i++)
    {
      Find *find = &g_array_index (finds, Find, i);
      const Find *first = g_hash_table_lookup (firsts, find->profile.source);

      if (find->is_copy)
        continue;
      if (first == NULL)
        g_hash_table_insert (firsts, (gpointer)find->profile.source, find);
      else if (first->home.process != find->home.process)
        g_hash_table_add (shared, (gpointer)find->profile.source);
    }
  for (guint i = 0; i < finds->len; i++)
    g_array_index (finds, Find, i).shares_path =
        g_hash_table_contains (shared, g_array_index (finds, Find, i).profile.source);
}

static char *
qualify (const MspTeam *team, guint process, const char *path)
{
  return g_strdup_printf ("%s#%u:%s", (const char *)team->hosts->pdata[process], process, path);
}

static gboolean
add_find (MspGathering *gathering, const Find *find, GArray *sightings, GError **error)
{
  MspMember *own = gathering->team->own;
  MspSighting sighting = find->sighting;

  sighting.profile = find->home.process == 0 ? own->profiles->pdata[find->home.number]
                                             : msp_model_add_absent (own->model, &find->profile,
                                                                     find->size_bytes, error);
  if (sighting.profile == NULL)
    return FALSE;
  if (find->shares_path)
    {
      g_autofree char *source = qualify (gathering->team, find->home.process, find->profile.source);

      sighting.profile->source = g_string_chunk_insert (own->texts, source);
    }
  g_hash_table_insert (gathering->homes, sighting.profile,
                       g_memdup2 (&find->home, sizeof find->home));
  g_array_append_val (sightings, sighting);
  return TRUE;
}

/* What all processes say of a common folder is said once. @told holds what earlier ones said. */
static void
add_diagnostics (const MspTeam *team, guint process, GVariant *answer, GHashTable *finds_by_source,
                 GHashTable *told, MspDiagnostics *diagnostics)
{
  g_autoptr (GVariant) list = g_variant_get_child_value (answer, 1);

  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) item = g_variant_get_child_value (list, i);
      const char *file = NULL;

      g_variant_get_child (item, 2, "m&s", &file);

      const Find *find = file != NULL ? msp_mpi_lookup_path (finds_by_source, file) : NULL;
      g_autofree char *qualified =
          find != NULL && find->shares_path ? qualify (team, process, file) : NULL;
      g_autoptr (GBytes) key = g_variant_get_data_as_bytes (item);

      if (!g_hash_table_contains (told, key))
        g_hash_table_insert (told, g_bytes_ref (key), GUINT_TO_POINTER (process));

      gboolean is_news =
          qualified != NULL || GPOINTER_TO_UINT (g_hash_table_lookup (told, key)) == process;

      if (is_news && (find == NULL || !find->is_copy))
        msp_mpi_add_diagnostic (diagnostics, item, qualified != NULL ? qualified : file);
    }
}

gboolean
msp_join_finds (MspGathering *gathering, const MspAllotment *allotment, const GPtrArray *answers,
                GArray *sightings, MspDiagnostics *diagnostics, GError **error)
{
  g_autoptr (GArray) finds = read_finds (answers);
  g_autoptr (GHashTable) told =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  guint next = 0;

  mark_copies (finds, allotment);
  mark_shared_paths (finds);
  for (guint process = 0; process < answers->len; process++)
    {
      g_autoptr (GHashTable) by_source = g_hash_table_new (g_str_hash, g_str_equal);

      for (; next < finds->len && g_array_index (finds, Find, next).home.process == process; next++)
        {
          Find *find = &g_array_index (finds, Find, next);

          gathering->has_profile[process] = TRUE;
          g_hash_table_insert (by_source, (gpointer)find->profile.source, find);
          if (!find->is_copy && !add_find (gathering, find, sightings, error))
            return FALSE;
        }
      add_diagnostics (gathering->team, process, answers->pdata[process], by_source, told,
                       diagnostics);
    }
  return TRUE;
}
