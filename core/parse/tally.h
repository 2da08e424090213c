/* How often one kind of trouble was met, and where first: a byte offset or a line. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 count;
  guint64 first;
} MspTally;

static inline void
msp_tally_add (MspTally *self, guint64 count, guint64 position)
{
  if (self->count == 0)
    self->first = position;
  self->count += count;
}
