#include "core/base/error.h"
#include "core/live/stop.h"
#include "core/live/watch/pending.h"
#include "core/live/watch/probe.h"

#include <errno.h>
#include <string.h>

/* Analysed pieces are looked at again: those of the last captures at each poll, and the others
 * in turns, since a long job has very many files. */
#define RECENT_CAPTURES 4
#define POLLS_A_TURN 16

MspArrivals *
msp_arrivals_new (const MspArrivalOptions *options, MspWatchState *state)
{
  MspArrivals *self = g_new0 (MspArrivals, 1);

  self->options = options;
  self->state = state;
  self->pending =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify)msp_piece_free);
  self->ignored = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->groups = g_ptr_array_new_with_free_func ((GDestroyNotify)g_ptr_array_unref);
  return self;
}

void
msp_arrivals_free (MspArrivals *self)
{
  g_ptr_array_unref (self->groups);
  g_hash_table_unref (self->ignored);
  g_hash_table_unref (self->pending);
  g_free (self);
}

static void
ignore_piece (const char *path, gpointer paths)
{
  g_hash_table_add (paths, g_strdup (path));
}

void
msp_arrivals_ignore_present (MspArrivals *self)
{
  msp_pieces_find (self->options->dir, ignore_piece, self->ignored);
}

static gboolean
is_worth_a_look (const MspArrivals *self, const char *path, gint64 number)
{
  return self->poll == 1 || number > self->last_number - RECENT_CAPTURES
         || (g_str_hash (path) + self->poll) % POLLS_A_TURN == 0;
}

/* FALSE if it is gone, or as it was when it was analysed. */
static gboolean
look_at_unknown (MspArrivals *self, const char *path, MspPieceLook *look)
{
  gint64 number = 0;
  MspPiece *known = msp_watch_state_find_piece (self->state, path, &number);
  gboolean is_new = (known == NULL || is_worth_a_look (self, path, number))
                    && msp_piece_look (self->options->dir, path, look)
                    && (known == NULL || known->look.stamp != look->stamp);

  g_clear_pointer (&known, msp_piece_free);
  return is_new;
}

/* Rest is timed by our own clock. That of a file server, or a time kept by a copy, says little. */
static void
note_piece (const char *path, gpointer data)
{
  MspArrivals *self = data;
  MspPending *pending = g_hash_table_lookup (self->pending, path);
  MspPieceLook look;

  if (g_hash_table_contains (self->ignored, path)
      || !(pending != NULL ? msp_piece_look (self->options->dir, path, &look)
                           : look_at_unknown (self, path, &look)))
    return;

  self->expects_marker |= look.stage == MSP_PIECE_MARKED;
  if (pending != NULL && pending->piece.look.stamp == look.stamp
      && pending->piece.look.stage == look.stage)
    {
      pending->seen_poll = self->poll;
      pending->unchanged_polls++;
      return;
    }
  pending = g_new (MspPending, 1);
  *pending =
      (MspPending){ { g_strdup (path), look }, msp_piece_writer (path), self->now_us, self->poll };
  g_hash_table_replace (self->pending, pending->piece.path, pending);
}

static gboolean
is_gone (G_GNUC_UNUSED gpointer path, gpointer pending, gpointer arrivals)
{
  return ((const MspPending *)pending)->seen_poll != ((const MspArrivals *)arrivals)->poll;
}

/* Whether nothing in its listing suggests that more will be written. */
static gboolean
looks_whole (const MspArrivals *self, const MspPending *pending)
{
  MspPieceStage stage = pending->piece.look.stage;

  if (pending->unchanged_polls == 0)
    return FALSE;
  /* A parser that left its marker in one folder will leave it in the others. */
  if (stage == MSP_PIECE_UNMARKED)
    return !self->expects_marker && self->now_us - pending->changed_us >= self->options->settle_us;
  return stage == MSP_PIECE_MARKED || stage == MSP_PIECE_TRACE;
}

gboolean
msp_pending_is_whole (const MspArrivals *arrivals, const MspPending *self)
{
  return self->has_facts && looks_whole (arrivals, self)
         && (self->piece.look.stage == MSP_PIECE_MARKED
             || (self->piece.facts.is_usable && !self->piece.facts.is_cut));
}

/* Whether it was only touched, or copied back. */
static gboolean
is_same_as_analysed (MspArrivals *self, const MspPiece *piece)
{
  gint64 number = 0;
  MspPiece *known = msp_watch_state_find_piece (self->state, piece->path, &number);
  gboolean is_same = known != NULL && known->look.size_bytes == piece->look.size_bytes
                     && known->facts.is_usable == piece->facts.is_usable
                     && (!known->facts.is_usable
                         || (known->facts.start_ns == piece->facts.start_ns
                             && known->facts.end_ns == piece->facts.end_ns));

  g_clear_pointer (&known, msp_piece_free);
  return is_same;
}

static gboolean
read_those_at_rest (MspArrivals *self, GError **error)
{
  g_autoptr (GPtrArray) resting = msp_arrivals_waiting (self);

  for (guint i = resting->len; i-- > 0;)
    {
      const MspPending *pending = resting->pdata[i];

      if (pending->has_facts || pending->piece.look.stage == MSP_PIECE_COLLECTING
          || !(looks_whole (self, pending) || msp_pending_has_timed_out (self, pending)))
        g_ptr_array_remove_index_fast (resting, i);
    }
  if (!msp_pieces_probe (resting, self->options->dir, self->options->load, error))
    return FALSE;

  for (guint i = 0; i < resting->len && !msp_stop_is_requested (); i++)
    {
      MspPending *pending = resting->pdata[i];

      pending->has_facts = TRUE;
      if (is_same_as_analysed (self, &pending->piece))
        {
          msp_watch_state_restamp (self->state, &pending->piece);
          g_hash_table_remove (self->pending, pending->piece.path);
        }
      else if (pending->piece.facts.rank != MSP_NULL_I32 && !pending->piece.facts.is_cut
               && pending->piece.facts.rank == pending->piece.facts.last_rank
               && !msp_id_set_contains (self->options->load->ranks, pending->piece.facts.rank))
        {
          msp_watch_state_pass_over (self->state, &pending->piece);
          g_hash_table_remove (self->pending, pending->piece.path);
        }
    }
  return TRUE;
}

gboolean
msp_arrivals_poll (MspArrivals *self, gint64 now_us, GError **error)
{
  g_ptr_array_set_size (self->groups, 0);
  self->now_us = now_us;
  self->last_number = msp_watch_state_last_number (self->state);
  self->poll++;
  if (!msp_pieces_find (self->options->dir, note_piece, self))
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s: %s", self->options->dir,
                   g_strerror (errno));
      return FALSE;
    }
  g_hash_table_foreach_remove (self->pending, is_gone, self);
  if (!msp_watch_state_check (self->state, error) || !read_those_at_rest (self, error))
    return FALSE;
  msp_arrivals_regroup (self);
  return TRUE;
}

static int
compare_paths (gconstpointer left, gconstpointer right)
{
  return strcmp ((*(MspPiece *const *)left)->path, (*(MspPiece *const *)right)->path);
}

GPtrArray *
msp_arrivals_waiting (const MspArrivals *self)
{
  GPtrArray *pieces = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer pending = NULL;

  for (g_hash_table_iter_init (&iter, self->pending);
       g_hash_table_iter_next (&iter, NULL, &pending);)
    g_ptr_array_add (pieces, pending);
  g_ptr_array_sort (pieces, compare_paths);
  return pieces;
}

static gboolean
is_candidate (G_GNUC_UNUSED gpointer path, gpointer piece, G_GNUC_UNUSED gpointer data)
{
  return ((const MspPiece *)piece)->look.stage != MSP_PIECE_COLLECTING;
}

gboolean
msp_arrivals_has_candidates (const MspArrivals *self)
{
  return g_hash_table_find (self->pending, is_candidate, NULL) != NULL;
}

const MspPiece *
msp_arrivals_find_held_up (const MspArrivals *self)
{
  g_autoptr (GPtrArray) pieces = msp_arrivals_waiting (self);

  for (guint i = 0; i < pieces->len; i++)
    {
      const MspPending *pending = pieces->pdata[i];

      if (pending->piece.look.stage != MSP_PIECE_COLLECTING && pending->unchanged_polls > 0
          && self->now_us - pending->changed_us >= self->options->settle_us)
        return &pending->piece;
    }
  return NULL;
}
