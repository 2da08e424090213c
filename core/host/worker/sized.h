/* Structs that start with their size, of which a plugin may know fewer fields or more. */
#pragma once

#include "core/host/worker/link.h"

#include <string.h>

/* Copies the fields that both sides know, and leaves the rest of @to zero. */
static inline void
msp_copy_prefix (void *to, gsize to_size, const void *from, gsize from_size)
{
  memset (to, 0, to_size);
  memcpy (to, from, MIN (to_size, from_size));
}

/* The same by the size in @from. Without one the worker ends, with @complaint as its last word. */
static inline void
msp_copy_sized (void *to, gsize to_size, const void *from, const char *type_name,
                MspMessageKind complaint)
{
  if (from == NULL)
    msp_link_quit (complaint, "an %s is NULL", type_name);

  guint32 from_size = *(const guint32 *)from;

  if (from_size < 2 * sizeof (guint32))
    msp_link_quit (complaint, "set struct_size to sizeof (%s)", type_name);
  msp_copy_prefix (to, to_size, from, from_size);
}
