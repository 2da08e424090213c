/* Setting a row aside leaves a hole. The row that belongs there fills it and leaves the next hole,
 * and so on, until the row that belongs is one that was set aside. With every 32nd row aside at
 * once, the chains that start from them have no row in common, and threads can share them. */
#include "core/model/permute.h"

#include "core/base/threads.h"

#include <string.h>

enum {
  SPACING_ROWS = 32
};

typedef struct {
  char *rows;
  gsize row_size;
  gint32 *sources; /* the row that belongs in each place; its own number once it is there */
  char *aside;
} Permutation;

static inline char *
row_in (const Permutation *self, char *rows, gsize row)
{
  return rows + row * self->row_size;
}

/* Fills @first and the holes that this leaves. Returns the last, whose row is @first or spaced. */
static gsize
follow_chain (const Permutation *self, gsize first)
{
  for (gsize hole = first;;)
    {
      gsize source = (gsize)self->sources[hole];

      if (source == first || source % SPACING_ROWS == 0)
        return hole;
      memcpy (row_in (self, self->rows, hole), row_in (self, self->rows, source), self->row_size);
      self->sources[hole] = (gint32)hole;
      hole = source;
    }
}

static void
close_chain (const Permutation *self, gsize hole, const char *row)
{
  memcpy (row_in (self, self->rows, hole), row, self->row_size);
  self->sources[hole] = (gint32)hole;
}

static void
follow_spaced_chains (gsize first, gsize end, gpointer permutation)
{
  const Permutation *self = permutation;

  for (gsize i = first; i < end; i++)
    {
      gsize hole = follow_chain (self, i * SPACING_ROWS);

      close_chain (self, hole,
                   row_in (self, self->aside, (gsize)self->sources[hole] / SPACING_ROWS));
    }
}

void
msp_rows_permute (MspRows *self, gsize row_size, const gint32 *new_rows)
{
  gsize count = (gsize)self->count;
  gsize spaced_count = (count + SPACING_ROWS - 1) / SPACING_ROWS;
  g_autofree gint32 *sources = g_new0 (gint32, count + 1);
  g_autofree char *aside = g_malloc_n (spaced_count + 1, row_size);
  Permutation permutation = { self->data, row_size, sources, aside };

  for (gsize row = 0; row < count; row++)
    sources[new_rows[row]] = (gint32)row;
  for (gsize i = 0; i < spaced_count; i++)
    memcpy (row_in (&permutation, aside, i), row_in (&permutation, self->data, i * SPACING_ROWS),
            row_size);
  msp_share_range (spaced_count, MSP_SHARED_ROWS / SPACING_ROWS, follow_spaced_chains,
                   &permutation);

  /* The cycles that pass through no spaced row. */
  for (gsize first = 0; first < count; first++)
    if ((gsize)sources[first] != first)
      {
        memcpy (aside, row_in (&permutation, self->data, first), row_size);
        close_chain (&permutation, follow_chain (&permutation, first), aside);
      }
}
