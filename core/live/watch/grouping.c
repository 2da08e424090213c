/* Joins pieces into captures. Sure ties are made at once. Likely ones wait for the time-out, or a
 * capture that lacks a rank would take it from the next. */
#include "core/live/watch/pending.h"
#include "core/live/watch/ties.h"

#include <string.h>

void
msp_arrival_free (MspArrival *self)
{
  g_ptr_array_unref (self->pieces);
  g_free (self);
}

static int
compare_starts (gconstpointer left, gconstpointer right)
{
  gint64 a = (*(MspPiece *const *)left)->facts.start_ns;
  gint64 b = (*(MspPiece *const *)right)->facts.start_ns;

  return (a > b) - (a < b);
}

static int
compare_seats (gconstpointer left, gconstpointer right)
{
  gint64 a = (*(MspPiece *const *)left)->facts.seat;
  gint64 b = (*(MspPiece *const *)right)->facts.seat;

  return (a > b) - (a < b);
}

static gint64
start_of (const GPtrArray *group)
{
  return ((const MspPiece *)group->pdata[0])->facts.start_ns;
}

/* The group, other than @group itself, that is tied to it most closely; or NULL. */
static GPtrArray *
find_nearest (const GPtrArray *groups, const GPtrArray *group, MspTie tie)
{
  GPtrArray *nearest = NULL;
  gint64 nearest_ns = G_MAXINT64;

  for (guint i = 0; i < groups->len; i++)
    {
      gint64 distance_ns = msp_groups_distance_ns (groups->pdata[i], group, tie);

      if (distance_ns >= 0 && distance_ns < nearest_ns)
        {
          nearest = groups->pdata[i];
          nearest_ns = distance_ns;
        }
    }
  return nearest;
}

void
msp_arrivals_regroup (MspArrivals *self)
{
  g_autoptr (GPtrArray) pieces = msp_arrivals_waiting (self);

  g_ptr_array_sort (pieces, compare_starts);
  for (guint i = 0; i < pieces->len; i++)
    {
      if (!((const MspPending *)pieces->pdata[i])->has_facts)
        continue;

      g_autoptr (GPtrArray) alone = g_ptr_array_new ();

      g_ptr_array_add (alone, pieces->pdata[i]);

      GPtrArray *group = find_nearest (self->groups, alone, MSP_TIE_SURE);

      if (group != NULL)
        g_ptr_array_add (group, pieces->pdata[i]);
      else
        g_ptr_array_add (self->groups, g_steal_pointer (&alone));
    }
}

static gboolean
holds_for_all (const MspArrivals *self, const GPtrArray *group,
               gboolean (*holds) (const MspArrivals *, const MspPending *))
{
  for (guint i = 0; i < group->len; i++)
    if (!holds (self, group->pdata[i]))
      return FALSE;
  return TRUE;
}

static gboolean
has_settled (const MspArrivals *self, const MspPending *pending)
{
  return self->now_us - pending->changed_us >= self->options->settle_us;
}

/* Whether another process is still writing what may be its part of this capture. */
static gboolean
is_another_writing (const MspArrivals *self, const GPtrArray *pieces)
{
  g_autoptr (GHashTable) writers = g_hash_table_new (NULL, NULL);
  gboolean are_traces = ((const MspPiece *)pieces->pdata[0])->look.stage == MSP_PIECE_TRACE;
  GHashTableIter iter;
  gpointer value = NULL;

  for (guint i = 0; i < pieces->len; i++)
    g_hash_table_add (writers,
                      GUINT_TO_POINTER (msp_piece_writer (((MspPiece *)pieces->pdata[i])->path)));
  for (g_hash_table_iter_init (&iter, self->pending); g_hash_table_iter_next (&iter, NULL, &value);)
    {
      const MspPending *other = value;

      if ((other->piece.look.stage == MSP_PIECE_TRACE) == are_traces
          && !msp_pending_is_whole (self, other) && !msp_pending_has_timed_out (self, other)
          && !g_hash_table_contains (writers, GUINT_TO_POINTER (other->writer)))
        return TRUE;
    }
  return FALSE;
}

/* Whether the pending pieces @group, which make up @pieces with those analysed, are all. */
static gboolean
is_complete (const MspArrivals *self, const GPtrArray *group, const GPtrArray *pieces)
{
  const MspIdSet *chosen = self->options->load->ranks;
  g_autoptr (GArray) missing = msp_group_missing_ranks (pieces, chosen);

  if (missing->len > 0)
    return FALSE;
  if (msp_group_world_size (pieces) > 0 || chosen != NULL)
    return TRUE;

  /* Nothing tells the size of the job, so the last capture has to. */
  g_autoptr (GPtrArray) previous = msp_watch_state_pieces (
      self->state, msp_watch_state_previous (self->state, start_of (group), 0));

  return pieces->len >= previous->len && holds_for_all (self, group, has_settled)
         && !is_another_writing (self, pieces);
}

/* How closely @group is tied to the analysed @pieces, of which those that it replaces go. */
static gint64
distance_to_analysed (const GPtrArray *group, GPtrArray *pieces, MspTie tie)
{
  gboolean corrects_one = FALSE;

  for (guint i = 0; i < group->len; i++)
    for (guint k = pieces->len; k-- > 0;)
      if (g_str_equal (((MspPiece *)pieces->pdata[k])->path, ((MspPiece *)group->pdata[i])->path))
        {
          /* Else it is a new capture under an old name. */
          if (msp_tie_distance_ns (pieces->pdata[k], group->pdata[i], MSP_TIE_SURE) < 0)
            return -1;
          corrects_one = TRUE;
          g_ptr_array_remove_index (pieces, k);
        }
  return corrects_one ? 0 : msp_groups_distance_ns (pieces, group, tie);
}

/* An arrival with the pieces of the analysed capture that @group belongs to, or with none. */
static MspArrival *
find_analysed (MspArrivals *self, const GPtrArray *group, MspTie tie)
{
  g_autoptr (GArray) numbers = msp_watch_state_neighbours (self->state, start_of (group));
  MspArrival *arrival = g_new0 (MspArrival, 1);
  gint64 nearest_ns = G_MAXINT64;

  arrival->pieces = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_piece_free);
  for (guint i = 0; i < numbers->len; i++)
    {
      gint64 number = g_array_index (numbers, gint64, i);
      g_autoptr (GPtrArray) pieces = msp_watch_state_pieces (self->state, number);
      gint64 distance_ns = distance_to_analysed (group, pieces, tie);

      if (distance_ns >= 0 && distance_ns < nearest_ns)
        {
          g_ptr_array_unref (arrival->pieces);
          *arrival = (MspArrival){ number, g_steal_pointer (&pieces) };
          nearest_ns = distance_ns;
        }
    }
  return arrival;
}

static void
add_copies (MspArrival *arrival, const GPtrArray *group)
{
  arrival->is_raw = arrival->pieces->len == 0;
  for (guint i = 0; i < group->len; i++)
    {
      MspPiece *copy = g_memdup2 (group->pdata[i], sizeof *copy);

      copy->path = g_strdup (copy->path);
      g_ptr_array_add (arrival->pieces, copy);
      arrival->is_raw &= copy->look.stage == MSP_PIECE_RAW && !copy->facts.is_usable;
    }
  g_ptr_array_sort (arrival->pieces, compare_seats);
}

static gboolean
belongs_to_analysed (MspArrivals *self, const GPtrArray *group)
{
  g_autoptr (MspArrival) arrival = find_analysed (self, group, MSP_TIE_SURE);

  return arrival->number != 0;
}

/* Goes from @group to its nearest, and on from there, until two are each other's nearest, and joins
 * those. So no group takes a rank that has a closer partner. FALSE if none were joined. */
static gboolean
join_likeliest_pair (MspArrivals *self, GPtrArray *group)
{
  GPtrArray *here = group;
  GPtrArray *next = find_nearest (self->groups, here, MSP_TIE_LIKELY);

  for (guint i = 0; i < self->groups->len && next != NULL && !belongs_to_analysed (self, next); i++)
    {
      GPtrArray *further = find_nearest (self->groups, next, MSP_TIE_LIKELY);

      if (here != group && !holds_for_all (self, here, msp_pending_has_timed_out))
        return FALSE;
      if (further == here || further == group)
        {
          g_ptr_array_extend (further, next, NULL, NULL);
          return g_ptr_array_remove (self->groups, next);
        }
      here = next;
      next = further;
    }
  return FALSE;
}

static MspArrival *
take_if_ready (MspArrivals *self, GPtrArray *group)
{
  gboolean has_timed_out = holds_for_all (self, group, msp_pending_has_timed_out);

  if (!has_timed_out && !holds_for_all (self, group, msp_pending_is_whole))
    return NULL;

  g_autoptr (MspArrival) arrival = find_analysed (self, group, MSP_TIE_SURE);

  if (has_timed_out && arrival->number == 0)
    {
      while (join_likeliest_pair (self, group))
        continue;
      msp_arrival_free (arrival);
      arrival = find_analysed (self, group, MSP_TIE_LIKELY);
    }
  add_copies (arrival, group);
  return has_timed_out || is_complete (self, group, arrival->pieces) ? g_steal_pointer (&arrival)
                                                                     : NULL;
}

MspArrival *
msp_arrivals_next (MspArrivals *self)
{
  for (guint i = 0; i < self->groups->len; i++)
    {
      GPtrArray *group = self->groups->pdata[i];
      MspArrival *arrival = take_if_ready (self, group);

      if (arrival == NULL)
        continue;
      for (guint k = 0; k < group->len; k++)
        g_hash_table_remove (self->pending, ((const MspPiece *)group->pdata[k])->path);
      g_ptr_array_remove (self->groups, group);
      return arrival;
    }
  return NULL;
}
