/* Getting and returning memory in 4 KiB pages takes longer than filling it. These ask Linux for
 * larger ones. They are hints: where it declines, nothing changes but the speed. */
#pragma once

#include <glib.h>

#define MSP_HUGE_PAGE_BYTES ((gsize)2 << 20)

/* For memory from malloc (), before it is first written. */
void msp_huge_advise (gpointer memory, gsize size_bytes);

/* As g_realloc_n (), with that advice. A large array is rounded up to whole huge pages. */
gpointer msp_huge_realloc (gpointer array, gsize count, gsize item_bytes);

#define msp_huge_new(type, count) ((type *)msp_huge_realloc (NULL, (gsize)(count), sizeof (type)))

/* Allocates the huge pages that lie wholly within this part of a memfd, keeping its contents. A
 * call waits for a moment of every core, so make few. */
void msp_huge_allocate_in_file (int memory_file, guint64 offset, guint64 end_offset);
