#include "core/base/huge-pages.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linux 5.14 and 6.1; the C library may be older than the kernel. */
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

#define SMALL_PAGE_BYTES ((gsize)4 << 10)

/* With larger base pages there is little to gain, and a huge one is up to 512 MiB. */
static gboolean
has_small_pages (void)
{
  return (gsize)sysconf (_SC_PAGESIZE) == SMALL_PAGE_BYTES;
}

static guint64
round_up (guint64 offset)
{
  return (offset + MSP_HUGE_PAGE_BYTES - 1) / MSP_HUGE_PAGE_BYTES * MSP_HUGE_PAGE_BYTES;
}

void
msp_huge_advise (gpointer memory, gsize size_bytes)
{
  gsize lead_bytes = (guintptr)memory % SMALL_PAGE_BYTES;

  /* Advice for only a part would split the mapping, and the next realloc () would have to copy. */
  if (size_bytes >= MSP_HUGE_PAGE_BYTES && has_small_pages ())
    madvise ((char *)memory - lead_bytes, lead_bytes + malloc_usable_size (memory), MADV_HUGEPAGE);
}

gpointer
msp_huge_realloc (gpointer array, gsize count, gsize item_bytes)
{
  /* With malloc ()'s header the mapping is then whole huge pages, and Linux aligns those. */
  const gsize header_bytes = 64;
  gsize size_bytes = 0;

  if (!g_size_checked_mul (&size_bytes, count, item_bytes) || size_bytes < MSP_HUGE_PAGE_BYTES
      || size_bytes > G_MAXSSIZE || !has_small_pages ())
    return g_realloc_n (array, count, item_bytes);

  size_bytes = round_up (size_bytes + header_bytes) - header_bytes;
  char *grown = g_realloc (array, size_bytes);

  msp_huge_advise (grown, size_bytes);
  return grown;
}

/* A memfd gets no huge pages on demand unless the administrator has set that up. But a program may
 * ask to have a stretch collapsed into one, if that has a page already. */
static void
collapse (char *mapping, gsize size_bytes)
{
  for (gsize at = 0; at < size_bytes; at += MSP_HUGE_PAGE_BYTES)
    if (madvise (mapping + at, SMALL_PAGE_BYTES, MADV_POPULATE_READ) != 0)
      return;
  madvise (mapping, size_bytes, MADV_COLLAPSE);
}

void
msp_huge_allocate_in_file (int memory_file, guint64 offset, guint64 end_offset)
{
  guint64 first = round_up (offset);

  if (first + MSP_HUGE_PAGE_BYTES > end_offset || !has_small_pages ())
    return;

  gsize size_bytes = (end_offset - first) / MSP_HUGE_PAGE_BYTES * MSP_HUGE_PAGE_BYTES;
  gsize room_bytes = size_bytes + MSP_HUGE_PAGE_BYTES;
  char *room = mmap (NULL, room_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (room == MAP_FAILED)
    return;

  char *aligned = room + (round_up ((guintptr)room) - (guintptr)room);
  if (mmap (aligned, size_bytes, PROT_READ, MAP_PRIVATE | MAP_FIXED, memory_file, (off_t)first)
      != MAP_FAILED)
    collapse (aligned, size_bytes);
  munmap (room, room_bytes);
}
