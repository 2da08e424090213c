#include "core/mpi/allotment.h"

#include "core/mpi/wire.h"
#include "core/readers/unchosen.h"

typedef struct {
  char *key;
  guint order; /* in which the units were first listed */
  guint64 size_bytes;
  GArray *seers; /* process numbers, ascending */
  guint reader;
  gboolean is_unchosen;
} Unit;

struct MspAllotment {
  GPtrArray *units;
  GPtrArray *by_process; /* for each, a GPtrArray of the Unit that it listed */
};

static void
unit_free (gpointer data)
{
  Unit *self = data;

  g_array_unref (self->seers);
  g_free (self->key);
  g_free (self);
}

/* Each unit's key stands for its folder in @info_paths, since real paths may repeat. */
static void
add_listing (MspAllotment *self, GVariant *listing, GHashTable *by_key, GPtrArray *info_paths)
{
  g_autoptr (GVariant) units = g_variant_get_child_value (listing, 1);
  GPtrArray *listed = g_ptr_array_new ();
  guint process = self->by_process->len;

  for (gsize i = 0; i < g_variant_n_children (units); i++)
    {
      g_autofree const char **info_names = NULL;
      const char *key = NULL;
      guint64 size_bytes = 0;

      g_variant_get_child (units, i, "(&st^a&ay)", &key, &size_bytes, &info_names);

      Unit *unit = g_hash_table_lookup (by_key, key);
      if (unit == NULL)
        {
          unit = g_new (Unit, 1);
          *unit = (Unit){ g_strdup (key), self->units->len, size_bytes,
                          g_array_new (FALSE, FALSE, sizeof (guint)) };
          g_ptr_array_add (self->units, unit);
          g_hash_table_insert (by_key, unit->key, unit);
          for (gsize k = 0; info_names[k] != NULL; k++)
            g_ptr_array_add (info_paths, g_strconcat (key, "/", info_names[k], NULL));
        }
      g_array_append_val (unit->seers, process);
      g_ptr_array_add (listed, unit);
    }
  g_ptr_array_add (self->by_process, listed);
}

static void
mark_unchosen (MspAllotment *self, const GPtrArray *info_paths, const MspIdSet *ranks)
{
  g_autoptr (GHashTable) unchosen = msp_unchosen_find (info_paths, ranks);

  for (guint i = 0; i < self->units->len; i++)
    {
      Unit *unit = self->units->pdata[i];

      unit->is_unchosen = g_hash_table_contains (unchosen, unit->key);
    }
}

/* Those that leave the least choice go first, then the largest. */
static int
compare_units (gconstpointer left, gconstpointer right)
{
  const Unit *a = *(Unit *const *)left;
  const Unit *b = *(Unit *const *)right;

  if (a->seers->len != b->seers->len)
    return a->seers->len < b->seers->len ? -1 : 1;
  if (a->size_bytes != b->size_bytes)
    return a->size_bytes > b->size_bytes ? -1 : 1;
  return (a->order > b->order) - (a->order < b->order);
}

static void
choose_readers (MspAllotment *self)
{
  g_autofree guint64 *loads_bytes = g_new0 (guint64, self->by_process->len);

  g_ptr_array_sort (self->units, compare_units);
  for (guint i = 0; i < self->units->len; i++)
    {
      Unit *unit = self->units->pdata[i];

      unit->reader = g_array_index (unit->seers, guint, 0);
      for (guint k = 1; k < unit->seers->len; k++)
        if (loads_bytes[g_array_index (unit->seers, guint, k)] < loads_bytes[unit->reader])
          unit->reader = g_array_index (unit->seers, guint, k);
      loads_bytes[unit->reader] += unit->is_unchosen ? 0 : unit->size_bytes;
    }
}

MspAllotment *
msp_allotment_new (const GPtrArray *listings, const MspIdSet *ranks)
{
  MspAllotment *self = g_new (MspAllotment, 1);
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) info_paths = g_ptr_array_new_with_free_func (g_free);

  self->units = g_ptr_array_new_with_free_func (unit_free);
  self->by_process = g_ptr_array_new_with_free_func ((GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < listings->len; i++)
    add_listing (self, listings->pdata[i], by_key, info_paths);
  if (ranks != NULL)
    mark_unchosen (self, info_paths, ranks);
  choose_readers (self);
  return self;
}

void
msp_allotment_free (MspAllotment *self)
{
  g_ptr_array_unref (self->by_process);
  g_ptr_array_unref (self->units);
  g_free (self);
}

static MspVerdict
verdict_on (const Unit *unit, guint process)
{
  if (unit->reader != process)
    return MSP_VERDICT_SKIP;
  return unit->is_unchosen ? MSP_VERDICT_UNCHOSEN : MSP_VERDICT_READ;
}

GVariant *
msp_allotment_verdicts (const MspAllotment *self, guint process)
{
  const GPtrArray *listed = self->by_process->pdata[process];
  g_autofree guint8 *verdicts = g_new (guint8, listed->len);

  for (guint i = 0; i < listed->len; i++)
    verdicts[i] = (guint8)verdict_on (listed->pdata[i], process);
  return msp_mpi_bytes (verdicts, listed->len);
}

gboolean
msp_allotment_settles_ranks (const MspAllotment *self)
{
  return self->units->len > 1;
}

gboolean
msp_allotment_sees_all (const MspAllotment *self, guint process)
{
  return ((const GPtrArray *)self->by_process->pdata[process])->len == self->units->len;
}

gboolean
msp_allotment_has_spared (const MspAllotment *self, guint process)
{
  const GPtrArray *listed = self->by_process->pdata[process];

  for (guint i = 0; i < listed->len; i++)
    if (verdict_on (listed->pdata[i], process) != MSP_VERDICT_READ)
      return TRUE;
  return FALSE;
}

static const GArray *
seers_of (const MspAllotment *self, guint process, guint32 unit)
{
  const GPtrArray *listed = self->by_process->pdata[process];

  return unit < listed->len ? ((const Unit *)listed->pdata[unit])->seers : NULL;
}

gboolean
msp_allotment_are_seen_together (const MspAllotment *self, guint process, guint32 unit,
                                 guint other_process, guint32 other_unit)
{
  const GArray *a = seers_of (self, process, unit);
  const GArray *b = seers_of (self, other_process, other_unit);

  for (guint i = 0, k = 0; a != NULL && b != NULL && i < a->len && k < b->len;)
    if (g_array_index (a, guint, i) == g_array_index (b, guint, k))
      return TRUE;
    else if (g_array_index (a, guint, i) < g_array_index (b, guint, k))
      i++;
    else
      k++;
  return process == other_process;
}
