#include "core/live/watch/ties.h"

#include "core/readers/runs.h"

/* In a job of unknown size, --ranks is searched up to here. */
#define MAX_CHOSEN_RANK 65536
/* Time zones differ by no more. */
#define WRONG_CLOCK_GAP_NS (G_GINT64_CONSTANT (26) * 3600 * 1000000000)

static gboolean
have_other_steps (const MspPieceFacts *a, const MspPieceFacts *b)
{
  return a->first_step != MSP_NULL_I32 && b->first_step != MSP_NULL_I32
         && (a->last_step < b->first_step || b->last_step < a->first_step);
}

static gboolean
came_together (const MspPiece *a, const MspPiece *b)
{
  return MAX (a->look.modified_ns, b->look.modified_ns) - MSP_SAME_RUN_GAP_NS
         <= MIN (a->look.modified_ns, b->look.modified_ns);
}

/* Each tie is one that the loader makes too, or it would part the capture again. */
gint64
msp_tie_distance_ns (const MspPiece *a, const MspPiece *b, MspTie tie)
{
  const MspPieceFacts *x = &a->facts;
  const MspPieceFacts *y = &b->facts;
  gint64 overlap_ns = MIN (x->end_ns, y->end_ns) - MAX (x->start_ns, y->start_ns);
  gint64 shorter_ns = MIN (x->end_ns - x->start_ns, y->end_ns - y->start_ns);
  /* Captures may follow each other without a pause, so a small overlap proves nothing. */
  gboolean is_simultaneous = overlap_ns > 0 && overlap_ns >= shorter_ns / 2;
  gboolean is_tied = is_simultaneous && !have_other_steps (x, y);

  if (x->is_usable != y->is_usable || (x->rank == MSP_NULL_I32) != (y->rank == MSP_NULL_I32)
      || (a->look.stage == MSP_PIECE_TRACE) != (b->look.stage == MSP_PIECE_TRACE))
    return -1;
  if (tie == MSP_TIE_LIKELY && have_other_steps (x, y))
    is_tied = is_simultaneous;
  else if (tie == MSP_TIE_LIKELY)
    is_tied = overlap_ns >= -MSP_SAME_RUN_GAP_NS
              || (x->rank != MSP_NULL_I32 && x->first_step == y->first_step && came_together (a, b)
                  && overlap_ns >= -WRONG_CLOCK_GAP_NS);
  if (!is_tied)
    return -1;
  /* Where clocks are in doubt, the same steps are the better evidence. */
  return MIN (ABS (x->start_ns - y->start_ns), WRONG_CLOCK_GAP_NS)
         + (have_other_steps (x, y) ? WRONG_CLOCK_GAP_NS : 0);
}

gint64
msp_groups_distance_ns (const GPtrArray *a, const GPtrArray *b, MspTie tie)
{
  gint64 nearest_ns = -1;

  for (guint i = 0; i < a->len; i++)
    for (guint k = 0; k < b->len; k++)
      {
        const MspPiece *x = a->pdata[i];
        const MspPiece *y = b->pdata[k];
        gint64 distance_ns = msp_tie_distance_ns (x, y, tie);

        if (x->facts.seat == y->facts.seat)
          return -1;
        if (distance_ns >= 0 && (nearest_ns < 0 || distance_ns < nearest_ns))
          nearest_ns = distance_ns;
      }
  return nearest_ns;
}

gint32
msp_group_world_size (const GPtrArray *group)
{
  gint32 size = 0;

  for (guint i = 0; i < group->len; i++)
    size = MAX (size, ((const MspPiece *)group->pdata[i])->facts.world_size);
  return size;
}

GArray *
msp_group_missing_ranks (const GPtrArray *group, const MspIdSet *chosen)
{
  GArray *missing = g_array_new (FALSE, FALSE, sizeof (gint32));
  gint32 size = msp_group_world_size (group);

  if (size == 0 && chosen != NULL)
    size = MAX_CHOSEN_RANK;
  for (guint i = 0; i < group->len; i++)
    {
      const MspPieceFacts *facts = &((const MspPiece *)group->pdata[i])->facts;

      if (facts->rank < 0)
        return missing;
      size = MAX (size, facts->last_rank + 1);
    }

  g_autofree guint8 *is_present = g_new0 (guint8, size + 1);

  for (guint i = 0; i < group->len; i++)
    {
      const MspPieceFacts *facts = &((const MspPiece *)group->pdata[i])->facts;

      for (gint32 rank = facts->rank; rank <= facts->last_rank; rank++)
        is_present[rank] = TRUE;
    }
  for (gint32 rank = 0; rank < size; rank++)
    if (!is_present[rank] && msp_id_set_contains (chosen, rank))
      g_array_append_val (missing, rank);
  return missing;
}
