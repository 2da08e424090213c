#include "core/host/memory-use.h"

#include <unistd.h>

/* The fields of /proc/PID/statm, in pages. */
enum {
  STATM_RESIDENT = 1,
  STATM_SHARED = 2,
  STATM_DATA = 5,
};

MspMemoryUse
msp_memory_use (pid_t pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/statm", (int)pid);
  g_autofree char *text = NULL;
  guint64 page_bytes = (guint64)sysconf (_SC_PAGESIZE);
  guint64 pages[STATM_DATA + 1];

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return (MspMemoryUse){ 0 };

  char *cursor = text;

  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    pages[i] = g_ascii_strtoull (cursor, &cursor, 10);
  return (MspMemoryUse){ (pages[STATM_RESIDENT] - pages[STATM_SHARED]) * page_bytes,
                         pages[STATM_DATA] * page_bytes };
}
