/* The surest ties are made first. Otherwise a run that lacks a rank would take it from the next. */
#include "core/readers/runs.h"

/* Local times differ by no more, so neither do clocks that were set to the wrong zone. */
#define WRONG_CLOCK_GAP_NS (G_GINT64_CONSTANT (26) * 3600 * 1000000000)

typedef enum {
  TIE_SIMULTANEOUS,
  TIE_NEAR,
  TIE_WRONG_CLOCK,
  N_TIES,
} Tie;

typedef struct {
  GPtrArray *members; /* the earliest first */
  GHashTable *seats;  /* one for each rank, or each device of a host where ranks are unknown */
  gint64 end_ns;
} Run;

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

static void
run_add (Run *self, MspSighting *sighting)
{
  const MspProfile *profile = sighting->profile;

  g_ptr_array_add (self->members, sighting);
  g_hash_table_add (self->seats, profile->rank != MSP_NULL_I32
                                     ? g_strdup_printf ("rank %d", profile->rank)
                                     : g_strdup_printf ("host %u device %d", sighting->host_hash,
                                                        profile->device));
  self->end_ns = MAX (self->end_ns, sighting->end_ns);
}

static void
run_free (gpointer data)
{
  Run *self = data;

  g_ptr_array_unref (self->members);
  g_hash_table_unref (self->seats);
  g_free (self);
}

static gboolean
repeats_first (const Run *run, const MspProfile *profile)
{
  const MspProfile *first = ((const MspSighting *)run->members->pdata[0])->profile;

  return profile->rank != MSP_NULL_I32 && first->rank == profile->rank
         && first->device == profile->device;
}

/* The devices and processes of one file or folder belong together. */
static GPtrArray *
group_by_source (GArray *sightings)
{
  GPtrArray *runs = g_ptr_array_new_with_free_func (run_free);
  g_autoptr (GHashTable) by_source = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < sightings->len; i++)
    {
      MspSighting *sighting = &g_array_index (sightings, MspSighting, i);
      Run *run = g_hash_table_lookup (by_source, sighting->profile->source);

      if (run == NULL || repeats_first (run, sighting->profile))
        {
          run = g_new (Run, 1);
          *run =
              (Run){ g_ptr_array_new (),
                     g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL), MSP_NULL_I64 };
          g_ptr_array_add (runs, run);
          g_hash_table_insert (by_source, (gpointer)sighting->profile->source, run);
        }
      run_add (run, sighting);
    }
  return runs;
}

static gboolean
share_a_seat (const Run *a, const Run *b)
{
  GHashTableIter iter;
  gpointer seat = NULL;

  for (g_hash_table_iter_init (&iter, b->seats); g_hash_table_iter_next (&iter, &seat, NULL);)
    if (g_hash_table_contains (a->seats, seat))
      return TRUE;
  return FALSE;
}

static gboolean
are_neighbours (const MspSighting *a, const MspSighting *b)
{
  g_autofree char *folder_a = g_path_get_dirname (a->profile->source);
  g_autofree char *folder_b = g_path_get_dirname (b->profile->source);

  return g_str_equal (folder_a, folder_b);
}

static gboolean
have_other_steps (const MspSighting *a, const MspSighting *b)
{
  return a->first_step != MSP_NULL_I32 && b->first_step != MSP_NULL_I32
         && (a->last_step < b->first_step || b->last_step < a->first_step);
}

static gboolean
starts_within (const Run *later, const Run *earlier, gint64 gap_ns)
{
  gint64 start_ns = ((const MspSighting *)later->members->pdata[0])->start_ns;

  return start_ns != MSP_NULL_I64 && earlier->end_ns != MSP_NULL_I64
         && (start_ns <= earlier->end_ns
             || (guint64)start_ns - (guint64)earlier->end_ns <= (guint64)gap_ns);
}

static gboolean
may_be_other_hosts_of_one_job (const Run *earlier, const Run *later)
{
  const MspSighting *a = earlier->members->pdata[0];
  const MspSighting *b = later->members->pdata[0];

  if (a->profile->rank == MSP_NULL_I32 || a->first_step != b->first_step)
    return FALSE;
  if (a->host_hash != 0 && b->host_hash != 0)
    return a->host_hash != b->host_hash;
  return are_neighbours (a, b) || (earlier->members->len > 1 && later->members->len > 1);
}

static gboolean
are_tied (const Run *earlier, const Run *later, Tie tie)
{
  const MspSighting *b = later->members->pdata[0];
  gboolean has_other_steps = have_other_steps (earlier->members->pdata[0], b);

  if (tie == TIE_SIMULTANEOUS)
    return !has_other_steps && starts_within (later, earlier, 0);
  if (tie == TIE_NEAR)
    return b->start_ns == MSP_NULL_I64
           || starts_within (later, earlier, has_other_steps ? 0 : MSP_SAME_RUN_GAP_NS);
  return starts_within (later, earlier, WRONG_CLOCK_GAP_NS)
         && may_be_other_hosts_of_one_job (earlier, later);
}

/* How well @later fits; 0 if it cannot belong. */
static int
fit (const Run *earlier, const Run *later, Tie tie)
{
  const MspSighting *a = earlier->members->pdata[0];
  const MspSighting *b = later->members->pdata[0];

  if (!are_tied (earlier, later, tie) || !g_str_equal (a->profile->platform, b->profile->platform)
      || (a->profile->rank == MSP_NULL_I32) != (b->profile->rank == MSP_NULL_I32)
      || share_a_seat (earlier, later))
    return 0;
  return 1 + 4 * !have_other_steps (a, b) + 2 * are_neighbours (a, b)
         + (a->first_step == b->first_step);
}

static void
join_tied (GPtrArray *runs, Tie tie)
{
  gsize count = 0;
  g_autofree Run **pending = (Run **)g_ptr_array_steal (runs, &count);
  guint n_over = 0;

  for (gsize next = 0; next < count; next++)
    {
      Run *best = NULL;
      int best_fit = 1;

      /* They come by time, so a run that was over for one is over for all that follow. */
      while (tie == TIE_SIMULTANEOUS && n_over < runs->len
             && !starts_within (pending[next], runs->pdata[n_over], 0))
        n_over++;

      /* Of equal fits the latest, which is the nearest in time. */
      for (guint i = n_over; i < runs->len; i++)
        {
          int this_fit = fit (runs->pdata[i], pending[next], tie);

          if (this_fit >= best_fit)
            {
              best = runs->pdata[i];
              best_fit = this_fit;
            }
        }
      if (best == NULL)
        {
          g_ptr_array_add (runs, pending[next]);
          continue;
        }
      for (guint i = 0; i < pending[next]->members->len; i++)
        run_add (best, pending[next]->members->pdata[i]);
      run_free (pending[next]);
    }
}

gint32
msp_number_captures (GArray *sightings)
{
  g_array_sort (sightings, compare_sightings);

  g_autoptr (GPtrArray) runs = group_by_source (sightings);
  for (Tie tie = 0; tie < N_TIES; tie++)
    join_tied (runs, tie);

  for (guint number = 0; number < runs->len; number++)
    {
      const GPtrArray *members = ((const Run *)runs->pdata[number])->members;

      for (guint i = 0; i < members->len; i++)
        ((MspSighting *)members->pdata[i])->profile->capture = (gint32)number;
    }
  return (gint32)runs->len;
}
